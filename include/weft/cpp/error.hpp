/* Statuses as exceptions. */
#ifndef WEFT_CPP_ERROR_HPP
#define WEFT_CPP_ERROR_HPP

#include <weft/status.h>

#include <stdexcept>

namespace weft {

/** A call failed. what() is its message. */
class error : public std::runtime_error {
  public:
    error(weft_status status, const char *message) : runtime_error(message), status_(status) {}
    /** The calling thread's latest failure. */
    error() : error(weft_last_status(), weft_last_error()) {}
    weft_status status() const noexcept {
        return status_;
    }

  private:
    weft_status status_;
};

/** Throws if a C call failed: `weft::check(weft_save(world, path))`. */
inline void check(weft_status status) {
    if (status != WEFT_OK) throw error(status, weft_last_error());
}
/** The same for a call that gives a unit or a pointer, which it passes on. */
inline weft_unit check(weft_unit unit) {
    return unit != WEFT_NO_UNIT ? unit : throw error();
}
template <class T> T *check(T *pointer) {
    return pointer ? pointer : throw error();
}

} // namespace weft

namespace weft_ {

/* Leaves a system after a call that has failed the frame already, with a status of its own. */
struct frame_failed : weft::error {};

template <class T> T *granted(T *pointer) {
    return pointer ? pointer : throw frame_failed();
}

/* In a catch block: the message, which is good until that block ends. */
inline const char *message_of_exception() noexcept {
    try {
        throw;
    } catch (const std::exception &exception) {
        return exception.what();
    } catch (...) {
        return "it threw something that is no std::exception";
    }
}

} // namespace weft_

#endif

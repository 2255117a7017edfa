/* Members that own something. */
#ifndef WEFT_CPP_BOX_HPP
#define WEFT_CPP_BOX_HPP

#include <type_traits>
#include <utility>

namespace weft {

/** Holds a T, such as a std::string, as a member of a module. Modules move by memcpy, which a box
 * survives and a T may not. It is copied, hashed and saved as its T is. A new one holds `T{}`, and
 * takes no memory until it is written. */
template <class T> class box {
  public:
    constexpr box() noexcept = default;
    box(T value) : value_(new T(std::move(value))) {}
    /** From what converts to a T, such as a string literal. */
    template <class From>
    box(const From &from) requires std::is_convertible_v<const From &, T> : value_(new T(from)) {}
    box(const box &other) : value_(other.value_ ? new T(*other.value_) : nullptr) {}
    constexpr box(box &&other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
    box &operator=(box other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    constexpr ~box() {
        delete value_;
    }

    const T &operator*() const {
        static const T empty{};
        return value_ ? *value_ : empty;
    }
    T &operator*() {
        if (!value_) value_ = new T{};
        return *value_;
    }
    const T *operator->() const {
        return &**this;
    }
    T *operator->() {
        return &**this;
    }
    /** False until it is first written. */
    bool is_allocated() const noexcept {
        return value_ != nullptr;
    }

  private:
    T *value_ = nullptr;
};

} // namespace weft

namespace weft_ {

template <class T> constexpr bool is_box = false;
template <class T> constexpr bool is_box<weft::box<T>> = true;

} // namespace weft_

#endif

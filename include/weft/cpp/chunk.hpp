/* What a system may do with its chunk. */
#ifndef WEFT_CPP_CHUNK_HPP
#define WEFT_CPP_CHUNK_HPP

#include <weft/cpp/error.hpp>
#include <weft/cpp/type.hpp>
#include <weft/weft.h>

namespace weft {

/** A weft_chunk, with typed calls. Its numbers are copies, so that a loop keeps them in registers.
 * Wherever a call takes a value, a weft_value will do too. */
class chunk {
  public:
    size_t count, first;
    double dt, time;
    uint64_t frame;

    chunk(weft_chunk *raw)
        : count(raw->count), first(raw->first), dt(raw->dt), time(raw->time), frame(raw->frame),
          raw_(raw) {}
    operator weft_chunk *() const {
        return raw_;
    }

    /** A column that a term declares. Empty if it is optional and absent, or undeclared. */
    template <class T> std::span<const T> read() const {
        const T *column = static_cast<const T *>(weft_read_raw(raw_, type<T>()));
        return {column, column ? count : 0};
    }
    template <class T> std::span<T> write() const {
        T *column = static_cast<T *>(weft_write_raw(raw_, type<T>()));
        return {column, column ? count : 0};
    }
    template <class T> bool has() const {
        return weft_chunk_has(raw_, type<T>());
    }

    /** weft_list_resize, which throws if it fails. */
    template <class List> void resize(List &list, size_t length) const {
        if (!weft_list_resize(raw_, type<List>(), &list, length)) throw weft_::frame_failed();
    }
    template <class List>
    void push(List &list, std::remove_pointer_t<decltype(List::items)> item) const {
        resize(list, list.count + 1);
        list.items[list.count - 1] = item;
    }

    /** @name Commands
     * @{ */
    template <class... Values> weft_unit spawn(Values... values) const {
        const weft_value lent[] = {weft_::lend(values)..., {}};
        const weft_unit unit = weft_cmd_spawn_values(raw_, lent, sizeof...(values));
        (weft_::disown(values), ...);
        return unit;
    }
    weft_unit clone(weft_unit original) const {
        return weft_cmd_clone(raw_, original);
    }
    void destroy(weft_unit unit) const {
        weft_cmd_destroy(raw_, unit);
    }
    template <class T> void add(weft_unit unit, T value) const {
        weft_cmd_add(raw_, unit, weft_::lend(value));
        weft_::disown(value);
    }
    template <class T> void set(weft_unit unit, T value) const {
        weft_cmd_set(raw_, unit, weft_::lend(value));
        weft_::disown(value);
    }
    template <class T> void remove(weft_unit unit) const {
        weft_cmd_remove(raw_, unit, type<T>());
    }
    void set_state(weft_unit unit, const char *name) const {
        weft_cmd_state(raw_, unit, name);
    }
    /** @} */

    template <class T> void send(weft_unit to, const T &message) const {
        static_assert(std::is_trivially_copyable_v<T>, "a message may own nothing");
        weft_send(raw_, to, weft_::lend(message));
    }
    template <class T> void send_at(uint64_t when, weft_unit to, const T &message) const {
        static_assert(std::is_trivially_copyable_v<T>, "a message may own nothing");
        weft_send_at(raw_, when, to, weft_::lend(message));
    }

  private:
    weft_chunk *raw_;
};

} // namespace weft

#endif

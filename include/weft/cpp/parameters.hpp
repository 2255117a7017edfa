/* The parameters that a system may have. Each gives a term of the node type, and an argument. */
#ifndef WEFT_CPP_PARAMETERS_HPP
#define WEFT_CPP_PARAMETERS_HPP

#include <weft/cpp/chunk.hpp>

namespace weft_ {

template <class T> struct reference {
    T *value;
    T &operator*() const {
        return *value;
    }
    T *operator->() const {
        return value;
    }
};

/* A tag has a count, and no values. */
template <class T> struct messages {
    const T *values;
    size_t count;
    size_t size() const {
        return count;
    }
    bool empty() const {
        return count == 0;
    }
    const T *begin() const {
        static_assert(!std::is_empty_v<T>, "messages that are tags have only a size()");
        return values;
    }
    const T *end() const {
        return begin() + count;
    }
    const T &operator[](size_t index) const {
        return begin()[index];
    }
};

} // namespace weft_

namespace weft {

/** Any term, for a description's `node`: `weft::term<Bond>(WEFT_ACCESS_LINKS)`. */
template <class T> weft_term term(weft_access access) {
    return {type<T>(), access};
}

template <class T> struct with {};
template <class T> struct without {};
/** The row's T, on the rows that WEFT_WHEN_CHANGED picks. */
template <class T> struct when_changed : weft_::reference<const T> {};
/** The parent's T, in a `parents_first` system. A root gets the default value. */
template <class T> struct parent : weft_::reference<const T> {};
/** The row's messages: WEFT_RECEIVES. */
template <class T> struct inbox : weft_::messages<T> {};
/** The same, on the rows that have any: WEFT_WHEN_RECEIVES. */
template <class T> struct when_receives : weft_::messages<T> {};
/** WEFT_WRITES_RESOURCE, or for a const T, WEFT_READS_RESOURCE. */
template <class T> struct resource : weft_::reference<T> {};
/** The chunk's share of a reduction: WEFT_REDUCES. */
template <class T> struct partial : weft_::reference<T> {};

/** WEFT_LOOKS_UP. It is called with a unit, and gives its T or nullptr. */
template <class T> struct look_up {
    const weft_chunk *raw;
    const T *operator()(weft_unit unit) const {
        return static_cast<const T *>(weft_look_up_raw(raw, unit, type<T>()));
    }
};

/** WEFT_NEAR. Its calls are weft_near and weft_nearest. */
template <class Grid> struct grid {
    weft_chunk *raw;
    weft_neighbours near(const void *point, double radius, weft_unit except = WEFT_NO_UNIT) const {
        return weft_near(raw, type<Grid>(), point, radius, except);
    }
    weft_neighbours nearest(const void *point, size_t count,
                            weft_unit except = WEFT_NO_UNIT) const {
        return weft_nearest(raw, type<Grid>(), point, count, except);
    }
};

} // namespace weft

namespace weft_ {

/* A `source` is made once for each chunk, and at(row) gives the argument. */
template <class Parameter> struct source;

/* How often a parameter wants its system to be called. */
enum class pace { any, rows_unless_spans, rows, spans };

template <class T, weft_access access, pace wanted> struct declares {
    static constexpr pace rate = wanted;
    static weft_term term() {
        if constexpr (std::is_void_v<T>)
            return {};
        else
            return weft::term<T>(access);
    }
};

template <class T> T *column_of(weft_chunk *chunk) {
    static_assert(!std::is_empty_v<T>, "a tag has no values: take weft::with<Tag>");
    if constexpr (std::is_const_v<T>)
        return static_cast<T *>(weft_read_raw(chunk, weft::type<T>()));
    else
        return static_cast<T *>(weft_write_raw(chunk, weft::type<T>()));
}

inline const weft_unit *units_of(const weft_chunk *chunk) {
    if (chunk->units || chunk->count == 0) return chunk->units;
    throw weft::error(WEFT_INVALID, "its rows are pairs, which are not units: use weft_end_units");
}

template <class T>
constexpr weft_access column_access = std::is_const_v<T> ? WEFT_ACCESS_READ : WEFT_ACCESS_WRITE;

template <class T> struct source<T &> : declares<T, column_access<T>, pace::rows> {
    T *column;
    explicit source(weft_chunk *chunk) : column(column_of<T>(chunk)) {}
    T &at(size_t row) const {
        return column[row];
    }
};

/* A module that is taken by value is read. */
template <class T> struct source : source<const T &> {
    using module_by_value = T;
    using source<const T &>::source;
};

template <class T>
struct source<T *>
    : declares<T, std::is_const_v<T> ? WEFT_ACCESS_MAY_READ : WEFT_ACCESS_MAY_WRITE, pace::rows> {
    T *column;
    explicit source(weft_chunk *chunk) : column(column_of<T>(chunk)) {}
    T *at(size_t row) const {
        return column ? column + row : nullptr;
    }
};

template <> struct source<weft_unit> : declares<void, WEFT_ACCESS_END, pace::rows> {
    const weft_unit *units;
    explicit source(const weft_chunk *chunk) : units(units_of(chunk)) {}
    weft_unit at(size_t row) const {
        return units[row];
    }
};

template <class T>
struct source<weft::when_changed<T>> : declares<T, WEFT_ACCESS_WHEN_CHANGED, pace::rows> {
    const T *column;
    explicit source(weft_chunk *chunk) : column(column_of<const T>(chunk)) {}
    weft::when_changed<T> at(size_t row) const {
        return {{column + row}};
    }
};

template <class T> struct source<weft::parent<T>> : declares<T, WEFT_ACCESS_READ_ENDS, pace::rows> {
    const uint32_t *ends;
    const T *values;
    explicit source(weft_chunk *chunk)
        : ends(granted(weft_end(chunk, 0))),
          values(static_cast<const T *>(granted(weft_read_ends_raw(chunk, weft::type<T>())))) {}
    weft::parent<T> at(size_t row) const {
        return {{values + ends[row]}};
    }
};

template <class Inbox, class T, weft_access access>
struct mail_source : declares<T, access, pace::rows> {
    const weft_chunk *raw;
    const weft_module *type = weft::type<T>();
    explicit mail_source(const weft_chunk *chunk) : raw(chunk) {
        units_of(chunk);
    }
    Inbox at(size_t row) const {
        size_t count = 0;
        const void *values = weft_inbox_raw(raw, raw->units[row], type, &count);
        return {{static_cast<const T *>(values), count}};
    }
};

template <class T>
struct source<weft::inbox<T>> : mail_source<weft::inbox<T>, T, WEFT_ACCESS_RECEIVE> {
    using source::mail_source::mail_source;
};

template <class T>
struct source<weft::when_receives<T>>
    : mail_source<weft::when_receives<T>, T, WEFT_ACCESS_WHEN_RECEIVES> {
    using source::mail_source::mail_source;
};

/* The rest give the same argument for every row. */
template <class Argument, class T, weft_access access, pace wanted = pace::any>
struct fixed_source : declares<T, access, wanted> {
    Argument argument;
    explicit fixed_source(Argument given) : argument(given) {}
    Argument &at(size_t) {
        return argument;
    }
};

/* clang-format off */
template <class T>
struct source<std::span<T>> : fixed_source<std::span<T>, T, column_access<T>, pace::spans> {
    explicit source(weft_chunk *chunk) : source::fixed_source({column_of<T>(chunk), chunk->count}) {}
};

template <>
struct source<std::span<const weft_unit>>
    : fixed_source<std::span<const weft_unit>, void, WEFT_ACCESS_END, pace::spans> {
    explicit source(const weft_chunk *chunk) : fixed_source({units_of(chunk), chunk->count}) {}
};

template <> struct source<weft::chunk> : fixed_source<weft::chunk, void, WEFT_ACCESS_END> {
    explicit source(weft_chunk *chunk) : fixed_source(chunk) {}
};

template <> struct source<weft_chunk *> : fixed_source<weft_chunk *, void, WEFT_ACCESS_END> {
    using fixed_source::fixed_source;
};

template <class T>
struct source<weft::with<T>> : fixed_source<weft::with<T>, T, WEFT_ACCESS_WITH, pace::rows_unless_spans> {
    explicit source(const weft_chunk *) : source::fixed_source(weft::with<T>{}) {}
};

template <class T>
struct source<weft::without<T>>
    : fixed_source<weft::without<T>, T, WEFT_ACCESS_WITHOUT, pace::rows_unless_spans> {
    explicit source(const weft_chunk *) : source::fixed_source(weft::without<T>{}) {}
};

template <class T>
struct source<weft::resource<T>> : fixed_source<weft::resource<T>, T, WEFT_ACCESS_WRITE_RESOURCE> {
    explicit source(weft_chunk *chunk)
        : source::fixed_source({{static_cast<T *>(weft_write_resource_raw(chunk, weft::type<T>()))}}) {}
};

template <class T>
struct source<weft::resource<const T>>
    : fixed_source<weft::resource<const T>, T, WEFT_ACCESS_READ_RESOURCE> {
    explicit source(const weft_chunk *chunk)
        : source::fixed_source({{static_cast<const T *>(weft_read_resource_raw(chunk, weft::type<T>()))}}) {}
};

template <class T>
struct source<weft::partial<T>> : fixed_source<weft::partial<T>, T, WEFT_ACCESS_REDUCE> {
    explicit source(weft_chunk *chunk)
        : source::fixed_source({{static_cast<T *>(weft_partial_raw(chunk, weft::type<T>()))}}) {}
};

template <class T>
struct source<weft::look_up<T>> : fixed_source<weft::look_up<T>, T, WEFT_ACCESS_LOOK_UP> {
    explicit source(const weft_chunk *chunk) : source::fixed_source(weft::look_up<T>{chunk}) {}
};

template <class T> struct source<weft::grid<T>> : fixed_source<weft::grid<T>, T, WEFT_ACCESS_NEAR> {
    explicit source(weft_chunk *chunk) : source::fixed_source(weft::grid<T>{chunk}) {}
};

/* Only a module is a column: `const weft::chunk &` means weft::chunk, and so on. */
template <class T> concept module_type = requires { typename source<T>::module_by_value; };

template <class Parameter> struct source_for : std::type_identity<source<Parameter>> {};
template <class T> requires (!module_type<std::remove_const_t<T>>)
struct source_for<T &> : std::type_identity<source<std::remove_const_t<T>>> {};
/* clang-format on */

} // namespace weft_

#endif

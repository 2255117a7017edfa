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

/* How often a parameter wants its system to be called. */
enum class pace { any, rows_unless_spans, rows, spans };

/* A source of arguments is made from each chunk, and its at(row) gives one. */
template <class T, weft_access access, pace how_often> struct source {
    static constexpr pace rate = how_often;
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
constexpr weft_access required = std::is_const_v<T> ? WEFT_ACCESS_READ : WEFT_ACCESS_WRITE;
template <class T>
constexpr weft_access wanted = std::is_const_v<T> ? WEFT_ACCESS_MAY_READ : WEFT_ACCESS_MAY_WRITE;

template <class T> struct row_source : source<T, required<T>, pace::rows> {
    T *column;
    explicit row_source(weft_chunk *chunk) : column(column_of<T>(chunk)) {}
    T &at(size_t row) const {
        return column[row];
    }
};

template <class T> struct optional_source : source<T, wanted<T>, pace::rows> {
    T *column;
    explicit optional_source(weft_chunk *chunk) : column(column_of<T>(chunk)) {}
    T *at(size_t row) const {
        return column ? column + row : nullptr;
    }
};

template <class T> struct change_source : source<T, WEFT_ACCESS_WHEN_CHANGED, pace::rows> {
    const T *column;
    explicit change_source(weft_chunk *chunk) : column(column_of<const T>(chunk)) {}
    weft::when_changed<T> at(size_t row) const {
        return {{column + row}};
    }
};

struct unit_source : source<void, WEFT_ACCESS_END, pace::rows> {
    const weft_unit *units;
    explicit unit_source(const weft_chunk *chunk) : units(units_of(chunk)) {}
    weft_unit at(size_t row) const {
        return units[row];
    }
};

template <class T> struct parent_source : source<T, WEFT_ACCESS_READ_ENDS, pace::rows> {
    const uint32_t *ends;
    const T *values;
    explicit parent_source(weft_chunk *chunk)
        : ends(granted(weft_end(chunk, 0))),
          values(static_cast<const T *>(granted(weft_read_ends_raw(chunk, weft::type<T>())))) {}
    weft::parent<T> at(size_t row) const {
        return {{values + ends[row]}};
    }
};

template <class Inbox, class T, weft_access access>
struct mail_source : source<T, access, pace::rows> {
    const weft_chunk *raw;
    const weft_unit *units;
    const weft_module *type = weft::type<T>();
    explicit mail_source(const weft_chunk *chunk) : raw(chunk), units(units_of(chunk)) {}
    Inbox at(size_t row) const {
        size_t count = 0;
        const void *values = weft_inbox_raw(raw, units[row], type, &count);
        return {{static_cast<const T *>(values), count}};
    }
};

/* The same argument for every row: what `make` gives for the chunk. */
template <class Argument, class T, weft_access access, pace how_often, auto make>
struct fixed_source : source<T, access, how_often> {
    Argument argument;
    explicit fixed_source(weft_chunk *chunk) : argument{make(chunk)} {}
    Argument &at(size_t) {
        return argument;
    }
};

inline weft_chunk *itself(weft_chunk *chunk) {
    return chunk;
}

template <class Filter> Filter nothing(weft_chunk *) {
    return {};
}

template <class T> std::span<T> span_of(weft_chunk *chunk) {
    if constexpr (std::is_same_v<T, const weft_unit>)
        return {units_of(chunk), chunk->count};
    else
        return {column_of<T>(chunk), chunk->count};
}

template <class T, auto find> reference<T> found(weft_chunk *chunk) {
    return {static_cast<T *>(find(chunk, weft::type<T>()))};
}

/* The source of each kind of parameter. A module that is taken by value is read. */
/* clang-format off */
template <class Source> struct is { using type = Source; };
template <class P, class T, weft_access access, auto make, pace rate = pace::any>
using is_fixed = is<fixed_source<P, T, access, rate, make>>;

template <class T> struct source_of : is<row_source<const T>> { using module_type = T; };
template <class T> struct source_of<T *> : is<optional_source<T>> {};
template <> struct source_of<weft_unit> : is<unit_source> {};
template <class T> struct source_of<weft::when_changed<T>> : is<change_source<T>> {};
template <class T> struct source_of<weft::parent<T>> : is<parent_source<T>> {};
template <class T> struct source_of<weft::inbox<T>>
    : is<mail_source<weft::inbox<T>, T, WEFT_ACCESS_RECEIVE>> {};
template <class T> struct source_of<weft::when_receives<T>>
    : is<mail_source<weft::when_receives<T>, T, WEFT_ACCESS_WHEN_RECEIVES>> {};
template <class T> struct source_of<std::span<T>>
    : is_fixed<std::span<T>, T, required<T>, span_of<T>, pace::spans> {};
template <> struct source_of<std::span<const weft_unit>>
    : is_fixed<std::span<const weft_unit>, void, WEFT_ACCESS_END, span_of<const weft_unit>, pace::spans> {};
template <class T> struct source_of<weft::with<T>>
    : is_fixed<weft::with<T>, T, WEFT_ACCESS_WITH, nothing<weft::with<T>>, pace::rows_unless_spans> {};
template <class T> struct source_of<weft::without<T>>
    : is_fixed<weft::without<T>, T, WEFT_ACCESS_WITHOUT, nothing<weft::without<T>>, pace::rows_unless_spans> {};
template <class T> struct source_of<weft::resource<T>>
    : is_fixed<weft::resource<T>, T, WEFT_ACCESS_WRITE_RESOURCE, found<T, weft_write_resource_raw>> {};
template <class T> struct source_of<weft::resource<const T>>
    : is_fixed<weft::resource<const T>, T, WEFT_ACCESS_READ_RESOURCE, found<const T, weft_read_resource_raw>> {};
template <class T> struct source_of<weft::partial<T>>
    : is_fixed<weft::partial<T>, T, WEFT_ACCESS_REDUCE, found<T, weft_partial_raw>> {};
template <class T> struct source_of<weft::look_up<T>> : is_fixed<weft::look_up<T>, T, WEFT_ACCESS_LOOK_UP, itself> {};
template <class T> struct source_of<weft::grid<T>> : is_fixed<weft::grid<T>, T, WEFT_ACCESS_NEAR, itself> {};
template <> struct source_of<weft::chunk> : is_fixed<weft::chunk, void, WEFT_ACCESS_END, itself> {};
template <> struct source_of<weft_chunk *> : is_fixed<weft_chunk *, void, WEFT_ACCESS_END, itself> {};

/* A reference to a module is a column, and `const weft::chunk &` means weft::chunk. */
template <class T> concept names_module = requires { typename source_of<std::remove_const_t<T>>::module_type; };
template <class T> struct source_of<T &> : source_of<std::remove_const_t<T>> {};
template <names_module T> struct source_of<T &> : is<row_source<T>> {};
/* clang-format on */

} // namespace weft_

#endif

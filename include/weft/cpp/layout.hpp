/* Where a plain struct's fields and boxes lie. */
#ifndef WEFT_CPP_LAYOUT_HPP
#define WEFT_CPP_LAYOUT_HPP

#include <weft/cpp/contents.hpp>

#include <cstdio>

namespace weft_ {

/* Whether WEFT_DECLARE, or a macro that defines a module, has named T. */
template <class T> constexpr bool is_tied = is_filled<slot<T, 0>, nullptr>;

template <class Array> using item_of = std::remove_cvref_t<decltype(std::declval<Array &>()[0])>;

struct layout {
    size_t fields, boxes;
    weft_kind kind; /* not 0: it is nothing but numbers of this kind, with no padding */
};

template <class T> constexpr layout layout_of();

template <class... Members> struct member_types {
    static constexpr layout together(size_t size) {
        const layout parts[] = {layout_of<Members>()..., {}};
        const bool dense = (sizeof(Members) + ... + 0) == size;
        layout whole{0, 0, dense ? parts[0].kind : weft_kind{}};
        for (size_t i = 0; i < sizeof...(Members); i++) {
            whole.fields += parts[i].fields;
            whole.boxes += parts[i].boxes;
            if (parts[i].kind != whole.kind) whole.kind = {};
        }
        return whole;
    }
};

inline constexpr auto types_of = []<class... Members>(Members &...) {
    return member_types<std::remove_cv_t<Members>...>{};
};

template <class T> constexpr layout layout_of() {
    if constexpr (is_box<T>) {
        return {0, 1, {}};
    } else if constexpr (number<T>) {
        return {1, 0, kind_of<T>()};
    } else if constexpr (is_array<T>) {
        constexpr layout item = layout_of<item_of<T>>();
        constexpr size_t count = sizeof(T) / sizeof(item_of<T>);
        if (std::is_same_v<item_of<T>, char>) return {1, 0, WEFT_KIND_TEXT};
        if (item.kind && item.kind != WEFT_KIND_TEXT) return {1, 0, item.kind};
        return {count * item.fields, count * item.boxes, {}};
    } else if constexpr (plain_struct<T>) {
        return decltype(with_members(std::declval<T &>(), types_of))::together(sizeof(T));
    } else if constexpr (std::is_pointer_v<T>) {
        static_assert(never<T>, "a pointer in a module can be neither hashed nor saved: keep a "
                                "weft_unit, an index or a weft::box");
    } else if constexpr (!std::is_trivially_copyable_v<T>) {
        static_assert(never<T>, "a module moves by memcpy, and this type may not: make it a member "
                                "of a struct, in a weft::box");
    } else {
        static_assert(is_tied<T>, "Weft sees only into a struct of at most 24 public members, with "
                                  "no constructor, each of which `{}` can initialise: describe "
                                  "this type with WEFT_MODULE");
    }
    return {1, 0, WEFT_KIND_U8};
}

template <class T, class Visit> void each_box(T &value, Visit &visit) {
    using Bare = std::remove_const_t<T>;
    if constexpr (is_box<Bare>)
        visit(value);
    else if constexpr (layout_of<Bare>().boxes == 0)
        return;
    else if constexpr (is_array<Bare>)
        for (auto &item : value) each_box(item, visit);
    else
        with_members(value, [&visit](auto &...members) { (each_box(members, visit), ...); });
}

/* A name such as "wheels.2.radius". */
struct path {
    char text[WEFT_MAX_NAME + 2]; /* one that is cut short here is too long for a world as well */

    path operator/(std::string_view part) const {
        path longer = *this;
        size_t length = std::strlen(text);
        if (length > 0 && length <= WEFT_MAX_NAME) longer.text[length++] = '.';
        part.copy(longer.text + length, WEFT_MAX_NAME + 1 - length);
        return longer;
    }

    path operator/(size_t index) const {
        char digits[24];
        std::snprintf(digits, sizeof digits, "%zu", index);
        return *this / digits;
    }
};

/* Fills in the fields of a value that begins at `whole`, and their names. */
struct field_writer {
    const void *whole;
    weft_field *field;
    path *name;

    template <class T> void add(const T &value, const path &at) {
        constexpr layout form = layout_of<T>();
        if constexpr (form.fields == 0) {
            return;
        } else if constexpr (is_array<T> && !form.kind) {
            for (size_t i = 0; i < std::size(value); i++) add(value[i], at / i);
        } else if constexpr (!is_array<T> && plain_struct<T>) {
            add_members(value, at, std::make_index_sequence<count_members<T>()>{});
        } else {
            const auto offset = reinterpret_cast<const char *>(&value) - //
                                static_cast<const char *>(whole);
            *name = at.text[0] ? at : path{"value"};
            *field = {name->text, form.kind, static_cast<size_t>(offset), sizeof value};
            name++;
            field++;
        }
    }

    template <class T, size_t... index>
    void add_members(const T &value, const path &at, std::index_sequence<index...>) {
        static constexpr std::string_view names[] = {member_name<T, index>()...};
        with_members(value,
                     [&](const auto &...members) { (add(members, at / names[index]), ...); });
    }
};

} // namespace weft_

#endif

/** @file
 * Fields: what a module's bytes mean, for hashes, checkpoints and scenes. */
#ifndef WEFT_FIELD_H
#define WEFT_FIELD_H

#include <weft/base.h>

WEFT_BEGIN_

/** Checkpoints hold these numbers. */
typedef enum weft_kind {
    WEFT_KIND_BOOL = 1,
    WEFT_KIND_I8 = 2,
    WEFT_KIND_I16 = 3,
    WEFT_KIND_I32 = 4,
    WEFT_KIND_I64 = 5,
    WEFT_KIND_U8 = 6,
    WEFT_KIND_U16 = 7,
    WEFT_KIND_U32 = 8,
    WEFT_KIND_U64 = 9,
    WEFT_KIND_F32 = 10,
    WEFT_KIND_F64 = 11,
    WEFT_KIND_UNIT = 12,
    WEFT_KIND_TEXT = 13 /**< a char array */
} weft_kind;

/** One member of a module. A size that is a multiple of the kind's makes an array. */
typedef struct weft_field {
    const char *name;
    weft_kind kind;
    size_t offset, size;
} weft_field;

/** The bytes in one item of a kind; 0 if there is no such kind. */
size_t weft_kind_size(weft_kind kind);

WEFT_END_

/** A field of the given kind: `WEFT_FIELD_AS(Spring, ends, WEFT_KIND_UNIT)`. Use it for units,
 * which a compiler cannot tell from numbers, and for a matrix or a struct of numbers. */
#define WEFT_FIELD_AS(T, member, kind) \
    { #member, kind, offsetof(T, member), sizeof(((T *)0)->member) }
/** A field that is a number, an array of numbers or a char array. */
#define WEFT_FIELD(T, member) WEFT_FIELD_AS(T, member, WEFT_KIND_OF_(((T *)0)->member))
/** `WEFT_MODULE(Spring, .fields = WEFT_FIELDS(WEFT_FIELD(Spring, rest), ...));` */
#define WEFT_FIELDS(...) WEFT_FIELDS_(__VA_ARGS__)

/** @cond */
#ifndef __cplusplus

#define WEFT_FIELDS_(...) ((const weft_field[]){__VA_ARGS__, {0}})
/* The address is matched, not the value, so that a pointer does not pass for an array. */
/* clang-format off */
#define WEFT_KIND_CASE_(T, kind) T *: (kind), T (*)[]: (kind)
#define WEFT_KIND_OF_(member) _Generic(&(member),                                                  \
    WEFT_KIND_CASE_(bool, WEFT_KIND_BOOL),                                                         \
    char *: WEFT_KIND_I8, char (*)[]: WEFT_KIND_TEXT,                                              \
    WEFT_KIND_CASE_(signed char, WEFT_KIND_I8), WEFT_KIND_CASE_(unsigned char, WEFT_KIND_U8),      \
    WEFT_KIND_CASE_(short, WEFT_KIND_I16), WEFT_KIND_CASE_(unsigned short, WEFT_KIND_U16),         \
    WEFT_KIND_CASE_(int, WEFT_KIND_I32), WEFT_KIND_CASE_(unsigned, WEFT_KIND_U32),                 \
    WEFT_KIND_CASE_(long, WEFT_KIND_I64), WEFT_KIND_CASE_(unsigned long, WEFT_KIND_U64),           \
    WEFT_KIND_CASE_(long long, WEFT_KIND_I64), WEFT_KIND_CASE_(unsigned long long, WEFT_KIND_U64), \
    WEFT_KIND_CASE_(float, WEFT_KIND_F32), WEFT_KIND_CASE_(double, WEFT_KIND_F64))
/* clang-format on */

#elif __cplusplus < 201703L

#error "Weft's headers need C++20: compile with -std=c++20"

#else

#if __cplusplus > 201703L
#define WEFT_FIELDS_(...) (::weft_::keep([] { return ::weft_::end_fields({__VA_ARGS__}); }))
#else
#define WEFT_FIELDS_(...) (::weft_::needs_cpp20<weft_field>())
#endif
#define WEFT_KIND_OF_(member) (::weft_::kind_of<std::remove_reference_t<decltype(member)>>())

extern "C++" {
#include <type_traits>

namespace weft_ {

template <class Member> constexpr weft_kind kind_of() {
    using Item = std::remove_cv_t<std::remove_extent_t<Member>>;
    if constexpr (std::is_enum_v<Item>) {
        return kind_of<std::underlying_type_t<Item>>();
    } else if constexpr (std::is_same_v<Item, char>) {
        return std::is_array_v<Member> ? WEFT_KIND_TEXT : WEFT_KIND_I8;
    } else if constexpr (std::is_same_v<Item, bool>) {
        return WEFT_KIND_BOOL;
    } else if constexpr (std::is_same_v<Item, float> || std::is_same_v<Item, double>) {
        return sizeof(Item) == 4 ? WEFT_KIND_F32 : WEFT_KIND_F64;
    } else {
        static_assert(std::is_integral_v<Item> && sizeof(Item) <= 8,
                      "WEFT_FIELD takes a number or an array of numbers: use WEFT_FIELD_AS");
        constexpr int narrowest = std::is_signed_v<Item> ? WEFT_KIND_I8 : WEFT_KIND_U8;
        return static_cast<weft_kind>(narrowest + __builtin_ctzll(sizeof(Item)));
    }
}

template <size_t count> struct field_list { weft_field items[count + 1]; };

template <size_t count> constexpr field_list<count> end_fields(const weft_field (&fields)[count]) {
    field_list<count> list{};
    for (size_t i = 0; i < count; i++) list.items[i] = fields[i];
    return list;
}

/* Each lambda has a type of its own, and so a constant of its own. A module type is then complete
 * before any constructor runs, as it is in C. */
template <class Lambda> struct kept { static constexpr auto list = Lambda{}(); };

template <class Lambda> constexpr const weft_field *keep(Lambda) {
    return kept<Lambda>::list.items;
}

template <class Field> constexpr const Field *needs_cpp20() {
    static_assert(sizeof(Field) == 0, "WEFT_FIELDS needs C++20: compile with -std=c++20");
    return nullptr;
}

} // namespace weft_
}

#endif
/** @endcond */

#endif

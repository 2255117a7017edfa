/** @file
 * Module types, and values of them. */
#ifndef WEFT_MODULE_H
#define WEFT_MODULE_H

#include <weft/field.h>

WEFT_BEGIN_

/** Takes the bytes that a module's `save` hook gives it. */
typedef struct weft_sink {
    void (*write)(struct weft_sink *sink, const void *bytes, size_t size);
} weft_sink;

/** How two values combine: every number in their fields, one by one. A NaN stays. */
typedef enum weft_reduction { WEFT_SUM = 1, WEFT_MIN = 2, WEFT_MAX = 3 } weft_reduction;

/** A module type. Its address is its identity, so there is nothing to register, and it serves any
 * number of worlds, which it must outlive. Two types of one name in one world are WEFT_DUPLICATE.
 * Values move by memcpy. An immediate call from one of its hooks is WEFT_BUSY. */
typedef struct weft_module {
    const char *name;
    size_t size, align;  /**< size 0: a tag */
    const void *initial; /**< the default value, which owns nothing. NULL: zeros */
    /** Without them a value is hashed and saved raw, padding too; but if it has `destroy`, its
     * bytes would be addresses, and are not hashed. */
    const weft_field *fields;

    /** Behaviour that comes with the module: a system named after it that writes it, run every
     * frame on every unit that has it. Among equal (phase, priority) these come first, by name. */
    void (*start)(weft_chunk *chunk);
    const weft_system_desc *start_desc; /**< optional: more terms, order, `serial`, `spawns`... */

    /** For values that own something: called once for each value that the world took. It and
     * `copy` run on the stepping thread, in a fixed order. Only a
     * command that finds no memory destroys its value on the thread that gave it. */
    void (*destroy)(void *value);
    /** `to` already has the bytes of `from`. False if it ran out of memory. Copying a value that
     * has `destroy` and no `copy` is WEFT_INVALID. */
    bool (*copy)(void *to, const void *from);

    /** For WEFT_REDUCES, from any thread. `initial` is its identity. */
    void (*combine)(void *total, const void *part);

    /** Writes what the value holds beyond its fields, for checkpoints and the hash. With this
     * hook, bytes outside the fields are neither saved nor hashed. A module with `destroy` needs
     * it and `load` to be saved. */
    void (*save)(const void *value, weft_sink *sink);
    /** Gets the default value with its fields filled in, and all that `save` wrote, unaligned.
     * The bytes come from a file, so check them. On false the value must own nothing. */
    bool (*load)(void *value, const void *bytes, size_t size);
    /** In place of `combine` and `initial`: the default value is then the identity. */
    weft_reduction reduction;
    /** A link, such as a bond or an edge: the value begins with this many weft_units, its ends.
     * When an end dies, the unit loses the module in that same change. Writing an end re-aims the
     * link from the next sync point on, and a link to a unit that is not alive is lost then too. */
    unsigned ends;
    bool cascades; /**< the unit does not lose the link, but dies, and so on to any depth */
    const struct weft_module *item; /**< set by WEFT_LIST: describes one item */
} weft_module;

/** A module and the value to copy in. If an immediate call fails, the caller still owns the value.
 * A command always takes it, and destroys it if it is never stored. */
typedef struct weft_value {
    const weft_module *module;
    const void *data; /**< NULL: the default value */
} weft_value;

WEFT_END_

/** In a header, or before a start function that names its own module. The module is shared
 * between a program and its shared libraries, even under -fvisibility=hidden. */
#define WEFT_DECLARE(T) \
    extern __attribute__((visibility("default"))) const weft_module T##_module WEFT_TIE_(T)
/** At file scope: `WEFT_MODULE(Position);` or `WEFT_MODULE(Mesh, .destroy = free_mesh);`
 * In C++, T must be trivially copyable, the members come in weft_module's order, and `initial`
 * is `T{}` unless it is given. */
#define WEFT_MODULE(...) WEFT_MODULE_(__VA_ARGS__, )
/** A module with no value: `WEFT_TAG(Asleep);` */
#define WEFT_TAG(T)  \
    WEFT_DECLARE(T); \
    const weft_module T##_module = WEFT_TAG_(T)
/** WEFT_MODULE for a type that only this file uses. */
#define WEFT_STATIC_MODULE(...) WEFT_STATIC_MODULE_(__VA_ARGS__, )
/** WEFT_TAG for a tag that only this file uses. */
#define WEFT_STATIC_TAG(T) static const weft_module T##_module = WEFT_TAG_(T) WEFT_TIE_(T)
/** A module whose value is a list of any length, which the world owns: `WEFT_LIST(Path, Point);`
 * defines `struct Path { Point *items; size_t count; }` and its module. Items own nothing.
 * `.fields = ...` may follow, and describes an item.
 *
 * A list given by WEFT_VALUE is copied, and NULL items are zeros. Change the world's through
 * weft_list_resize or by setting it, never by assigning `items` or raising `count`. `items` is good
 * until the next structural change or run, even in a resource. */
#define WEFT_LIST(...) WEFT_LIST_(__VA_ARGS__, )
/** For a list that several files use: this goes in the header, and WEFT_DEFINE_LIST in one file. */
#define WEFT_DECLARE_LIST(T, Item) \
    typedef struct T {             \
        Item *items;               \
        size_t count;              \
    } T;                           \
    WEFT_DECLARE(T)
/** Takes the arguments of WEFT_LIST. */
#define WEFT_DEFINE_LIST(...) WEFT_DEFINE_LIST_(__VA_ARGS__, )
/** The module type that T names. */
#define WEFT_TYPE(T) (&T##_module)

/** `WEFT_VALUE(Position, {1, 2})` or `WEFT_VALUE(Position, variable)`. It is a temporary: pass it
 * straight to a call. */
#define WEFT_VALUE(T, ...) WEFT_PAIR_(WEFT_TYPE(T), WEFT_ONE_(T, __VA_ARGS__))
/** T's default value, or a tag. */
#define WEFT_DEFAULT(T) WEFT_PAIR_(WEFT_TYPE(T), NULL)
/** Two arguments: an array of the values, and their count. */
#define WEFT_VALUES(...) WEFT_VALUES_(__VA_ARGS__)

/** @cond */
#define WEFT_LIST_(T, Item, ...) \
    WEFT_DECLARE_LIST(T, Item);  \
    WEFT_DEFINE_LIST_(T, Item, __VA_ARGS__)
#define WEFT_DEFINE_LIST_(T, Item, ...)          \
    typedef Item T##_item;                       \
    WEFT_DEFINE_(static, T##_item, __VA_ARGS__); \
    WEFT_DEFINE_(, T, .item = &T##_item_module)
#define WEFT_MODULE_(T, ...) \
    WEFT_DECLARE(T);         \
    WEFT_DEFINE_(, T, __VA_ARGS__)
#define WEFT_STATIC_MODULE_(T, ...) WEFT_DEFINE_(static, T, __VA_ARGS__) WEFT_TIE_(T)

#ifndef __cplusplus

#define WEFT_TIE_(T)
#define WEFT_DEFINE_(storage, T, ...)        \
    storage const weft_module T##_module = { \
        .name = #T, .size = sizeof(T), .align = _Alignof(T), __VA_ARGS__}
#define WEFT_TAG_(T) \
    { .name = #T }
#define WEFT_PAIR_(module, data) ((weft_value){module, data})
#define WEFT_ONE_(T, ...) ((T[1]){__VA_ARGS__})
#define WEFT_VALUES_(...)              \
    (const weft_value[]){__VA_ARGS__}, \
        sizeof((const weft_value[]){__VA_ARGS__}) / sizeof(weft_value)

#else

/* g++ warns of each member that designators leave out. */
/* clang-format off */
#define WEFT_DEFINE_(storage, T, ...)                                                      \
    _Pragma("GCC diagnostic push")                                                         \
    _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                     \
    storage const weft_module T##_module = ::weft_::with_default<T>(                       \
        {.name = #T, .size = sizeof(T), .align = alignof(T), __VA_ARGS__});                \
    _Pragma("GCC diagnostic pop")                                                          \
    static_assert(std::is_trivially_copyable_v<T>, #T " is a module, which moves by memcpy, " \
        "so it must be trivially copyable. Keep a pointer, and give it a destroy hook")
/* Lets <weft/weft.hpp> find the module from the type. A tag may have no type, and `int(T)` is then
 * a parameter named T, where otherwise it is a function that takes a T. */
#define WEFT_TIE_(T) ; static_assert(::weft_::tie<&T##_module>(static_cast<void (*)(int(T))>(nullptr)))
/* clang-format on */
#define WEFT_TAG_(T) ::weft_::tag(#T)
#define WEFT_PAIR_(module, data) (weft_value{module, data})
#define WEFT_ONE_(T, ...) (::weft_::first<T, 1>({__VA_ARGS__}))
#define WEFT_VALUES_(...) \
    (::weft_::first<weft_value>({__VA_ARGS__})), sizeof(::weft_::count_of({__VA_ARGS__}))

extern "C++" {
namespace weft_ {

template <class T> inline const T default_value{};

template <class T> constexpr weft_module with_default(weft_module type) {
    if constexpr (std::is_default_constructible_v<T> &&
                  !std::is_trivially_default_constructible_v<T>)
        if (!type.initial) type.initial = &default_value<T>;
    return type;
}

constexpr weft_module tag(const char *name) {
    weft_module type{};
    type.name = name;
    return type;
}

/* The array is a temporary, which lasts until the end of the caller's statement. */
template <class T, size_t count> constexpr const T *first(const T (&items)[count]) {
    return items;
}

/* A table from types to modules, which the compiler keeps. A `slot` declares a function, and
 * `filling` it defines that function. Unlike an overload or a specialisation, this can be done in
 * any scope and within extern "C". Slot 1 is filled if typedefs give one type a second module. */
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
template <class T, int index> struct slot { friend constexpr auto module_in(slot); };
#pragma GCC diagnostic pop

template <class Slot, const weft_module *type> struct filling {
    friend constexpr auto module_in(Slot) {
        return type;
    }
};

/* The compiler remembers its answers, so each asker gets one of its own. */
template <class Slot, const weft_module *asker, class = void> constexpr bool is_filled = false;
template <class Slot, const weft_module *asker>
constexpr bool is_filled<Slot, asker, std::void_t<decltype(module_in(Slot{}))>> = true;

template <const weft_module *type, class T> constexpr bool tie(void (*)(int(T))) {
    if constexpr (!is_filled<slot<T, 0>, type>)
        return std::is_empty_v<filling<slot<T, 0>, type>>;
    else if constexpr (!is_filled<slot<T, 1>, type>)
        return std::is_empty_v<filling<slot<T, 1>, type>>;
    return true;
}

template <const weft_module *type> constexpr bool tie(void (*)(int)) {
    return true;
}

template <size_t count> char (&count_of(const weft_value (&)[count]))[count];

} // namespace weft_
}

#endif
/** @endcond */

#endif

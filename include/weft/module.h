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

/** A module type. Its address is its identity, so there is nothing to register, and it serves any
 * number of worlds, which it must outlive. Two types of one name in one world are WEFT_DUPLICATE.
 * Values move by memcpy. */
typedef struct weft_module {
    const char *name;
    size_t size, align;       /**< size 0: a tag */
    const void *initial;      /**< the default value, which owns nothing. NULL: zeros */
    const weft_field *fields; /**< without them a value is hashed and saved raw, padding too */

    /** Behaviour that comes with the module: a system named after it that writes it, run every
     * frame on every unit that has it. Among equal (phase, priority) these come first, by name. */
    void (*start)(weft_chunk *chunk);
    const weft_system_desc *start_desc; /**< optional: more terms, order, `serial`, `spawns`... */

    /** For values that own something: called once for each value that the world took. It and
     * `copy` run on the stepping thread, in a fixed order, and call no Weft function. */
    void (*destroy)(void *value);
    /** False if it ran out of memory. Copying a value that has `destroy` and no `copy` is
     * WEFT_INVALID. */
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
} weft_module;

/** In a header, or before a start function that names its own module. */
#define WEFT_DECLARE(T) extern const weft_module T##_module
/** At file scope: `WEFT_MODULE(Position);` or `WEFT_MODULE(Mesh, .destroy = free_mesh);` */
#define WEFT_MODULE(...) WEFT_MODULE_(__VA_ARGS__, )
/** A module with no value: `WEFT_TAG(Asleep);` */
#define WEFT_TAG(T)  \
    WEFT_DECLARE(T); \
    const weft_module T##_module = {.name = #T}
/** WEFT_MODULE for a type that only this file uses. */
#define WEFT_STATIC_MODULE(...) WEFT_STATIC_MODULE_(__VA_ARGS__, )
/** WEFT_TAG for a tag that only this file uses. */
#define WEFT_STATIC_TAG(T) static const weft_module T##_module = {.name = #T}
/** The module type that T names. */
#define WEFT_TYPE(T) (&T##_module)

/** @cond */
#define WEFT_DEFINE_(T, ...)         \
    const weft_module T##_module = { \
        .name = #T, .size = sizeof(T), .align = _Alignof(T), __VA_ARGS__}
#define WEFT_MODULE_(T, ...) \
    WEFT_DECLARE(T);         \
    WEFT_DEFINE_(T, __VA_ARGS__)
#define WEFT_STATIC_MODULE_(T, ...) static WEFT_DEFINE_(T, __VA_ARGS__)
/** @endcond */

/** A module and the value to copy in. If an immediate call fails, the caller still owns the value.
 * A command always takes it, and destroys it if it is never stored. */
typedef struct weft_value {
    const weft_module *module;
    const void *data; /**< NULL: the default value */
} weft_value;

/** `WEFT_VALUE(Position, {1, 2})` or `WEFT_VALUE(Position, variable)`. It is a temporary: pass it
 * straight to a call. */
#define WEFT_VALUE(T, ...) ((weft_value){WEFT_TYPE(T), (T[1]){__VA_ARGS__}})
/** T's default value, or a tag. */
#define WEFT_DEFAULT(T) ((weft_value){WEFT_TYPE(T), NULL})
/** Two arguments: an array of the values, and their count. */
#define WEFT_VALUES(...)               \
    (const weft_value[]){__VA_ARGS__}, \
        sizeof((const weft_value[]){__VA_ARGS__}) / sizeof(weft_value)

WEFT_END_

#endif

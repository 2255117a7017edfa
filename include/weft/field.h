/** @file
 * Fields: what a module's bytes mean, for hashes, checkpoints and scenes. */
#ifndef WEFT_FIELD_H
#define WEFT_FIELD_H

#include <weft/base.h>

WEFT_BEGIN_

typedef enum weft_kind {
    WEFT_KIND_BOOL = 1,
    WEFT_KIND_I8,
    WEFT_KIND_I16,
    WEFT_KIND_I32,
    WEFT_KIND_I64,
    WEFT_KIND_U8,
    WEFT_KIND_U16,
    WEFT_KIND_U32,
    WEFT_KIND_U64,
    WEFT_KIND_F32,
    WEFT_KIND_F64,
    WEFT_KIND_UNIT,
    WEFT_KIND_TEXT /**< a char array */
} weft_kind;

/** One member of a module. A size that is a multiple of the kind's makes an array. */
typedef struct weft_field {
    const char *name;
    weft_kind kind;
    size_t offset, size;
} weft_field;

/** The bytes in one item of a kind; 0 if there is no such kind. */
size_t weft_kind_size(weft_kind kind);

/** A field of the given kind: `WEFT_FIELD_AS(Spring, ends, WEFT_KIND_UNIT)`. */
#define WEFT_FIELD_AS(T, member, kind) \
    { #member, kind, offsetof(T, member), sizeof(((T *)0)->member) }
/** A field that is a number, an array of numbers or a char array. */
#define WEFT_FIELD(T, member) WEFT_FIELD_AS(T, member, WEFT_KIND_OF_(((T *)0)->member))
/** `WEFT_MODULE(Spring, .fields = WEFT_FIELDS(WEFT_FIELD(Spring, rest), ...));` */
#define WEFT_FIELDS(...) ((const weft_field[]){__VA_ARGS__, {0}})

/** @cond */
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
/** @endcond */

WEFT_END_

#endif

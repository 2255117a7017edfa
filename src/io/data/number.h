/* Numbers of every weft_kind, at any alignment. */
#ifndef WEFT_IO_DATA_NUMBER_H
#define WEFT_IO_DATA_NUMBER_H

#include <weft/field.h>

#include <string.h>

struct number {
    bool is_real, negative;
    uint64_t magnitude; /* of a whole number */
    double real;        /* of either kind */
};

enum { NUMBER_TEXT = 32 };

static inline bool kind_is_real(weft_kind kind) {
    return kind == WEFT_KIND_F32 || kind == WEFT_KIND_F64;
}

static inline bool kind_is_signed(weft_kind kind) {
    return kind >= WEFT_KIND_I8 && kind <= WEFT_KIND_I64;
}

static inline double real_load(const void *from, weft_kind kind) {
    float narrow;
    double wide;
    if (kind == WEFT_KIND_F32) return *(float *)memcpy(&narrow, from, sizeof narrow);
    return *(double *)memcpy(&wide, from, sizeof wide);
}

struct number weft__number_load(const void *from, weft_kind kind);
/* Gives NULL, or else why it does not fit, in words that follow "which". A real kind rounds. */
const char *weft__number_store(struct number number, weft_kind kind, void *to);

WEFT_BEGIN_ /* exported for the weft command */

/* In digits that read back exactly, in the C locale. Gives their length. */
size_t weft__number_print(const void *from, weft_kind kind, char text[NUMBER_TEXT]);

WEFT_END_

#endif

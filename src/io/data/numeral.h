/* Reading a number from its text, as people and programs write it. The thread must be between
 * weft__scene_numerals_begin and weft__scene_numerals_end. */
#ifndef WEFT_IO_DATA_NUMERAL_H
#define WEFT_IO_DATA_NUMERAL_H

#include "io/data/text.h"

#include <weft/field.h>

enum numeral_kind {
    NUMERAL_EMPTY,
    NUMERAL_FINITE,
    NUMERAL_NOT_FINITE,
    NUMERAL_MISTYPED, /* it only begins as a number does */
    NUMERAL_WORD,
    NUMERAL_KINDS
};

enum decimal_mark {
    MARK_NONE,
    MARK_POINT,
    MARK_COMMA,
    MARK_EITHER, /* the comma in 1,234, which might only group the digits */
    MARK_KINDS
};

/* A finite one is `digits` times ten to the `exponent`. */
struct numeral {
    struct span text; /* after the sign */
    uint64_t digits;
    int exponent;
    enum numeral_kind kind;
    enum decimal_mark mark;
    bool negative;
    bool cut; /* it has more digits than `digits` holds */
};

__extension__ typedef unsigned __int128 uint128;

enum { MOST_FIVES = 27 }; /* whose product fits in 63 bits */

static inline uint64_t power_of_five(unsigned exponent) {
    static const uint32_t small[] = {1, 5, 25, 125, 625, 3125, 15625, 78125};
    static const uint64_t eighths[] = {1, 390625, 152587890625, 59604644775390625};
    ASSERT(exponent <= MOST_FIVES);
    return small[exponent % 8] * eighths[exponent / 8];
}

struct numeral weft__numeral_scan(struct span text);
/* Gives NULL, or else why it does not fit, in words that follow "which". A real kind takes the
 * nearest value. */
const char *weft__numeral_store(const struct numeral *numeral, weft_kind kind, void *to);

#endif

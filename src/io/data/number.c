#include "io/data/number.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the files are little-endian");

struct number weft__number_load(const void *from, weft_kind kind) {
    if (kind_is_real(kind)) return (struct number){.is_real = true, .real = real_load(from, kind)};
    const size_t size = weft_kind_size(kind);
    const bool negative = kind_is_signed(kind) && ((const int8_t *)from)[size - 1] < 0;
    uint64_t bits = negative ? UINT64_MAX : 0;
    memcpy(&bits, from, size);
    const uint64_t magnitude = kind == WEFT_KIND_BOOL ? bits != 0 : negative ? -bits : bits;
    const double real = (double)magnitude;
    return (struct number){false, negative, magnitude, negative ? -real : real};
}

static const char *store_real(double real, weft_kind kind, void *to) {
    if (kind == WEFT_KIND_F64) {
        memcpy(to, &real, sizeof real);
        return NULL;
    }
    const double rounds_to_infinity = 0x1.ffffffp127;
    if (isfinite(real) && fabs(real) >= rounds_to_infinity) return "is too large for a float";
    const float narrow = (float)real;
    memcpy(to, &narrow, sizeof narrow);
    return NULL;
}

static const char *store_whole(struct number number, weft_kind kind, void *to) {
    static const char *const outside[] = {
        [WEFT_KIND_BOOL] = "is neither true nor false",
        [WEFT_KIND_I8] = "is outside -128 to 127",
        [WEFT_KIND_I16] = "is outside -32768 to 32767",
        [WEFT_KIND_I32] = "does not fit in 32 bits with a sign",
        [WEFT_KIND_I64] = "does not fit in 64 bits with a sign",
        [WEFT_KIND_U8] = "is outside 0 to 255",
        [WEFT_KIND_U16] = "is outside 0 to 65535",
        [WEFT_KIND_U32] = "does not fit in 32 bits without a sign",
        [WEFT_KIND_U64] = "does not fit in 64 bits without a sign",
        [WEFT_KIND_UNIT] = "is no unit's id",
    };
    if (number.is_real) {
        if (number.real != floor(number.real)) return "is not a whole number";
        if (fabs(number.real) >= 0x1p64) return outside[kind];
        number.negative = number.real < 0;
        number.magnitude = (uint64_t)fabs(number.real);
    }
    const size_t size = weft_kind_size(kind);
    const uint64_t all = kind == WEFT_KIND_BOOL ? 1 : UINT64_MAX >> (64 - 8 * size);
    const uint64_t most =
        kind_is_signed(kind) ? all / 2 + number.negative : (number.negative ? 0 : all);
    if (number.magnitude > most) return outside[kind];
    const uint64_t bits = number.negative ? -number.magnitude : number.magnitude;
    memcpy(to, &bits, size);
    return NULL;
}

const char *weft__number_store(struct number number, weft_kind kind, void *to) {
    return kind_is_real(kind) ? store_real(number.real, kind, to) : store_whole(number, kind, to);
}

/* Writing a number in digits that read back exactly. */
#include "io/data/number.h"
#include "io/data/numeral.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* With a point before the last `decimals` digits, if there are any. */
static size_t print_digits(bool negative, uint64_t digits, size_t decimals,
                           char text[NUMBER_TEXT]) {
    char backwards[NUMBER_TEXT], *at = backwards + NUMBER_TEXT;
    for (size_t place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (decimals && place == decimals) *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (negative) *--at = '-';
    const size_t size = (size_t)(backwards + NUMBER_TEXT - at);
    memcpy(text, at, size);
    text[size] = '\0';
    return size;
}

static bool reads_back(const struct numeral *numeral, const void *from, weft_kind kind) {
    char again[sizeof(double)];
    return !weft__numeral_store(numeral, kind, again) &&
           real_load(again, kind) == real_load(from, kind);
}

/* The real, rounded to so many decimals. Its 53 bits times 5^decimals fit in 128. */
static struct numeral with_decimals(double real, int decimals) {
    int twos;
    const uint64_t bits = (uint64_t)(frexp(fabs(real), &twos) * 0x1p53);
    const int shift = 53 - twos - decimals;
    const uint128 scaled = (uint128)bits * power_of_five((unsigned)decimals);
    const uint128 rounded = shift > 0 ? ((scaled >> (shift - 1)) + 1) >> 1 : scaled << -shift;
    return (struct numeral){.digits = (uint64_t)rounded,
                            .exponent = -decimals,
                            .kind = NUMERAL_FINITE,
                            .negative = signbit(real)};
}

/* For the reals that need no exponent, which are most, printf would take ten times as long. */
static size_t print_moderate(const void *from, weft_kind kind, char text[NUMBER_TEXT]) {
    const double real = real_load(from, kind);
    /* The leading digit's place, or one less. */
    const int tens = real == 0 ? 0 : (int)floor(ilogb(real) * 0.30103);
    int decimals = (kind == WEFT_KIND_F64 ? DBL_DIG : FLT_DIG) - 2 - tens;
    if (decimals < 1) decimals = 1;
    struct numeral numeral = with_decimals(real, decimals);
    while (!reads_back(&numeral, from, kind)) { /* 17 digits always do */
        decimals++;
        numeral = with_decimals(real, decimals);
    }
    for (; decimals > 1 && numeral.digits % 10 == 0; decimals--) numeral.digits /= 10;
    return print_digits(numeral.negative, numeral.digits, (size_t)decimals, text);
}

/* A whole real keeps its point, so that pandas gives its column a real type. */
static size_t print_real(const void *from, weft_kind kind, char text[NUMBER_TEXT]) {
    const double real = real_load(from, kind);
    if (isnan(real)) return (size_t)snprintf(text, NUMBER_TEXT, "nan");
    if (real == 0 || (fabs(real) >= 1e-5 && fabs(real) < 1e15))
        return print_moderate(from, kind, text);
    const bool wide = kind == WEFT_KIND_F64;
    const size_t size = (size_t)snprintf(text, NUMBER_TEXT, "%.*g", wide ? DBL_DIG : FLT_DIG, real);
    const struct numeral numeral = weft__numeral_scan((struct span){text, size});
    if (reads_back(&numeral, from, kind)) return size;
    return (size_t)snprintf(text, NUMBER_TEXT, "%.*e",
                            (wide ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG) - 1, real);
}

size_t weft__number_print(const void *from, weft_kind kind, char text[NUMBER_TEXT]) {
    if (kind_is_real(kind)) return print_real(from, kind, text);
    const struct number number = weft__number_load(from, kind);
    if (kind != WEFT_KIND_BOOL) return print_digits(number.negative, number.magnitude, 0, text);
    return (size_t)(stpcpy(text, number.magnitude ? "true" : "false") - text);
}

/* What the elementary functions share.
 *
 * They use only integers and the four operations on doubles, which IEEE 754 defines to the last
 * bit. Each takes its argument to a small remainder, and sums the Taylor series of that, so the
 * coefficients are plain fractions. Every other constant is computed with MPFR by
 * tests/math/derive.c, which writes tables.c. */
#ifndef WEFT_SIM_MATH_DOUBLES_H
#define WEFT_SIM_MATH_DOUBLES_H

#include "jobs/basics.h"

#include <float.h>
#include <math.h>

_Static_assert(FLT_EVAL_METHOD == 0, "Weft needs each operation rounded to its own type");

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

/* The sum of the two, which holds more bits than one double can. */
struct wide {
    double head, tail;
};

/* These order as the magnitudes do, with NaNs last, and comparing them raises no flag. */
static inline uint64_t magnitude_bits(double x) {
    return bits_of_real(x) & (UINT64_MAX >> 1);
}

/* For an exponent of a normal double. */
static inline double power_of_two(int exponent) {
    return real_of_bits((uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

/* The first `count` significant bits. Two numbers with 53 between them have an exact product. */
static inline double leading_bits(double x, unsigned count) {
    return real_of_bits(bits_of_real(x) & (UINT64_MAX << (FRACTION_BITS + 1 - count)));
}

/* It loses nothing, provided that `large` is the larger or that the sum is a double. */
static inline struct wide exact_sum(double large, double small) {
    const double sum = large + small;
    return (struct wide){sum, large - sum + small};
}

/* A whole number in both forms. */
struct whole {
    double value;
    int32_t integer;
};

/* For |x| < 2^31. Adding 1.5 * 2^52 rounds the fraction away, leaving the rest in the low bits. */
static inline struct whole nearest_whole(double x) {
    const double shifted = x + 0x1.8p52;
    return (struct whole){shifted - 0x1.8p52, (int32_t)(uint32_t)bits_of_real(shifted)};
}

/* The division is left until run time, where it raises its flag. */
static inline double flagged_quotient(double dividend, double divisor) {
    const volatile double hidden = divisor;
    const volatile double quotient = dividend / hidden;
    return quotient;
}

/* The NaN of 0 / 0 is negative on x86 and positive on ARM, so it is not the one returned. */
static inline double invalid_operation(void) {
    (void)flagged_quotient(0, 0);
    return NAN;
}

#endif

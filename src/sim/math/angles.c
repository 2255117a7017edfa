/* sin, cos and atan2. */
#include "sim/math/tables.h"

#include <weft/math.h>

#define NEGLIGIBLE_ANGLE 0x1p-27 /* below this, sin x and atan x round to x, and cos x to 1 */

__extension__ typedef unsigned __int128 uint128;

static const struct math_tables *const tables = &weft__math_tables;

/* So many quarter turns, and a rest of at most an eighth of a turn either way. */
struct angle {
    uint32_t quarters;
    struct wide rest;
};

/* 64 bits of the table, from bit `first` on. */
static uint64_t bits_of_two_over_pi(unsigned first) {
    const uint64_t *words = &tables->two_over_pi[first / 64];
    return (uint64_t)(((uint128)words[0] << 64 | words[1]) >> (64 - first % 64));
}

/* Radians, from a part of a quarter turn in units of 2^-128. No double leaves less than 2^-62. */
static struct wide radians_of(uint128 part) {
    const int zeros = __builtin_clzll((uint64_t)(part >> 64));
    const uint64_t leading = (uint64_t)(part << zeros >> 64);
    const uint64_t product = (uint64_t)((uint128)leading * tables->quarter_pi >> 64);
    const double unit = power_of_two(-63 - zeros);
    return (struct wide){(double)(int64_t)(product >> 11) * 0x1p11 * unit,
                         (double)(int64_t)(product % 2048) * unit};
}

/* Payne and Hanek's method, for any x from 1/2 up. x is a whole number times a power of two. The
 * early bits of 2 / pi make whole turns with it, and the late ones next to nothing. The 192 between
 * give the quarter turns, with two bits before the point. */
static struct angle reduce_exactly(double x) {
    const uint64_t one = UINT64_C(1) << FRACTION_BITS, whole = one | (bits_of_real(x) % one);
    const int twos = (int)(bits_of_real(x) >> FRACTION_BITS) - EXPONENT_BIAS - FRACTION_BITS;
    const unsigned first = (unsigned)(twos + 62);
    const uint128 quarters = ((uint128)(whole * bits_of_two_over_pi(first)) << 64) +
                             (uint128)whole * bits_of_two_over_pi(first + 64) +
                             ((uint128)whole * bits_of_two_over_pi(first + 128) >> 64);
    const uint128 part = quarters << 2;
    const bool rounds_up = part >> 127;
    const struct wide rest = radians_of(rounds_up ? -part : part);
    const double sign = rounds_up ? -1 : 1;
    return (struct angle){(uint32_t)(quarters >> 126) + rounds_up,
                          {sign * rest.head, sign * rest.tail}};
}

/* Cody and Waite's method: take off pi / 2 in parts whose multiples are exact. It is good to 2^-98,
 * which is not enough for the few angles that lie very near an axis. */
static ALWAYS_INLINE struct angle reduce(double x) {
    if (UNLIKELY(x >= 0x1p20)) return reduce_exactly(x);
    const double *parts = tables->half_pi_parts;
    const struct whole quarters = nearest_whole(x * M_2_PI);
    const struct wide rough = exact_sum(x - quarters.value * parts[0], -quarters.value * parts[1]);
    if (UNLIKELY(fabs(rough.head) < 0x1p-36)) return reduce_exactly(x);
    return (struct angle){(uint32_t)quarters.integer,
                          exact_sum(rough.head, rough.tail - quarters.value * parts[2])};
}

/* The denominators are factorials. */
static ALWAYS_INLINE double sin_series(struct wide x) {
    const double x2 = x.head * x.head, x4 = x2 * x2;
    const double early = (-1.0 / 6 + x2 * (1.0 / 120)) + x4 * (-1.0 / 5040 + x2 * (1.0 / 362880));
    const double late = (-1.0 / 39916800 + x2 * (1.0 / 6227020800)) +
                        x4 * (-1.0 / 1307674368000 + x2 * (1.0 / 355687428096000));
    return x.head + (x.head * x2 * (early + x4 * x4 * late) + x.tail);
}

static ALWAYS_INLINE double cos_series(struct wide x) {
    const double x2 = x.head * x.head, x4 = x2 * x2;
    const double early = (1.0 / 24 - x2 * (1.0 / 720)) + x4 * (1.0 / 40320 - x2 * (1.0 / 3628800));
    const double late = (1.0 / 479001600 - x2 * (1.0 / 87178291200)) + x4 * (1.0 / 20922789888000);
    return 1 - (x2 / 2 + (x.head * x.tail - x4 * (early + x4 * x4 * late)));
}

/* The sine of so many quarter turns more than |x|, which is at least pi / 4. */
static double turned_sine(double x, uint32_t quarters) {
    if (UNLIKELY(magnitude_bits(x) >= bits_of_real(INFINITY)))
        return isnan(x) ? NAN : invalid_operation();
    const struct angle angle = reduce(fabs(x));
    quarters += angle.quarters;
    const double value = quarters % 2 ? cos_series(angle.rest) : sin_series(angle.rest);
    return real_of_bits(bits_of_real(value) ^ (uint64_t)(quarters / 2) << 63);
}

double weft_sin(double x) {
    if (magnitude_bits(x) > bits_of_real(M_PI_4)) return turned_sine(x, signbit(x) ? 2 : 0);
    return fabs(x) < NEGLIGIBLE_ANGLE ? x : sin_series((struct wide){x, -0.0});
}

double weft_cos(double x) {
    if (magnitude_bits(x) > bits_of_real(M_PI_4)) return turned_sine(x, 1);
    return fabs(x) < NEGLIGIBLE_ANGLE ? 1 : cos_series((struct wide){x, 0});
}

/* For |x| <= 1/16. */
static double atan_series(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    const double series = (-1.0 / 3 + x2 * (1.0 / 5)) + x4 * (-1.0 / 7 + x2 * (1.0 / 9)) +
                          x4 * x4 * (-1.0 / 11 + x2 * (1.0 / 13));
    return x + x * x2 * series;
}

/* For a slope from 0 to 1, by atan s = atan t + atan((s - t) / (1 + s t)) with t from the table.
 * Near 0 the quotient would be most of the result, and its rounding would show. */
static struct wide atan_of_slope(double slope) {
    if (slope < 1.0 / 16)
        return (struct wide){0, slope < NEGLIGIBLE_ANGLE ? slope : atan_series(slope)};
    const struct whole steps = nearest_whole(slope * ATAN_STEPS);
    const double near = steps.value / ATAN_STEPS;
    const struct wide known = tables->atans[steps.integer];
    return (struct wide){known.head, known.tail + atan_series((slope - near) / (1 + slope * near))};
}

double weft_atan2(double y, double x) {
    /* The angle is measured from the nearest axis. By whether x is negative, and |y| > |x|: */
    static const struct octant {
        double quarters, direction;
    } octants[2][2] = {{{0, 1}, {1, -1}}, {{2, -1}, {1, 1}}};

    const uint64_t across = magnitude_bits(x), up = magnitude_bits(y);
    const double less = real_of_bits(min_size(across, up)),
                 more = real_of_bits(max_size(across, up));
    if (UNLIKELY(isnan(more))) return NAN;
    const struct wide angle = atan_of_slope(more == 0 ? 0 : less == more ? 1 : less / more);
    const struct octant from = octants[signbit(x) != 0][up > across];
    const double head = from.quarters * tables->half_pi.head + from.direction * angle.head;
    const double tail = from.quarters * tables->half_pi.tail + from.direction * angle.tail;
    return copysign(head + tail, y);
}

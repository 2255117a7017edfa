/* exp, log and pow. */
#include "sim/math/tables.h"

#include <weft/math.h>

#define ORDINARY_EXPONENT 700.0 /* up to this, e^x and e^-x are well within the normal range */
#define HOPELESS_EXPONENT 750.0 /* beyond this, they round to infinity and to 0 */

static const struct math_tables *const tables = &weft__math_tables;

/* e^x is 2^twos * (head + head * excess). */
struct exponential {
    int twos;
    double head, excess;
};

/* x is a whole number of steps of ln 2 / 128, which the table covers, and |r| < 0.003. */
static ALWAYS_INLINE struct exponential split_exp(struct wide x) {
    const struct whole steps = nearest_whole(x.head * (EXP_STEPS / M_LN2));
    const double r = (x.head - steps.value * tables->exp_step.head) +
                     (x.tail - steps.value * tables->exp_step.tail);
    const double r2 = r * r;
    const struct wide power = tables->powers[steps.integer & (EXP_STEPS - 1)];
    const double excess =
        (power.tail + r) + r2 * (1.0 / 2 + r * (1.0 / 6)) + r2 * r2 * (1.0 / 24 + r * (1.0 / 120));
    return (struct exponential){steps.integer >> EXP_BITS, power.head, excess};
}

/* The power of two may be no double, so it is applied in halves. */
static COLD double extreme_exp(struct wide x) {
    if (x.head > HOPELESS_EXPONENT) return flagged_quotient(DBL_MAX, DBL_MIN);
    if (x.head < -HOPELESS_EXPONENT) return flagged_quotient(DBL_MIN, DBL_MAX);
    const struct exponential e = split_exp(x);
    return (e.head + e.head * e.excess) * power_of_two(e.twos / 2) *
           power_of_two(e.twos - e.twos / 2);
}

static ALWAYS_INLINE double ordinary_exp(struct wide x) {
    const struct exponential e = split_exp(x);
    const double scaled = real_of_bits(bits_of_real(e.head) + ((uint64_t)e.twos << FRACTION_BITS));
    return scaled + scaled * e.excess;
}

double weft_exp(double x) {
    const struct wide exponent = {x, -0.0}; /* adding -0 changes nothing, so it is compiled away */
    if (magnitude_bits(x) <= bits_of_real(ORDINARY_EXPONENT)) return ordinary_exp(exponent);
    if (isnan(x)) return NAN;
    if (isinf(x)) return x > 0 ? x : 0;
    return extreme_exp(exponent);
}

/* log x is known + log(1 + r), where |r| < 0.006. */
struct logarithm {
    struct wide known;
    double r;
};

static bool is_positive_and_normal(double x) {
    return bits_of_real(x) - bits_of_real(DBL_MIN) < bits_of_real(INFINITY) - bits_of_real(DBL_MIN);
}

/* The bits that a subnormal would have if exponents went on below 0. */
static uint64_t normalised_bits(double x) {
    return bits_of_real(x * 0x1p52) - ((uint64_t)52 << FRACTION_BITS);
}

/* x is 2^twos * m, and r is m * inverse - 1. That product has 61 bits, of which the first 8 cancel.
 * So r is exact, if m is multiplied in two parts. */
static ALWAYS_INLINE struct logarithm split_log(uint64_t bits) {
    const uint64_t past_first = bits - LOG_FIRST_BITS;
    const int64_t twos = (int64_t)past_first >> FRACTION_BITS;
    const struct log_step *step =
        &tables->logs[(past_first >> (FRACTION_BITS - LOG_BITS)) % LOG_STEPS];
    const double m = real_of_bits(bits - ((uint64_t)twos << FRACTION_BITS));
    const double m_head = leading_bits(m, 32);
    return (struct logarithm){{(double)twos * tables->ln2.head + step->log.head,
                               (double)twos * tables->ln2.tail + step->log.tail},
                              (m_head * step->inverse - 1) + (m - m_head) * step->inverse};
}

static ALWAYS_INLINE double log_of_bits(uint64_t bits) {
    const struct logarithm split = split_log(bits);
    const double r = split.r, r2 = r * r;
    const double series = (-1.0 / 2 + r * (1.0 / 3)) + r2 * (-1.0 / 4 + r * (1.0 / 5)) +
                          r2 * r2 * (-1.0 / 6 + r * (1.0 / 7) - r2 * (1.0 / 8));
    return (split.known.head + r) + (split.known.tail + r2 * series);
}

static COLD double unusual_log(double x) {
    if (isnan(x)) return NAN;
    if (x == 0) return flagged_quotient(-1, 0);
    if (x < 0) return invalid_operation();
    return isinf(x) ? x : log_of_bits(normalised_bits(x));
}

double weft_log(double x) {
    return is_positive_and_normal(x) ? log_of_bits(bits_of_real(x)) : unusual_log(x);
}

/* To about 66 bits, since pow multiplies the error by as much as 745. So the terms r and -r^2 / 2
 * are added exactly. */
static ALWAYS_INLINE struct wide wide_log(uint64_t bits) {
    const struct logarithm split = split_log(bits);
    const double r = split.r, r2 = r * r, r_head = leading_bits(r, 26);
    const struct wide first = exact_sum(split.known.head, r);
    const struct wide second = exact_sum(first.head, -0.5 * r_head * r_head);
    const double rest_of_second = -0.5 * (r - r_head) * (r + r_head);
    const double series = (1.0 / 3 - r * (1.0 / 4)) + r2 * (1.0 / 5 - r * (1.0 / 6)) +
                          r2 * r2 * (1.0 / 7 - r * (1.0 / 8) + r2 * (1.0 / 9));
    const double tail = (split.known.tail + first.tail) + (second.tail + rest_of_second);
    return exact_sum(second.head, tail + r * r2 * series);
}

/* e^(y log x), for the bits of a positive x, and a y that cannot make the product overflow. */
static ALWAYS_INLINE double power_of_bits(uint64_t bits, double y) {
    const struct wide log_x = wide_log(bits);
    const double log_head = leading_bits(log_x.head, 26), y_head = leading_bits(y, 26);
    const struct wide exponent = {y_head * log_head, (y - y_head) * log_head +
                                                         y * (log_x.head - log_head + log_x.tail)};
    return fabs(exponent.head) <= ORDINARY_EXPONENT ? ordinary_exp(exponent)
                                                    : extreme_exp(exponent);
}

#define HUGE_POWER 0x1p64 /* it takes even the neighbours of 1 to 0 or infinity */

/* For an x that is not negative, and a y that is not 0. */
static double power_of_magnitude(double x, double y) {
    if (x == 1) return 1;
    const bool grows = (x > 1) == (y > 0);
    if (isinf(x) || isinf(y)) return grows ? INFINITY : 0;
    if (x == 0) return grows ? flagged_quotient(1, 0) : 0;
    return power_of_bits(x < DBL_MIN ? normalised_bits(x) : bits_of_real(x),
                         clamp(y, -HUGE_POWER, HUGE_POWER));
}

static __attribute__((noinline)) double unusual_pow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (isnan(x) || isnan(y)) return NAN;
    const int64_t whole = (int64_t)clamp(y, -0x1p53, 0x1p53); /* all from there on are even */
    const bool is_whole = fabs(y) >= 0x1p53 || (double)whole == y;
    if (!is_whole && x < 0 && !isinf(x)) return invalid_operation();
    const double power = power_of_magnitude(fabs(x), y);
    return is_whole && whole % 2 ? copysign(power, x) : power;
}

double weft_pow(double x, double y) {
    const bool usual = is_positive_and_normal(x) && magnitude_bits(y) <= bits_of_real(HUGE_POWER);
    return usual ? power_of_bits(bits_of_real(x), y) : unusual_pow(x, y);
}

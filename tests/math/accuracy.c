/* Checks <weft/math.h> against MPFR, and prints the worst errors: math_accuracy SAMPLES */
#include "harness/check.h"
#include "harness/dice.h"

#include <weft/math.h>

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mpfr.h>

enum { PRECISION = 96, FLAGS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };
enum function { SIN, COS, ATAN2, EXP, LOG, POW, FUNCTIONS };

static const char *const names[FUNCTIONS] = {"sin", "cos", "atan2", "exp", "log", "pow"};
static double worst[FUNCTIONS];

static double compute(enum function function, double a, double b) {
    switch (function) {
    case SIN: return weft_sin(a);
    case COS: return weft_cos(a);
    case ATAN2: return weft_atan2(a, b);
    case EXP: return weft_exp(a);
    case LOG: return weft_log(a);
    default: return weft_pow(a, b);
    }
}

static void compute_truth(mpfr_t truth, enum function function, double a, double b) {
    MPFR_DECL_INIT(first, DBL_MANT_DIG);
    MPFR_DECL_INIT(second, DBL_MANT_DIG);
    mpfr_set_d(first, a, MPFR_RNDN);
    mpfr_set_d(second, b, MPFR_RNDN);
    switch (function) {
    case SIN: mpfr_sin(truth, first, MPFR_RNDN); break;
    case COS: mpfr_cos(truth, first, MPFR_RNDN); break;
    case ATAN2: mpfr_atan2(truth, first, second, MPFR_RNDN); break;
    case EXP: mpfr_exp(truth, first, MPFR_RNDN); break;
    case LOG: mpfr_log(truth, first, MPFR_RNDN); break;
    default: mpfr_pow(truth, first, second, MPFR_RNDN);
    }
}

static uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static int flags_due(double rounded, double a, double b) {
    if (isnan(rounded)) return isnan(a) || isnan(b) ? 0 : FE_INVALID;
    if (!isinf(rounded) || isinf(a) || isinf(b)) return 0;
    return a == 0 ? FE_DIVBYZERO : FE_OVERFLOW;
}

/* `b` is 0 for a function of one argument. */
static void check(enum function function, double a, double b) {
    feclearexcept(FLAGS);
    const double result = compute(function, a, b);
    const int flags = fetestexcept(FLAGS);
    MPFR_DECL_INIT(truth, PRECISION);
    compute_truth(truth, function, a, b);
    const double rounded = mpfr_nan_p(truth) ? NAN : mpfr_get_d(truth, MPFR_RNDN);
    CHECK(flags == flags_due(rounded, a, b), "%s(%a, %a) raises the flags %#x", names[function], a,
          b, (unsigned)flags);
    if (!mpfr_regular_p(truth) || isinf(rounded)) {
        CHECK(bits_of(result) == bits_of(rounded), "%s(%a, %a) is %a, not %a", names[function], a,
              b, result, rounded);
        return;
    }
    const mpfr_exp_t exponent =
        mpfr_get_exp(truth) < DBL_MIN_EXP ? DBL_MIN_EXP : mpfr_get_exp(truth);
    mpfr_sub_d(truth, truth, result, MPFR_RNDN);
    mpfr_mul_2si(truth, truth, DBL_MANT_DIG - exponent, MPFR_RNDN);
    const double ulps = fabs(mpfr_get_d(truth, MPFR_RNDN));
    CHECK(ulps <= 2 && !signbit(result) == !signbit(rounded), "%s(%a, %a) is %a, %g ulp from %a",
          names[function], a, b, result, ulps, rounded);
    worst[function] = fmax(worst[function], ulps);
}

static void check_all(double a, double b) {
    for (enum function function = SIN; function < FUNCTIONS; function++)
        check(function, a, function == ATAN2 || function == POW ? b : 0);
}

/* Every pair of these, with both signs: the special values, and where the code changes course. */
static void check_edges(void) {
    /* clang-format off */
    static const double edges[] = {
        0, DBL_TRUE_MIN, DBL_MIN, 0x1p-27, 1.0 / 16, 0.5, M_PI_4, 1, M_PI_2, 2, 3, M_PI, 700,
        709.782712893384, 745.1332191019411, 750, 1024, 1075, 0x1p20, 0x1p52, 0x1p53, 0x1p63, 0x1p64,
        0x1.6ac5b262ca1ffp849 /* the double that is nearest to a multiple of pi / 2 */,
        DBL_MAX, INFINITY, NAN};
    /* clang-format on */
    double values[6 * COUNT_OF(edges)];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const double edge = edges[i / 6], towards[] = {0, edge, INFINITY};
        values[i] = copysign(nextafter(edge, towards[i % 3]), i % 2 ? -1 : 1);
    }
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        check_all(values[i], 1);
        for (size_t k = 0; k < COUNT_OF(values); k++) {
            check(ATAN2, values[i], values[k]);
            check(POW, values[i], values[k]);
        }
    }
}

static void check_whole_powers(void) {
    for (int base = -100; base <= 100; base++) {
        double power = 1;
        for (int exponent = 0; exponent < 53 && fabs(power) < 0x1p53; exponent++) {
            CHECK(weft_pow(base, exponent) == power, "%d^%d is not exact", base, exponent);
            power *= base;
        }
    }
}

static double between(struct dice *dice, double low, double high) {
    return low + (high - low) * (double)(roll(dice) >> 11) * 0x1p-53;
}

/* Of either sign, and spread evenly over the exponents. */
static double of_size(struct dice *dice, int least, int greatest) {
    const int exponent = least + (int)roll_below(dice, (uint64_t)greatest - (uint64_t)least + 1);
    const double size = ldexp(between(dice, 1, 2), exponent);
    return one_in(dice, 2) ? size : -size;
}

static void check_sample(struct dice *dice) {
    const double any = of_size(dice, -1074, 1023), modest = of_size(dice, -8, 5);
    check_all(any, of_size(dice, -1074, 1023));
    check_all(modest, of_size(dice, -4, 4));

    const double on_axis = M_PI_2 * rint(of_size(dice, 0, 24));
    const double angles[] = {of_size(dice, -1, 24), on_axis, on_axis + of_size(dice, -50, -1)};
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        check(SIN, angles[i], 0);
        check(COS, angles[i], 0);
    }

    const double exponent = between(dice, -750, 715);
    const double bases[] = {fabs(any), between(dice, 0.98, 1.02), 1 + of_size(dice, -52, -2)};
    check(EXP, exponent, 0);
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        check(LOG, bases[i], 0);
        check(POW, bases[i], exponent / log(bases[i]));
    }
    check(POW, modest, rint(of_size(dice, 0, 7)));
}

int main(int argc, char **argv) {
    CHECK(argc == 2, "usage: %s SAMPLES", argv[0]);
    check_edges();
    check_whole_powers();
    struct dice dice = {1};
    for (size_t left = strtoul(argv[1], NULL, 10); left; left--) check_sample(&dice);
    for (size_t i = 0; i < FUNCTIONS; i++) printf("%-6s %.3f ulp\n", names[i], worst[i]);
    mpfr_free_cache();
    return 0;
}

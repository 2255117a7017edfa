/* Prints src/sim/math/tables.c. */
#include "sim/math/tables.h"

#include <inttypes.h>
#include <stdio.h>

#include <mpfr.h>

enum { PRECISION = 64 * TWO_OVER_PI_WORDS + 256 };

/* Takes the nearest multiple of 2^-places out of `value`. */
static double take_multiple(mpfr_t value, int places) {
    const double part = ldexp(rint(ldexp(mpfr_get_d(value, MPFR_RNDN), places)), -places);
    mpfr_sub_d(value, value, part, MPFR_RNDN);
    return part;
}

/* Takes the whole part out of `value`, and moves the next 64 bits before the point. */
static uint64_t take_word(mpfr_t value) {
    const uint64_t word = mpfr_get_ui(value, MPFR_RNDZ);
    mpfr_frac(value, value, MPFR_RNDN);
    mpfr_mul_2ui(value, value, 64, MPFR_RNDN);
    return word;
}

static void print_wide(const char *before, mpfr_t value, int places, const char *after) {
    const double head = take_multiple(value, places);
    printf("%s{%a, %a}%s", before, head, mpfr_get_d(value, MPFR_RNDN), after);
}

static void print_constants(mpfr_t value) {
    mpfr_const_log2(value, MPFR_RNDN);
    print_wide("    .ln2 = ", value, 42, ",\n");
    mpfr_const_log2(value, MPFR_RNDN);
    mpfr_div_ui(value, value, EXP_STEPS, MPFR_RNDN);
    print_wide("    .exp_step = ", value, 42, ",\n");

    mpfr_set_ui(value, 0, MPFR_RNDN);
    mpfr_acos(value, value, MPFR_RNDN);
    print_wide("    .half_pi = ", value, 50, ",\n");
    mpfr_set_ui(value, 0, MPFR_RNDN);
    mpfr_acos(value, value, MPFR_RNDN);
    const double first = take_multiple(value, 32);
    const double second = take_multiple(value, 65);
    printf("    .half_pi_parts = {%a, %a, %a},\n", first, second, mpfr_get_d(value, MPFR_RNDN));

    mpfr_const_pi(value, MPFR_RNDN);
    mpfr_mul_2ui(value, value, 62, MPFR_RNDN);
    printf("    .quarter_pi = 0x%016lx,\n", mpfr_get_ui(value, MPFR_RNDN));
}

/* Begins item `index` of a table that has so many on a line. */
static void begin_item(size_t index, size_t a_line) {
    printf(index % a_line ? " " : "\n        ");
}

static void print_powers(mpfr_t value) {
    printf("    .powers = {");
    for (size_t i = 0; i < EXP_STEPS; i++) {
        mpfr_set_d(value, (double)i / EXP_STEPS, MPFR_RNDN);
        mpfr_exp2(value, value, MPFR_RNDN);
        const double head = take_multiple(value, FRACTION_BITS);
        mpfr_div_d(value, value, head, MPFR_RNDN);
        begin_item(i, 1);
        printf("{%a, %a},", head, mpfr_get_d(value, MPFR_RNDN));
    }
}

static void print_logs(mpfr_t value) {
    const uint64_t run = UINT64_C(1) << (FRACTION_BITS - LOG_BITS);
    printf("\n    },\n    .logs = {");
    for (size_t i = 0; i < LOG_STEPS; i++) {
        const double middle = real_of_bits(LOG_FIRST_BITS + i * run + run / 2);
        mpfr_set_d(value, 1 / middle, MPFR_RNDN);
        const double inverse = take_multiple(value, middle < 1 ? 7 : 8);
        mpfr_set_d(value, inverse, MPFR_RNDN);
        mpfr_ui_div(value, 1, value, MPFR_RNDN);
        mpfr_log(value, value, MPFR_RNDN);
        begin_item(i, 1);
        printf("{%a, ", inverse);
        print_wide("", value, 42, "},");
    }
}

static void print_atans(mpfr_t value) {
    printf("\n    },\n    .atans = {");
    for (size_t i = 0; i <= ATAN_STEPS; i++) {
        mpfr_set_d(value, (double)i / ATAN_STEPS, MPFR_RNDN);
        mpfr_atan(value, value, MPFR_RNDN);
        begin_item(i, 1);
        print_wide("", value, 50, ",");
    }
}

static void print_two_over_pi(mpfr_t value) {
    printf("\n    },\n    .two_over_pi = {");
    mpfr_const_pi(value, MPFR_RNDN);
    mpfr_ui_div(value, 2, value, MPFR_RNDN);
    for (size_t i = 0; i < TWO_OVER_PI_WORDS; i++) {
        begin_item(i, 4);
        printf("0x%016" PRIx64 ",", take_word(value));
    }
}

int main(void) {
    MPFR_DECL_INIT(value, PRECISION);
    puts("/* The output of tests/math/derive.c. */\n#include \"sim/math/tables.h\"\n");
    puts("/* clang-format off */\nconst struct math_tables weft__math_tables = {");
    print_constants(value);
    print_powers(value);
    print_logs(value);
    print_atans(value);
    print_two_over_pi(value);
    puts("\n    },\n};\n/* clang-format on */");
    mpfr_free_cache();
    return 0;
}

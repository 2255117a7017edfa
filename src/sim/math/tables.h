/* The constants that tests/math/derive.c computes. Where a head is said to be a multiple of
 * something, that is to make its sums and products exact. */
#ifndef WEFT_SIM_MATH_TABLES_H
#define WEFT_SIM_MATH_TABLES_H

#include "sim/math/doubles.h"

enum {
    EXP_BITS = 7,
    EXP_STEPS = 1 << EXP_BITS,
    LOG_BITS = 7,
    LOG_STEPS = 1 << LOG_BITS,
    ATAN_STEPS = 64,
    TWO_OVER_PI_WORDS = 20
};

/* The doubles from about 1 / sqrt(2) to twice that are cut into LOG_STEPS equal runs, and 1 is in
 * the middle of one. These are the bits of the first double. */
#define LOG_FIRST_BITS UINT64_C(0x3fe6b00000000000)

struct log_step {
    double inverse;  /* 1 over the middle of the run, to 8 bits */
    struct wide log; /* of 1 / inverse. The head is a multiple of 2^-42. */
};

struct math_tables {
    struct wide ln2;                   /* the head is a multiple of 2^-42 */
    struct wide exp_step;              /* ln 2 / EXP_STEPS. The head is a multiple of 2^-42. */
    struct wide half_pi;               /* the head is a multiple of 2^-50 */
    double half_pi_parts[3];           /* multiples of 2^-32 and 2^-65, and the rest */
    uint64_t quarter_pi;               /* in units of 2^-64 */
    struct wide powers[EXP_STEPS];     /* 2^(i / EXP_STEPS) is head * (1 + tail) */
    struct log_step logs[LOG_STEPS];   /* for each run */
    struct wide atans[ATAN_STEPS + 1]; /* of i / ATAN_STEPS. Heads are multiples of 2^-50. */
    uint64_t two_over_pi[TWO_OVER_PI_WORDS]; /* the whole part, and then 64 bits at a time */
};

extern const struct math_tables weft__math_tables __attribute__((visibility("hidden")));

#endif

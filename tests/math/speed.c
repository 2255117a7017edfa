/* A benchmark, not a test: <weft/math.h> beside the C library, in nanoseconds of CPU time a call.
 * The arguments are random within each range. The two take turns, and each figure is the median of
 * five runs. */
#include "harness/check.h"
#include "harness/dice.h"

#include <weft/math.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ARGUMENTS = 1 << 15, SWEEPS = 100, RUNS = 5 };
enum { WEFT, LIBC, SIDES };

static const struct race {
    const char *name;
    double low, high;
    double (*of_one[SIDES])(double);
    double (*of_two[SIDES])(double, double); /* the second is from -10 to 10 */
} races[] = {
    {"sin", -0.1, 0.1, .of_one = {weft_sin, sin}},
    {"sin", -7, 7, .of_one = {weft_sin, sin}},
    {"sin", 1e6, 1e8, .of_one = {weft_sin, sin}},
    {"sin", 0, 1e300, .of_one = {weft_sin, sin}},
    {"cos", -0.1, 0.1, .of_one = {weft_cos, cos}},
    {"cos", -7, 7, .of_one = {weft_cos, cos}},
    {"atan2", -10, 10, .of_two = {weft_atan2, atan2}},
    {"exp", -20, 20, .of_one = {weft_exp, exp}},
    {"log", 0, 1000, .of_one = {weft_log, log}},
    {"log", 0.95, 1.05, .of_one = {weft_log, log}},
    {"pow", 0, 100, .of_two = {weft_pow, pow}},
};

static double firsts[ARGUMENTS], seconds[ARGUMENTS];
static volatile double results[ARGUMENTS];

static double time_calls(const struct race *race, size_t side) {
    double (*const of_one)(double) = race->of_one[side];
    double (*const of_two)(double, double) = race->of_two[side];
    const clock_t begin = clock();
    for (size_t sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < ARGUMENTS; i++)
            results[i] = of_one ? of_one(firsts[i]) : of_two(firsts[i], seconds[i]);
    return (double)(clock() - begin) / CLOCKS_PER_SEC * 1e9 / SWEEPS / ARGUMENTS;
}

static int compare_times(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static double median(double *times) {
    qsort(times, RUNS, sizeof *times, compare_times);
    return times[RUNS / 2];
}

int main(void) {
    struct dice dice = {1};
    printf("%-6s %7s %7s %7s %7s %6s\n", "", "from", "to", "Weft", "libc", "ratio");
    for (const struct race *race = races; race < races + COUNT_OF(races); race++) {
        for (size_t i = 0; i < ARGUMENTS; i++) {
            firsts[i] = race->low + (race->high - race->low) * ((double)roll(&dice) * 0x1p-64);
            seconds[i] = 20 * (double)roll(&dice) * 0x1p-64 - 10;
        }
        double times[SIDES][RUNS];
        for (size_t run = 0; run < RUNS; run++)
            for (size_t side = 0; side < SIDES; side++) times[side][run] = time_calls(race, side);
        const double weft = median(times[WEFT]), libc = median(times[LIBC]);
        printf("%-6s %7g %7g %7.2f %7.2f %6.2f\n", race->name, race->low, race->high, weft, libc,
               weft / libc);
    }
    return 0;
}

/* The growth check: each case at one and ten times its size, set-up and destruction included. It
 * flags a time or a peak of memory that grows faster than the work. */
#include "cases.h"

#include "support.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FACTOR = 10, SAMPLES = 5, QUICK_DIVISOR = 40 };

/* How far past the fair growth is flagged. Ten times the data may fall out of the caches, which
 * makes the same instructions up to three times slower, and an array may just have doubled. A
 * quadratic cost is ten times past it. */
#define TIME_MARGIN 3.5
#define SAME_WORK_TIME_MARGIN 2.0
#define MEMORY_MARGIN 1.6

struct meter {
    atomic_size_t bytes, peak;
};

struct cost {
    double seconds, bytes;
};

static void *take(void *context, size_t size, size_t align) {
    struct meter *meter = context;
    void *memory;
    if (posix_memalign(&memory, larger(align, sizeof memory), size) != 0) return NULL;
    const size_t bytes = atomic_fetch_add(&meter->bytes, size) + size;
    size_t peak = meter->peak;
    while (peak < bytes && !atomic_compare_exchange_weak(&meter->peak, &peak, bytes)) continue;
    return memory;
}

static void give_back(void *context, void *memory, size_t size, size_t align) {
    (void)align;
    ((struct meter *)context)->bytes -= size;
    free(memory);
}

/* Of all the threads, so that other programs on the machine matter less. */
static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static struct cost run_once(const struct growth_case *one, size_t size) {
    struct meter meter = {0};
    const double begin = cpu_seconds();
    one->run(size, (weft_allocator){take, give_back, &meter});
    const double seconds = cpu_seconds() - begin;
    if (meter.bytes || !meter.peak)
        fail("%s took %zu bytes and left %zu", one->name, (size_t)meter.peak, (size_t)meter.bytes);
    return (struct cost){seconds, (double)meter.peak};
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return numbers[count / 2];
}

/* The two sizes take turns, so that a slow spell of the machine falls on both. */
static void measure(const struct growth_case *one, size_t size, size_t samples,
                    struct cost costs[2]) {
    double seconds[2][SAMPLES], bytes[2][SAMPLES];
    for (size_t i = 0; i < 2 * samples; i++) {
        const struct cost cost = run_once(one, i % 2 ? FACTOR * size : size);
        seconds[i % 2][i / 2] = cost.seconds;
        bytes[i % 2][i / 2] = cost.bytes;
    }
    for (size_t i = 0; i < 2; i++)
        costs[i] = (struct cost){median(seconds[i], samples), median(bytes[i], samples)};
}

/* Prints the case's row, and gives whether it is flagged. */
static bool check(const struct growth_case *one, bool quick) {
    const size_t size = quick ? larger(one->size / QUICK_DIVISOR, 1) : one->size;
    struct cost costs[2];
    measure(one, size, quick ? 1 : SAMPLES, costs);
    const double time = costs[1].seconds / costs[0].seconds;
    const double memory = costs[1].bytes / costs[0].bytes;
    const double margin = one->time_growth > 1 ? TIME_MARGIN : SAME_WORK_TIME_MARGIN;
    const bool slow = !quick && time > margin * one->time_growth;
    const bool large = !quick && memory > MEMORY_MARGIN * one->memory_growth;
    printf("%-12s %5zu %-13s %8.2f %8.2f %6.1f %4.0f %9.2f %8.2f %6.1f %4.0f%s%s\n", one->name,
           size, one->scaled, 1e3 * costs[0].seconds, 1e3 * costs[1].seconds, time,
           one->time_growth, costs[0].bytes / 1e6, costs[1].bytes / 1e6, memory, one->memory_growth,
           slow ? "  TIME" : "", large ? "  MEMORY" : "");
    fflush(stdout);
    return slow || large;
}

static const struct growth_case *find_case(const char *name) {
    for (const struct growth_case *one = growth_cases; one->name; one++)
        if (strcmp(one->name, name) == 0) return one;
    return NULL;
}

static int usage(FILE *out, int status) {
    fputs("Usage: growth [--quick] [CASE...]\n"
          "--quick runs tiny sizes once, and flags nothing. The cases:",
          out);
    for (const struct growth_case *one = growth_cases; one->name; one++)
        fprintf(out, " %s", one->name);
    fputc('\n', out);
    return status;
}

int main(int argc, char **argv) {
    const bool quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    const int first = 1 + quick;
    for (int i = first; i < argc; i++)
        if (!find_case(argv[i]))
            return strcmp(argv[i], "--help") == 0 ? usage(stdout, EXIT_SUCCESS) : usage(stderr, 2);

    printf("%-12s %-19s %8s %8s %6s %4s %9s %8s %6s %4s\n", "case", "size", "CPU ms", "at 10x",
           "growth", "fair", "peak MB", "at 10x", "growth", "fair");
    size_t flagged = 0;
    for (int i = first; i < argc; i++) flagged += check(find_case(argv[i]), quick);
    for (const struct growth_case *one = growth_cases; first == argc && one->name; one++)
        flagged += check(one, quick);
    if (!quick) printf("%zu flagged\n", flagged);
    return flagged ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Prints weft_cpu_count, and the CPUs that a worker may run on, after OpenMP has bound threads. */
#include "harness/check.h"

#include <weft/jobs.h>

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static void count_workers_cpus(size_t begin, size_t end, void *context) {
    (void)begin, (void)end;
    if (gettid() == getpid()) return;
    cpu_set_t mask;
    CHECK(sched_getaffinity(0, sizeof mask, &mask) == 0, "the worker has no mask");
    *(int *)context = CPU_COUNT(&mask);
}

int main(void) {
    int team = 0;
#pragma omp parallel reduction(+ : team)
    team++;
    CHECK(team > 0, "OpenMP ran nothing");

    /* Chaos gives the worker one of the two jobs for certain. */
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = 2, .chaos = 1});
    int cpus = 0;
    CHECK_OK(weft_parallel_for(pool, 2, 1, count_workers_cpus, &cpus));
    weft_pool_destroy(pool);
    printf("%u %d\n", weft_cpu_count(), cpus);
    return 0;
}

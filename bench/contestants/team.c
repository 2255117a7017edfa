#include "contestants/team.h"

#include "support.h"

#include <stdlib.h>

struct ranges team_ranges(const struct setup *setup, void (*run)(size_t, size_t, void *),
                          void *context) {
    const struct scene *scene = setup->scene;
    const size_t share = (setup->units + setup->threads - 1) / setup->threads;
    const size_t grain = scene->kind == SCENE_LOOP ? LOOP_GRAIN : smaller(share, 1024);
    return (struct ranges){setup->units, grain, scene->uneven, run, context};
}

static void *start_openmp(unsigned threads) {
    unsigned *count = allocate(1, sizeof *count);
    *count = threads;
    return count;
}

static void run_range(const struct ranges *ranges, size_t begin) {
    ranges->run(begin, smaller(begin + ranges->grain, ranges->count), ranges->context);
}

static void run_on_demand(unsigned threads, const struct ranges *ranges) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t begin = 0; begin < ranges->count; begin += ranges->grain) run_range(ranges, begin);
}

static void run_in_shares(unsigned threads, const struct ranges *ranges) {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (size_t begin = 0; begin < ranges->count; begin += ranges->grain) run_range(ranges, begin);
}

static void run_openmp(void *threads, const struct ranges *ranges) {
    const unsigned count = *(unsigned *)threads;
    if (count == 1) /* spared the cost of a parallel region */
        for (size_t at = 0; at < ranges->count; at += ranges->grain) run_range(ranges, at);
    else
        (ranges->uneven ? run_on_demand : run_in_shares)(count, ranges);
}

const struct team team_openmp = {start_openmp, run_openmp, free};

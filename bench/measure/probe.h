/* What only Weft can tell of a scene. Each fills in the runner's result. */
#ifndef WEFT_BENCH_MEASURE_PROBE_H
#define WEFT_BENCH_MEASURE_PROBE_H

#include "measure/runner.h"

/* Traces a turn of `frames`. */
void probe_trace(const struct runner *runner, size_t frames);
/* Counts allocations in a second world, since an allocator of ours would change the times. */
void probe_allocations(const struct runner *runner);

#endif

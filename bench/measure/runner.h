/* One contestant in one scene at one thread count, and how its frames are timed. */
#ifndef WEFT_BENCH_MEASURE_RUNNER_H
#define WEFT_BENCH_MEASURE_RUNNER_H

#include "contestants/contestant.h"
#include "measure/results.h"

struct runner {
    struct setup setup;
    struct entry entry;
    void *state;
    struct samples turns; /* of the run in hand */
    struct result *result;
};

/* Runs frames, and returns the mean seconds of one. */
double runner_play(const struct runner *runner, size_t frames);
/* Makes ready for timing `frames`: waits for the last runner's workers to sleep, then runs a few
 * frames, which wake its own and bring its data back into the caches. */
void runner_lead_in(const struct runner *runner, size_t frames);

#endif

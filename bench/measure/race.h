/* Running one scene for all contestants, turn and turn about. */
#ifndef WEFT_BENCH_MEASURE_RACE_H
#define WEFT_BENCH_MEASURE_RACE_H

#include "contestants/contestant.h"
#include "measure/results.h"

enum { CROWDING = 4 }; /* threads a CPU */

struct race {
    const struct scene *scene;
    size_t units;
    const struct adapter *adapters; /* one for each contestant */
    unsigned left_out;              /* a BIT for each that is not to run */
    const unsigned *threads;        /* ascending */
    size_t thread_counts;
    bool by_default; /* the user chose none, so Weft also runs with CROWDING threads a CPU */
    unsigned cpus;
    double seconds; /* of timed rounds, in all the runs. 0: a fixed few frames, for the checksums */
    size_t runs;    /* unless `seconds` is 0 */
    /* Optional. `done` is the share of the race that is behind. */
    void (*progress)(const char *step, double done, void *context);
    void *context;
};

void race_run(const struct race *race, struct outcome *outcome);

#endif

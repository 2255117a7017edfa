/* What Weft sets out to reach, and whether a run shows that it does. */
#ifndef WEFT_BENCH_MEASURE_TARGETS_H
#define WEFT_BENCH_MEASURE_TARGETS_H

#include "measure/results.h"

enum target_unit { TIMES, SHARE, BYTES, ALLOCATIONS };

struct target;
typedef double target_measure(const struct target *target, const struct outcome *outcome,
                              const struct run *run);

struct target {
    const char *scene; /* NULL: every scene in which it can be measured */
    const char *what;
    target_measure *measure;  /* gives NAN if the run lacks what it needs */
    double at_least, at_most; /* one of them is the goal; the other is 0 */
    enum target_unit unit;
    unsigned peers;    /* BITs of those that it is compared with */
    const char *other; /* or the scene that it is */
};

extern const struct target targets[];
extern const size_t target_count;

bool target_is_met(const struct target *target, double measured);

#endif

/* Before a phase runs: each system's order, its random numbers, and the ids that it may spawn. */
#ifndef WEFT_SCHEDULE_NUMBERING_H
#define WEFT_SCHEDULE_NUMBERING_H

#include "schedule/runner.h"

/* The runner's `run_counts` must have room for them all. */
void weft__number_tasks(struct runner *runner, const struct task *begin, const struct task *end);

#endif

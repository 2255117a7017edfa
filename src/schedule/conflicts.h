/* Giving each task its wave and its pass, from what its system declares. */
#ifndef WEFT_SCHEDULE_CONFLICTS_H
#define WEFT_SCHEDULE_CONFLICTS_H

#include "schedule/plan.h"

/* The tasks are in order of effect. No wave reaches over the end of a phase, or over an exclusive
 * system. The time is linear in the number of terms. False: no memory. */
bool weft__conflicts_place(const struct store *store, struct task *tasks, size_t count,
                           size_t *wave_count);

#endif

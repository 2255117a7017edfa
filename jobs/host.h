/* A host's tasks, in place of workers. Each helps with one loop, and never waits. The caller takes
 * whatever jobs they do not, so it does not matter when they run. */
#ifndef WEFT_JOBS_HOST_H
#define WEFT_JOBS_HOST_H

#include "jobs/pool.h"

void weft__host_init_tasks(weft_pool *pool);
/* Up to `count` tasks, for the jobs that have been dealt in the slot. */
void weft__host_enqueue(const weft_pool *pool, const struct pool_slot *slot, unsigned count);
/* Waits for those of them that it has not yet waited for. */
void weft__host_finish(const weft_pool *pool, const struct pool_slot *slot, unsigned count);

#endif

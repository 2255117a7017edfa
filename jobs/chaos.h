/* Chaos mode: a loop's jobs in a shuffled order, with pauses, and on more than one thread. A
 * sanitizer sees a race only between threads, so the caller and the workers each get a third of the
 * jobs for certain. */
#ifndef WEFT_JOBS_CHAOS_H
#define WEFT_JOBS_CHAOS_H

#include "jobs/pool.h"

struct chaos {
    uint64_t seed;
    size_t jobs, stride;       /* the stride has no factor in common with `jobs` */
    size_t kept;               /* the caller runs this many jobs without offering them */
    uint64_t begun_by_workers; /* atomic */
};

struct chaos *weft__chaos_init(struct chaos *chaos, weft_pool *pool, size_t jobs);
/* Perhaps pauses, and gives the job to run in place of `job`. */
size_t weft__chaos_begin_job(struct chaos *chaos, size_t job, unsigned thread);
/* Holds the caller back until the workers have begun their third, unless they have other loops. */
void weft__chaos_await_workers(const struct chaos *chaos, const weft_pool *pool,
                               const struct pool_slot *slot);

#endif

/* Running numbered jobs on a pool. */
#ifndef WEFT_JOBS_LOOP_H
#define WEFT_JOBS_LOOP_H

#include <weft/jobs.h>

/* Jobs of one loop that run at the same time have different lanes. The caller's is 0. */
typedef void job_function(void *context, size_t job, unsigned lane);

struct loop {
    size_t jobs; /* fewer than 2^32 */
    job_function *run;
    void *context;
    void (*lead)(void *context); /* optional: the caller's own work, done while the workers begin */
};

/* Returns when every job is done, and no worker can touch the loop's memory. */
void loop_run(weft_pool *pool, const struct loop *loop);
/* The same on the calling thread, in order. */
void loop_run_alone(const struct loop *loop);

bool pool_is_chaotic(const weft_pool *pool);

#endif

/* Running numbered jobs on a pool. */
#ifndef WEFT_JOBS_LOOP_H
#define WEFT_JOBS_LOOP_H

#include <weft/jobs.h>

/* Jobs of one loop that run at the same time are given different `thread` numbers. The caller's is
 * 0. */
typedef void job_function(void *context, size_t job, unsigned thread);

struct loop {
    size_t jobs;
    job_function *run;
    void *context;
    void (*lead)(void *context); /* optional: the caller's own work, done while the workers begin */
};

/* Returns when every job is done, and no worker can touch the loop's memory. */
void weft__loop_run(weft_pool *pool, const struct loop *loop);
/* The same on the calling thread, in order. */
void weft__loop_run_alone(const struct loop *loop);

bool weft__pool_is_chaotic(const weft_pool *pool);

#endif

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

/* Loops that follow each other closely can be the stages of one. Its workers stay between the
 * stages, so each is called once. Zeroed, it has had no stage that was shared. */
struct stages {
    struct pool_slot *slot;
};

/* Like weft__loop_run. On a host, each stage has tasks of its own. */
void weft__loop_run_stage(weft_pool *pool, struct stages *stages, const struct loop *loop);
/* If there is a `slot`. */
void weft__loop_end_stages(struct stages *stages);

/* The threads that are dealt jobs and are the same from loop to loop. A host's are not. */
unsigned weft__pool_lasting_threads(const weft_pool *pool);
/* For a loop with no `lead`, and at most a job for each lasting thread. Job j runs on thread
 * `first_thread` + j, counting round. That is for speed only: another thread may take it if the
 * workers are busy, or if that thread is still a thief from the loop before. */
void weft__loop_run_bound(weft_pool *pool, const struct loop *loop, unsigned first_thread);

bool weft__pool_is_chaotic(const weft_pool *pool);

#endif

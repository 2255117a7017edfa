/* The pool's own threads, and calling them to work. */
#ifndef WEFT_JOBS_WORKER_H
#define WEFT_JOBS_WORKER_H

#include "jobs/pool.h"

/* A thread's whole life. The argument is its `struct pool_worker`. */
void *weft__worker_main(void *argument);

/* After jobs are dealt, and before workers are called. Busy ones will then find the jobs. */
void weft__worker_announce(weft_pool *pool);
/* Calls up to `count` idle workers, the lowest first, and puts a spare on watch. */
void weft__worker_call_any(weft_pool *pool, unsigned count);
/* If it is idle. */
void weft__worker_call(weft_pool *pool, unsigned thread);

#endif

/* The pool's shared state. tests/model holds a Spin model of the protocol over it.
 *
 * A loop is offered in a slot, which has a range of jobs for each thread. Slots live as long
 * as the pool, so a late worker touches only the pool's memory. It reaches the loop, which is on
 * the caller's stack, only after claiming a job, and that job keeps the caller waiting. */
#ifndef WEFT_JOBS_POOL_H
#define WEFT_JOBS_POOL_H

#include "jobs/ck/event.h"
#include "jobs/memory.h"

#include <stdalign.h>

enum { POOL_SLOTS = 32 }; /* loops on offer at once; the caller of one more runs it alone */

struct job_range {
    /* begin:32 | end:32. The owner raises begin, thieves lower end. */
    alignas(CACHE_LINE) uint64_t range;
    void *offer; /* stored by the caller, before the range */
};

struct pool_slot {
    alignas(CACHE_LINE) uint32_t taken;      /* callers only */
    alignas(CACHE_LINE) uint32_t unfinished; /* jobs. Each thread takes off its own as it leaves. */
    uint32_t float_flags;  /* those that workers raised, added before they leave */
    struct event finished; /* signalled by the worker that takes off the last */
};

struct pool_worker {
    weft_pool *pool;
    unsigned thread;
    os_thread handle;
};

struct weft_pool {
    unsigned threads;
    unsigned active_threads; /* that are dealt jobs: at most the CPUs, except in chaos */
    bool crowded;            /* more active_threads than CPUs */
    uint64_t chaos;
    os_process process;          /* the one that has the workers */
    struct pool_worker *workers; /* by thread. Thread 0 is the caller, and has none. */
    struct job_range *ranges;    /* `threads` for each slot */
    uint32_t slots_used; /* only rises, so that workers pass over slots that never held a loop */
    uint32_t stopping;
    uint64_t chaos_loops; /* atomic; numbers the loops in chaos mode */
    struct heap heap;

    struct { /* a line of its own, since idle workers spin on it */
        alignas(CACHE_LINE) struct event offered; /* signalled for each loop, and to stop */
    };
    struct pool_slot slots[POOL_SLOTS];
};

/* Whether this process is a child of fork, which has the pool but none of its workers. */
static inline bool pool_is_inherited(const weft_pool *pool) {
    return os_process_id() != pool->process;
}

/* A worker runs jobs of the loops on offer until none is left to claim. */
void weft__pool_help(weft_pool *pool, unsigned thread);

#endif

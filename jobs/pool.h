/* The pool's shared state. tests/model holds a Spin model of the protocol over it.
 *
 * A loop is offered in a slot, which has a range of jobs for each thread. Slots live as long
 * as the pool, so a late worker touches only the pool's memory. It reaches the loop, which is on
 * the caller's stack, only after claiming a job, and that job keeps the caller waiting.
 *
 *   slot.c    deals the jobs, and claims and runs them
 *   loop.c    is the caller's side
 *   worker.c  is what workers do between jobs, and how they are called
 *   host.c    stands in for worker.c in a pool that has a host */
#ifndef WEFT_JOBS_POOL_H
#define WEFT_JOBS_POOL_H

#include "jobs/ck/event.h"
#include "jobs/memory.h"
#include "jobs/thread_set.h"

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
    /* The threads whose ranges have jobs to steal, so that a thief need not look at the others.
     * Whoever claims a range's last job removes it. */
    struct thread_set stocked;

    alignas(CACHE_LINE) uint32_t staged; /* more jobs will follow, so workers should stay */
    uint32_t staying;                    /* the workers that do, and so need no call */
    struct event next_stage; /* signalled for each, and after the last. None sleep on it. */
};

struct pool_worker {
    alignas(CACHE_LINE) struct event called;
    uint32_t onward; /* how many more workers the last call asks it to call */
    unsigned thread;
    weft_pool *pool;
    os_thread handle;
    uint32_t started; /* its thread has reached weft__worker_main */
};

/* What a host is given in place of one worker, for the loops of one slot. */
struct host_task {
    weft_pool *pool;
    struct pool_slot *slot;
    unsigned thread;
    void *handle; /* the slot's caller's. NULL: there is nothing to finish */
};

struct weft_pool {
    unsigned threads;
    /* That are dealt jobs: at most the CPUs, except in chaos or on a host. The rest are spares. */
    unsigned active_threads;
    bool crowded; /* more active_threads than CPUs */
    uint64_t chaos;
    weft_host host;
    os_process process;          /* the one that has the workers */
    struct pool_worker *workers; /* by thread, without a host. Thread 0 is the caller's. */
    struct host_task *tasks;     /* `threads` for each slot, with a host */
    struct job_range *ranges;    /* `threads` for each slot */
    uint32_t slots_used; /* only rises, so that workers pass over slots that never held a loop */
    uint32_t stopping;
    uint64_t chaos_loops; /* atomic; numbers the loops in chaos mode */
    struct heap heap;

    alignas(CACHE_LINE) uint32_t offers; /* counts the times that jobs were dealt */
    struct thread_set idle;              /* active workers that wait to be called */
    struct thread_set idle_spares;
    struct pool_slot slots[POOL_SLOTS];
};

/* Whether this process is a child of fork, which has the pool but none of its workers. */
static inline bool pool_is_inherited(const weft_pool *pool) {
    return os_process_id() != pool->process;
}

static inline bool pool_has_host(const weft_pool *pool) {
    return pool->host.enqueue != NULL;
}

/* Where the slot's ranges begin, and its tasks. */
static inline size_t pool_slot_offset(const weft_pool *pool, const struct pool_slot *slot) {
    return (size_t)(slot - pool->slots) * pool->threads;
}

#endif

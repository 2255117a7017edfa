/* A loop's jobs in its slot: dealing, claiming, stealing, and waiting for them. */
#ifndef WEFT_JOBS_SLOT_H
#define WEFT_JOBS_SLOT_H

#include "jobs/chaos.h"
#include "jobs/loop.h"
#include "jobs/os/floats.h"
#include "jobs/pool.h"

/* It lies on the caller's stack. */
struct offer {
    struct loop loop;
    os_float_mode float_mode;
    struct chaos *chaos; /* NULL: none */
    char begun, ended;   /* ThreadSanitizer's tokens: caller to jobs, and jobs to caller */
};

/* NULL if all are taken. */
struct pool_slot *weft__slot_take(weft_pool *pool);
void weft__slot_free(struct pool_slot *slot);

/* Shares the jobs from `first_job` on evenly among the first `team` threads. */
void weft__slot_deal(weft_pool *pool, struct pool_slot *slot, struct offer *offer, size_t first_job,
                     unsigned team);
/* Gives one job each to the active threads from `first_thread` on, which no thief will find. */
void weft__slot_deal_bound(weft_pool *pool, struct pool_slot *slot, struct offer *offer,
                           unsigned first_thread);

/* A worker or a host's task runs jobs until none is left to claim. Its exception flags must be
 * clear, and it may be left with the loop's floating-point mode. */
void weft__slot_help(weft_pool *pool, struct pool_slot *slot, unsigned thread);
/* The caller runs the jobs of the range of `owner`, and then all that it can steal. */
void weft__slot_work(weft_pool *pool, struct pool_slot *slot, const struct offer *offer,
                     unsigned owner);
/* The caller waits until every job is done. */
void weft__slot_join(const weft_pool *pool, struct pool_slot *slot, struct offer *offer);

/* Whether the workers may be held up by the jobs of another slot. */
bool weft__slot_has_rivals(const weft_pool *pool, const struct pool_slot *slot);

static inline bool slot_has_jobs_to_steal(const weft_pool *pool, const struct pool_slot *slot) {
    return thread_set_first(&slot->stocked, pool->threads) != NO_THREAD;
}

static inline void run_job(const struct offer *offer, size_t job, unsigned thread) {
    if (UNLIKELY(offer->chaos)) job = weft__chaos_begin_job(offer->chaos, job, thread);
    offer->loop.run(offer->loop.context, job, thread);
}

#endif

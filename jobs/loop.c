/* The caller's side of a loop: offering it, getting help, and taking part. */
#include "jobs/loop.h"

#include "jobs/host.h"
#include "jobs/slot.h"
#include "jobs/worker.h"

void weft__loop_run_alone(const struct loop *loop) {
    if (loop->lead) loop->lead(loop->context);
    for (size_t job = 0; job < loop->jobs; job++) loop->run(loop->context, job, 0);
}

/* The threads besides the caller that the loop has work for. */
static unsigned helpers_for(const weft_pool *pool, const struct loop *loop) {
    return (unsigned)min_size(loop->jobs + (loop->lead != NULL), pool->active_threads) - 1;
}

static void get_help(weft_pool *pool, struct pool_slot *slot, unsigned helpers) {
    if (pool_has_host(pool)) {
        weft__host_enqueue(pool, slot, helpers);
        return;
    }
    weft__worker_announce(pool);
    if (atomic_load_32(&slot->staged)) {
        helpers -= (unsigned)min_size(atomic_load_32(&slot->staying), helpers);
        weft__event_signal(&slot->next_stage);
    }
    weft__worker_call_any(pool, helpers);
}

/* A host may run its tasks only when it is asked to finish them. */
static void let_helpers_go_first(const weft_pool *pool, const struct pool_slot *slot,
                                 const struct chaos *chaos, unsigned helpers) {
    if (pool_has_host(pool))
        weft__host_finish(pool, slot, helpers);
    else
        weft__chaos_await_workers(chaos, pool, slot);
}

static void run_in_slot(weft_pool *pool, struct pool_slot *slot, const struct loop *loop) {
    struct chaos chaos = {0};
    struct offer offer = {.loop = *loop,
                          .chaos = pool->chaos ? weft__chaos_init(&chaos, pool, loop->jobs) : NULL};
    const unsigned helpers = helpers_for(pool, loop);
    weft__slot_deal(pool, slot, &offer, chaos.kept, helpers + 1);
    get_help(pool, slot, helpers);

    if (loop->lead) loop->lead(loop->context);
    for (size_t job = 0; job < chaos.kept; job++) run_job(&offer, job, 0);
    if (offer.chaos) let_helpers_go_first(pool, slot, &chaos, helpers);
    weft__slot_work(pool, slot, &offer, 0);
    if (pool_has_host(pool)) weft__host_finish(pool, slot, helpers);
    weft__slot_join(pool, slot, &offer);
}

/* A child of fork has no workers. An ordinary loop need not ask, since its caller takes every job
 * that nobody else does. But chaos waits for the workers, as a host does for its threads, and one
 * of them may have held a lock. */
static bool would_hang_after_fork(const weft_pool *pool) {
    return (pool->chaos || pool_has_host(pool) || OS_WAKING_TAKES_A_LOCK) &&
           pool_is_inherited(pool);
}

static bool is_shareable(const weft_pool *pool, const struct loop *loop) {
    return pool->threads > 1 && loop->jobs + (loop->lead != NULL) > 1 &&
           !would_hang_after_fork(pool);
}

void weft__loop_run(weft_pool *pool, const struct loop *loop) {
    struct pool_slot *slot = is_shareable(pool, loop) ? weft__slot_take(pool) : NULL;
    if (!slot) {
        weft__loop_run_alone(loop);
        return;
    }
    run_in_slot(pool, slot, loop);
    weft__slot_free(slot);
}

void weft__loop_run_stage(weft_pool *pool, struct stages *stages, const struct loop *loop) {
    const bool shareable = is_shareable(pool, loop);
    if (shareable && !stages->slot) {
        stages->slot = weft__slot_take(pool);
        if (stages->slot) atomic_store_32(&stages->slot->staged, 1);
    }
    if (shareable && stages->slot)
        run_in_slot(pool, stages->slot, loop);
    else
        weft__loop_run_alone(loop);
}

void weft__loop_end_stages(struct stages *stages) {
    atomic_store_32(&stages->slot->staged, 0);
    weft__event_signal(&stages->slot->next_stage);
    weft__slot_free(stages->slot);
    stages->slot = NULL;
}

static void run_bound_in_slot(weft_pool *pool, struct pool_slot *slot, const struct loop *loop,
                              unsigned first_thread) {
    struct offer offer = {.loop = *loop};
    weft__slot_deal_bound(pool, slot, &offer, first_thread);
    weft__worker_announce(pool);
    for (unsigned job = 0; job < loop->jobs; job++)
        weft__worker_call(pool, (first_thread + job) % pool->active_threads);

    weft__slot_work(pool, slot, &offer, 0);
    while (atomic_load_32(&slot->unfinished) && !weft__slot_has_rivals(pool, slot))
        os_thread_yield();
    for (unsigned job = 0; job < loop->jobs; job++)
        weft__slot_work(pool, slot, &offer, (first_thread + job) % pool->active_threads);
    weft__slot_join(pool, slot, &offer);
}

void weft__loop_run_bound(weft_pool *pool, const struct loop *loop, unsigned first_thread) {
    ASSERT(!loop->lead);
    const bool has_workers = weft__pool_lasting_threads(pool) > 1 && !pool_is_inherited(pool);
    struct pool_slot *slot = has_workers ? weft__slot_take(pool) : NULL;
    if (!slot) {
        weft__loop_run_alone(loop);
        return;
    }
    run_bound_in_slot(pool, slot, loop, first_thread);
    weft__slot_free(slot);
}

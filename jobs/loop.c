/* Offering a loop, claiming and stealing its jobs, and waiting for them. */
#include "jobs/loop.h"

#include "jobs/chaos.h"
#include "jobs/os/floats.h"
#include "jobs/pool.h"
#include "jobs/sanitizers.h"

struct offer {
    struct loop loop;
    os_float_mode float_mode;
    struct chaos *chaos; /* NULL: none */
    char begun, ended;   /* ThreadSanitizer's tokens: caller to jobs, and jobs to caller */
};

/* Where one thread looks for its next job in a slot. */
struct claimer {
    struct job_range *ranges;
    unsigned range_count, own;
    unsigned victim; /* the ranges from `own` up to this one were found empty */
};

static struct claimer claimer_at(weft_pool *pool, const struct pool_slot *slot, unsigned thread) {
    return (struct claimer){.ranges = pool->ranges + (size_t)(slot - pool->slots) * pool->threads,
                            .range_count = pool->threads,
                            .own = thread,
                            .victim = thread};
}

/* The range is all that the exchange depends on, so it does no harm if the slot has gone to another
 * loop since the load: the job is then that loop's. */
static bool claim_from(struct job_range *jobs, bool owner, size_t *job) {
    uint64_t range = atomic_load_64(&jobs->range);
    for (;;) {
        const uint32_t begin = (uint32_t)(range >> 32), end = (uint32_t)range;
        if (begin == end) return false;
        const uint64_t rest = owner ? range + (UINT64_C(1) << 32) : range - 1;
        if (atomic_try_64(&jobs->range, range, rest, &range)) {
            atomic_fence_acquire(); /* partner: deal_jobs */
            *job = owner ? begin : end - 1;
            return true;
        }
    }
}

/* Thieves take one job at a time, from the far end, so that rows stay with the same thread from
 * frame to frame, and a range never refills while its loop runs. */
static bool claim(struct claimer *claimer, size_t *job) {
    do {
        if (claim_from(&claimer->ranges[claimer->victim], claimer->victim == claimer->own, job))
            return true;
        if (++claimer->victim == claimer->range_count) claimer->victim = 0;
    } while (claimer->victim != claimer->own);
    return false;
}

static void run_job(const struct offer *offer, size_t job, unsigned thread) {
    if (UNLIKELY(offer->chaos)) job = weft__chaos_begin_job(offer->chaos, job, thread);
    offer->loop.run(offer->loop.context, job, thread);
}

/* Whether these were the last jobs. */
static bool finish_jobs(struct pool_slot *slot, uint32_t jobs) {
    atomic_fence_release(); /* partner: join */
    return atomic_fetch_add_32(&slot->unfinished, 0U - jobs) == jobs;
}

static void help_with(weft_pool *pool, struct pool_slot *slot, unsigned thread) {
    struct claimer claimer = claimer_at(pool, slot, thread);
    size_t job;
    if (!claim(&claimer, &job)) return;

    struct offer *offer = atomic_load_ptr(&claimer.ranges[claimer.victim].offer);
    tsan_acquire(&offer->begun);
    os_float_mode_set(&offer->float_mode);
    uint32_t done = 0;
    do {
        run_job(offer, job, thread);
        done++;
    } while (claim(&claimer, &job));
    const uint32_t float_flags = os_float_flags();
    if (float_flags) atomic_or_32(&slot->float_flags, float_flags);
    tsan_release(&offer->ended);
    if (finish_jobs(slot, done)) weft__event_signal(&slot->finished);
    if (float_flags) os_float_flags_clear(); /* last, so that the caller does not wait for it */
}

void weft__pool_help(weft_pool *pool, unsigned thread) {
    const uint32_t used = atomic_load_32(&pool->slots_used);
    for (uint32_t i = 0; i < used; i++) help_with(pool, &pool->slots[i], thread);
}

static struct pool_slot *take_slot(weft_pool *pool) {
    for (uint32_t i = 0; i < POOL_SLOTS; i++) {
        if (atomic_load_32(&pool->slots[i].taken) || !atomic_cas_32(&pool->slots[i].taken, 0, 1))
            continue;
        atomic_fence_acquire(); /* partner: free_slot */
        uint32_t used = atomic_load_32(&pool->slots_used);
        while (used <= i && !atomic_try_32(&pool->slots_used, used, i + 1, &used)) continue;
        return &pool->slots[i];
    }
    return NULL;
}

static void free_slot(struct pool_slot *slot) {
    atomic_fence_release(); /* partner: take_slot */
    atomic_store_32(&slot->taken, 0);
}

/* Gives each active thread an even share of the jobs from `first` on. */
static void deal_jobs(const struct claimer *claimer, unsigned active_threads, struct offer *offer,
                      size_t first) {
    const size_t jobs = offer->loop.jobs - first;
    for (unsigned i = 0; i < active_threads; i++) {
        const uint64_t begin = first + share_begin(jobs, active_threads, i);
        const uint64_t end = first + share_begin(jobs, active_threads, i + 1);
        atomic_store_ptr(&claimer->ranges[i].offer, offer);
        atomic_fence_release(); /* partner: claim_from */
        atomic_store_64(&claimer->ranges[i].range, begin << 32 | end);
    }
}

static void join(const weft_pool *pool, struct pool_slot *slot) {
    for (;;) {
        const uint32_t seen = event_read(&slot->finished);
        if (atomic_load_32(&slot->unfinished) == 0) break;
        weft__event_wait(&slot->finished, seen, pool->crowded);
    }
    atomic_fence_acquire(); /* partner: finish_jobs */
}

static void run_in_slot(weft_pool *pool, struct pool_slot *slot, struct offer *offer) {
    struct claimer claimer = claimer_at(pool, slot, 0);
    const size_t kept = offer->chaos ? offer->chaos->kept : 0;
    atomic_store_32(&slot->unfinished, (uint32_t)(offer->loop.jobs - kept));
    atomic_store_32(&slot->float_flags, 0);
    tsan_release(&offer->begun);
    deal_jobs(&claimer, pool->active_threads, offer, kept);
    weft__event_signal(&pool->offered);

    if (offer->loop.lead) offer->loop.lead(offer->loop.context);
    for (size_t job = 0; job < kept; job++) run_job(offer, job, 0);
    if (offer->chaos) weft__chaos_await_workers(offer->chaos, pool);
    uint32_t done = 0;
    for (size_t job; claim(&claimer, &job); done++) run_job(offer, job, 0);

    if (done) finish_jobs(slot, done);
    join(pool, slot);
    tsan_acquire(&offer->ended);
    os_float_flags_add(atomic_load_32(&slot->float_flags));
}

void weft__loop_run_alone(const struct loop *loop) {
    if (loop->lead) loop->lead(loop->context);
    for (size_t job = 0; job < loop->jobs; job++) loop->run(loop->context, job, 0);
}

/* A child of fork has no workers. An ordinary loop need not ask, since its caller takes every job
 * that nobody else does. But chaos waits for the workers, and one of them may have held a lock. */
static bool would_hang_after_fork(const weft_pool *pool) {
    return (pool->chaos || OS_WAKING_TAKES_A_LOCK) && pool_is_inherited(pool);
}

void weft__loop_run(weft_pool *pool, const struct loop *loop) {
    ASSERT(loop->jobs <= UINT32_MAX);
    const bool shareable = pool->threads > 1 && loop->jobs + (loop->lead != NULL) > 1;
    struct pool_slot *slot = shareable && !would_hang_after_fork(pool) ? take_slot(pool) : NULL;
    if (!slot) {
        weft__loop_run_alone(loop);
        return;
    }
    struct chaos chaos;
    struct offer offer = {.loop = *loop,
                          .chaos = pool->chaos ? weft__chaos_init(&chaos, pool, loop->jobs) : NULL};
    os_float_mode_get(&offer.float_mode);
    run_in_slot(pool, slot, &offer);
    free_slot(slot);
}

#include "jobs/slot.h"

#include "jobs/sanitizers.h"

struct pool_slot *weft__slot_take(weft_pool *pool) {
    for (uint32_t i = 0; i < POOL_SLOTS; i++) {
        if (atomic_load_32(&pool->slots[i].taken) || !atomic_cas_32(&pool->slots[i].taken, 0, 1))
            continue;
        atomic_fence_acquire(); /* partner: weft__slot_free */
        uint32_t used = atomic_load_32(&pool->slots_used);
        while (used <= i && !atomic_try_32(&pool->slots_used, used, i + 1, &used)) continue;
        return &pool->slots[i];
    }
    return NULL;
}

void weft__slot_free(struct pool_slot *slot) {
    atomic_fence_release(); /* partner: weft__slot_take */
    atomic_store_32(&slot->taken, 0);
}

static void expect_jobs(struct pool_slot *slot, struct offer *offer, size_t jobs) {
    ASSERT(jobs <= UINT32_MAX);
    os_float_mode_get(&offer->float_mode);
    atomic_store_32(&slot->unfinished, (uint32_t)jobs);
    atomic_store_32(&slot->float_flags, 0);
    tsan_release(&offer->begun);
}

static void deal_range(struct job_range *jobs, struct offer *offer, uint64_t begin, uint64_t end) {
    atomic_store_ptr(&jobs->offer, offer);
    atomic_fence_release(); /* partner: claim_from */
    atomic_store_64(&jobs->range, begin << 32 | end);
}

/* With fewer jobs than threads, the caller is the first to go without. The set is filled before the
 * ranges are, since a range's owner may empty it at once. */
void weft__slot_deal(weft_pool *pool, struct pool_slot *slot, struct offer *offer, size_t first_job,
                     unsigned team) {
    const size_t jobs = offer->loop.jobs - first_job;
    const unsigned shares = (unsigned)min_size(jobs, team), first_thread = team - shares;
    struct job_range *ranges = pool->ranges + pool_slot_offset(pool, slot) + first_thread;
    expect_jobs(slot, offer, jobs);
    thread_set_fill(&slot->stocked, first_thread, team);
    for (unsigned i = 0; i < shares; i++)
        deal_range(&ranges[i], offer, first_job + share_begin(jobs, shares, i),
                   first_job + share_begin(jobs, shares, i + 1));
}

void weft__slot_deal_bound(weft_pool *pool, struct pool_slot *slot, struct offer *offer,
                           unsigned first_thread) {
    ASSERT(offer->loop.jobs <= pool->active_threads);
    struct job_range *ranges = pool->ranges + pool_slot_offset(pool, slot);
    expect_jobs(slot, offer, offer->loop.jobs);
    for (size_t job = 0; job < offer->loop.jobs; job++)
        deal_range(&ranges[(first_thread + job) % pool->active_threads], offer, job, job + 1);
}

/* Where one thread looks for its next job in a slot. */
struct claimer {
    struct job_range *ranges;
    struct thread_set *stocked;
    unsigned threads, own;
    unsigned victim; /* the ranges that are nearer to `own` were found empty */
};

static struct claimer claimer_at(weft_pool *pool, struct pool_slot *slot, unsigned thread) {
    return (struct claimer){.ranges = pool->ranges + pool_slot_offset(pool, slot),
                            .stocked = &slot->stocked,
                            .threads = pool->threads,
                            .own = thread,
                            .victim = thread};
}

/* The range is all that the exchange depends on, so it does no harm if the slot has gone to another
 * loop since the load: the job is then that loop's. */
static bool claim_from(const struct claimer *claimer, size_t *job) {
    struct job_range *jobs = &claimer->ranges[claimer->victim];
    const bool owner = claimer->victim == claimer->own;
    uint64_t range = atomic_load_64(&jobs->range);
    for (;;) {
        const uint32_t begin = (uint32_t)(range >> 32), end = (uint32_t)range;
        if (begin == end) return false;
        const uint64_t rest = owner ? range + (UINT64_C(1) << 32) : range - 1;
        if (!atomic_try_64(&jobs->range, range, rest, &range)) continue;
        atomic_fence_acquire(); /* partner: deal_range */
        if (begin + 1 == end) thread_set_remove(claimer->stocked, claimer->victim);
        *job = owner ? begin : end - 1;
        return true;
    }
}

/* Thieves take one job at a time, from the far end, so that rows stay with the same thread from
 * frame to frame, and a range never refills while its loop runs. They try near threads first, which
 * have the neighbouring rows and, if they are pinned, the same caches and memory. */
static bool claim(struct claimer *claimer, size_t *job) {
    while (!claim_from(claimer, job)) {
        claimer->victim = thread_set_next_nearest(claimer->stocked, claimer->threads, claimer->own,
                                                  claimer->victim);
        if (claimer->victim == NO_THREAD) return false;
    }
    return true;
}

/* Whether these were the last jobs. */
static bool finish_jobs(struct pool_slot *slot, uint32_t jobs) {
    atomic_fence_release(); /* partner: weft__slot_join */
    return atomic_fetch_add_32(&slot->unfinished, 0U - jobs) == jobs;
}

void weft__slot_help(weft_pool *pool, struct pool_slot *slot, unsigned thread) {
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

void weft__slot_work(weft_pool *pool, struct pool_slot *slot, const struct offer *offer,
                     unsigned owner) {
    struct claimer claimer = claimer_at(pool, slot, owner);
    uint32_t done = 0;
    for (size_t job; claim(&claimer, &job); done++) run_job(offer, job, 0);
    if (done) finish_jobs(slot, done);
}

void weft__slot_join(const weft_pool *pool, struct pool_slot *slot, struct offer *offer) {
    for (;;) {
        const uint32_t seen = event_read(&slot->finished);
        if (atomic_load_32(&slot->unfinished) == 0) break;
        weft__event_wait(&slot->finished, seen, pool->crowded);
    }
    atomic_fence_acquire(); /* partner: finish_jobs */
    tsan_acquire(&offer->ended);
    os_float_flags_add(atomic_load_32(&slot->float_flags));
}

bool weft__slot_has_rivals(const weft_pool *pool, const struct pool_slot *slot) {
    const struct pool_slot *end = pool->slots + atomic_load_32(&pool->slots_used);
    for (const struct pool_slot *other = pool->slots; other < end; other++)
        if (other != slot && atomic_load_32(&other->unfinished)) return true;
    return false;
}

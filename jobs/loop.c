/* Offering a loop, claiming and stealing its jobs, and waiting for them. */
#include "jobs/loop.h"

#include "jobs/chaos.h"
#include "jobs/pool.h"
#include "jobs/sanitizers.h"

#include <fenv.h>

struct offer {
    struct loop loop;
    femode_t float_mode;
    struct chaos *chaos; /* NULL: none */
    char begun, ended;   /* ThreadSanitizer's tokens: caller to jobs, and jobs to caller */
};

/* One thread's turn at a slot. */
struct shift {
    struct pool_lane *lanes;
    unsigned lane_count, own;
    unsigned victim; /* the lanes from `own` up to this one were found empty */
};

static struct shift shift_at(weft_pool *pool, const struct pool_slot *slot, unsigned lane) {
    return (struct shift){.lanes = pool->lanes + (size_t)(slot - pool->slots) * pool->threads,
                          .lane_count = pool->threads,
                          .own = lane,
                          .victim = lane};
}

/* The range is all that the exchange depends on, so it does no harm if the slot has gone to another
 * loop since the load: the job is then that loop's. */
static bool claim_from(struct pool_lane *lane, bool owner, size_t *job) {
    uint64_t range = ck_pr_load_64(&lane->range);
    for (;;) {
        const uint32_t begin = (uint32_t)(range >> 32), end = (uint32_t)range;
        if (begin == end) return false;
        const uint64_t rest = owner ? range + (UINT64_C(1) << 32) : range - 1;
        if (ck_pr_cas_64_value(&lane->range, range, rest, &range)) {
            ck_pr_fence_acquire(); /* partner: deal_jobs */
            *job = owner ? begin : end - 1;
            return true;
        }
    }
}

/* Thieves take one job at a time, from the far end, so that rows stay with the same thread from
 * frame to frame, and a range never refills while its loop runs. */
static bool claim(struct shift *shift, size_t *job) {
    do {
        if (claim_from(&shift->lanes[shift->victim], shift->victim == shift->own, job)) return true;
        if (++shift->victim == shift->lane_count) shift->victim = 0;
    } while (shift->victim != shift->own);
    return false;
}

static void run_job(const struct offer *offer, size_t job, unsigned lane) {
    if (UNLIKELY(offer->chaos)) job = chaos_begin_job(offer->chaos, job, lane);
    offer->loop.run(offer->loop.context, job, lane);
}

/* Whether these were the last jobs. */
static bool hand_in(struct pool_slot *slot, uint32_t jobs) {
    ck_pr_fence_release(); /* partner: join */
    return ck_pr_faa_32(&slot->unfinished, 0U - jobs) == jobs;
}

static void help_with(weft_pool *pool, struct pool_slot *slot, unsigned lane) {
    struct shift shift = shift_at(pool, slot, lane);
    size_t job;
    if (!claim(&shift, &job)) return;

    struct offer *offer = ck_pr_load_ptr(&shift.lanes[shift.victim].offer);
    tsan_acquire(&offer->begun);
    fesetmode(&offer->float_mode);
    uint32_t done = 0;
    do {
        run_job(offer, job, lane);
        done++;
    } while (claim(&shift, &job));
    tsan_release(&offer->ended);
    if (hand_in(slot, done)) event_signal(&slot->finished);
}

void pool_help(weft_pool *pool, unsigned lane) {
    const uint32_t used = ck_pr_load_32(&pool->slots_used);
    for (uint32_t i = 0; i < used; i++) help_with(pool, &pool->slots[i], lane);
}

static struct pool_slot *take_slot(weft_pool *pool) {
    for (uint32_t i = 0; i < POOL_SLOTS; i++) {
        if (ck_pr_load_32(&pool->slots[i].taken) || !ck_pr_cas_32(&pool->slots[i].taken, 0, 1))
            continue;
        ck_pr_fence_acquire(); /* partner: free_slot */
        uint32_t used = ck_pr_load_32(&pool->slots_used);
        while (used <= i && !ck_pr_cas_32_value(&pool->slots_used, used, i + 1, &used)) continue;
        return &pool->slots[i];
    }
    return NULL;
}

static void free_slot(struct pool_slot *slot) {
    ck_pr_fence_release(); /* partner: take_slot */
    ck_pr_store_32(&slot->taken, 0);
}

/* Gives each regular lane an even share of the jobs from `first` on. */
static void deal_jobs(const struct shift *shift, unsigned regulars, struct offer *offer,
                      size_t first) {
    const size_t jobs = offer->loop.jobs - first;
    for (unsigned i = 0; i < regulars; i++) {
        const uint64_t begin = first + share_begin(jobs, regulars, i);
        const uint64_t end = first + share_begin(jobs, regulars, i + 1);
        ck_pr_store_ptr(&shift->lanes[i].offer, offer);
        ck_pr_fence_release(); /* partner: claim_from */
        ck_pr_store_64(&shift->lanes[i].range, begin << 32 | end);
    }
}

static void join(const weft_pool *pool, struct pool_slot *slot) {
    for (;;) {
        const uint32_t seen = event_read(&slot->finished);
        if (ck_pr_load_32(&slot->unfinished) == 0) break;
        event_wait(&slot->finished, seen, pool->crowded);
    }
    ck_pr_fence_acquire(); /* partner: hand_in */
}

static void run_in_slot(weft_pool *pool, struct pool_slot *slot, struct offer *offer) {
    struct shift shift = shift_at(pool, slot, 0);
    const size_t kept = offer->chaos ? offer->chaos->kept : 0;
    ck_pr_store_32(&slot->unfinished, (uint32_t)(offer->loop.jobs - kept));
    tsan_release(&offer->begun);
    deal_jobs(&shift, pool->regulars, offer, kept);
    event_signal(&pool->offered);

    if (offer->loop.lead) offer->loop.lead(offer->loop.context);
    for (size_t job = 0; job < kept; job++) run_job(offer, job, 0);
    if (offer->chaos) chaos_await_workers(offer->chaos, pool);
    uint32_t done = 0;
    for (size_t job; claim(&shift, &job); done++) run_job(offer, job, 0);

    if (done) hand_in(slot, done);
    join(pool, slot);
    tsan_acquire(&offer->ended);
}

void loop_run_alone(const struct loop *loop) {
    if (loop->lead) loop->lead(loop->context);
    for (size_t job = 0; job < loop->jobs; job++) loop->run(loop->context, job, 0);
}

void loop_run(weft_pool *pool, const struct loop *loop) {
    const bool shareable = pool->threads > 1 && loop->jobs + (loop->lead != NULL) > 1;
    struct pool_slot *slot = shareable ? take_slot(pool) : NULL;
    if (!slot) {
        loop_run_alone(loop);
        return;
    }
    struct chaos chaos;
    struct offer offer = {.loop = *loop,
                          .chaos = pool->chaos ? chaos_init(&chaos, pool, loop->jobs) : NULL};
    fegetmode(&offer.float_mode);
    run_in_slot(pool, slot, &offer);
    free_slot(slot);
}

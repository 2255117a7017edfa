#include "drowsy.h"

#include "harness/check.h"
#include "harness/ledger.h"
#include "harness/seeds.h"

#include <sched.h>

struct meeting {
    atomic_size_t arrived;
    size_t expected;
};

static void meet(size_t begin, size_t end, void *context) {
    struct meeting *meeting = context;
    count_up(&meeting->arrived, end - begin);
    while (count_of(&meeting->arrived) < meeting->expected) sched_yield();
}

void gather_all_threads(weft_pool *pool) {
    struct meeting meeting = {.expected = weft_pool_threads(pool)};
    CHECK_OK(weft_parallel_for(pool, meeting.expected, 1, meet, &meeting));
}

/* Up to about twice as long as a worker spins before it sleeps. */
static void dawdle(struct dice *dice, bool crowded) {
    const double until = seconds_now() + roll_below(dice, crowded ? 2000 : 100000) * 1e-9;
    while (seconds_now() < until) continue;
}

static void tick(size_t begin, size_t end, void *context) {
    size_t *ticks = context;
    for (size_t i = begin; i < end; i++) ticks[i]++;
}

void offer_to_drowsy_workers(struct dice *dice, unsigned threads, size_t loops) {
    const bool crowded = threads > weft_cpu_count();
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = threads});
    CHECK(pool, "%s", weft_last_error());
    size_t ticks[3] = {0};
    for (size_t loop = 1; loop <= loops; loop++) {
        dawdle(dice, crowded);
        /* The caller can do a tiny loop alone, so only a gathering misses a worker that sleeps on.
         */
        if (loop % 512 == 0) gather_all_threads(pool);
        CHECK_OK(weft_parallel_for(pool, COUNT_OF(ticks), 1, tick, ticks));
        for (size_t i = 0; i < COUNT_OF(ticks); i++)
            CHECK(ticks[i] == loop, "job %zu ran %zu times in %zu loops", i, ticks[i], loop);
    }
    weft_pool_destroy(pool);
}

void shut_down_drowsy_workers(struct dice *dice, unsigned threads, size_t pools) {
    const bool crowded = threads > weft_cpu_count();
    struct ledger ledger = {0};
    const weft_pool_desc desc = {.threads = threads, .allocator = ledger_allocator(&ledger)};
    size_t ticks[3] = {0};
    for (size_t i = 0; i < pools; i++) {
        weft_pool *pool = weft_pool_create(&desc);
        CHECK(pool, "%s", weft_last_error());
        if (one_in(dice, 2)) CHECK_OK(weft_parallel_for(pool, COUNT_OF(ticks), 1, tick, ticks));
        if (one_in(dice, 64)) gather_all_threads(pool);
        dawdle(dice, crowded);
        weft_pool_destroy(pool);
        ledger_check_empty(&ledger);
    }
}

#include "jobs/chaos.h"

#include "jobs/os/clock.h"
#include "jobs/slot.h"

static size_t common_factor(size_t a, size_t b) {
    while (b) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

struct chaos *weft__chaos_init(struct chaos *chaos, weft_pool *pool, size_t jobs) {
    const uint64_t seed =
        mix64(pool->chaos + GOLDEN_RATIO * atomic_fetch_add_64(&pool->chaos_loops, 1));
    *chaos = (struct chaos){
        .seed = seed, .jobs = jobs, .stride = (seed >> 32) % jobs, .kept = (jobs + 1) / 3};
    while (common_factor(chaos->stride, jobs) != 1) chaos->stride++;
    return chaos;
}

static void spin_for(uint64_t nanoseconds) {
    const uint64_t deadline = weft__clock_now() + nanoseconds;
    while (weft__clock_now() < deadline) atomic_pause();
}

size_t weft__chaos_begin_job(struct chaos *chaos, size_t job, unsigned thread) {
    if (thread) atomic_add_64(&chaos->begun_by_workers, 1);
    const uint64_t dice = mix64(chaos->seed + job);
    if (dice % 64 == 0) weft__clock_sleep_until(weft__clock_now() + 1000);
    if (dice % 4 == 0) spin_for(dice >> 52); /* up to 4 microseconds */
    return (job * chaos->stride + (uint32_t)chaos->seed) % chaos->jobs;
}

void weft__chaos_await_workers(const struct chaos *chaos, const weft_pool *pool,
                               const struct pool_slot *slot) {
    while (atomic_load_64(&chaos->begun_by_workers) < divide_up(chaos->jobs, 3) &&
           !weft__slot_has_rivals(pool, slot))
        weft__clock_sleep_until(weft__clock_now() + 1000);
}

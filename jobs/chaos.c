#include "jobs/chaos.h"

#include "jobs/clock.h"
#include "jobs/pool.h"

static size_t common_factor(size_t a, size_t b) {
    while (b) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

struct chaos *chaos_init(struct chaos *chaos, weft_pool *pool, size_t jobs) {
    const uint64_t seed = mix64(pool->chaos + GOLDEN_RATIO * ck_pr_faa_64(&pool->chaos_loops, 1));
    *chaos = (struct chaos){
        .seed = seed, .jobs = jobs, .stride = (seed >> 32) % jobs, .kept = (jobs + 1) / 3};
    while (common_factor(chaos->stride, jobs) != 1) chaos->stride++;
    return chaos;
}

size_t chaos_begin_job(struct chaos *chaos, size_t job, unsigned lane) {
    if (lane) ck_pr_inc_64(&chaos->begun_by_workers);
    const uint64_t dice = mix64(chaos->seed + job);
    if (dice % 64 == 0) clock_sleep_until(clock_now() + 1000);
    for (uint64_t turns = dice % 4 ? 0 : dice >> 57; turns; turns--) ck_pr_stall();
    return (job * chaos->stride + (uint32_t)chaos->seed) % chaos->jobs;
}

static bool has_other_loops(const weft_pool *pool) {
    uint32_t loops = 0;
    for (size_t i = 0; i < POOL_SLOTS; i++) loops += ck_pr_load_32(&pool->slots[i].taken);
    return loops > 1;
}

void chaos_await_workers(const struct chaos *chaos, const weft_pool *pool) {
    while (ck_pr_load_64(&chaos->begun_by_workers) < divide_up(chaos->jobs, 3) &&
           !has_other_loops(pool))
        clock_sleep_until(clock_now() + 1000);
}

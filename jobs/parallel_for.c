#include "jobs/loop.h"
#include "jobs/pool.h"

enum {
    AUTOMATIC_RANGES = 256, /* enough for 64 threads to steal from each other */
    JOBS_A_THREAD = 256     /* beyond this, ranges share jobs */
};

struct ranges {
    size_t count, grain, ranges_a_job;
    void (*run)(size_t begin, size_t end, void *context);
    void *context;
};

static void run_ranges(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct ranges *ranges = context;
    size_t begin = job * ranges->ranges_a_job * ranges->grain;
    for (size_t i = 0; i < ranges->ranges_a_job && begin < ranges->count; i++) {
        const size_t end = begin + min_size(ranges->grain, ranges->count - begin);
        ranges->run(begin, end, ranges->context);
        begin = end;
    }
}

weft_status weft_parallel_for(weft_pool *pool, size_t count, size_t grain,
                              void (*run)(size_t begin, size_t end, void *context), void *context) {
    if (!pool)
        return error_set(WEFT_INVALID,
                         "weft_parallel_for: the pool is NULL: make one with weft_pool_create");
    if (!run)
        return error_set(WEFT_INVALID, "weft_parallel_for: run is NULL: give the function to call");
    if (count == 0) return WEFT_OK;

    if (grain == 0) grain = divide_up(count, AUTOMATIC_RANGES);
    const size_t range_count = divide_up(count, grain);
    struct ranges ranges = {
        count, grain, divide_up(range_count, (size_t)pool->threads * JOBS_A_THREAD), run, context};
    weft__loop_run(pool, &(struct loop){.jobs = divide_up(range_count, ranges.ranges_a_job),
                                        .run = run_ranges,
                                        .context = &ranges});
    return WEFT_OK;
}

#include "support/crew.h"

#include "jobs/clock.h"

struct traced_loop {
    const struct loop *loop;
    struct timeline *timeline;
    const char *name;
};

struct split {
    size_t count, grain;
    range_function *run;
    void *context;
};

void crew_init(struct crew *crew, weft_pool *pool) {
    *crew = (struct crew){
        .pool = pool, .lanes = weft_pool_threads(pool), .chaotic = pool_is_chaotic(pool)};
}

static void run_traced_job(void *context, size_t job, unsigned lane) {
    const struct traced_loop *traced = context;
    const uint64_t begin = clock_now();
    traced->loop->run(traced->loop->context, job, lane);
    timeline_mark_job(traced->timeline, lane, traced->name, begin);
}

static void run_traced_lead(void *context) {
    const struct traced_loop *traced = context;
    const uint64_t begin = clock_now();
    traced->loop->lead(traced->loop->context);
    timeline_mark_job(traced->timeline, 0, traced->name, begin);
}

static void run_traced(const struct crew *crew, const char *name, const struct loop *loop) {
    struct traced_loop traced = {loop, crew->timeline, name};
    const uint64_t begin = clock_now();
    loop_run(crew->pool, &(struct loop){loop->jobs, run_traced_job, &traced,
                                        loop->lead ? run_traced_lead : NULL});
    timeline_end_loop(crew->timeline, begin);
}

void crew_run(const struct crew *crew, const char *name, const struct loop *loop,
              bool worth_sharing) {
    const bool divisible = crew->lanes > 1 && loop->jobs + (loop->lead != NULL) > 1;
    if (!divisible || !(worth_sharing || crew->chaotic))
        loop_run_alone(loop);
    else if (crew->timeline)
        run_traced(crew, name, loop);
    else
        loop_run(crew->pool, loop);
}

static void run_range(void *context, size_t job, unsigned lane) {
    (void)lane;
    const struct split *split = context;
    split->run(split->context, job * split->grain,
               min_size((job + 1) * split->grain, split->count));
}

void crew_split(const struct crew *crew, const char *name, size_t count, size_t grain,
                range_function *run, void *context) {
    struct split split = {count, grain, run, context};
    crew_run(crew, name,
             &(struct loop){.jobs = divide_up(count, grain), .run = run_range, .context = &split},
             count >= 2 * grain);
}

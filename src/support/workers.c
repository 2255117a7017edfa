#include "support/workers.h"

#include "jobs/os/clock.h"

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

void weft__workers_init(struct workers *workers, weft_pool *pool) {
    *workers = (struct workers){.pool = pool,
                                .threads = weft_pool_threads(pool),
                                .chaotic = weft__pool_is_chaotic(pool),
                                .staging = &workers->own_staging};
}

void weft__workers_begin_stages(const struct workers *workers) {
    if (workers->threads > 1) workers->staging->depth++;
}

void weft__workers_end_stages(const struct workers *workers) {
    if (workers->threads == 1) return;
    struct staging *staging = workers->staging;
    ASSERT(staging->depth > 0);
    staging->depth--;
    if (!staging->depth && staging->stages.slot) weft__loop_end_stages(&staging->stages);
}

/* `first_thread` is NULL unless the loop is bound. */
static void offer(const struct workers *workers, const struct loop *loop,
                  const unsigned *first_thread) {
    if (first_thread)
        weft__loop_run_bound(workers->pool, loop, *first_thread);
    else if (workers->staging->depth)
        weft__loop_run_stage(workers->pool, &workers->staging->stages, loop);
    else
        weft__loop_run(workers->pool, loop);
}

static void run_traced_job(void *context, size_t job, unsigned thread) {
    const struct traced_loop *traced = context;
    const uint64_t begin = weft__clock_now();
    traced->loop->run(traced->loop->context, job, thread);
    weft__timeline_mark_job(traced->timeline, thread, traced->name, begin);
}

static void run_traced_lead(void *context) {
    const struct traced_loop *traced = context;
    const uint64_t begin = weft__clock_now();
    traced->loop->lead(traced->loop->context);
    weft__timeline_mark_job(traced->timeline, 0, traced->name, begin);
}

static void share(const struct workers *workers, const char *name, const struct loop *loop,
                  const unsigned *first_thread) {
    if (!workers->timeline) {
        offer(workers, loop, first_thread);
        return;
    }
    struct traced_loop traced = {loop, workers->timeline, name};
    const uint64_t begin = weft__clock_now();
    offer(workers,
          &(struct loop){loop->jobs, run_traced_job, &traced, loop->lead ? run_traced_lead : NULL},
          first_thread);
    weft__timeline_end_loop(workers->timeline, begin);
}

void weft__workers_run(const struct workers *workers, const char *name, const struct loop *loop,
                       bool worth_sharing) {
    const bool divisible = workers->threads > 1 && loop->jobs + (loop->lead != NULL) > 1;
    if (divisible && (worth_sharing || workers->chaotic))
        share(workers, name, loop, NULL);
    else
        weft__loop_run_alone(loop);
}

void weft__workers_run_bound(const struct workers *workers, const char *name,
                             const struct loop *loop, unsigned first_thread) {
    share(workers, name, loop, &first_thread);
}

static void run_range(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct split *split = context;
    split->run(split->context, job * split->grain,
               min_size((job + 1) * split->grain, split->count));
}

void weft__workers_split(const struct workers *workers, const char *name, size_t count,
                         size_t grain, range_function *run, void *context) {
    ASSERT(grain > 0);
    struct split split = {count, grain, run, context};
    weft__workers_run(
        workers, name,
        &(struct loop){.jobs = divide_up(count, grain), .run = run_range, .context = &split},
        count >= 2 * grain);
}

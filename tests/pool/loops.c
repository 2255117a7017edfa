/* The jobs write plain memory, so that ThreadSanitizer checks the edges that the pool declares. */
#include "loops.h"

#include "harness/check.h"
#include "harness/ledger.h"
#include "jobs/loop.h"
#include "jobs/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

struct sweep {
    weft_pool *pool;
    size_t count, grain;
    int rounding;
    unsigned depth; /* of the loops that some of its ranges start */
    uint64_t seed;
    unsigned char *visits;
};

static void sweep_at_random(weft_pool *pool, struct dice *dice, unsigned depth);

static void visit_range(size_t begin, size_t end, void *context) {
    const struct sweep *sweep = context;
    CHECK(begin < end && end <= sweep->count, "range %zu to %zu of %zu", begin, end, sweep->count);
    CHECK(!sweep->grain ||
              (begin % sweep->grain == 0 && end == min_size(begin + sweep->grain, sweep->count)),
          "range %zu to %zu at a grain of %zu", begin, end, sweep->grain);
    struct dice dice = {sweep->seed + begin};
    if (sweep->depth && roll_below(&dice, sweep->count) < 2 * (end - begin))
        sweep_at_random(sweep->pool, &dice, sweep->depth - 1);
    CHECK(fegetround() == sweep->rounding, "a range lacks its caller's rounding mode");
    for (size_t i = begin; i < end; i++) sweep->visits[i]++;
}

static void sweep_at_random(weft_pool *pool, struct dice *dice, unsigned depth) {
    static const size_t counts[] = {2, 4, 8, 40, 300, 3000}, grains[] = {0, 1, 1, 2, 7, 64, 5000};
    static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    struct sweep sweep = {.pool = pool, .depth = depth, .seed = roll(dice)};
    const size_t most = ROLL_AMONG(dice, counts);
    sweep.count = roll_below(dice, most);
    sweep.grain = ROLL_AMONG(dice, grains);
    sweep.rounding = ROLL_AMONG(dice, roundings);
    sweep.visits = checked_calloc(sweep.count, 1);

    const int rounding = fegetround();
    fesetround(sweep.rounding);
    CHECK_OK(weft_parallel_for(pool, sweep.count, sweep.grain, visit_range, &sweep));
    fesetround(rounding);
    for (size_t i = 0; i < sweep.count; i++)
        CHECK(sweep.visits[i] == 1, "item %zu was visited %d times", i, sweep.visits[i]);
    free(sweep.visits);
}

void run_each_range_once(weft_pool *pool, struct dice *dice) {
    for (int i = 0; i < 40; i++) sweep_at_random(pool, dice, roll_below(dice, 3));
}

struct descent {
    weft_pool *pool;
    size_t depth, deeper; /* range `deeper` goes on down */
    size_t leaves[2];
};

static size_t descend(weft_pool *pool, size_t depth, uint64_t turns);

static void branch(size_t begin, size_t end, void *context) {
    (void)end;
    struct descent *descent = context;
    const bool goes_on = descent->depth && begin == descent->deeper % 2;
    descent->leaves[begin] =
        goes_on ? descend(descent->pool, descent->depth - 1, descent->deeper / 2) : 1;
}

static size_t descend(weft_pool *pool, size_t depth, uint64_t turns) {
    struct descent descent = {.pool = pool, .depth = depth, .deeper = turns};
    CHECK_OK(weft_parallel_for(pool, 2, 1, branch, &descent));
    return descent.leaves[0] + descent.leaves[1];
}

void nest_past_the_last_slot(weft_pool *pool, struct dice *dice) {
    const size_t depth = POOL_SLOTS + roll_below(dice, 16);
    const size_t leaves = descend(pool, depth, roll(dice));
    CHECK(leaves == depth + 2, "%zu leaves at a depth of %zu", leaves, depth);
}

struct caller {
    pthread_t thread;
    weft_pool *pool;
    struct dice dice;
};

static void *call(void *context) {
    struct caller *caller = context;
    for (int i = 0; i < 6; i++) sweep_at_random(caller->pool, &caller->dice, 1);
    return NULL;
}

void call_from_many_threads(weft_pool *pool, struct dice *dice) {
    struct caller callers[POOL_SLOTS + 8];
    const size_t count = one_in(dice, 4) ? COUNT_OF(callers) : 2 + roll_below(dice, 4);
    for (size_t i = 0; i < count; i++) {
        callers[i] = (struct caller){.pool = pool, .dice = {roll(dice)}};
        CHECK(pthread_create(&callers[i].thread, NULL, call, &callers[i]) == 0, "no thread");
    }
    for (size_t i = 0; i < count; i++) pthread_join(callers[i].thread, NULL);
}

struct threads {
    pthread_t caller;
    unsigned count;
    size_t leads, jobs[WEFT_MAX_THREADS];
};

static void lead(void *context) {
    struct threads *threads = context;
    CHECK(pthread_equal(pthread_self(), threads->caller), "a worker took the caller's own work");
    threads->leads++;
}

static void count_in_thread(void *context, size_t job, unsigned thread) {
    struct threads *threads = context;
    CHECK(thread < threads->count, "job %zu is in thread %u of %u", job, thread, threads->count);
    CHECK((thread == 0) == (pthread_equal(pthread_self(), threads->caller) != 0),
          "job %zu: thread 0 is not the caller's alone", job);
    threads->jobs[thread]++;
}

void keep_threads_apart(weft_pool *pool, struct dice *dice) {
    for (size_t jobs = 0; jobs < 200; jobs += 1 + roll_below(dice, jobs + 1)) {
        struct threads threads = {.caller = pthread_self(), .count = weft_pool_threads(pool)};
        weft__loop_run(pool, &(struct loop){jobs, count_in_thread, &threads, lead});
        size_t by_workers = 0;
        for (unsigned thread = 1; thread < threads.count; thread++)
            by_workers += threads.jobs[thread];
        CHECK(threads.leads == 1 && threads.jobs[0] + by_workers == jobs,
              "a loop of %zu jobs ran %zu", jobs, threads.jobs[0] + by_workers);
        if (weft__pool_is_chaotic(pool) && threads.count > 1 && jobs > 1)
            CHECK(threads.jobs[0] && by_workers, "chaos left %zu jobs on one side", jobs);
    }
}

enum { MOST_STAGE_JOBS = 70 };

/* Each stage reads what other threads wrote in the one before. */
struct relay {
    size_t stage, jobs_before;
    size_t stamps[2][MOST_STAGE_JOBS];
};

static void pass_on(void *context, size_t job, unsigned thread) {
    (void)thread;
    struct relay *relay = context;
    const size_t *before = relay->stamps[(relay->stage - 1) % 2];
    for (size_t i = 0; i < relay->jobs_before; i++)
        CHECK(before[i] == relay->stage - 1, "stage %zu began before the last ended", relay->stage);
    CHECK(relay->stamps[relay->stage % 2][job] < relay->stage, "job %zu ran twice", job);
    relay->stamps[relay->stage % 2][job] = relay->stage;
}

void run_stages(weft_pool *pool, struct dice *dice) {
    struct relay relay = {0};
    struct stages stages = {0};
    for (relay.stage = 1; relay.stage <= 200; relay.stage++) {
        const size_t jobs = roll_below(dice, one_in(dice, 2) ? 4 : MOST_STAGE_JOBS);
        weft__loop_run_stage(pool, &stages,
                             &(struct loop){.jobs = jobs, .run = pass_on, .context = &relay});
        relay.jobs_before = jobs;
        if (one_in(dice, 20)) sweep_at_random(pool, dice, 1);
        if (one_in(dice, 20)) run_bound_jobs(pool, dice);
        if (one_in(dice, 6) && stages.slot) weft__loop_end_stages(&stages);
    }
    if (stages.slot) weft__loop_end_stages(&stages);
}

static void count_run(void *context, size_t job, unsigned thread) {
    (void)thread;
    unsigned *runs = context;
    runs[job]++;
}

void run_bound_jobs(weft_pool *pool, struct dice *dice) {
    const unsigned threads = weft__pool_lasting_threads(pool), first = roll_below(dice, threads);
    unsigned runs[WEFT_MAX_THREADS] = {0};
    const struct loop loop = {
        .jobs = 1 + roll_below(dice, threads), .run = count_run, .context = runs};
    weft__loop_run_bound(pool, &loop, first);
    for (size_t job = 0; job < loop.jobs; job++)
        CHECK(runs[job] == 1, "bound job %zu ran %u times", job, runs[job]);
}

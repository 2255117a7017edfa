/* The pool gets the host through a spy, which watches the tasks and the handles. */
#include "checks.h"

#include "harness/check.h"
#include "harness/ledger.h"
#include "pinned/pins.h"
#include "pinned/scenes.h"
#include "pool/drowsy.h"
#include "pool/loops.h"

#include <fenv.h>
#include <float.h>
#include <stdlib.h>

struct spy {
    weft_host host;
    atomic_size_t enqueued, ended, handles, finished;
};

struct spied_task {
    struct spy *spy;
    void (*task)(void *argument);
    void *argument;
};

/* The host's thread has a mode and a flag of its own, which the task must leave as they were. */
static void run_spied(void *argument) {
    const struct spied_task spied = *(struct spied_task *)argument;
    free(argument);
    fenv_t before;
    fegetenv(&before);
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    spied.task(spied.argument);
    const int flags = fetestexcept(FE_ALL_EXCEPT);
    volatile double one = 1, speck = 0x1p-60;
    CHECK(fegetround() == FE_DOWNWARD && one - speck < 1, "the host lost its rounding mode");
    CHECK(flags == FE_DIVBYZERO, "the host's flags became %#x", (unsigned)flags);
    fesetenv(&before);
    count_up(&spied.spy->ended, 1);
}

static void *enqueue_spied(void (*task)(void *argument), void *argument, void *context) {
    struct spy *spy = context;
    struct spied_task *spied = checked_calloc(1, sizeof *spied);
    *spied = (struct spied_task){spy, task, argument};
    count_up(&spy->enqueued, 1);
    void *handle = spy->host.enqueue(run_spied, spied, spy->host.context);
    count_up(&spy->handles, handle != NULL);
    return handle;
}

static void finish_spied(void *handle, void *context) {
    struct spy *spy = context;
    CHECK(handle, "a task that has run inline is waited for");
    spy->host.finish(handle, spy->host.context);
    count_up(&spy->finished, 1);
}

static void overflow(size_t begin, size_t end, void *context) {
    (void)end;
    volatile double large = DBL_MAX;
    if (begin == *(const size_t *)context) large = large * 2;
    (void)large;
}

static void check_flags_and_tasks(weft_pool *pool, struct spy *spy) {
    for (size_t jobs = 1; jobs <= (size_t)2 * HOST_THREADS; jobs++)
        for (size_t culprit = 0; culprit <= jobs; culprit++) {
            const size_t before = count_of(&spy->enqueued);
            feclearexcept(FE_ALL_EXCEPT);
            CHECK_OK(weft_parallel_for(pool, jobs, 1, overflow, &culprit));
            CHECK(fetestexcept(FE_OVERFLOW | FE_DIVBYZERO) == (culprit < jobs ? FE_OVERFLOW : 0),
                  "the caller has the wrong flags");
            const size_t tasks = count_of(&spy->enqueued) - before;
            CHECK(tasks < jobs && tasks < HOST_THREADS, "%zu tasks for %zu jobs", tasks, jobs);
            CHECK(count_of(&spy->ended) == before + tasks, "a task outlives its loop");
        }
}

/* Between them, these two scenes have most kinds of loop. */
static void check_results(weft_pool *pool) {
    for (const struct pin *pin = pins; pin->name; pin++)
        if (pin->build == build_spawns || pin->build == build_interactions)
            CHECK(pin_holds(pin, pin_build(pin, pool), PIN_FRAMES), "the host changes results");
}

static void check_pool(weft_host host, bool parallel, uint64_t chaos) {
    struct spy spy = {.host = host};
    struct ledger ledger = {0};
    weft_pool *pool =
        weft_pool_create(&(weft_pool_desc){.threads = HOST_THREADS,
                                           .allocator = ledger_allocator(&ledger),
                                           .chaos = chaos,
                                           .host = {enqueue_spied, finish_spied, &spy}});
    CHECK(pool, "%s", weft_last_error());
    check_flags_and_tasks(pool, &spy);
    struct dice dice = {chaos};
    run_each_range_once(pool, &dice);
    nest_past_the_last_slot(pool, &dice);
    call_from_many_threads(pool, &dice);
    run_stages(pool, &dice);
    if (parallel && !chaos) gather_all_threads(pool);
    if (chaos) check_results(pool);
    weft_pool_destroy(pool);
    ledger_check_empty(&ledger);
    CHECK(count_of(&spy.enqueued) > 0, "the host got no task");
    CHECK(count_of(&spy.ended) == count_of(&spy.enqueued), "a task did not run");
    CHECK(count_of(&spy.finished) == count_of(&spy.handles), "a handle was not finished once");
}

void check_host(weft_host host, bool parallel) {
    check_pool(host, parallel, 0);
    check_pool(host, parallel, 1);
}

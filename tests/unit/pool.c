/* The worker pool, without a world. */
#include "support/fixture.h"
#include "support/threads.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { MOST_ITEMS = 70000 };

static weft_pool *pool;
static atomic_uint visits[MOST_ITEMS];
static atomic_size_t calls;

static void close_pool(void) {
    weft_pool_destroy(pool);
    pool = NULL;
}

static void open_pool(unsigned threads, uint64_t chaos) {
    close_pool();
    pool = weft_pool_create(&(weft_pool_desc){.threads = threads, .chaos = chaos});
    check(pool);
}

TestSuite(pool, .fini = close_pool);

static void visit(size_t begin, size_t end, void *context) {
    (void)context;
    for (size_t i = begin; i < end; i++) visits[i]++;
}

static void check_visits(size_t count, unsigned expected) {
    for (size_t i = 0; i < count; i++) check_eq(atomic_exchange(&visits[i], 0), expected);
}

struct shape {
    size_t count, grain;
};

static void check_range(size_t begin, size_t end, void *context) {
    const struct shape *shape = context;
    check_eq(begin % shape->grain, 0);
    check_eq(end, shape->count - begin < shape->grain ? shape->count : begin + shape->grain);
    calls++;
    if (shape->count <= MOST_ITEMS) visit(begin, end, NULL);
}

Test(pool, each_range_runs_exactly_once) {
    struct shape shapes[] = {{0, 1},     {1, 1},     {2, 1},     {7, 100},     {1000, 7},
                             {1024, 64}, {1025, 64}, {70000, 1}, {5, SIZE_MAX}};
    for (unsigned threads = 1; threads <= 8; threads += 3) {
        open_pool(threads, threads == 4);
        for (size_t i = 0; i < LENGTH(shapes); i++) {
            struct shape *shape = &shapes[i];
            check_ok(weft_parallel_for(pool, shape->count, shape->grain, check_range, shape));
            check_visits(shape->count, 1);
        }
    }
}

Test(pool, the_largest_count_does_not_overflow) {
    open_pool(2, 0);
    struct shape shape = {SIZE_MAX, SIZE_MAX / 1000};
    check_ok(weft_parallel_for(pool, shape.count, shape.grain, check_range, &shape));
    check_eq(calls, 1001);
}

static void sum_starts(size_t begin, size_t end, void *context) {
    *(atomic_size_t *)context += begin * begin;
    visit(begin, end, NULL);
}

Test(pool, the_automatic_grain_does_not_depend_on_the_threads) {
    atomic_size_t sums[3] = {0, 0, 0};
    for (unsigned i = 0; i < 3; i++) {
        open_pool(1 + 3 * i, 0);
        check_ok(weft_parallel_for(pool, 54321, 0, sum_starts, &sums[i]));
        check_visits(54321, 1);
        check(sums[i] > 0 && sums[i] == sums[0]);
    }
}

static void meet_the_others(size_t begin, size_t end, void *context) {
    (void)begin, (void)end, (void)context;
    meet(weft_pool_threads(pool));
    calls += on_test_thread();
}

Test(pool, all_threads_work_at_once_and_the_caller_is_one) {
    open_pool(4, 0);
    check_ok(weft_parallel_for(pool, 4, 1, meet_the_others, NULL));
    check_eq(calls, 1);
}

static void first_waits_for_the_rest(size_t begin, size_t end, void *context) {
    (void)end, (void)context;
    if (begin == 0 || ++calls == 99) meet(2);
}

Test(pool, the_ranges_behind_a_slow_one_are_stolen) {
    open_pool(2, 0);
    check_ok(weft_parallel_for(pool, 100, 1, first_waits_for_the_rest, NULL));
    check_eq(calls, 99);
}

static void nest(size_t begin, size_t end, void *context) {
    (void)begin, (void)end;
    const int depth = *(const int *)context;
    if (depth == 0)
        check_ok(weft_parallel_for(pool, 100, 10, visit, NULL));
    else
        check_ok(weft_parallel_for(pool, 2, 1, nest, &(int){depth - 1}));
}

Test(pool, every_range_may_run_another_loop) {
    for (unsigned threads = 1; threads <= 3; threads++) {
        open_pool(threads, threads == 3);
        check_ok(weft_parallel_for(pool, 8, 1, nest, &(int){3}));
        check_visits(100, 8 * 2 * 2 * 2);
    }
}

static void descend(size_t begin, size_t end, void *context) {
    (void)end, (void)context;
    if (begin == 0 && ++calls < 200) check_ok(weft_parallel_for(pool, 2, 1, descend, NULL));
}

Test(pool, loops_nest_two_hundred_deep) {
    open_pool(2, 0);
    descend(0, 1, NULL);
    check_eq(calls, 200);
}

static void submit_loops(size_t index) {
    (void)index;
    for (int i = 0; i < 20; i++) check_ok(weft_parallel_for(pool, 500, 10, visit, NULL));
}

Test(pool, many_threads_may_start_loops_at_once) {
    open_pool(3, 0);
    on_threads(40, submit_loops);
    check_visits(500, 40 * 20);
}

static void check_rounding(size_t begin, size_t end, void *context) {
    (void)begin, (void)end;
    const bool upward = *(const int *)context == FE_UPWARD;
    meet(upward ? 3 : 6);
    volatile float one = 1, speck = 1e-20F;
    check_eq(one + speck > 1, upward);
}

Test(pool, ranges_round_as_the_caller_does) {
    open_pool(3, 0);
    int modes[] = {FE_UPWARD, FE_TONEAREST};
    for (size_t i = 0; i < LENGTH(modes); i++) {
        fesetround(modes[i]);
        check_ok(weft_parallel_for(pool, 3, 1, check_rounding, &modes[i]));
    }
}

/* The context is the count of calls to wait for. Only the second loop overflows. */
static void overflow_on_a_worker(size_t begin, size_t end, void *context) {
    (void)begin, (void)end;
    const unsigned arrivals = *(const unsigned *)context;
    meet(arrivals);
    volatile double large = DBL_MAX;
    if (on_test_thread() || arrivals != 4) return;
    large = large * 2;
    check(large > DBL_MAX);
}

Test(pool, the_caller_gets_the_exception_flags_of_its_own_loop_and_no_other) {
    feraiseexcept(FE_OVERFLOW); /* for the worker to inherit */
    open_pool(2, 0);
    for (unsigned arrivals = 2; arrivals <= 6; arrivals += 2) {
        feclearexcept(FE_ALL_EXCEPT);
        feraiseexcept(FE_DIVBYZERO);
        check_ok(weft_parallel_for(pool, 2, 1, overflow_on_a_worker, &arrivals));
        check_eq(fetestexcept(FE_OVERFLOW | FE_DIVBYZERO),
                 arrivals == 4 ? FE_OVERFLOW | FE_DIVBYZERO : FE_DIVBYZERO);
    }
}

static _Thread_local volatile char large_thread_local[65536];

static void measure_workers_stack(size_t begin, size_t end, void *context) {
    (void)end;
    large_thread_local[begin] = 1;
    meet(2);
    if (on_test_thread()) return;
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    check_eq(pthread_getattr_np(pthread_self(), &attributes), 0);
    check_eq(pthread_attr_getstack(&attributes, &lowest, &size), 0);
    pthread_attr_destroy(&attributes);
    *(size_t *)context = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
}

/* `usual` stands for what `ulimit -s` gives. */
static void check_stack(size_t usual, size_t asked, size_t expected) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, usual);
    check_eq(pthread_setattr_default_np(&attributes), 0);
    pthread_attr_destroy(&attributes);
    pool = weft_pool_create(&(weft_pool_desc){.threads = 2, .stack = asked});
    size_t room = 0;
    check_ok(weft_parallel_for(pool, 2, 1, measure_workers_stack, &room));
    check(room > expected - 32768 && room < expected + (2 << 20));
}

Test(pool, a_worker_has_eight_mebibytes_of_stack_beside_its_thread_locals) {
    check_stack(2 << 20, 0, 8 << 20);
}

Test(pool, a_worker_has_more_stack_if_that_is_usual) {
    check_stack(32 << 20, 0, 32 << 20);
}

Test(pool, a_worker_has_the_stack_that_is_asked_for) {
    check_stack(8 << 20, 20000001, 20000001);
}

Test(pool, a_tiny_stack_is_raised_and_an_impossible_one_refused) {
    check_stack(8 << 20, 1, 128 << 10);
    check_fails(weft_pool_create(&(weft_pool_desc){.threads = 2, .stack = SIZE_MAX}),
                WEFT_NO_MEMORY, "weft_pool_desc.stack");
}

static void check_signal_mask(size_t begin, size_t end, void *context) {
    (void)begin, (void)end, (void)context;
    meet(2);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    check_eq(sigismember(&blocked, SIGINT), !on_test_thread());
    check_eq(sigismember(&blocked, SIGTERM), !on_test_thread());
    const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    for (size_t i = 0; i < LENGTH(needed); i++) check(!sigismember(&blocked, needed[i]));
}

Test(pool, workers_block_all_signals_but_those_of_faults_and_profilers) {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    open_pool(2, 0);
    check_ok(weft_parallel_for(pool, 2, 1, check_signal_mask, NULL));
}

static void count_if_on_a_worker(size_t begin, size_t end, void *context) {
    (void)begin, (void)end, (void)context;
    calls += !on_test_thread();
}

Test(pool, chaos_spreads_even_the_tiniest_loop) {
    for (uint64_t chaos = 0; chaos < 2; chaos++) {
        setenv("WEFT_CHAOS", chaos ? "" : "9", 1);
        open_pool(2, chaos);
        for (int i = 0; i < 20; i++) {
            check_ok(weft_parallel_for(pool, 2, 1, count_if_on_a_worker, NULL));
            check_eq(atomic_exchange(&calls, 0), 1);
        }
    }
}

Test(pool, the_thread_count_is_the_descriptions_then_the_variables_then_the_machines) {
    setenv("WEFT_THREADS", "5", 1);
    open_pool(3, 0);
    check_eq(weft_pool_threads(pool), 3);
    open_pool(0, 0);
    check_eq(weft_pool_threads(pool), 5);
    close_pool();
    unsetenv("WEFT_THREADS");
    pool = weft_pool_create(NULL);
    check_eq(weft_pool_threads(pool), weft_cpu_count());
}

Test(pool, a_variable_that_is_no_count_is_named) {
    const char *const texts[] = {"many", "-2", "2.5", "4x"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        setenv("WEFT_THREADS", texts[i], 1);
        check_fails(weft_pool_create(NULL), WEFT_INVALID, "WEFT_THREADS", texts[i]);
    }
    setenv("WEFT_THREADS", "4294967298", 1);
    check_fails(weft_pool_create(NULL), WEFT_LIMIT, "WEFT_THREADS", "1024");
    setenv("WEFT_CHAOS", "yes", 1);
    check_fails(weft_pool_create(&(weft_pool_desc){.threads = 1}), WEFT_INVALID, "WEFT_CHAOS");
}

Test(pool, bad_arguments_are_refused) {
    open_pool(1, 0);
    check_fails(weft_parallel_for(NULL, 1, 1, visit, NULL), WEFT_INVALID, "pool", "NULL");
    check_fails(weft_parallel_for(pool, 1, 1, NULL, NULL), WEFT_INVALID, "run", "NULL");
    check_eq(weft_pool_threads(NULL), 0);
    check_fails(weft_pool_create(&(weft_pool_desc){.threads = WEFT_MAX_THREADS + 1}), WEFT_LIMIT,
                "1025", "1024");
    const weft_pool_desc half = {.allocator.allocate = counting_allocator.allocate};
    check_fails(weft_pool_create(&half), WEFT_INVALID, "release");
}

Test(pool, its_memory_comes_from_the_allocator_and_loops_need_none) {
    pool = weft_pool_create(&(weft_pool_desc){.threads = 2, .allocator = counting_allocator});
    const size_t allocations = ledger.allocations;
    check(allocations > 0);
    check_ok(weft_parallel_for(pool, 5000, 10, visit, NULL));
    check_eq(ledger.allocations, allocations);
    close_pool();
    check_eq(ledger.bytes, 0);
}

/** @file
 * The worker pool. It can be used without the rest, by linking weft::jobs. */
#ifndef WEFT_JOBS_H
#define WEFT_JOBS_H

#include <weft/status.h>

WEFT_BEGIN_

/** Where memory comes from; zeroed, the C library. Any thread may call it. `size` is never 0. */
typedef struct weft_allocator {
    void *(*allocate)(void *context, size_t size, size_t align);
    void (*release)(void *context, void *memory, size_t size, size_t align);
    void *context;
} weft_allocator;

typedef struct weft_pool weft_pool;

/** Another job system, for a pool's loops to run on. Any thread that starts one calls these. */
typedef struct weft_host {
    /** Has `task(argument)` called once, on any thread, however late, and gives a handle for it.
     * Or calls it at once, and gives NULL. A task never waits for another. */
    void *(*enqueue)(void (*task)(void *argument), void *argument, void *context);
    /** Returns when that task has, so it must run the task if nothing else will. The thread that
     * got a handle calls this once for it, before its loop returns. */
    void (*finish)(void *handle, void *context);
    void *context;
} weft_host;

typedef struct weft_pool_desc {
    unsigned threads; /**< the caller counts as one. 0: $WEFT_THREADS, else weft_cpu_count() */
    weft_allocator allocator;
    /** For tests. Not 0 (or $WEFT_CHAOS): spread even tiny work over the threads, shuffled and with
     * random pauses, so that a sanitizer or a hash exposes a race. */
    uint64_t chaos;
    /** Bytes of stack for each worker, raised to 128 KiB if less. 0: what `ulimit -s` gives, but at
     * least 8 MiB. The caller's share of a loop runs on the caller's own stack. */
    size_t stack;
    /** Binds each worker to a CPU of its own, so that it stays near the memory of its rows. The
     * caller is not bound, and the first CPU is left for it. */
    bool pin;
    /** If it is given, the pool starts no threads, and `stack` and `pin` do nothing. A loop gives
     * the host at most `threads` - 1 tasks. */
    weft_host host;
} weft_pool_desc;

/** The CPUs that this process may use: its affinity mask, as it was before OpenMP bound any
 * thread, capped by its cgroup quota. */
unsigned weft_cpu_count(void);

/** `desc` may be NULL. A failure gives NULL and prints nothing: weft_last_error has the cause. A
 * child of fork may use and destroy the pool, without its workers. */
weft_pool *weft_pool_create(const weft_pool_desc *desc);
/** No loop may be running on it. NULL is fine. */
void weft_pool_destroy(weft_pool *pool);
unsigned weft_pool_threads(const weft_pool *pool);

/** Calls `run` once for each range [k * grain, min((k + 1) * grain, count)) and returns when all
 * are done. Grain 0 is chosen from `count` alone. Loops may be nested, and started from several
 * threads at once. Ranges run with the caller's rounding, denormal and trap modes, and the
 * floating-point exception flags that they raise reach the caller. `run` must return: it may not
 * leave by longjmp or an exception. */
weft_status weft_parallel_for(weft_pool *pool, size_t count, size_t grain,
                              void (*run)(size_t begin, size_t end, void *context), void *context);

WEFT_END_

#endif

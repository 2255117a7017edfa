/* Starting and stopping the workers. */
#include "jobs/pool.h"

#include "jobs/loop.h"
#include "jobs/os/affinity.h"
#include "jobs/os/clock.h"
#include "jobs/os/floats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NAP_A_SPARE = 500000, LONGEST_NAP = 10000000 }; /* nanoseconds */

/* Changes whenever a loop is offered or a job claimed. */
static uint64_t progress(const weft_pool *pool) {
    uint64_t sum = event_read(&pool->offered);
    const size_t slots = atomic_load_32(&pool->slots_used);
    for (size_t slot = 0; slot < slots; slot++)
        for (size_t thread = 0; thread < pool->active_threads; thread++)
            sum = mix64(sum) + atomic_load_64(&pool->ranges[slot * pool->threads + thread].range);
    return sum;
}

/* A thread beyond the number of CPUs would only take a CPU from an active one. So it sleeps while
 * the active threads make progress, and works when their jobs are long or wait for something. */
static void stand_by(const weft_pool *pool) {
    const size_t nap =
        min_size((size_t)NAP_A_SPARE * (pool->threads - pool->active_threads), LONGEST_NAP);
    uint64_t before, now = progress(pool);
    do {
        before = now;
        weft__clock_sleep_until(weft__clock_now() + nap);
        now = progress(pool);
    } while (now != before);
}

static void *work(void *argument) {
    const struct pool_worker *worker = argument;
    weft_pool *pool = worker->pool;
    const bool spare = worker->thread >= pool->active_threads;
    os_float_flags_clear(); /* a thread starts with its creator's */
    for (;;) {
        const uint32_t seen = event_read(&pool->offered);
        if (atomic_load_32(&pool->stopping)) return NULL;
        if (spare && seen) stand_by(pool);
        weft__pool_help(pool, worker->thread);
        weft__event_wait(&pool->offered, seen, pool->crowded || spare);
    }
}

/* Leaves `*value` alone if the variable is unset or empty. */
static weft_status read_variable(const char *name, uint64_t *value) {
    const char *text = getenv(name);
    if (!text || !*text) return WEFT_OK;
    char *end;
    *value = strtoull(text, &end, 10);
    const bool has_digits = end != text;
    while (isspace((unsigned char)*end)) end++;
    if (has_digits && !*end && !strchr(text, '-')) return WEFT_OK;
    return error_set(WEFT_INVALID, "$%s is " NAME ": set it to a whole number, or unset it", name,
                     text);
}

static weft_status resolve(weft_pool_desc *desc, unsigned cpus) {
    uint64_t threads = desc->threads;
    weft_status status = threads ? WEFT_OK : read_variable("WEFT_THREADS", &threads);
    if (status == WEFT_OK && !desc->chaos) status = read_variable("WEFT_CHAOS", &desc->chaos);
    if (status != WEFT_OK) return status;
    if (threads > WEFT_MAX_THREADS)
        return error_set(WEFT_LIMIT, "%s asks for %zu threads: the limit is %d",
                         desc->threads ? "the description" : "$WEFT_THREADS", (size_t)threads,
                         WEFT_MAX_THREADS);
    desc->threads = (unsigned)(threads ? threads : min_size(cpus, WEFT_MAX_THREADS));
    if (!desc->stack) desc->stack = weft__os_default_stack();
    return WEFT_OK;
}

/* Gives how many threads the pool then has, with the caller. */
static unsigned start_workers(weft_pool *pool, size_t stack) {
    for (unsigned thread = 1; thread < pool->threads; thread++) {
        struct pool_worker *worker = &pool->workers[thread];
        *worker = (struct pool_worker){.pool = pool, .thread = thread};
        if (!weft__os_thread_start(&worker->handle, stack, work, worker)) return thread;
        weft__os_thread_unbind(worker->handle);
    }
    return pool->threads;
}

static void stop_workers(weft_pool *pool, unsigned threads_started) {
    atomic_store_32(&pool->stopping, 1);
    weft__event_signal(&pool->offered);
    for (unsigned thread = 1; thread < threads_started; thread++)
        weft__os_thread_join(pool->workers[thread].handle);

    weft__event_destroy(&pool->offered);
    for (size_t i = 0; i < POOL_SLOTS; i++) weft__event_destroy(&pool->slots[i].finished);
}

static void dismantle(weft_pool *pool, unsigned threads_started) {
    if (!pool_is_inherited(pool)) stop_workers(pool, threads_started);
    weft__heap_release(&pool->heap, pool->ranges,
                       sizeof(struct job_range) * pool->threads * POOL_SLOTS);
    weft__heap_release(&pool->heap, pool->workers, sizeof(struct pool_worker) * pool->threads);
    weft__heap_release(&pool->heap, pool, sizeof *pool);
}

weft_pool *weft_pool_create(const weft_pool_desc *desc) {
    weft_pool_desc resolved = desc ? *desc : (weft_pool_desc){0};
    const unsigned cpus = weft_cpu_count();
    struct heap heap;
    if (resolve(&resolved, cpus) != WEFT_OK ||
        weft__heap_init(&heap, &resolved.allocator) != WEFT_OK)
        return NULL;
    weft_pool *pool = weft__heap_allocate(&heap, sizeof *pool);
    if (!pool) return NULL;

    pool->heap = heap;
    pool->threads = resolved.threads;
    pool->active_threads =
        resolved.chaos ? resolved.threads : (unsigned)min_size(resolved.threads, cpus);
    pool->crowded = pool->active_threads > cpus;
    pool->chaos = resolved.chaos;
    pool->process = os_process_id();
    weft__event_init(&pool->offered);
    for (size_t i = 0; i < POOL_SLOTS; i++) weft__event_init(&pool->slots[i].finished);
    pool->ranges =
        weft__heap_allocate(&pool->heap, sizeof(struct job_range) * pool->threads * POOL_SLOTS);
    pool->workers = weft__heap_allocate(&pool->heap, sizeof(struct pool_worker) * pool->threads);

    const unsigned started =
        pool->ranges && pool->workers ? start_workers(pool, resolved.stack) : 0;
    if (started == pool->threads) return pool;
    if (started)
        weft__error_format(
            WEFT_NO_MEMORY,
            "only %u of %u threads could be started, with stacks of %zu KiB: ask for "
            "fewer, or for a smaller weft_pool_desc.stack",
            started, pool->threads, resolved.stack / 1024);
    dismantle(pool, started);
    return NULL;
}

void weft_pool_destroy(weft_pool *pool) {
    if (pool) dismantle(pool, pool->threads);
}

unsigned weft_pool_threads(const weft_pool *pool) {
    if (pool) return pool->threads;
    weft__error_format(WEFT_INVALID,
                       "weft_pool_threads: the pool is NULL: make one with weft_pool_create");
    return 0;
}

bool weft__pool_is_chaotic(const weft_pool *pool) {
    return pool->chaos != 0;
}

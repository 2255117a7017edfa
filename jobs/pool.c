/* Making a pool, and starting and stopping its workers. */
#include "jobs/pool.h"

#include "jobs/host.h"
#include "jobs/loop.h"
#include "jobs/os/affinity.h"
#include "jobs/worker.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
    if (!desc->host.enqueue != !desc->host.finish)
        return error_set(WEFT_INVALID,
                         "the host has only one of enqueue and finish: give both or neither");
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

static void stop_workers(weft_pool *pool, unsigned threads_started) {
    atomic_store_32(&pool->stopping, 1);
    for (unsigned thread = 1; thread < threads_started; thread++)
        weft__event_signal(&pool->workers[thread].called);
    for (unsigned thread = 1; thread < threads_started; thread++)
        weft__os_thread_join(pool->workers[thread].handle);
    for (unsigned thread = 1; thread < pool->threads; thread++)
        weft__event_destroy(&pool->workers[thread].called);
}

/* Spares are left free, since they run only where an active thread does not. */
static void pin_workers(const weft_pool *pool) {
    uint16_t cpus[WEFT_MAX_THREADS];
    if (!weft__os_choose_cpus(cpus, pool->active_threads)) return;
    for (unsigned thread = 1; thread < pool->active_threads; thread++)
        weft__os_thread_pin(pool->workers[thread].handle, cpus[thread]);
}

static bool start_workers(weft_pool *pool, const weft_pool_desc *desc) {
    pool->workers = weft__heap_allocate(&pool->heap, sizeof *pool->workers * pool->threads);
    if (!pool->workers) return false;
    for (unsigned thread = 1; thread < pool->threads; thread++) {
        pool->workers[thread] = (struct pool_worker){.pool = pool, .thread = thread};
        weft__event_init(&pool->workers[thread].called);
    }
    for (unsigned thread = 1; thread < pool->threads; thread++) {
        struct pool_worker *worker = &pool->workers[thread];
        if (!weft__os_thread_start(&worker->handle, desc->stack, weft__worker_main, worker)) {
            stop_workers(pool, thread);
            weft__error_format(WEFT_NO_MEMORY,
                               "only %u of %u threads could be started, with stacks of %zu KiB: "
                               "ask for fewer, or for a smaller weft_pool_desc.stack",
                               thread, pool->threads, desc->stack / 1024);
            return false;
        }
        weft__os_thread_unbind(worker->handle);
    }
    /* A thread that is starting may hold a sanitizer's locks, which a fork would leave locked. */
    for (unsigned thread = 1; thread < pool->threads; thread++)
        while (!atomic_load_32(&pool->workers[thread].started)) os_thread_yield();
    if (desc->pin) pin_workers(pool);
    return true;
}

static bool make_tasks(weft_pool *pool) {
    pool->tasks =
        weft__heap_allocate(&pool->heap, sizeof *pool->tasks * pool->threads * POOL_SLOTS);
    if (pool->tasks) weft__host_init_tasks(pool);
    return pool->tasks != NULL;
}

/* No worker may be running. */
static void dismantle(weft_pool *pool) {
    const size_t ranges = (size_t)pool->threads * POOL_SLOTS;
    for (size_t i = pool_is_inherited(pool) ? 0 : POOL_SLOTS; i--;) {
        weft__event_destroy(&pool->slots[i].finished);
        weft__event_destroy(&pool->slots[i].next_stage);
    }
    weft__heap_release(&pool->heap, pool->ranges, sizeof *pool->ranges * ranges);
    weft__heap_release(&pool->heap, pool->tasks, sizeof *pool->tasks * ranges);
    weft__heap_release(&pool->heap, pool->workers, sizeof *pool->workers * pool->threads);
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
    pool->chaos = resolved.chaos;
    pool->host = resolved.host;
    pool->active_threads = pool->chaos || pool_has_host(pool)
                               ? pool->threads
                               : (unsigned)min_size(pool->threads, cpus);
    pool->crowded = pool->active_threads > cpus;
    pool->process = os_process_id();
    for (size_t i = 0; i < POOL_SLOTS; i++) {
        weft__event_init(&pool->slots[i].finished);
        weft__event_init(&pool->slots[i].next_stage);
    }
    pool->ranges =
        weft__heap_allocate(&pool->heap, sizeof *pool->ranges * pool->threads * POOL_SLOTS);
    if (pool->ranges && (pool_has_host(pool) ? make_tasks(pool) : start_workers(pool, &resolved)))
        return pool;
    dismantle(pool);
    return NULL;
}

void weft_pool_destroy(weft_pool *pool) {
    if (!pool) return;
    if (pool->workers && !pool_is_inherited(pool)) stop_workers(pool, pool->threads);
    dismantle(pool);
}

unsigned weft_pool_threads(const weft_pool *pool) {
    if (pool) return pool->threads;
    weft__error_format(WEFT_INVALID,
                       "weft_pool_threads: the pool is NULL: make one with weft_pool_create");
    return 0;
}

unsigned weft__pool_lasting_threads(const weft_pool *pool) {
    return pool_has_host(pool) ? 1 : pool->active_threads;
}

bool weft__pool_is_chaotic(const weft_pool *pool) {
    return pool->chaos != 0;
}

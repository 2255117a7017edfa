/* Starting and stopping the workers. */
#include "jobs/pool.h"

#include "jobs/clock.h"
#include "jobs/loop.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { NAP_A_SPARE = 500000, LONGEST_NAP = 10000000 }; /* nanoseconds */

/* Changes whenever a loop is offered or a job claimed. */
static uint64_t progress(const weft_pool *pool) {
    uint64_t sum = event_read(&pool->offered);
    const size_t slots = ck_pr_load_32(&pool->slots_used);
    for (size_t slot = 0; slot < slots; slot++)
        for (size_t lane = 0; lane < pool->regulars; lane++)
            sum = mix64(sum) + ck_pr_load_64(&pool->lanes[slot * pool->threads + lane].range);
    return sum;
}

/* A spare, for which there is no CPU, would only push a regular aside. So it naps for as long as
 * the regulars get on, and works when their jobs are long or wait for something. */
static void stand_by(const weft_pool *pool) {
    const size_t nap =
        min_size((size_t)NAP_A_SPARE * (pool->threads - pool->regulars), LONGEST_NAP);
    uint64_t before, now = progress(pool);
    do {
        before = now;
        clock_sleep_until(clock_now() + nap);
        now = progress(pool);
    } while (now != before);
}

static void *work(void *argument) {
    const struct pool_worker *worker = argument;
    weft_pool *pool = worker->pool;
    const bool spare = worker->lane >= pool->regulars;
    for (;;) {
        const uint32_t seen = event_read(&pool->offered);
        if (ck_pr_load_32(&pool->stopping)) return NULL;
        if (spare && seen) stand_by(pool);
        pool_help(pool, worker->lane);
        event_wait(&pool->offered, seen, pool->crowded || spare);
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
    return WEFT_OK;
}

/* Workers take only the signals that faults, sanitizers and profilers need. Returns how many lanes
 * have a thread. */
static unsigned start_workers(weft_pool *pool) {
    static const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) sigdelset(&blocked, needed[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);

    unsigned lane = 1;
    for (; lane < pool->threads; lane++) {
        struct pool_worker *worker = &pool->workers[lane];
        *worker = (struct pool_worker){.pool = pool, .lane = lane};
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) break;
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return lane;
}

static void dismantle(weft_pool *pool, unsigned lanes_started) {
    ck_pr_store_32(&pool->stopping, 1);
    event_signal(&pool->offered);
    for (unsigned lane = 1; lane < lanes_started; lane++)
        pthread_join(pool->workers[lane].thread, NULL);

    event_destroy(&pool->offered);
    for (size_t i = 0; i < POOL_SLOTS; i++) event_destroy(&pool->slots[i].finished);
    heap_release(&pool->heap, pool->lanes, sizeof(struct pool_lane) * pool->threads * POOL_SLOTS);
    heap_release(&pool->heap, pool->workers, sizeof(struct pool_worker) * pool->threads);
    heap_release(&pool->heap, pool, sizeof *pool);
}

weft_pool *weft_pool_create(const weft_pool_desc *desc) {
    weft_pool_desc resolved = desc ? *desc : (weft_pool_desc){0};
    const unsigned cpus = weft_cpu_count();
    struct heap heap;
    if (resolve(&resolved, cpus) != WEFT_OK || heap_init(&heap, &resolved.allocator) != WEFT_OK)
        return NULL;
    weft_pool *pool = heap_allocate(&heap, sizeof *pool);
    if (!pool) return NULL;

    pool->heap = heap;
    pool->threads = resolved.threads;
    pool->regulars = resolved.chaos ? resolved.threads : (unsigned)min_size(resolved.threads, cpus);
    pool->crowded = pool->regulars > cpus;
    pool->chaos = resolved.chaos;
    event_init(&pool->offered);
    for (size_t i = 0; i < POOL_SLOTS; i++) event_init(&pool->slots[i].finished);
    pool->lanes = heap_allocate(&pool->heap, sizeof(struct pool_lane) * pool->threads * POOL_SLOTS);
    pool->workers = heap_allocate(&pool->heap, sizeof(struct pool_worker) * pool->threads);

    const unsigned started = pool->lanes && pool->workers ? start_workers(pool) : 0;
    if (started == pool->threads) return pool;
    if (started)
        error_format(WEFT_NO_MEMORY, "only %u of %u threads could be started: ask for fewer",
                     started, pool->threads);
    dismantle(pool, started);
    return NULL;
}

void weft_pool_destroy(weft_pool *pool) {
    if (pool) dismantle(pool, pool->threads);
}

unsigned weft_pool_threads(const weft_pool *pool) {
    if (pool) return pool->threads;
    error_format(WEFT_INVALID,
                 "weft_pool_threads: the pool is NULL: make one with weft_pool_create");
    return 0;
}

bool pool_is_chaotic(const weft_pool *pool) {
    return pool->chaos != 0;
}

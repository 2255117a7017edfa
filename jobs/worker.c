/* Each worker waits on an event of its own, so a loop wakes only those that it has jobs for.
 *
 *     caller                          worker
 *     deals the jobs                  reads `offers`, and runs what jobs it finds
 *     adds to `offers`                joins `idle`
 *     takes workers out of `idle`     reads `offers` again, and waits if that is the same
 *     signals them
 *
 * Each side writes before it reads, so the caller finds the worker or the worker finds the jobs.
 * Whoever takes a worker out of `idle` owes it a signal, unless that is the worker itself. */
#include "jobs/worker.h"

#include "jobs/os/clock.h"
#include "jobs/slot.h"

enum {
    FAN_OUT = 4, /* the workers that one thread wakes. Those wake the rest. */
    NAP = 500000 /* nanoseconds */
};

void weft__worker_announce(weft_pool *pool) {
    atomic_fence_release(); /* partner: work_when_called */
    atomic_add_32(&pool->offers, 1);
    atomic_fence_change_load(); /* partners: await_call, work_as_spare */
}

static bool call_if_idle(weft_pool *pool, unsigned thread, size_t onward) {
    if (!thread_set_remove(&pool->idle, thread)) return false;
    atomic_fence_acquire(); /* partner: await_call */
    atomic_store_32(&pool->workers[thread].onward, (uint32_t)onward);
    weft__event_signal(&pool->workers[thread].called);
    return true;
}

static void call_workers(weft_pool *pool, unsigned count) {
    for (unsigned direct = (unsigned)min_size(count, FAN_OUT); direct;) {
        const unsigned thread = thread_set_first(&pool->idle, pool->active_threads);
        if (thread == NO_THREAD) return;
        const unsigned share = count / direct;
        if (!call_if_idle(pool, thread, share - 1)) continue;
        count -= share;
        direct--;
    }
}

/* The spare stays in the set while it watches, so further loops find the same one. */
static void call_spare(weft_pool *pool) {
    const unsigned thread = thread_set_first(&pool->idle_spares, pool->threads);
    if (thread != NO_THREAD) weft__event_signal(&pool->workers[thread].called);
}

void weft__worker_call_any(weft_pool *pool, unsigned count) {
    call_workers(pool, count);
    if (pool->threads > pool->active_threads) call_spare(pool);
}

void weft__worker_call(weft_pool *pool, unsigned thread) {
    call_if_idle(pool, thread, 0);
}

static bool has_jobs_to_steal(const weft_pool *pool) {
    const uint32_t used = atomic_load_32(&pool->slots_used);
    for (uint32_t i = 0; i < used; i++)
        if (slot_has_jobs_to_steal(pool, &pool->slots[i])) return true;
    return false;
}

/* It stays only while it can spin, so a long gap between stages keeps it from no other loop. */
static void stay_for_stages(weft_pool *pool, struct pool_slot *slot, unsigned thread) {
    atomic_add_32(&slot->staying, 1);
    uint32_t seen;
    do {
        seen = event_read(&slot->next_stage);
        weft__slot_help(pool, slot, thread);
    } while (atomic_load_32(&slot->staged) &&
             weft__event_spin(&slot->next_stage, seen, pool->crowded));
    atomic_sub_32(&slot->staying, 1);
}

static void help_all(weft_pool *pool, unsigned thread) {
    const struct pool_slot *end = pool->slots + atomic_load_32(&pool->slots_used);
    for (struct pool_slot *slot = pool->slots; slot < end; slot++) {
        if (thread < pool->active_threads && atomic_load_32(&slot->staged))
            stay_for_stages(pool, slot, thread);
        else
            weft__slot_help(pool, slot, thread);
    }
}

/* Unless jobs have been dealt since the count of `offers`. */
static void await_call(weft_pool *pool, struct pool_worker *worker, uint32_t calls,
                       uint32_t offers) {
    atomic_fence_release(); /* partner: call_if_idle */
    thread_set_add(&pool->idle, worker->thread);
    atomic_fence_change_load(); /* partner: weft__worker_announce */
    if (atomic_load_32(&pool->offers) != offers && thread_set_remove(&pool->idle, worker->thread))
        return;
    weft__event_wait(&worker->called, calls, pool->crowded);
    const uint32_t onward = atomic_load_32(&worker->onward);
    if (onward && has_jobs_to_steal(pool)) call_workers(pool, onward);
}

static void work_when_called(weft_pool *pool, struct pool_worker *worker) {
    for (;;) {
        const uint32_t calls = event_read(&worker->called);
        if (atomic_load_32(&pool->stopping)) return;
        const uint32_t offers = atomic_load_32(&pool->offers);
        atomic_fence_acquire(); /* partner: weft__worker_announce */
        help_all(pool, worker->thread);
        await_call(pool, worker, calls, offers);
    }
}

/* Changes whenever a loop is offered or a job claimed. */
static uint64_t progress(const weft_pool *pool) {
    uint64_t sum = atomic_load_32(&pool->offers);
    const size_t slots = atomic_load_32(&pool->slots_used);
    for (size_t slot = 0; slot < slots; slot++)
        for (size_t thread = 0; thread < pool->active_threads; thread++)
            sum = mix64(sum) + atomic_load_64(&pool->ranges[slot * pool->threads + thread].range);
    return sum;
}

static void watch_progress(const weft_pool *pool) {
    uint64_t before, now = progress(pool);
    do {
        before = now;
        weft__clock_sleep_until(weft__clock_now() + NAP);
        now = progress(pool);
    } while (now != before);
}

/* A thread beyond the number of CPUs would only take a CPU from an active one. So one spare watches
 * the active threads, and the rest sleep. When jobs are long or wait for something, it hands the
 * watch on, and works. */
static void work_as_spare(weft_pool *pool, struct pool_worker *worker) {
    for (;;) {
        const uint32_t calls = event_read(&worker->called);
        if (atomic_load_32(&pool->stopping)) return;
        thread_set_add(&pool->idle_spares, worker->thread);
        atomic_fence_change_load(); /* partner: weft__worker_announce */
        if (!has_jobs_to_steal(pool)) weft__event_wait(&worker->called, calls, true);
        watch_progress(pool);
        if (!has_jobs_to_steal(pool)) continue;
        thread_set_remove(&pool->idle_spares, worker->thread);
        atomic_fence_change_load();
        call_spare(pool);
        help_all(pool, worker->thread);
    }
}

void *weft__worker_main(void *argument) {
    struct pool_worker *worker = argument;
    atomic_store_32(&worker->started, 1);
    os_float_flags_clear(); /* a thread starts with its creator's */
    if (worker->thread < worker->pool->active_threads)
        work_when_called(worker->pool, worker);
    else
        work_as_spare(worker->pool, worker);
    return NULL;
}

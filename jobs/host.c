#include "jobs/host.h"

#include "jobs/slot.h"

void weft__host_init_tasks(weft_pool *pool) {
    for (struct pool_slot *slot = pool->slots; slot < pool->slots + POOL_SLOTS; slot++)
        for (unsigned thread = 1; thread < pool->threads; thread++)
            pool->tasks[pool_slot_offset(pool, slot) + thread] =
                (struct host_task){.pool = pool, .slot = slot, .thread = thread};
}

/* The thread is the host's, and gets its floating-point mode and flags back. */
static void run_task(void *argument) {
    const struct host_task *task = argument;
    if (!slot_has_jobs_to_steal(task->pool, task->slot)) return;
    os_float_state hosts;
    os_float_state_reset(&hosts);
    weft__slot_help(task->pool, task->slot, task->thread);
    os_float_state_restore(&hosts);
}

/* The handles are atomic only for ThreadSanitizer, which does not see a slot change hands. */
void weft__host_enqueue(const weft_pool *pool, const struct pool_slot *slot, unsigned count) {
    struct host_task *tasks = pool->tasks + pool_slot_offset(pool, slot);
    for (unsigned i = 1; i <= count && slot_has_jobs_to_steal(pool, slot); i++) {
        void *handle = pool->host.enqueue(run_task, &tasks[i], pool->host.context);
        atomic_store_ptr(&tasks[i].handle, handle);
    }
}

void weft__host_finish(const weft_pool *pool, const struct pool_slot *slot, unsigned count) {
    struct host_task *tasks = pool->tasks + pool_slot_offset(pool, slot);
    for (unsigned i = 1; i <= count; i++) {
        void *handle = atomic_load_ptr(&tasks[i].handle);
        if (!handle) continue;
        atomic_store_ptr(&tasks[i].handle, NULL);
        pool->host.finish(handle, pool->host.context);
    }
}

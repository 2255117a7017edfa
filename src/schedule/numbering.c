#include "schedule/numbering.h"

/* A start system with no units is not counted, so that it is like one not yet met. With regions it
 * is, as it may have units on other ranks. */
static bool is_counted(const struct system *system) {
    return system->due &&
           (!system->start_of || system->chunk_count || system->callback.regions.count);
}

/* An odd number of SPAWN_RUNs, so that one busy chunk's ids spread over the slots of a mailbox's
 * index, which go by their low bits. */
static uint64_t stride_for(size_t spawning_chunks) {
    return SPAWN_RUN * (spawning_chunks | 1);
}

/* For the systems that take them from the world's own counter. */
static void share_ids(const struct store *store, const struct task *begin, const struct task *end) {
    size_t chunks = 0;
    for (const struct task *task = begin; task < end; task++) {
        struct callback *callback = &task->system->callback;
        callback->first_spawn = store->next_unit + SPAWN_RUN * chunks;
        if (callback->spawns && is_counted(task->system) && !callback->regions.count)
            chunks += task->system->chunk_count;
    }
    for (const struct task *task = begin; chunks && task < end; task++)
        task->system->callback.spawn_stride = stride_for(chunks);
}

static bool spawns_in_regions(const struct system *system) {
    return system->due && system->callback.spawns && system->callback.regions.count;
}

/* The same for this rank's `index`-th region. */
static void share_regional_ids(const struct regions *regions, size_t index,
                               const struct task *begin, const struct task *end) {
    size_t chunks = 0;
    for (const struct task *task = begin; task < end; task++) {
        if (!spawns_in_regions(task->system)) continue;
        struct region_chunks *own = &task->system->callback.regions.items[index];
        own->first_spawn = regions->all[regions->first + index].next_unit + SPAWN_RUN * chunks;
        chunks += own[1].first - own->first;
    }
    for (const struct task *task = begin; chunks && task < end; task++)
        if (spawns_in_regions(task->system))
            task->system->callback.regions.items[index].spawn_stride = stride_for(chunks);
}

void weft__number_tasks(struct runner *runner, const struct task *begin, const struct task *end) {
    const struct store *store = runner->contexts->store;
    bool any_spawns = false;
    for (const struct task *task = begin; task < end; task++) {
        struct system *system = task->system;
        if (!is_counted(system)) continue;
        system->callback.order = (uint32_t)(task - begin);
        const uint64_t runs = system->callback.measured
                                  ? map_get(&runner->run_counts, system->name_key)
                                  : weft__map_count_up(&runner->run_counts, system->name_key);
        system->callback.stream =
            stream_key(runner->seed, runner->now.frame, system->name_key, runs);
        any_spawns |= system->callback.spawns;
    }
    if (!any_spawns) return;
    share_ids(store, begin, end);
    for (size_t i = 0; store->regions && i < store->regions->end - store->regions->first; i++)
        share_regional_ids(store->regions, i, begin, end);
}

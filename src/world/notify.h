/* Telling observers of an immediate call. It costs a test when there are none. */
#ifndef WEFT_WORLD_NOTIFY_H
#define WEFT_WORLD_NOTIFY_H

#include "chunk/record.h"
#include "storage/list_space.h"
#include "world/world.h"

static inline void world_notify(weft_world *world, enum transition transition,
                                struct row_move move) {
    if (!UNLIKELY(world->observers.all.count)) return;
    weft__world_begin_callbacks(world);
    weft__observers_notify(&world->observers, transition, move);
    weft__world_end_callbacks(world);
}

/* With regions, all ranks must agree on whether there is anything to apply. */
weft_status weft__world_settle_together(weft_world *world, const struct journal *journal);
/* Applies `journal`, if any, and what the observers have recorded. A failure has been logged. */
static inline weft_status world_settle(weft_world *world, const struct journal *journal) {
    if (UNLIKELY(world->store.regions)) return weft__world_settle_together(world, journal);
    if (!UNLIKELY(world->contexts.used)) return WEFT_OK;
    weft__world_begin_callbacks(world);
    const weft_status status =
        weft__sync_point_run(&world->sync_point, journal ? *journal : (struct journal){0});
    weft__world_end_callbacks(world);
    return status;
}

/* Applies an immediate call's own commands, which the statistics leave out. */
static inline weft_status world_settle_own(weft_world *world, const struct own_commands *own,
                                           size_t count) {
    const uint64_t applied = world->sync.applied;
    const weft_status status =
        world_settle(world, own->journal ? own->journal : &(struct journal){0});
    world->sync.applied -= min_size(world->sync.applied - applied, count);
    store_collect_lists(&world->store);
    return status;
}

/* For units whose values an immediate call has written, or lets its caller write. */
static inline void world_touch(weft_world *world, const struct table *table, weft_unit first,
                               size_t count) {
    if (UNLIKELY(table->has_links)) weft__links_touch(&world->links, first, count);
}

#endif

/* Telling observers of an immediate call. It costs a test when there are none. */
#ifndef WEFT_WORLD_NOTIFY_H
#define WEFT_WORLD_NOTIFY_H

#include "world/world.h"

static inline void world_notify(weft_world *world, enum transition transition,
                                struct row_move move) {
    if (!UNLIKELY(world->observers.all.count)) return;
    weft__world_begin_callbacks(world);
    weft__observers_notify(&world->observers, transition, move);
    weft__world_end_callbacks(world);
}

/* Applies `journal`, if any, and what the observers have recorded. A failure has been logged. */
static inline weft_status world_settle(weft_world *world, const struct journal *journal) {
    if (!UNLIKELY(world->contexts.used)) return WEFT_OK;
    weft__world_begin_callbacks(world);
    const weft_status status =
        weft__sync_point_run(&world->sync_point, journal ? *journal : (struct journal){0});
    weft__world_end_callbacks(world);
    return status;
}

#endif

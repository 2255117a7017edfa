/* Telling observers of an immediate call. It costs a test when there are none. */
#ifndef WEFT_WORLD_NOTIFY_H
#define WEFT_WORLD_NOTIFY_H

#include "world/world.h"

static inline void world_notify(weft_world *world, enum news news, struct passage passage) {
    if (!UNLIKELY(world->observers.all.count)) return;
    world_begin_callbacks(world);
    observers_tell(&world->observers, news, passage);
    world_end_callbacks(world);
}

/* Applies `journal`, if any, and what the observers have recorded. A failure has been logged. */
static inline weft_status world_settle(weft_world *world, const struct journal *journal) {
    if (!UNLIKELY(world->workshop.used)) return WEFT_OK;
    world_begin_callbacks(world);
    const weft_status status =
        observers_settle(&world->observers, journal ? *journal : (struct journal){0});
    world_end_callbacks(world);
    return status;
}

#endif

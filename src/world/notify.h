/* Telling observers of an immediate call. It costs a test when there are none. */
#ifndef WEFT_WORLD_NOTIFY_H
#define WEFT_WORLD_NOTIFY_H

#include "world/world.h"

static inline void world_notify(weft_world *world, enum news news, struct passage passage) {
    if (!UNLIKELY(world->observers.all.count)) return;
    world->runner.in_callback = true;
    observers_tell(&world->observers, news, passage);
    world->runner.in_callback = false;
}

/* Applies `journal`, if any, and what the observers have recorded. A failure has been logged. */
static inline weft_status world_settle(weft_world *world, const struct journal *journal) {
    if (!UNLIKELY(world->workshop.used)) return WEFT_OK;
    world->runner.in_callback = true;
    const weft_status status =
        observers_settle(&world->observers, journal ? *journal : (struct journal){0});
    world->runner.in_callback = false;
    return status;
}

#endif

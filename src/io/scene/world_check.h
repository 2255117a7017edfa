/* Which worlds may be read from a scene, or written as one. */
#ifndef WEFT_IO_SCENE_WORLD_CHECK_H
#define WEFT_IO_SCENE_WORLD_CHECK_H

#include "jobs/error.h"
#include "world/extension.h"

#include <weft/world.h>

/* Logs nothing. */
static inline weft_status scene_check_world(const weft_world *world, const char *call) {
    const weft_status status = weft__world_check_between_frames(world, call);
    if (status != WEFT_OK || weft_world_ranks(world) == 1) return status;
    return error_set(WEFT_INVALID,
                     "%s: a scene needs the whole world in one process, and this one has %u ranks: "
                     "use weft_import, weft_export or a checkpoint",
                     call, weft_world_ranks(world));
}

#endif

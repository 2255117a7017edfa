/* The part of extension.h that the library itself has no use for. */
#include "world/world.h"

void weft__world_notice(const weft_world *world, const char *message) {
    weft__log_notice(world ? &world->log : NULL, "%s", message);
}

weft_status weft__world_admit(const weft_world *world, const char *call) {
    return world_admit(world, call);
}

/* The part of extension.h that the library itself has no use for. */
#include "world/world.h"

void weft__world_notice(const weft_world *world, const char *message) {
    weft__log_notice(world ? &world->log : NULL, "%s", message);
}

weft_status weft__world_admit(const weft_world *world, const char *call) {
    return world_admit(world, call);
}

weft_status weft__world_agree(const weft_world *world, weft_status status, const char *call,
                              const char *text) {
    return world_agree(world, status, call, name_key(text));
}

bool weft__world_is_shared(const weft_world *world) {
    return store_is_shared(&world->store);
}

void weft__world_sum(const weft_world *world, uint64_t *numbers, size_t count) {
    if (weft__world_is_shared(world)) weft__ranks_sum(world->store.ranks, numbers, count);
}

/* A world of Weft's that holds a scene's units and systems. */
#ifndef WEFT_BENCH_CONTESTANTS_WORLD_H
#define WEFT_BENCH_CONTESTANTS_WORLD_H

#include "contestants/contestant.h"

#include <weft/weft.h>

WEFT_DECLARE(Position);

/* It has the scene's systems, and no units. `setup` must outlive it. */
weft_world *world_create(const struct setup *setup);
/* Keeps the units' ids in `ids`, unless that is NULL. */
void world_populate(weft_world *world, const struct setup *setup, weft_unit *ids);
/* Spawns `count` units, one call each. */
void world_emit(weft_world *world, size_t count);
uint64_t world_checksum(weft_world *world);
/* For a scene whose state is just a world, which `create` gives. Its checksum is its hash. */
struct entry world_entry(void *(*create)(const struct setup *setup));
/* Fails with Weft's last error unless the call succeeded. */
void world_require(bool succeeded);

#endif

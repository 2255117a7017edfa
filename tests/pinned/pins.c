/* The results that must not change by accident. A hash here changes only on purpose, and with the
 * minor version. */
#include "pins.h"

#include "scenes.h"

#include "harness/check.h"

#include <inttypes.h>

const struct pin pins[] = {
    {"cuts", build_cuts, UINT64_C(0x3304454943a7ec72)},
    {"spawns", build_spawns, UINT64_C(0x4f0e7d996bd7afea)},
    {"messages", build_messages, UINT64_C(0x112e4a34ab75c246)},
    {"states", build_states, UINT64_C(0x306810c715ae257b)},
    {"grids", build_grids, UINT64_C(0xfd2e0f395fea6948)},
    {"sums", build_sums, UINT64_C(0xa081e388086bfafb)},
    {"interactions", build_interactions, UINT64_C(0x1255a9e1276ea84f)},
    {"flatland", build_flatland, UINT64_C(0x1559aacb73a265e2)},
    {"numbers", build_numbers, UINT64_C(0xb54c01211842168e)},
    {"regions", build_regions, UINT64_C(0x0783fc57eb2c30f2)},
    {"interactions in regions", build_interactions_in_regions, UINT64_C(0x6da9f1a937b1002c)},
    {0},
};

weft_world_desc pin_desc(weft_pool *pool) {
    return (weft_world_desc){.dt = 0.125, .seed = 2718, .pool = pool};
}

weft_world *pin_build(const struct pin *pin, weft_pool *pool) {
    const weft_world_desc desc = pin_desc(pool);
    weft_world *world = weft_world_create(&desc);
    CHECK(pool && world, "%s", weft_last_error());
    pin->build(world);
    return world;
}

bool pin_holds(const struct pin *pin, weft_world *world, int frames_left) {
    for (int frame = 0; frame < frames_left; frame++) CHECK_OK(weft_step(world));
    const uint64_t hash = weft_world_hash(world);
    if (hash != pin->hash)
        printf("%s on %u threads: 0x%016" PRIx64 ", and 0x%016" PRIx64 " is pinned\n", pin->name,
               weft_pool_threads(weft_world_pool(world)), hash, pin->hash);
    weft_world_destroy(world);
    return hash == pin->hash;
}

bool pins_hold(weft_pool *pool) {
    bool all_hold = true;
    for (const struct pin *pin = pins; pin->name; pin++)
        all_hold &= pin_holds(pin, pin_build(pin, pool), PIN_FRAMES);
    return all_hold;
}

/* The results that must not change by accident. A hash here changes only on purpose, and with the
 * minor version. */
#include "scenes.h"

#include "harness/check.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FRAMES = 12 };

static const struct pin {
    const char *name;
    void (*build)(weft_world *world);
    uint64_t hash;
} pins[] = {
    {"cuts", build_cuts, UINT64_C(0x3304454943a7ec72)},
    {"spawns", build_spawns, UINT64_C(0xbbc6b49750381210)},
    {"messages", build_messages, UINT64_C(0x112e4a34ab75c246)},
    {"states", build_states, UINT64_C(0x13853c6a3fc77996)},
    {"grids", build_grids, UINT64_C(0xfd2e0f395fea6948)},
    {"sums", build_sums, UINT64_C(0x38727303c14672cb)},
    {"interactions", build_interactions, UINT64_C(0xd8389d0b739cfd45)},
};

static uint64_t hash_after_run(const struct pin *pin, const weft_pool_desc *desc) {
    weft_pool *pool = weft_pool_create(desc);
    weft_world *world =
        weft_world_create(&(weft_world_desc){.dt = 0.125, .seed = 2718, .pool = pool});
    CHECK(pool && world, "%s", weft_last_error());
    pin->build(world);
    for (int frame = 0; frame < FRAMES; frame++) CHECK_OK(weft_step(world));
    const uint64_t hash = weft_world_hash(world);
    weft_world_destroy(world);
    weft_pool_destroy(pool);
    return hash;
}

int main(void) {
    static const weft_pool_desc pools[] = {{.threads = 1}, {.threads = 5, .chaos = 1}};
    bool all_match = true;
    for (const struct pin *pin = pins; pin < pins + COUNT_OF(pins); pin++)
        for (size_t i = 0; i < COUNT_OF(pools); i++) {
            const uint64_t hash = hash_after_run(pin, &pools[i]);
            if (hash == pin->hash) continue;
            printf("%s on %u threads: 0x%016" PRIx64 ", and 0x%016" PRIx64 " is pinned\n",
                   pin->name, pools[i].threads, hash, pin->hash);
            all_match = false;
        }
    return all_match ? EXIT_SUCCESS : EXIT_FAILURE;
}

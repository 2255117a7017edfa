/* `scenery`: units that stay, beside movers that come and go. In each frame a tenth of the movers
 * are destroyed, and each spawns another at the position of a unit that stays. The ids rise all the
 * while, and no frame should cost more for that. */
#include "contestants/world.h"

/* The unit at which a mover was born. */
typedef struct Home {
    weft_unit unit;
    uint32_t due; /* the frame of each cycle in which it is replaced */
} Home;

WEFT_STATIC_MODULE(Home, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Home, unit, WEFT_KIND_UNIT),
                                               WEFT_FIELD(Home, due)));

/* The units that stay are the world's first, so their ids count from 1. */
static void replace_movers(weft_chunk *chunk) {
    const struct setup *setup = chunk->context;
    const Home *homes = weft_read(chunk, Home);
    for (size_t i = 0; i < chunk->count; i++) {
        if (homes[i].due != chunk->frame % CYCLE) continue;
        const Home home = {1 + scramble(homes[i].unit + chunk->frame) % setup->units, homes[i].due};
        weft_cmd_destroy(chunk, chunk->units[i]);
        weft_cmd_spawn(chunk, WEFT_VALUE(Home, home),
                       WEFT_VALUE(Position, *weft_look_up(chunk, home.unit, Position)));
    }
}

static void *create(const struct setup *setup) {
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = setup->threads});
    const weft_system_desc replacing = {.name = "replace",
                                        .node =
                                            WEFT_NODE(WEFT_READS(Home), WEFT_LOOKS_UP(Position)),
                                        .run = replace_movers,
                                        .context = (void *)setup,
                                        .spawns = true};
    world_require(world && weft_system_add(world, &replacing) == WEFT_OK);
    for (size_t i = 0; i < setup->units; i++)
        world_require(weft_spawn(world, WEFT_VALUE(Position, {(float)i, 0, 0})) == 1 + i);
    for (size_t i = 0; i < setup->units / 5; i++)
        world_require(weft_spawn(world, WEFT_VALUE(Home, {1 + i, (uint32_t)(scramble(i) % CYCLE)}),
                                 WEFT_DEFAULT(Position)));
    return world;
}

struct entry enter_scenery(const struct scene *scene) {
    (void)scene;
    return world_entry(create);
}

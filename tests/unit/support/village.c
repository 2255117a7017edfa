#include "village.h"

#include "modules.h"

#include <stdio.h>

enum { SIDE = 40 };

WEFT_STATIC_TAG(Square);

static const weft_module *const undeclared[] = {WEFT_TYPE(Box), WEFT_TYPE(Green)};
const weft_load_desc village_modules = {undeclared, sizeof undeclared / sizeof *undeclared};

/* Each villager heads for its friend and away from the crowd, in a wind that the last frame's
 * reduction sets. */
static void steer(weft_chunk *chunk) {
    const Position *at = weft_read(chunk, Position);
    const Link *friends = weft_read(chunk, Link);
    Velocity *velocity = weft_write(chunk, Velocity);
    const float wind = *weft_read_resource(chunk, Total) * 1e-5F;
    for (size_t i = 0; i < chunk->count; i++) {
        const Position *target = weft_look_up(chunk, friends[i].to, Position);
        velocity[i] = target ? (Velocity){target->x - at[i].x, wind} : (Velocity){wind, 1};
        const weft_neighbours crowd =
            weft_near(chunk, WEFT_TYPE(Square), &at[i], 1.5, chunk->units[i]);
        for (size_t k = 0; k < crowd.count; k++)
            velocity[i].y = velocity[i].y * 0.9F - ((const float *)crowd.offset[1])[k];
    }
}

static void walk(weft_chunk *chunk) {
    Position *at = weft_write(chunk, Position);
    const Velocity *velocity = weft_read(chunk, Velocity);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        at[i].x += velocity[i].x * (float)chunk->dt;
        at[i].y += (velocity[i].y + (float)weft_rng_uniform(&rng)) * (float)chunk->dt;
    }
}

static void walk_twice(weft_world *world, void *context) {
    (void)context;
    for (int i = 0; i < 2; i++) weft_run_group(world, "substep", weft_world_dt(world) / 2);
}

static void measure(weft_chunk *chunk) {
    const Position *at = weft_read(chunk, Position);
    Total *total = weft_partial(chunk, Total);
    for (size_t i = 0; i < chunk->count; i++) *total += at[i].x * at[i].y;
}

/* Most events befall the friend, so that chunks give conflicting commands. */
static void befall(weft_chunk *chunk, weft_unit self, weft_unit other, Position at) {
    weft_rng rng = weft_rng_for(chunk, self);
    const int64_t number = (int64_t)weft_rng_below(&rng, 50);
    char name[32];
    switch (weft_rng_below(&rng, 24)) {
    case 0: {
        const weft_unit child = weft_cmd_spawn(chunk, WEFT_VALUE(Position, at),
                                               WEFT_DEFAULT(Velocity), WEFT_VALUE(Link, {self}));
        weft_cmd_set(chunk, self, WEFT_VALUE(Link, {child}));
        break;
    }
    case 1: weft_cmd_destroy(chunk, other); break;
    case 2: weft_cmd_add(chunk, other, WEFT_VALUE(Box, box(number))); break;
    case 3: weft_cmd_set(chunk, other, WEFT_VALUE(Score, number)); break;
    case 4: weft_cmd_remove(chunk, other, WEFT_TYPE(Box)); break;
    case 5: weft_cmd_state(chunk, other, number % 2 ? "ill" : "well"); break;
    case 6:
        snprintf(name, sizeof name, "villager %d", (int)number);
        weft_cmd_rename(chunk, other, name);
        break;
    default: weft_send(chunk, other, WEFT_VALUE(Count, number));
    }
}

static void live(weft_chunk *chunk) {
    const Position *at = weft_read(chunk, Position);
    const Link *friends = weft_read(chunk, Link);
    for (size_t i = 0; i < chunk->count; i++) befall(chunk, chunk->units[i], friends[i].to, at[i]);
}

static void read_letters(weft_chunk *chunk) {
    Score *scores = weft_write(chunk, Score);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        const Count *letters = weft_inbox(chunk, chunk->units[i], Count, &count);
        for (size_t k = 0; k < count; k++) scores[i] = (scores[i] * 31 + letters[k]) % 1000003;
    }
}

static void mark_recovered(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Green));
}

static const weft_grid_desc square = {.grid = WEFT_TYPE(Square),
                                      .position = WEFT_TYPE(Position),
                                      .kind = WEFT_KIND_F32,
                                      .dimensions = 2,
                                      .radius = 1.5,
                                      .period = {SIDE, SIDE},
                                      .every = 4};

static const weft_system_desc *const systems[] = {
    &(const weft_system_desc){.name = "steer",
                              .node = WEFT_NODE(WEFT_WRITES(Velocity), WEFT_READS(Position),
                                                WEFT_READS(Link), WEFT_LOOKS_UP(Position),
                                                WEFT_NEAR(Square), WEFT_READS_RESOURCE(Total)),
                              .run = steer},
    &(const weft_system_desc){.name = "walk",
                              .node = WEFT_NODE(WEFT_WRITES(Position), WEFT_READS(Velocity)),
                              .run = walk,
                              .group = "substep"},
    &(const weft_system_desc){.name = "walk twice", .exclusive = walk_twice},
    &(const weft_system_desc){.name = "measure",
                              .node = WEFT_NODE(WEFT_READS(Position), WEFT_REDUCES(Total)),
                              .run = measure},
    &(const weft_system_desc){.name = "read letters",
                              .node = WEFT_NODE(WEFT_WRITES(Score), WEFT_RECEIVES(Count)),
                              .run = read_letters,
                              .every = 3},
    &(const weft_system_desc){.name = "live",
                              .node = WEFT_NODE(WEFT_READS(Position), WEFT_READS(Link)),
                              .run = live,
                              .phase = 1,
                              .spawns = true},
};

bool village_add_rules(weft_world *world) {
    if (weft_grid_add(world, &square) != WEFT_OK) return false;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
        if (weft_system_add(world, systems[i]) != WEFT_OK) return false;
    weft_family *ill = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Red)));
    return weft_state_add(world, "ill", WEFT_VALUE(Health, 10), WEFT_DEFAULT(Red)) == WEFT_OK &&
           weft_state_add(world, "well", WEFT_DEFAULT(Health)) == WEFT_OK &&
           weft_observer_add(ill, &(weft_observer_desc){.left = mark_recovered});
}

bool village_populate(weft_world *world, size_t villagers) {
    const weft_unit first = weft_spawn_many(world, villagers, WEFT_DEFAULT(Position),
                                            WEFT_DEFAULT(Velocity), WEFT_DEFAULT(Link));
    weft_rng rng = weft_rng_seeded(7, 0);
    for (size_t i = 0; first && i < villagers; i++) {
        Position *at = weft_get(world, first + i, Position);
        at->x = (float)weft_rng_uniform(&rng) * SIDE;
        at->y = (float)weft_rng_uniform(&rng) * SIDE;
        weft_get(world, first + i, Link)->to = first + weft_rng_below(&rng, villagers);
    }
    return first != WEFT_NO_UNIT;
}

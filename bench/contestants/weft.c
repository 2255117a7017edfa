/* Weft, through its public API and with its defaults. */
#include "contestants/flat.h"
#include "contestants/world.h"
#include "support.h"

#include <stdlib.h>

struct game {
    struct setup setup;
    weft_world *world;
    weft_unit *ids;
    weft_snapshot *snapshot;
    uint64_t looked_up;
};

static void renew_world(void *state) {
    struct game *game = state;
    weft_world_destroy(game->world);
    game->world = world_create(&game->setup);
}

static void populate(void *state) {
    struct game *game = state;
    renew_world(game);
    world_populate(game->world, &game->setup, game->ids);
}

static void step(void *state) {
    const struct game *game = state;
    world_require(weft_step(game->world) == WEFT_OK);
}

static void create_frame(void *state) {
    const struct game *game = state;
    world_emit(game->world, game->setup.units);
}

static void look_up_frame(void *state) {
    struct game *game = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < game->setup.units; i++)
        sum += look_up_term(weft_peek(game->world, game->ids[i], Position), i);
    game->looked_up += sum;
}

static void look_up_many(weft_chunk *chunk) {
    struct game *game = chunk->context;
    const void *found[LOOKED_UP_AT_ONCE];
    uint64_t sum = 0;
    for (size_t first = 0; first < game->setup.units; first += LOOKED_UP_AT_ONCE) {
        const size_t count = smaller(LOOKED_UP_AT_ONCE, game->setup.units - first);
        weft_look_up_many(chunk, game->ids + first, count, WEFT_TYPE(Position), found);
        for (size_t i = 0; i < count; i++) sum += look_up_term(found[i], first + i);
    }
    game->looked_up += sum;
}

static void look_up_many_frame(void *state) {
    struct game *game = state;
    const weft_system_desc looking = {.name = "look up",
                                      .node = WEFT_NODE(WEFT_LOOKS_UP(Position)),
                                      .run = look_up_many,
                                      .context = game};
    world_require(weft_run(game->world, &looking) == WEFT_OK);
}

static void destroy_frame(void *state) {
    const struct game *game = state;
    for (size_t i = 0; i < game->setup.units; i++) weft_destroy(game->world, game->ids[i]);
}

static void drop_snapshot(void *state) {
    struct game *game = state;
    weft_snapshot_destroy(game->snapshot);
    game->snapshot = NULL;
}

static void take_snapshot(void *state) {
    struct game *game = state;
    game->snapshot = weft_snapshot_take(game->world);
    world_require(game->snapshot != NULL);
}

static void restore_snapshot(void *state) {
    const struct game *game = state;
    world_require(weft_snapshot_restore(game->world, game->snapshot) == WEFT_OK);
}

static void *create(const struct setup *setup) {
    struct game *game = allocate(1, sizeof *game);
    game->setup = *setup;
    const enum scene_kind kind = setup->scene->kind;
    if (kind == SCENE_LOOK_UP || kind == SCENE_DESTROY)
        game->ids = allocate(setup->units, sizeof *game->ids);
    populate(game);
    if (kind == SCENE_LOOK_UP) scene_shuffle(game->ids, setup->units);
    if (kind == SCENE_RESTORE) take_snapshot(game);
    return game;
}

static void destroy(void *state) {
    struct game *game = state;
    drop_snapshot(game);
    weft_world_destroy(game->world);
    free(game->ids);
    free(game);
}

static uint64_t checksum(void *state) {
    struct game *game = state;
    if (game->setup.scene->kind == SCENE_SNAPSHOT) { /* judge the snapshot, not the world */
        step(game);
        restore_snapshot(game);
    }
    return game->looked_up + world_checksum(game->world);
}

static weft_world *world_of(void *state) {
    const struct game *game = state;
    return game->world;
}

static void *start_pool(unsigned threads) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = threads});
    world_require(pool != NULL);
    return pool;
}

static void run_pool(void *pool, const struct ranges *ranges) {
    weft_parallel_for(pool, ranges->count, ranges->grain, ranges->run, ranges->context);
}

static void stop_pool(void *pool) {
    weft_pool_destroy(pool);
}

static void *create_with_pool(const struct setup *setup) {
    static const struct team team_weft = {start_pool, run_pool, stop_pool};
    return flat_create(setup, &team_weft);
}

struct entry enter_weft(const struct scene *scene) {
    static const struct entry by_kind[] = {
        [SCENE_SYSTEMS] = {.frame = step},
        [SCENE_TOGGLE] = {.frame = step},
        [SCENE_CHURN] = {.frame = step},
        [SCENE_EMITTER] = {.frame = step},
        [SCENE_CREATE] = {.prepare = renew_world, .frame = create_frame},
        [SCENE_LOOK_UP] = {.frame = look_up_frame},
        [SCENE_DESTROY] = {.prepare = populate, .frame = destroy_frame},
        [SCENE_SNAPSHOT] = {.prepare = drop_snapshot, .frame = take_snapshot},
        [SCENE_RESTORE] = {.prepare = step, .frame = restore_snapshot}};
#ifdef BENCH_EXAMPLES
    if (scene_is_example(scene)) return enter_example(scene);
#endif
    if (scene->kind == SCENE_ROLLBACK) return enter_rollback(false);
    if (scene_has_trees(scene)) return enter_weft_trees(scene);
    if (scene->kind == SCENE_SCENERY) return enter_scenery(scene);
    if (scene->kind == SCENE_MANY_SYSTEMS) return enter_many_systems(scene);
    if (scene->kind == SCENE_LOOP) return flat_entry(scene, create_with_pool);
    struct entry entry = by_kind[scene->kind];
    if (scene->kind == SCENE_LOOK_UP && scene->batched) entry.frame = look_up_many_frame;
    entry.create = create;
    entry.checksum = checksum;
    entry.destroy = destroy;
    entry.world = world_of;
    return entry;
}

/* Weft's part in `hierarchy` and `felling`. */
#include "contestants/world.h"
#include "scenes/trees.h"
#include "support.h"

#include <stdlib.h>

typedef Pose Local, Global;
WEFT_STATIC_MODULE(Local);
WEFT_STATIC_MODULE(Global);

struct forest {
    struct setup setup;
    weft_world *world;
};

static void place(weft_chunk *chunk) {
    const Local *local = weft_read(chunk, Local);
    Global *restrict global = weft_write(chunk, Global);
    const Global *parents = weft_read_ends(chunk, Global);
    const uint32_t *parent = weft_end(chunk, 0);
    for (size_t i = 0; i < chunk->count; i++) global[i] = pose_within(parents[parent[i]], local[i]);
}

static void fell(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_destroy(chunk, chunk->units[i]);
}

/* The ids of a new world count from 1. */
static void plant(void *state) {
    struct forest *forest = state;
    weft_world_destroy(forest->world);
    weft_world *world = forest->world =
        weft_world_create(&(weft_world_desc){.threads = forest->setup.threads});
    const weft_system_desc placing = {.name = "place",
                                      .node =
                                          WEFT_NODE(WEFT_LINKS(weft_parent), WEFT_READS(Local),
                                                    WEFT_WRITES(Global), WEFT_READS_ENDS(Global)),
                                      .run = place,
                                      .parents_first = true};
    world_require(world && weft_system_add(world, &placing) == WEFT_OK);
    for (size_t i = 0; i < forest->setup.units; i++) {
        const weft_value values[] = {WEFT_VALUE(Local, tree_pose(i)),
                                     WEFT_VALUE(Global, tree_pose(i)),
                                     WEFT_VALUE(weft_parent, {1 + tree_parent(i)})};
        world_require(weft_spawn_values(world, 1, values, i % TREE_UNITS ? 3 : 2) == 1 + i);
    }
    world_require(weft_step(world) == WEFT_OK);
}

static void *create(const struct setup *setup) {
    struct forest *forest = allocate(1, sizeof *forest);
    forest->setup = *setup;
    plant(forest);
    return forest;
}

static void place_frame(void *state) {
    world_require(weft_step(((struct forest *)state)->world) == WEFT_OK);
}

static void fell_frame(void *state) {
    const weft_system_desc felling = {
        .name = "fell", .node = WEFT_NODE(WEFT_WITHOUT(weft_parent)), .run = fell};
    world_require(weft_run(((struct forest *)state)->world, &felling) == WEFT_OK);
}

static uint64_t checksum(void *state) {
    weft_family *all = weft_family_get(((struct forest *)state)->world, NULL);
    uint64_t sum = 0;
    for (weft_chunk chunk = {0}; weft_family_next(all, &chunk);)
        for (size_t i = 0; i < chunk.count; i++) sum += pose_term(&weft_read(&chunk, Global)[i]);
    return sum;
}

static void destroy(void *state) {
    weft_world_destroy(((struct forest *)state)->world);
    free(state);
}

static weft_world *world_of(void *state) {
    return ((struct forest *)state)->world;
}

struct entry enter_weft_trees(const struct scene *scene) {
    const bool fells = scene->kind == SCENE_FELLING;
    return (struct entry){create,   fells ? plant : NULL, fells ? fell_frame : place_frame,
                          checksum, .destroy = destroy,   .world = world_of};
}

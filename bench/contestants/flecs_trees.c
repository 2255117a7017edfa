/* flecs's part in `hierarchy` and `felling`, with the component Parent, which has a table for each
 * depth. ChildOf has one for each parent, which does not suit so many. Multithreaded systems do not
 * wait between depths, so it has one thread. */
#include "contestants/contestant.h"
#include "scenes/trees.h"
#include "support.h"

#include <flecs.h>

#include <stdlib.h>

struct forest {
    size_t units;
    ecs_world_t *world;
    ecs_entity_t local, global, *ids;
    ecs_query_t *query;
};

static ecs_entity_t add_pose(ecs_world_t *world) {
    return ecs_component_init(
        world,
        &(ecs_component_desc_t){.entity = ecs_new_low_id(world),
                                .type = {.size = sizeof(Pose), .alignment = _Alignof(Pose)}});
}

static void place_frame(void *state) {
    const struct forest *forest = state;
    for (ecs_iter_t it = ecs_query_iter(forest->world, forest->query); ecs_query_next(&it);) {
        const Pose *local = ecs_field_w_size(&it, sizeof(Pose), 0);
        Pose *restrict global = ecs_field_w_size(&it, sizeof(Pose), 1);
        const EcsParent *parents = ecs_field(&it, EcsParent, 2);
        const Pose *above = NULL;
        for (int32_t i = 0; i < it.count; i++) {
            if (i == 0 || parents[i].value != parents[i - 1].value)
                above = ecs_get_id(forest->world, parents[i].value, forest->global);
            global[i] = pose_within(*above, local[i]);
        }
    }
}

static void plant(void *state) {
    struct forest *forest = state;
    if (forest->world) ecs_fini(forest->world);
    ecs_world_t *world = forest->world = ecs_mini();
    forest->local = add_pose(world);
    forest->global = add_pose(world);
    for (size_t i = 0; i < forest->units; i++) {
        const ecs_entity_t parent = i % TREE_UNITS ? forest->ids[tree_parent(i)] : 0;
        forest->ids[i] = parent ? ecs_new_w_parent(world, parent, NULL) : ecs_new(world);
        const Pose pose = tree_pose(i);
        ecs_set_id(world, forest->ids[i], forest->local, sizeof pose, &pose);
        ecs_set_id(world, forest->ids[i], forest->global, sizeof pose, &pose);
    }
    ecs_query_desc_t query = {.terms = {{.id = forest->local, .inout = EcsIn},
                                        {.id = forest->global},
                                        {.id = ecs_id(EcsParent), .inout = EcsIn}},
                              .cache_kind = EcsQueryCacheAuto,
                              .flags = EcsQueryGroupByOrdered,
                              .group_by = EcsParentDepth};
    forest->query = ecs_query_init(world, &query);
    if (!forest->query) fail("flecs refused a query");
    place_frame(forest);
}

static void *create(const struct setup *setup) {
    struct forest *forest = allocate(1, sizeof *forest);
    *forest = (struct forest){setup->units, .ids = allocate(setup->units, sizeof *forest->ids)};
    plant(forest);
    return forest;
}

static void fell_frame(void *state) {
    const struct forest *forest = state;
    for (size_t i = 0; i < forest->units; i += TREE_UNITS)
        ecs_delete(forest->world, forest->ids[i]);
}

static uint64_t checksum(void *state) {
    const struct forest *forest = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < forest->units; i++)
        if (ecs_is_alive(forest->world, forest->ids[i]))
            sum += pose_term(ecs_get_id(forest->world, forest->ids[i], forest->global));
    return sum;
}

static void destroy(void *state) {
    struct forest *forest = state;
    ecs_fini(forest->world);
    free(forest->ids);
    free(forest);
}

struct entry enter_flecs_trees(const struct scene *scene) {
    const bool fells = scene->kind == SCENE_FELLING;
    return (struct entry){create,   fells ? plant : NULL, fells ? fell_frame : place_frame,
                          checksum, .destroy = destroy,   .one_thread = true};
}

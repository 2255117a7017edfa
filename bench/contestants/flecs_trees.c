/* flecs's part in `hierarchy` and `felling`, with each of its two kinds of hierarchy: ChildOf,
 * which has a table for each parent, and the component Parent, which has one for each depth. Its
 * multithreaded systems do not wait between depths, so both have one thread. */
#include "contestants/contestant.h"
#include "scenes/trees.h"
#include "support.h"

#include <flecs.h>

#include <stdlib.h>

struct forest {
    size_t units;
    bool by_component;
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
        const EcsParent *parents = forest->by_component ? ecs_field(&it, EcsParent, 2) : NULL;
        const Pose *above = parents ? NULL : ecs_field_w_size(&it, sizeof(Pose), 2);
        for (int32_t i = 0; i < it.count; i++) {
            if (parents && (i == 0 || parents[i].value != parents[i - 1].value))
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
        forest->ids[i] = !parent                ? ecs_new(world)
                         : forest->by_component ? ecs_new_w_parent(world, parent, NULL)
                                                : ecs_new_w_pair(world, EcsChildOf, parent);
        const Pose pose = tree_pose(i);
        ecs_set_id(world, forest->ids[i], forest->local, sizeof pose, &pose);
        ecs_set_id(world, forest->ids[i], forest->global, sizeof pose, &pose);
    }
    ecs_query_desc_t query = {
        .terms = {{.id = forest->local, .inout = EcsIn},
                  {.id = forest->global},
                  {.id = forest->global, .src.id = EcsCascade, .inout = EcsIn}},
        .cache_kind = EcsQueryCacheAuto};
    if (forest->by_component) {
        query.terms[2] = (ecs_term_t){.id = ecs_id(EcsParent), .inout = EcsIn};
        query.group_by = EcsParentDepth;
        query.flags = EcsQueryGroupByOrdered;
    }
    forest->query = ecs_query_init(world, &query);
    if (!forest->query) fail("flecs refused a query");
    place_frame(forest);
}

static void *create_forest(const struct setup *setup, bool by_component) {
    struct forest *forest = allocate(1, sizeof *forest);
    *forest = (struct forest){setup->units, by_component,
                              .ids = allocate(setup->units, sizeof *forest->ids)};
    plant(forest);
    return forest;
}

static void *create_by_pair(const struct setup *setup) {
    return create_forest(setup, false);
}

static void *create_by_component(const struct setup *setup) {
    return create_forest(setup, true);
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

struct entry enter_flecs_trees(const struct scene *scene, bool by_component) {
    const bool fells = scene->kind == SCENE_FELLING;
    return (struct entry){by_component ? create_by_component : create_by_pair,
                          fells ? plant : NULL,
                          fells ? fell_frame : place_frame,
                          checksum,
                          .destroy = destroy,
                          .one_thread = true};
}

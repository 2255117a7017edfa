/* flecs, through its C API: cached queries, multithreaded systems and deferred commands. */
#include "contestants/contestant.h"
#include "support.h"

#include <flecs.h>
#include <stdlib.h>

const char version_of_flecs[] = FLECS_VERSION;

struct game {
    struct setup setup;
    bool sparse; /* Force has the trait DontFragment, so gaining it moves nothing */
    ecs_world_t *world;
    ecs_entity_t components[MODULE_COUNT], tags[SCENE_MAX_TAGS];
    uint64_t *ids;
    uint64_t frame, looked_up;
};

static void *field(const ecs_iter_t *it, enum module module, int8_t index) {
    return module == MODULE_COUNT ? NULL : ecs_field_w_size(it, module_sizes[module], index);
}

static void set(const struct game *game, ecs_world_t *world, ecs_entity_t entity,
                enum module module, const void *value) {
    ecs_set_id(world, entity, game->components[module], module_sizes[module], value);
}

static void set_body(const struct game *game, ecs_world_t *world, ecs_entity_t entity,
                     const struct body *body) {
    set(game, world, entity, POSITION, &body->position);
    set(game, world, entity, VELOCITY, &body->velocity);
    set(game, world, entity, LIFE, &body->life);
}

static void run_stage(ecs_iter_t *it) {
    const struct stage *stage = it->ctx;
    while (ecs_iter_next(it))
        stage->run(field(it, stage->writes, 0), field(it, stage->reads, 1), (size_t)it->count);
}

static void toggle(ecs_iter_t *it) {
    const struct game *game = it->ctx;
    const ecs_entity_t force = game->components[FORCE];
    const bool table_has_force = ecs_table_has_id(it->real_world, it->table, force);
    Force gained;
    force_gain(&gained, game->frame);
    struct scan scan;
    scan_start(&scan, field(it, LIFE, 0), (size_t)it->count, game->frame);
    for (size_t row; scan_next(&scan, &row);) {
        const ecs_entity_t entity = it->entities[row];
        if (game->sparse ? ecs_has_id(it->world, entity, force) : table_has_force)
            ecs_remove_id(it->world, entity, force);
        else
            set(game, it->world, entity, FORCE, &gained);
    }
}

static void churn(ecs_iter_t *it) {
    const struct game *game = it->ctx;
    const Position *positions = field(it, POSITION, 1);
    const Velocity *velocities = field(it, VELOCITY, 2);
    struct scan scan;
    scan_start(&scan, field(it, LIFE, 0), (size_t)it->count, game->frame);
    for (size_t row; scan_next(&scan, &row);) {
        struct body body;
        body_succeed(&body, &positions[row], &velocities[row], game->frame);
        ecs_delete(it->world, it->entities[row]);
        set_body(game, it->world, ecs_new(it->world), &body);
    }
}

static void expire(ecs_iter_t *it) {
    const struct game *game = it->ctx;
    struct scan scan;
    scan_start(&scan, field(it, LIFE, 0), (size_t)it->count, game->frame);
    for (size_t row; scan_next(&scan, &row);) ecs_delete(it->world, it->entities[row]);
}

static void emit(ecs_iter_t *it) {
    const struct game *game = it->ctx;
    for (size_t i = 0; i < game->setup.units / CYCLE; i++) {
        struct body body;
        body_emit(&body, i, game->frame);
        set_body(game, it->world, ecs_new(it->world), &body);
    }
}

static ecs_term_t term(const struct game *game, enum module module, ecs_inout_kind_t access) {
    if (module == MODULE_COUNT) return (ecs_term_t){0};
    return (ecs_term_t){
        .id = game->components[module], .src.id = EcsSelf, .inout = (int16_t)access};
}

static void add_system(struct game *game, ecs_system_desc_t *desc) {
    desc->entity = ecs_new_w_pair(game->world, EcsDependsOn, EcsOnUpdate);
    ecs_add_id(game->world, desc->entity, EcsOnUpdate);
    desc->multi_threaded = game->setup.threads > 1;
    if (!desc->ctx) desc->ctx = game;
    if (!ecs_system_init(game->world, desc)) fail("flecs refused a system");
}

static void add_systems(struct game *game) {
    const struct scene *scene = game->setup.scene;
    for (size_t system = 0; system < scene->systems; system++) {
        const struct stage *stage = scene_stage(scene, system);
        add_system(game, &(ecs_system_desc_t){.query.terms = {term(game, stage->writes, EcsInOut),
                                                              term(game, stage->reads, EcsIn)},
                                              .run = run_stage,
                                              .ctx = (void *)stage});
    }
    const ecs_term_t life = term(game, LIFE, EcsIn);
    if (scene->kind == SCENE_TOGGLE)
        add_system(game, &(ecs_system_desc_t){.query.terms = {life}, .callback = toggle});
    if (scene->kind == SCENE_CHURN)
        add_system(game, &(ecs_system_desc_t){.query.terms = {life, term(game, POSITION, EcsIn),
                                                              term(game, VELOCITY, EcsIn)},
                                              .callback = churn});
    if (scene->kind == SCENE_EMITTER)
        add_system(game, &(ecs_system_desc_t){.query.terms = {life}, .callback = expire});
    if (scene->kind == SCENE_EMITTER && !scene->batched)
        add_system(game, &(ecs_system_desc_t){.callback = emit});
}

static void renew_world(void *state) {
    struct game *game = state;
    if (game->world) ecs_fini(game->world);
    game->world = ecs_init();
    for (size_t module = 0; module < MODULE_COUNT; module++)
        game->components[module] = ecs_component_init(
            game->world, &(ecs_component_desc_t){.entity = ecs_new_low_id(game->world),
                                                 .type.size = (ecs_size_t)module_sizes[module],
                                                 .type.alignment = _Alignof(float)});
    if (game->sparse) ecs_add_id(game->world, game->components[FORCE], EcsDontFragment);
    for (size_t tag = 0; tag < SCENE_MAX_TAGS; tag++) game->tags[tag] = ecs_new_low_id(game->world);
    add_systems(game);
    if (game->setup.threads > 1) ecs_set_threads(game->world, (int32_t)game->setup.threads);
}

/* Creating an entity in its final table spares it a move for each component, and leaves no empty
 * tables for the queries to pass over. */
static ecs_table_t *table_for(const struct game *game, size_t index) {
    const struct scene *scene = game->setup.scene;
    ecs_table_t *table = NULL;
    for (unsigned tag = 0; tag < scene->tags; tag++)
        if (index & BIT(tag)) table = ecs_table_add_id(game->world, table, game->tags[tag]);
    for (unsigned module = 0; module < MODULE_COUNT; module++)
        if (scene->modules & BIT(module))
            table = ecs_table_add_id(game->world, table, game->components[module]);
    return table;
}

static void populate(void *state) {
    struct game *game = state;
    renew_world(game);
    for (size_t index = 0; index < game->setup.units; index++) {
        struct unit unit;
        scene_unit(game->setup.scene, index, game->setup.units, &unit);
        const ecs_entity_t entity = ecs_new_w_table(game->world, table_for(game, index));
        for (enum module module = 0; module < MODULE_COUNT; module++)
            if (unit.modules & BIT(module))
                set(game, game->world, entity, module, &unit.values[module]);
        if (game->ids) game->ids[index] = entity;
    }
}

static void *create_game(const struct setup *setup, bool sparse) {
    struct game *game = allocate(1, sizeof *game);
    *game = (struct game){.setup = *setup, .sparse = sparse};
    const enum scene_kind kind = setup->scene->kind;
    if (kind == SCENE_LOOK_UP || kind == SCENE_DESTROY)
        game->ids = allocate(setup->units, sizeof *game->ids);
    populate(game);
    if (kind == SCENE_LOOK_UP) scene_shuffle(game->ids, setup->units);
    return game;
}

static void *create(const struct setup *setup) {
    return create_game(setup, false);
}

static void *create_sparse(const struct setup *setup) {
    return create_game(setup, true);
}

static void destroy(void *state) {
    struct game *game = state;
    ecs_fini(game->world);
    free(game->ids);
    free(game);
}

static uint64_t checksum(void *state) {
    const struct game *game = state;
    uint64_t sum = game->looked_up;
    for (ecs_iter_t it = ecs_each_id(game->world, game->components[POSITION]); ecs_each_next(&it);)
        for (int32_t row = 0; row < it.count; row++) {
            const void *values[MODULE_COUNT];
            for (size_t module = 0; module < MODULE_COUNT; module++)
                values[module] =
                    ecs_get_id(game->world, it.entities[row], game->components[module]);
            sum += checksum_rows(values, 1);
        }
    return sum;
}

static void progress(void *state) {
    struct game *game = state;
    ecs_progress(game->world, 0.016F);
    game->frame++;
}

/* It spawns in bulk outside its systems, which may then have threads. */
static void progress_and_emit(void *state) {
    struct game *game = state;
    const size_t births = game->setup.units / CYCLE;
    ecs_progress(game->world, 0.016F);
    struct bodies bodies;
    for (size_t i = 0; i < births; i += bodies.count) {
        bodies_emit(&bodies, i, births, game->frame);
        const ecs_entity_t *ids = game->components;
        ecs_bulk_init(game->world,
                      &(ecs_bulk_desc_t){
                          .count = (int32_t)bodies.count,
                          .ids = {ids[POSITION], ids[VELOCITY], ids[LIFE]},
                          .data = (void *[]){bodies.positions, bodies.velocities, bodies.lives}});
    }
    game->frame++;
}

static void create_frame(void *state) {
    const struct game *game = state;
    ecs_table_t *table = table_for(game, 0);
    for (size_t i = 0; i < game->setup.units; i++) {
        struct body body;
        body_emit(&body, i, 0);
        set_body(game, game->world, ecs_new_w_table(game->world, table), &body);
    }
}

static void look_up_frame(void *state) {
    struct game *game = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < game->setup.units; i++)
        sum += look_up_term(ecs_get_id(game->world, game->ids[i], game->components[POSITION]), i);
    game->looked_up += sum;
}

static void destroy_frame(void *state) {
    const struct game *game = state;
    for (size_t i = 0; i < game->setup.units; i++) ecs_delete(game->world, game->ids[i]);
}

/* A multithreaded system may not create entities, so churn and emitter have one thread. */
struct entry enter_flecs(const struct scene *scene) {
    static const struct entry by_kind[] = {
        [SCENE_SYSTEMS] = {.frame = progress},
        [SCENE_TOGGLE] = {.frame = progress},
        [SCENE_CHURN] = {.frame = progress, .one_thread = true},
        [SCENE_EMITTER] = {.frame = progress, .one_thread = true},
        [SCENE_CREATE] = {.prepare = renew_world, .frame = create_frame},
        [SCENE_LOOK_UP] = {.frame = look_up_frame},
        [SCENE_DESTROY] = {.prepare = populate, .frame = destroy_frame}};
    if (scene_has_trees(scene)) return enter_flecs_trees(scene);
    struct entry entry = by_kind[scene->kind];
    if (scene->kind == SCENE_EMITTER && scene->batched)
        entry = (struct entry){.frame = progress_and_emit};
    entry.create = create;
    entry.checksum = checksum;
    entry.destroy = destroy;
    return entry;
}

struct entry enter_flecs_sparse(const struct scene *scene) {

    struct entry entry = enter_flecs(scene);
    entry.create = create_sparse;
    return entry;
}

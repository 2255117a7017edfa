#include "contestants/world.h"

#include "support.h"

WEFT_MODULE(Position);
WEFT_STATIC_MODULE(Velocity);
WEFT_STATIC_MODULE(Force);
WEFT_STATIC_MODULE(Colour);
WEFT_STATIC_MODULE(Health);
WEFT_STATIC_MODULE(Life);

static const weft_module *const types[MODULE_COUNT + 1] = {
    [POSITION] = WEFT_TYPE(Position), [VELOCITY] = WEFT_TYPE(Velocity), [FORCE] = WEFT_TYPE(Force),
    [COLOUR] = WEFT_TYPE(Colour),     [HEALTH] = WEFT_TYPE(Health),     [LIFE] = WEFT_TYPE(Life)};

static const weft_module tags[SCENE_MAX_TAGS] = {
    {.name = "Tag0"}, {.name = "Tag1"}, {.name = "Tag2"}, {.name = "Tag3"}, {.name = "Tag4"},
    {.name = "Tag5"}, {.name = "Tag6"}, {.name = "Tag7"}, {.name = "Tag8"}, {.name = "Tag9"}};

#define BODY_VALUES(body)                                                         \
    WEFT_VALUE(Position, (body).position), WEFT_VALUE(Velocity, (body).velocity), \
        WEFT_VALUE(Life, (body).life)

void world_require(bool succeeded) {
    if (!succeeded) fail("Weft failed: %s", weft_last_error());
}

static void run_stage(weft_chunk *chunk) {
    const struct stage *stage = chunk->context;
    const weft_module *read = types[stage->reads];
    stage->run(weft_write_raw(chunk, types[stage->writes]),
               read ? weft_read_raw(chunk, read) : NULL, chunk->count);
}

static void toggle(weft_chunk *chunk) {
    const bool has_force = weft_chunk_has(chunk, WEFT_TYPE(Force));
    Force gained;
    force_gain(&gained, chunk->frame);
    struct scan scan;
    scan_start(&scan, weft_read(chunk, Life), chunk->count, chunk->frame);
    for (size_t row; scan_next(&scan, &row);) {
        if (has_force)
            weft_cmd_remove(chunk, chunk->units[row], WEFT_TYPE(Force));
        else
            weft_cmd_add(chunk, chunk->units[row], WEFT_VALUE(Force, gained));
    }
}

static void churn(weft_chunk *chunk) {
    const Position *positions = weft_read(chunk, Position);
    const Velocity *velocities = weft_read(chunk, Velocity);
    struct scan scan;
    scan_start(&scan, weft_read(chunk, Life), chunk->count, chunk->frame);
    for (size_t row; scan_next(&scan, &row);) {
        struct body body;
        body_succeed(&body, &positions[row], &velocities[row], chunk->frame);
        weft_cmd_destroy(chunk, chunk->units[row]);
        weft_cmd_spawn(chunk, BODY_VALUES(body));
    }
}

static void expire(weft_chunk *chunk) {
    struct scan scan;
    scan_start(&scan, weft_read(chunk, Life), chunk->count, chunk->frame);
    for (size_t row; scan_next(&scan, &row);) weft_cmd_destroy(chunk, chunk->units[row]);
}

static void emit(weft_chunk *chunk) {
    const struct setup *setup = chunk->context;
    for (size_t i = 0; i < setup->units / CYCLE; i++) {
        struct body body;
        body_emit(&body, i, chunk->frame);
        weft_cmd_spawn(chunk, BODY_VALUES(body));
    }
}

static void emit_rows(weft_chunk *chunk) {
    const struct setup *setup = chunk->context;
    struct bodies bodies;
    const weft_value columns[] = {{types[POSITION], bodies.positions},
                                  {types[VELOCITY], bodies.velocities},
                                  {types[LIFE], bodies.lives}};
    for (size_t i = 0; i < setup->units / CYCLE; i += bodies.count) {
        bodies_emit(&bodies, i, setup->units / CYCLE, chunk->frame);
        weft_cmd_spawn_rows(chunk, bodies.count, columns, COUNT_OF(columns), NULL);
    }
}

static void add_stage(weft_world *world, const struct stage *stage, size_t system) {
    char name[64];
    snprintf(name, sizeof name, "%s %zu", stage->name, system + 1);
    weft_system_desc desc = {.name = name, .run = run_stage, .context = (void *)stage};
    desc.node.terms[0] = (weft_term){types[stage->writes], WEFT_ACCESS_WRITE};
    if (types[stage->reads])
        desc.node.terms[1] = (weft_term){types[stage->reads], WEFT_ACCESS_READ};
    world_require(weft_system_add(world, &desc) == WEFT_OK);
}

static void add_command_systems(weft_world *world, const struct setup *setup) {
    const struct {
        enum scene_kind kind;
        weft_system_desc desc;
    } systems[] = {
        {SCENE_TOGGLE, {.name = "toggle", .node = WEFT_NODE(WEFT_READS(Life)), .run = toggle}},
        {SCENE_CHURN,
         {.name = "churn",
          .node = WEFT_NODE(WEFT_READS(Position), WEFT_READS(Velocity), WEFT_READS(Life)),
          .run = churn,
          .spawns = true}},
        {SCENE_EMITTER, {.name = "expire", .node = WEFT_NODE(WEFT_READS(Life)), .run = expire}},
        {SCENE_EMITTER,
         {.name = "emit",
          .run = setup->scene->batched ? emit_rows : emit,
          .context = (void *)setup,
          .spawns = true}}};
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (systems[i].kind == setup->scene->kind)
            world_require(weft_system_add(world, &systems[i].desc) == WEFT_OK);
}

weft_world *world_create(const struct setup *setup) {
    weft_world_desc desc = {.name = setup->scene->name, .threads = setup->threads};
    if (setup->allocator) desc.allocator = *setup->allocator;
    weft_world *world = weft_world_create(&desc);
    world_require(world != NULL);
    for (size_t system = 0; system < setup->scene->systems; system++)
        add_stage(world, scene_stage(setup->scene, system), system);
    add_command_systems(world, setup);
    return world;
}

void world_populate(weft_world *world, const struct setup *setup, weft_unit *ids) {
    for (size_t index = 0; index < setup->units; index++) {
        struct unit unit;
        scene_unit(setup->scene, index, setup->units, &unit);
        weft_value values[MODULE_COUNT + SCENE_MAX_TAGS];
        size_t count = 0;
        for (unsigned module = 0; module < MODULE_COUNT; module++)
            if (unit.modules & BIT(module))
                values[count++] = (weft_value){types[module], &unit.values[module]};
        for (unsigned tag = 0; tag < setup->scene->tags; tag++)
            if (index & BIT(tag)) values[count++] = (weft_value){&tags[tag], NULL};
        const weft_unit id = weft_spawn_values(world, 1, values, count);
        world_require(id != WEFT_NO_UNIT);
        if (ids) ids[index] = id;
    }
}

void world_emit(weft_world *world, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct body body;
        body_emit(&body, i, 0);
        world_require(weft_spawn(world, BODY_VALUES(body)) != WEFT_NO_UNIT);
    }
}

uint64_t world_checksum(weft_world *world) {
    weft_family *everything = weft_family_get(world, NULL);
    world_require(everything != NULL);
    uint64_t sum = 0;
    for (weft_chunk chunk = {0}; weft_family_next(everything, &chunk);) {
        const void *columns[MODULE_COUNT] = {0};
        for (size_t module = 0; module < MODULE_COUNT; module++)
            if (weft_chunk_has(&chunk, types[module]))
                columns[module] = weft_read_raw(&chunk, types[module]);
        sum += checksum_rows(columns, chunk.count);
    }
    return sum;
}

static void step(void *world) {
    world_require(weft_step(world) == WEFT_OK);
}

static uint64_t hash(void *world) {
    return weft_world_hash(world);
}

static void destroy(void *world) {
    weft_world_destroy(world);
}

static weft_world *itself(void *world) {
    return world;
}

struct entry world_entry(void *(*create)(const struct setup *setup)) {
    return (struct entry){create, .frame = step, hash, .destroy = destroy, itself};
}

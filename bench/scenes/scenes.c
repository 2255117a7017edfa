#include "scenes/scenes.h"

#include "support.h"

#include <strings.h>

#define K ((size_t)1 << 10)
#define M ((size_t)1 << 20)

enum {
    ARRAYS = BIT(FLAT) | BIT(TBB),
    WORLDS = BIT(FLAT) | BIT(FLECS) | BIT(ENTT),
    EVERYONE = ARRAYS | WORLDS,

    MOVER = BIT(POSITION) | BIT(VELOCITY),
    PARTICLE = MOVER | BIT(FORCE) | BIT(COLOUR) | BIT(HEALTH),
    ITERATOR = BIT(POSITION) | BIT(LIFE),
    BODY = MOVER | BIT(LIFE)
};

static const struct stage move[] = {{"move", kernel_move, POSITION, VELOCITY}};
static const struct stage logistic[] = {{"logistic", kernel_logistic, POSITION, LIFE}};
static const struct stage pipeline[] = {
    {"force", kernel_force, FORCE, POSITION},   {"drag", kernel_drag, FORCE, VELOCITY},
    {"kick", kernel_kick, VELOCITY, FORCE},     {"damp", kernel_damp, VELOCITY, MODULE_COUNT},
    {"move", kernel_move, POSITION, VELOCITY},  {"heal", kernel_heal, HEALTH, MODULE_COUNT},
    {"colour", kernel_colour, COLOUR, POSITION}};

static uint32_t even_steps(size_t index, size_t units) {
    (void)index, (void)units;
    return 64;
}

static uint32_t skewed_steps(size_t index, size_t units) {
    return index < units / 8 ? 456 : 8;
}

/* Given more than 512 units, it shares the same work among them. */
static uint32_t many_steps(size_t index, size_t units) {
    (void)index;
    return (uint32_t)smaller(16 * K, (8 * M + units - 1) / units);
}

static uint32_t due_at_random(size_t index, size_t units) {
    return (uint32_t)(scramble(index + units) % CYCLE);
}

/* The few units that are left over are never due. */
static uint32_t due_in_turn(size_t index, size_t units) {
    return (uint32_t)(index / (units / CYCLE));
}

#define STAGES(list, times) \
    .stages = (list), .stage_count = COUNT_OF(list), .systems = COUNT_OF(list) * (times)
#define SIMULATION(...) SCENE_SIMULATION, BIT(FLAT), .simulation = {__VA_ARGS__}

const struct scene scenes[] = {
    {"move", "position += velocity * dt", M, SCENE_SYSTEMS, EVERYONE, MOVER, STAGES(move, 1)},
    {"move-10m", "move, at ten times the size", 10 * M, SCENE_SYSTEMS, BIT(FLAT), MOVER,
     STAGES(move, 1)},
    {"pipeline", "seven light systems", M, SCENE_SYSTEMS, EVERYONE | BIT(FUSED), PARTICLE,
     STAGES(pipeline, 1)},
    {"heavy", "64 steps of the logistic map a unit", 128 * K, SCENE_SYSTEMS, EVERYONE, ITERATOR,
     STAGES(logistic, 1), .life = even_steps},
    {"skewed", "456 steps for the first eighth, 8 for the rest", 128 * K, SCENE_SYSTEMS, EVERYONE,
     ITERATOR, STAGES(logistic, 1), .life = skewed_steps, .uneven = true},
    {"few", "few units, with many steps each", 512, SCENE_SYSTEMS, EVERYONE, ITERATOR,
     STAGES(logistic, 1), .life = many_steps},
    {"fragments", "move, over 1024 tables", 128 * K, SCENE_SYSTEMS, EVERYONE, MOVER,
     .tags = SCENE_MAX_TAGS, STAGES(move, 1)},
    {"tiny", "100 move systems", K, SCENE_SYSTEMS, EVERYONE | BIT(FUSED), MOVER, STAGES(move, 100)},
    {"idle", "move, with next to nothing to do", 16, SCENE_SYSTEMS, EVERYONE, MOVER,
     STAGES(move, 1)},
    {"toggle", "5% gain a module and 5% lose it, by commands", M, SCENE_TOGGLE,
     EVERYONE | BIT(FLECS_SPARSE), BODY, .life = due_at_random},
    {"churn", "10% are destroyed and each spawns a unit, by commands", M, SCENE_CHURN, EVERYONE,
     BODY, .life = due_at_random},
    {"emitter", "one chunk spawns 10%, and the oldest 10% are destroyed", M, SCENE_EMITTER, WORLDS,
     BODY, .life = due_in_turn},
    {"emitter-rows", "emitter, with many units a call", M, SCENE_EMITTER, WORLDS, BODY,
     .life = due_in_turn, .batched = true},
    {"create", "every unit, one call each, in a new world", M, SCENE_CREATE, WORLDS, BODY,
     .serial = true},
    {"look-up", "every unit's position, in random order", M, SCENE_LOOK_UP, WORLDS, BODY,
     .serial = true},
    {"look-up-many", "look-up, with many units a call", M, SCENE_LOOK_UP, WORLDS, BODY,
     .serial = true, .batched = true},
    {"destroy", "every unit, one call each", M, SCENE_DESTROY, WORLDS, BODY, .serial = true},
    {"scenery", "a million stay, and a fifth as many come and go", 1000000, .kind = SCENE_SCENERY},
    {"systems", "4000 systems, each with units of its own", 4000000, .kind = SCENE_MANY_SYSTEMS},
    {"loop", "a bare parallel loop of move, grain 512", 8 * K, SCENE_LOOP, ARRAYS, MOVER,
     STAGES(move, 1)},
    {"snapshot", "taking a snapshot of pipeline's world", M, SCENE_SNAPSHOT, BIT(MEMCPY), PARTICLE,
     STAGES(move, 1)},
    {"restore", "restoring that snapshot", M, SCENE_RESTORE, BIT(MEMCPY), PARTICLE,
     STAGES(move, 1)},
    {"rollback", "a snapshot in every frame, of units with lists", 20000, SCENE_ROLLBACK,
     .peers = BIT(MEMCPY)},
    {"hierarchy", "transforms down binary trees, 10 deep", M, SCENE_HIERARCHY, .peers = BIT(FLECS)},
    {"felling", "destroying those trees, by their roots", M, SCENE_FELLING, .peers = BIT(FLECS)},
#ifdef BENCH_EXAMPLES
    {"lj", "Lennard-Jones molecular dynamics", 32000, SIMULATION(MODEL_LJ, .frames = 100)},
    {"lj-1m", "lj, with a million atoms", 1000188, SIMULATION(MODEL_LJ, .frames = 20)},
    {"dam", "SPH in the plane, with an adaptive step", 20000,
     SIMULATION(MODEL_DAM, 50, 300, {.surge = 1})},
    {"dam-200k", "dam, at ten times the size", 200000, SIMULATION(MODEL_DAM, 10, 60, {.surge = 1})},
    {"grains", "friction, radii 1 to 10, inflow and outflow", 10000,
     SIMULATION(MODEL_GRAINS, 100, .frames = 1000)},
    {"grains-100k", "grains, at ten times the size", 100000,
     SIMULATION(MODEL_GRAINS, 50, .frames = 200)},
    {"plasma", "particle in cell on 64 by 64, with no FFT", 2 * M,
     SIMULATION(MODEL_PLASMA, 2, 20, {.nodes = 64})},
    {"plasma-1024", "plasma, on 1024 by 1024", 2 * M,
     SIMULATION(MODEL_PLASMA, 2, 20, {.nodes = 1024})},
    {"plasma-random", "plasma-1024, from units in random order", 2 * M,
     SIMULATION(MODEL_PLASMA, 0, 20, {.nodes = 1024, .shuffled = true})},
    {"polymer", "bead-spring chains, with bonds as links", 32000,
     SIMULATION(MODEL_POLYMER, 100, .frames = 100)},
    {"polymer-stiff", "polymer, with angles and at constant pressure", 32000,
     SIMULATION(MODEL_POLYMER, 100, 100, {.stiffness = 1.5, .pressure = 5})},
    {"epidemic", "messages for later frames, with 0.6% acting on average", 1000000,
     SIMULATION(MODEL_EPIDEMIC, 100, .frames = 400)},
    {"flock", "boids on a torus", 100000, SCENE_FLOCK, .period = 16},
    {"flock-1m", "flock, at ten times the size", 1000000, SCENE_FLOCK, .slow = true, .period = 16},
    {"wolves", "wolves, sheep and grass", 1000000, .kind = SCENE_WOLVES},
#endif
};

const size_t scene_count = COUNT_OF(scenes);

const struct scene *scene_find(const char *name) {
    for (size_t i = 0; i < scene_count; i++)
        if (strcasecmp(scenes[i].name, name) == 0) return &scenes[i];
    return NULL;
}

bool scene_is_example(const struct scene *scene) {
    return scene->kind == SCENE_SIMULATION || scene->kind == SCENE_FLOCK ||
           scene->kind == SCENE_WOLVES;
}

static bool uses_commands(const struct scene *scene) {
    return scene->kind == SCENE_TOGGLE || scene->kind == SCENE_CHURN ||
           scene->kind == SCENE_EMITTER;
}

bool scene_steps_kernels(const struct scene *scene) {
    return scene->kind == SCENE_SYSTEMS || uses_commands(scene);
}

size_t scene_warm_up(const struct scene *scene) {
    if (scene->kind == SCENE_FLOCK) return 100; /* the birds gather, to 20 neighbours each */
    return uses_commands(scene) || scene->kind == SCENE_SCENERY ? CYCLE + 1 : 1;
}

double scene_module_bytes(const struct scene *scene) {
    size_t bytes = scene->kind == SCENE_TOGGLE ? sizeof(Force) / 2 : 0;
    for (unsigned module = 0; module < MODULE_COUNT; module++)
        if (scene->modules & BIT(module)) bytes += module_sizes[module];
    return (double)bytes;
}

void scene_unit(const struct scene *scene, size_t index, size_t units, struct unit *unit) {
    const bool starts_with_force = scene->kind == SCENE_TOGGLE && scramble(~index) % 2;
    unit->modules = scene->modules | (starts_with_force ? BIT(FORCE) : 0);
    for (unsigned module = 0; module < LIFE; module++) {
        if (!(unit->modules & BIT(module))) continue;
        uint64_t bits = scramble(index * MODULE_COUNT + module);
        for (size_t axis = 0; axis < 3; axis++, bits >>= 16) /* strictly between 0 and 1 */
            unit->values[module].floats[axis] = ((float)(uint16_t)bits + 0.5F) / 65536;
    }
    unit->values[LIFE].life.value = scene->life ? scene->life(index, units) : 0;
}

void scene_shuffle(uint64_t *ids, size_t count) {
    for (size_t left = count; left > 1; left--) {
        const size_t chosen = scramble(left) % left;
        const uint64_t id = ids[chosen];
        ids[chosen] = ids[left - 1];
        ids[left - 1] = id;
    }
}

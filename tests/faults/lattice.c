#include "faults/lattice.h"

#include "harness/check.h"
#include "harness/dice.h"

typedef struct Site {
    double at[2];
} Site;

typedef struct Pull {
    double along[2];
} Pull;

typedef struct Girth {
    double radius;
} Girth;

typedef struct Heat {
    double value;
} Heat;

typedef struct Touch {
    uint32_t runs, stamps;
} Touch;

typedef struct Rope {
    weft_unit ends[2];
} Rope;

typedef struct Count {
    uint64_t value;
} Count;

typedef weft_unit Parent;
typedef uint64_t Sight;

WEFT_STATIC_MODULE(Site, .fields = WEFT_FIELDS(WEFT_FIELD(Site, at)));
WEFT_STATIC_MODULE(Pull, .fields = WEFT_FIELDS(WEFT_FIELD(Pull, along)));
WEFT_STATIC_MODULE(Girth);
WEFT_STATIC_MODULE(Heat, .fields = WEFT_FIELDS(WEFT_FIELD(Heat, value)));
WEFT_STATIC_MODULE(Touch);
WEFT_STATIC_MODULE(Rope, .ends = 2);
WEFT_STATIC_MODULE(Parent, .ends = 1, .cascades = true);
WEFT_STATIC_MODULE(Count, .reduction = WEFT_SUM, .fields = WEFT_FIELDS(WEFT_FIELD(Count, value)));
WEFT_STATIC_MODULE(Sight);
WEFT_STATIC_TAG(Young);
WEFT_STATIC_TAG(Close);
WEFT_STATIC_TAG(Around);

static const weft_module *const modules[] = {
    WEFT_TYPE(Site), WEFT_TYPE(Pull),   WEFT_TYPE(Girth), WEFT_TYPE(Heat),  WEFT_TYPE(Touch),
    WEFT_TYPE(Rope), WEFT_TYPE(Parent), WEFT_TYPE(Count), WEFT_TYPE(Sight), WEFT_TYPE(Young)};

enum { ROW = 70, NODES = 3 }; /* elders in a row of the lattice, which is one period long */

/* The lists of pairs last for two frames of this. */
static void glide(weft_chunk *chunk) {
    Site *sites = weft_write(chunk, Site);
    for (size_t i = 0; i < chunk->count; i++) sites[i].at[0] += 0.0625;
}

static void touch(weft_chunk *chunk) {
    Touch *touches = weft_write(chunk, Touch);
    double *push = weft_push(chunk, Pull);
    for (size_t k = 0; k < chunk->count; k++) {
        push[k] = 1;
        touches[k].runs++;
    }
}

static void rub(weft_chunk *chunk) {
    const uint32_t *ends = weft_end(chunk, 0);
    const Pull *pulls = weft_read_ends(chunk, Pull);
    Pull *sums = weft_add_to_ends(chunk, Pull);
    for (size_t k = 0; k < chunk->count; k++) sums[ends[k]].along[1] -= pulls[ends[k]].along[1] / 8;
    weft_deposit_at(chunk, WEFT_TYPE(Heat), &(size_t){1}, &(Heat){1}, 1);
}

static void haul(weft_chunk *chunk) {
    double *push = weft_push(chunk, Pull);
    for (size_t k = 0; push && k < chunk->count; k++) push[k] = -1;
}

static void warm(weft_chunk *chunk) {
    Heat *amounts = weft_deposit(chunk, Heat);
    for (size_t i = 0; amounts && i < chunk->count; i++) amounts[i].value = 1;
}

static void look(weft_chunk *chunk) {
    const Site *sites = weft_read(chunk, Site);
    const Heat *heat = weft_sample(chunk, Heat);
    Sight *sights = weft_write(chunk, Sight);
    for (size_t i = 0; heat && i < chunk->count; i++) {
        size_t ropes;
        weft_linked(chunk, chunk->units[i], Rope, &ropes);
        const weft_neighbours near =
            weft_nearest(chunk, WEFT_TYPE(Around), sites[i].at, 2, chunk->units[i]);
        sights[i] = fold(fold(ropes, heat[i].value > 2), near.count ? near.units[0] : 0);
        weft_partial(chunk, Count)->value += ropes;
    }
}

/* Each of the young has a child or dies, in turn, and its descendants die with it. */
static void breed(weft_chunk *chunk) {
    const Site *sites = weft_read(chunk, Site);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        if (chunk->frame % 4 == 3 && chunk->first + i == 1) weft_cmd_destroy(chunk, unit);
        if (chunk->frame % 2 || chunk->first + i > 1) continue;
        weft_cmd_spawn(chunk, WEFT_VALUE(Site, {{sites[i].at[0] + 0.25, sites[i].at[1]}}),
                       WEFT_DEFAULT(Girth), WEFT_DEFAULT(Young), WEFT_VALUE(Parent, unit));
        weft_cmd_spawn(chunk, WEFT_VALUE(Rope, {{unit, WEFT_NO_UNIT}}));
    }
}

static const weft_system_desc systems[] = {
    {.name = "glide", .run = glide, .priority = -1, .node = WEFT_NODE(WEFT_WRITES(Site))},
    {.name = "touch", .run = touch, .node = WEFT_NODE(WEFT_PAIRS(Touch), WEFT_ADDS_TO_ENDS(Pull))},
    {.name = "rub",
     .run = rub,
     .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_READS_ENDS(Pull), WEFT_ADDS_TO_ENDS(Pull),
                       WEFT_DEPOSITS(Heat))},
    {.name = "haul",
     .run = haul,
     .node = WEFT_NODE(WEFT_LINKS(Rope), WEFT_ADDS_TO_ENDS(Pull), WEFT_READS_ENDS(Girth),
                       WEFT_MAY_WRITE(Girth))},
    {.name = "warm", .run = warm, .node = WEFT_NODE(WEFT_DEPOSITS(Heat))},
    {.name = "look",
     .run = look,
     .node = WEFT_NODE(WEFT_SAMPLES(Heat), WEFT_WRITES(Sight), WEFT_NEAR(Around),
                       WEFT_LOOKS_UP(Rope), WEFT_ADDS_TO_RESOURCE(Count))},
    {.name = "breed",
     .run = breed,
     .spawns = true,
     .node = WEFT_NODE(WEFT_READS(Site), WEFT_WITH(Young))}};

static weft_status set_space(weft_world *world, double height) {
    return weft_space_set(world, &(weft_space){WEFT_TYPE(Site), WEFT_KIND_F64, 2,
                                               .high = {ROW, height}, .wraps = {true}});
}

static weft_status set_up(struct rig *rig, size_t call) {
    static const weft_pairs_desc touching = {
        .pairs = WEFT_TYPE(Touch), .range = 0.75, .radius = WEFT_TYPE(Girth), .skin = 0.3};
    static const weft_pairs_desc close = {.pairs = WEFT_TYPE(Close), .range = 1.25};
    weft_world *world = rig->world;
    switch (call) {
    case 0: rig->world = weft_world_create(&rig->desc); return status_of(rig->world);
    case 1: return set_space(world, 8);
    case 2: return weft_pairs_add(world, &touching);
    case 3: return weft_system_add(world, &systems[0]);
    case 4: return weft_system_add(world, &systems[1]);
    case 5: return weft_pairs_add(world, &close);
    case 6: return weft_mesh_add(world, &(weft_mesh_desc){WEFT_TYPE(Heat), {NODES, NODES}, 2});
    case 7: return weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Around), .radius = 2});
    default: return weft_system_add(world, &systems[call - 6]);
    }
}

/* Their ids are from 1 on, and their rows are in no order in space. */
static weft_status spawn_elders(struct rig *rig, size_t call) {
    (void)call;
    const weft_unit first =
        weft_spawn_many(rig->world, rig->units, WEFT_DEFAULT(Site), WEFT_VALUE(Girth, {0.25}),
                        WEFT_DEFAULT(Pull), WEFT_DEFAULT(Sight));
    for (size_t i = 0; first && i < rig->units; i++) {
        const size_t place = i * 1031 % rig->units, row = place / ROW;
        *weft_get(rig->world, first + i, Site) = (Site){{(double)(place % ROW), (double)row}};
    }
    return status_of(first);
}

static weft_status spawn_others(struct rig *rig, size_t call) {
    weft_world *world = rig->world;
    switch (call) {
    case 0: return weft_add(world, 1, WEFT_VALUE(Rope, {{1, 2}}));
    case 1:
        rig->hero = weft_spawn(world, WEFT_VALUE(Site, {{0.5, 0.5}}), WEFT_DEFAULT(Girth),
                               WEFT_DEFAULT(Young));
        return status_of(rig->hero);
    case 2: return status_of(weft_spawn(world, WEFT_VALUE(Parent, rig->hero)));
    default: return weft_set(world, 2, WEFT_VALUE(Rope, {{rig->hero, 1}}));
    }
}

static bool is_of_elders(weft_chunk *chunk, size_t row) {
    const struct rig *rig = chunk->context;
    return weft_end_units(chunk)[weft_end(chunk, 1)[row]] <= rig->units;
}

static void stamp_pairs(weft_chunk *chunk) {
    Touch *touches = weft_write(chunk, Touch);
    for (size_t k = 0; k < chunk->count; k++) touches[k].stamps = is_of_elders(chunk, k);
}

static void count_stamps(weft_chunk *chunk) {
    const Touch *touches = weft_read(chunk, Touch);
    for (size_t k = 0; k < chunk->count; k++)
        weft_partial(chunk, Count)->value += touches[k].stamps;
}

static weft_status stamp(struct rig *rig, size_t call) {
    (void)call;
    const weft_system_desc desc = {
        .name = "stamp", .run = stamp_pairs, .context = rig, .node = WEFT_NODE(WEFT_PAIRS(Touch))};
    const weft_status status = weft_run(rig->world, &desc);
    rig->stamped = status == WEFT_OK;
    return status;
}

static weft_status measure(const struct rig *rig, Count *stamps) {
    static const weft_system_desc desc = {.name = "count stamps",
                                          .run = count_stamps,
                                          .node =
                                              WEFT_NODE(WEFT_PAIRS(Touch), WEFT_REDUCES(Count))};
    return weft_measure(rig->world, &desc, WEFT_TYPE(Count), stamps);
}

static void check_nothing_is_lost(const struct rig *rig) {
    if (!rig->stamped) return;
    const size_t across = rig->units - (rig->units % ROW != 0);
    const size_t upwards = rig->units > ROW ? rig->units - ROW : 0;
    Count stamps;
    CHECK_OK(measure(rig, &stamps));
    CHECK(stamps.value == across + upwards, "%zu pairs have their values, not %zu",
          (size_t)stamps.value, across + upwards);
    CHECK(weft_has(rig->world, 1, WEFT_TYPE(Rope)), "a link between the living is lost");
    if (!rig->hero) return;
    const bool lives = weft_alive(rig->world, rig->hero);
    CHECK(weft_alive(rig->world, rig->hero + 1) == lives &&
              weft_has(rig->world, 2, WEFT_TYPE(Rope)) == lives,
          "a unit and the links to it do not share their fate");
}

static weft_status run(struct rig *rig, size_t call) {
    (void)call;
    return weft_step(rig->world);
}

static weft_status adjust(struct rig *rig, size_t call) {
    switch (call) {
    case 0: return weft_world_set_dt(rig->world, 0.125);
    case 1: return weft_world_set_seed(rig->world, 7);
    case 2: return set_space(rig->world, 9);
    case 3: return weft_world_trim(rig->world);
    default: return measure(rig, &(Count){0});
    }
}

/* A measurement that follows must build lists of its own. */
static weft_status outrun(struct rig *rig, size_t call) {
    (void)call;
    return weft_run(rig->world, &systems[0]);
}

static weft_status measure_now(struct rig *rig, size_t call) {
    (void)call;
    return measure(rig, &(Count){0});
}

static weft_status write_out(struct rig *rig, size_t call) {
    if (call) return weft_save(rig->world, rig->path);
    rig->snapshot = weft_snapshot_take(rig->world);
    return status_of(rig->snapshot);
}

static weft_status read_in(struct rig *rig, size_t call) {
    return call ? weft_snapshot_restore(rig->world, rig->snapshot)
                : weft_load(rig->world, rig->path, &rig->script->load);
}

static weft_status kill_hero(struct rig *rig, size_t call) {
    (void)call;
    return weft_destroy(rig->world, rig->hero);
}

static weft_status wind_down(struct rig *rig, size_t call) {
    rig->stamped = false;
    return call ? weft_world_trim(rig->world) : weft_destroy_all(rig->world);
}

static const struct step lattice_steps[] = {
    STEP(set_up, 6 + COUNT_OF(systems), CHANGES_NOTHING),
    STEP(spawn_elders, 1, CHANGES_NOTHING),
    STEP(spawn_others, 4, CHANGES_NOTHING),
    STEP(adjust, 3, CHANGES_NOTHING),
    STEP(run, 2, MAY_CHANGE),
    STEP(stamp, 1, MAY_CHANGE),
    STEP(run, 4, MAY_CHANGE),
    STEP(outrun, 3, MAY_CHANGE),
    STEP(measure_now, 1, CHANGES_NOTHING),
    STEP(adjust, 5, CHANGES_NOTHING),
    STEP(run, 2, MAY_CHANGE),
    STEP(write_out, 2, CHANGES_NOTHING),
    STEP(kill_hero, 1, CHANGES_NOTHING),
    STEP(run, 1, MAY_CHANGE),
    STEP(read_in, 2, CHANGES_NOTHING),
    STEP(run, 1, MAY_CHANGE),
    STEP(wind_down, 2, CHANGES_NOTHING),
    {0},
};

const struct script lattice_script = {
    lattice_steps, {modules, COUNT_OF(modules)}, check_nothing_is_lost};

static weft_status check_reordered(struct rig *rig, size_t call) {
    (void)call;
    static const weft_node node = WEFT_NODE(WEFT_WITHOUT(Rope));
    weft_chunk chunk = {0};
    CHECK(weft_family_next(weft_family_get(rig->world, &node), &chunk), "%s", weft_last_error());
    CHECK(chunk.units[1] != 2, "the rows are as they were spawned");
    return WEFT_OK;
}

static const struct step reordering_steps[] = {
    STEP(set_up, 5, CHANGES_NOTHING),
    STEP(spawn_elders, 1, CHANGES_NOTHING),
    STEP(spawn_others, 1, CHANGES_NOTHING),
    STEP(stamp, 1, IS_NOT_FAILED),
    STEP(run, 1, MAY_CHANGE),
    STEP(check_reordered, 1, IS_NOT_FAILED),
    {0},
};

const struct script reordering_script = {
    reordering_steps, {modules, COUNT_OF(modules)}, check_nothing_is_lost};

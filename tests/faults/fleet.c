#include "faults/fleet.h"

#include "harness/check.h"

#include <weft/json.h>

#include <string.h>

typedef struct Crate {
    uint8_t kind;
    uint32_t weight;
} Crate;
typedef struct Depth {
    uint32_t steps;
} Depth;
typedef Depth Order;

WEFT_LIST(Cargo, Crate, .fields = WEFT_FIELDS(WEFT_FIELD(Crate, kind), WEFT_FIELD(Crate, weight)));
WEFT_STATIC_MODULE(Depth, .fields = WEFT_FIELDS(WEFT_FIELD(Depth, steps)));
WEFT_STATIC_MODULE(Order);

enum {
    PREFAB = 1 /* the first unit */,
    HEAVY = 10000 /* crates, which need a page of their own */
};

static const weft_module *const modules[] = {WEFT_TYPE(weft_parent), WEFT_TYPE(weft_disabled),
                                             WEFT_TYPE(Note), WEFT_TYPE(Asleep)};

#define CARGO(count) WEFT_VALUE(Cargo, {NULL, count})
#define CHILD_OF(unit) WEFT_VALUE(weft_parent, {unit})

static void obey(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        Cargo *cargo = weft_write_row(chunk, i, Cargo);
        if (!weft_list_resize(chunk, WEFT_TYPE(Cargo), cargo, cargo->count + 1)) return;
        cargo->items[cargo->count - 1].kind = 1;
        weft_send_at(chunk, chunk->frame + 1 + i % 2, chunk->units[i], WEFT_DEFAULT(Order));
        const weft_unit escort = weft_cmd_clone(chunk, PREFAB);
        weft_cmd_set(chunk, escort, CHILD_OF(chunk->units[i]));
        if (chunk->frame % 2) weft_cmd_destroy(chunk, escort);
    }
}

static void weigh(weft_chunk *chunk) {
    Cargo *manifest = weft_write_resource(chunk, Cargo);
    weft_list_resize(chunk, WEFT_TYPE(Cargo), manifest, manifest->count + chunk->count);
}

static void descend(weft_chunk *chunk) {
    Depth *depths = weft_write(chunk, Depth);
    const Depth *above = weft_read_ends(chunk, Depth);
    const uint32_t *parents = weft_end(chunk, 0);
    for (size_t i = 0; i < chunk->count; i++) depths[i].steps = above[parents[i]].steps + 1;
}

static void ignore(weft_chunk *chunk) {
    (void)chunk;
}

static const weft_system_desc systems[] = {
    {"weigh", WEFT_NODE(WEFT_WHEN_CHANGED(Cargo), WEFT_WRITES_RESOURCE(Cargo)), .run = weigh},
    {"obey", WEFT_NODE(WEFT_WHEN_RECEIVES(Order), WEFT_WRITES(Cargo)), obey, .spawns = true},
    {"descend", WEFT_NODE(WEFT_WRITES(Depth), WEFT_READS_ENDS(Depth)), descend,
     .parents_first = true}};

static weft_status set_up(struct rig *rig, size_t call) {
    switch (call) {
    case 0: rig->world = weft_world_create(&rig->desc); return status_of(rig->world);
    case 1: return weft_state_add(rig->world, "laden", CARGO(2), CHILD_OF(PREFAB + 2));
    case 2: rig->sleepers = weft_family_get(rig->world, NULL); return status_of(rig->sleepers);
    case 3:
        return status_of(weft_observer_add(rig->sleepers, &(weft_observer_desc){.left = ignore}));
    default: return weft_system_add(rig->world, &systems[call - 4]);
    }
}

static weft_status spawn(struct rig *rig, size_t call) {
    weft_world *world = rig->world;
    if (call == 0) return status_of(weft_spawn(world, CARGO(1), WEFT_DEFAULT(weft_disabled)));
    if (call == 2)
        return status_of(weft_spawn_many(world, rig->units, CARGO(1), WEFT_DEFAULT(Depth)));
    Note note = note_make("turret");
    const weft_status status =
        status_of(weft_spawn(world, CHILD_OF(PREFAB), WEFT_VALUE(Note, note), WEFT_DEFAULT(Depth)));
    if (status != WEFT_OK) WEFT_TYPE(Note)->destroy(&note);
    return status;
}

/* Long enough that the search for a cycle goes down too. */
static weft_status chain(struct rig *rig, size_t call) {
    (void)call;
    rig->hero = PREFAB + 2;
    for (weft_unit unit = rig->hero + 2; unit < rig->hero + rig->units; unit++)
        CHECK_OK(weft_set(rig->world, unit, CHILD_OF(unit - 1)));
    return WEFT_OK;
}

static weft_status adjust(struct rig *rig, size_t call) {
    weft_world *world = rig->world;
    switch (call) {
    case 0: return weft_post_at(world, 0, rig->hero, WEFT_DEFAULT(Order));
    case 1: return weft_post_at(world, 2, rig->hero + 1, WEFT_DEFAULT(Order));
    case 2: return weft_set(world, rig->hero, CHILD_OF(rig->hero + rig->units - 1));
    case 3: return status_of(weft_clone(world, PREFAB, 2));
    case 4: return weft_family_shuffle(rig->sleepers);
    case 5: return weft_set(world, rig->hero, CARGO(HEAVY));
    case 6: return weft_add(world, PREFAB + 1, CARGO(HEAVY));
    case 7: return weft_resource_set(world, CARGO(HEAVY));
    case 8: return weft_state_set(world, PREFAB + 1, "laden");
    default: return weft_set(world, rig->hero, CARGO(1));
    }
}

static weft_status run(struct rig *rig, size_t call) {
    (void)call;
    return weft_step(rig->world);
}

static weft_status write_out(struct rig *rig, size_t call) {
    if (call == 0) return weft_save(rig->world, rig->path);
    if (rig->snapshot) return weft_snapshot_retake(rig->snapshot, rig->world);
    rig->snapshot = weft_snapshot_take(rig->world);
    return status_of(rig->snapshot);
}

static weft_status read_in(struct rig *rig, size_t call) {
    return call ? weft_snapshot_restore(rig->world, rig->snapshot)
                : weft_load(rig->world, rig->path, &rig->script->load);
}

static weft_status add_scene(struct rig *rig, size_t call) {
    static const char scene[] =
        "{\"resources\": {\"Cargo\": [{\"kind\": 2}]}, \"units\": [{\"id\": 1}, {\"modules\": "
        "{\"weft_parent\": {\"unit\": 1}, \"Cargo\": [{\"weight\": 3}, {}]}}]}";
    (void)call;
    return weft_json_parse(rig->world, scene, strlen(scene), NULL);
}

static weft_status wind_down(struct rig *rig, size_t call) {
    if (call == 0) return weft_world_trim(rig->world);
    return call == 1 ? weft_destroy(rig->world, rig->hero + 1) : weft_destroy_all(rig->world);
}

/* No link dangles or goes round. */
static void check_trees(const struct rig *rig) {
    weft_world *world = rig->world;
    const size_t units = world ? weft_world_stats(world).units : 0;
    for (weft_unit unit = 1; units && unit < 1000; unit++) {
        size_t steps = 0;
        for (const weft_parent *link = weft_peek(world, unit, weft_parent); link && link->unit;
             link = weft_peek(world, link->unit, weft_parent))
            CHECK(weft_alive(world, link->unit) && steps++ < units, "a tree is broken");
    }
}

static const struct step steps[] = {
    STEP(set_up, 4 + COUNT_OF(systems), CHANGES_NOTHING),
    STEP(spawn, 3, CHANGES_NOTHING),
    STEP(chain, 1, IS_NOT_FAILED),
    STEP(adjust, 5, CHANGES_NOTHING),
    STEP(run, 1, MAY_CHANGE),
    STEP(write_out, 2, CHANGES_NOTHING),
    STEP(adjust, 10, CHANGES_NOTHING),
    STEP(run, 2, MAY_CHANGE),
    STEP(write_out, 2, CHANGES_NOTHING),
    STEP(add_scene, 1, MAY_CHANGE),
    STEP(read_in, 2, CHANGES_NOTHING),
    STEP(run, 1, MAY_CHANGE),
    STEP(wind_down, 3, CHANGES_NOTHING),
    {0},
};

const struct script fleet_script = {steps, {modules, COUNT_OF(modules)}, check_trees};

/* A swarm's modules, its world, and its calls. */
#include "swarm/real.h"

#include "harness/check.h"

#include <string.h>

#define NUMBERS(title, T, kind, count, ...)                                                     \
    {                                                                                           \
        .name = title, .size = (count) * sizeof(T), .align = sizeof(T),                         \
        .fields = (const weft_field[]){{"all", kind, 0, (count) * sizeof(T)}, {0}}, __VA_ARGS__ \
    }
#define REALS(T, kind)                                                                           \
    {                                                                                            \
        [SPOT] = NUMBERS("Spot", T, kind, SWARM_AXES, ),                                         \
        [RADIUS] = NUMBERS("Radius", T, kind, 1, ),                                              \
        [PUSH] = NUMBERS("Push", T, kind, SWARM_AXES, ), [FELT] = NUMBERS("Felt", T, kind, 1, ), \
        [CHARGE] = NUMBERS("Charge", T, kind, 1, ),                                              \
        [HISTOGRAM] = NUMBERS("Histogram", T, kind, 1, )                                         \
    }

static const weft_module floats[SWARM_MODULES] = REALS(float, WEFT_KIND_F32);
static const weft_module doubles[SWARM_MODULES] = REALS(double, WEFT_KIND_F64);
static const weft_module others[SWARM_MODULES] = {
    [SUM] = NUMBERS("Sum", uint64_t, WEFT_KIND_U64, 1, ),
    [SEEN] = NUMBERS("Seen", uint64_t, WEFT_KIND_U64, 1, ),
    [TIE] = NUMBERS("Tie", weft_unit, WEFT_KIND_UNIT, 2, .ends = 2),
    [HINGE] = NUMBERS("Hinge", weft_unit, WEFT_KIND_UNIT, 3, .ends = 3, .cascades = true),
    [SHY] = {.name = "Shy"},
    [TOUCH] = NUMBERS("Touch", uint64_t, WEFT_KIND_U64, 1, .initial = &(const uint64_t){UNTOUCHED}),
    [CLOSE] = {.name = "Close"},
    [NEARBY] = {.name = "Nearby"},
    [CENSUS] = NUMBERS("Census", uint64_t, WEFT_KIND_U64, 1, .reduction = WEFT_SUM)};

static weft_status set_box(const struct swarm *swarm, struct swarm_box box) {
    const struct swarm_plan *plan = swarm->plan;
    weft_space space = {.position = swarm->modules[SPOT],
                        .kind = plan->narrow ? WEFT_KIND_F32 : WEFT_KIND_F64,
                        .dimensions = plan->dimensions};
    for (unsigned axis = 0; axis < plan->dimensions; axis++) {
        space.low[axis] = (double)box.low[axis];
        space.high[axis] = (double)(box.low[axis] + box.edge[axis]);
        space.wraps[axis] = plan->wraps[axis];
    }
    return weft_space_set(swarm->world, &space);
}

static void add_pairs_and_meshes(const struct swarm *swarm) {
    const struct swarm_plan *plan = swarm->plan;
    const weft_module *const *modules = swarm->modules;
    const weft_pairs_desc touch = {.pairs = modules[TOUCH],
                                   .members = {{{modules[SHY], WEFT_ACCESS_WITHOUT}}},
                                   .range = (double)plan->touch_range,
                                   .radius = plan->radii ? modules[RADIUS] : NULL,
                                   .skin = plan->skin};
    const weft_pairs_desc close = {.pairs = modules[CLOSE], .range = (double)plan->close_range};
    const weft_mesh_desc charge = {
        modules[CHARGE], {plan->nodes[0], plan->nodes[1], plan->nodes[2]}, plan->width};
    const weft_mesh_desc histogram = {.mesh = modules[HISTOGRAM], .nodes = {BINS, 1, 1}};
    CHECK_OK(weft_pairs_add(swarm->world, &touch));
    CHECK_OK(weft_pairs_add(swarm->world, &close));
    CHECK_OK(weft_mesh_add(swarm->world, &charge));
    CHECK_OK(weft_mesh_add(swarm->world, &histogram));
}

static void check_log_line(weft_status status, const char *message, void *context) {
    (void)context;
    CHECK(status == WEFT_NO_MEMORY || status == WEFT_NOT_FOUND, "the log has: %s", message);
}

weft_world *swarm_rebuild(struct swarm *swarm) {
    weft_world *old = swarm->world;
    for (size_t i = 0; i < SWARM_MODULES; i++)
        swarm->modules[i] = others[i].name        ? &others[i]
                            : swarm->plan->narrow ? &floats[i]
                                                  : &doubles[i];
    swarm->world =
        weft_world_create(&(weft_world_desc){.dt = 1,
                                             .pool = swarm->pool,
                                             .allocator = ledger_allocator(&swarm->ledger),
                                             .log = check_log_line});
    CHECK(swarm->world, "%s", weft_last_error());
    CHECK_OK(set_box(swarm, swarm->plan->box));
    add_pairs_and_meshes(swarm);
    swarm_add_systems(swarm);
    return old;
}

/* A mote's values, ready for a call. */
struct given {
    union {
        float narrow[SWARM_AXES];
        double wide[SWARM_AXES];
        uint64_t numbers[3];
    } parts[PARTS];
    weft_value values[PARTS]; /* of the parts that it has */
    size_t count;
};

static void give(const struct swarm *swarm, const struct swarm_call *call, size_t index,
                 struct given *given) {
    const struct mote mote = swarm_values(swarm->plan, call, index);
    memset(given, 0, sizeof *given);
    for (unsigned axis = 0; axis < SWARM_AXES; axis++)
        set_real(swarm, &given->parts[SPOT], axis, (double)mote.at[axis]);
    set_real(swarm, &given->parts[RADIUS], 0, (double)mote.radius);
    given->parts[SUM].numbers[0] = mote.sum;
    memcpy(&given->parts[TIE], mote.tie, sizeof mote.tie);
    memcpy(&given->parts[HINGE], mote.hinge, sizeof mote.hinge);
    for (enum part part = 0; part < PARTS; part++)
        if (call->verb == SWARM_SPAWN ? mote.has[part] : part == call->part)
            given->values[given->count++] =
                (weft_value){swarm->modules[part], part == SHY ? NULL : &given->parts[part]};
}

static weft_status note_birth(struct swarm *swarm, weft_unit parent, weft_unit child) {
    if (!child) return weft_last_status();
    const size_t index = count_up(&swarm->birth_count, 1);
    CHECK(index < swarm->most_births, "too many births");
    swarm->births[index] = (struct birth){parent, child};
    return WEFT_OK;
}

void swarm_command(struct swarm *swarm, weft_chunk *chunk, const struct swarm_call *command) {
    struct given given;
    give(swarm, command, 0, &given);
    switch (command->verb) {
    case SWARM_SPAWN:
        note_birth(swarm, command->unit, weft_cmd_spawn_values(chunk, given.values, given.count));
        break;
    case SWARM_DESTROY: weft_cmd_destroy(chunk, command->unit); break;
    case SWARM_SET: weft_cmd_set(chunk, command->unit, given.values[0]); break;
    default: weft_cmd_remove(chunk, command->unit, swarm->modules[command->part]);
    }
}

static weft_status spawn(struct swarm *swarm, const struct swarm_call *call) {
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < call->count && status == WEFT_OK; i++) {
        struct given given;
        give(swarm, call, i, &given);
        status =
            note_birth(swarm, i, weft_spawn_values(swarm->world, 1, given.values, given.count));
    }
    return status;
}

static weft_status poke(const struct swarm *swarm, weft_unit unit, weft_value value) {
    void *held = weft_get_raw(swarm->world, unit, value.module);
    if (!held) return weft_last_status();
    memcpy(held, value.data, value.module->size);
    return WEFT_OK;
}

weft_status swarm_call(struct swarm *swarm, const struct swarm_call *call) {
    weft_world *world = swarm->world;
    struct given given;
    give(swarm, call, 0, &given);
    swarm->call = call;
    atomic_store(&swarm->birth_count, 0);
    switch (call->verb) {
    case SWARM_SPAWN: return spawn(swarm, call);
    case SWARM_DESTROY: return weft_destroy(world, call->unit);
    case SWARM_SET: return weft_set(world, call->unit, given.values[0]);
    case SWARM_REMOVE: return weft_remove(world, call->unit, swarm->modules[call->part]);
    case SWARM_POKE: return poke(swarm, call->unit, given.values[0]);
    case SWARM_CLONE: return note_birth(swarm, 0, weft_clone(world, call->unit, call->count));
    case SWARM_DESTROY_ALL: return weft_destroy_all(world);
    case SWARM_RESIZE: return set_box(swarm, swarm_box_of(swarm->plan, call));
    case SWARM_SET_DT: return weft_world_set_dt(world, swarm_dt_of(call));
    case SWARM_SORT: return weft_grid_sort(world, swarm->modules[NEARBY]);
    case SWARM_MEASURE: return swarm_measure(swarm);
    case SWARM_STEP: return weft_step(world);
    }
    return WEFT_INVALID;
}

static void idle(weft_chunk *chunk) {
    (void)chunk;
}

weft_status swarm_sync(const struct swarm *swarm) {
    return weft_run(swarm->world, &(weft_system_desc){.name = "idle", .run = idle});
}

struct mote swarm_read(const struct swarm *swarm, weft_unit unit) {
    struct mote mote = {.id = unit, .alive = weft_alive(swarm->world, unit)};
    const void *values[PARTS];
    for (enum part part = 0; part < PARTS; part++) {
        mote.has[part] = weft_has(swarm->world, unit, swarm->modules[part]);
        values[part] = weft_peek_raw(swarm->world, unit, swarm->modules[part]);
    }
    for (unsigned axis = 0; axis < SWARM_AXES; axis++) {
        if (values[SPOT]) mote.at[axis] = (int64_t)get_real(swarm, values[SPOT], axis);
        if (values[PUSH]) mote.push[axis] = (int64_t)get_real(swarm, values[PUSH], axis);
    }
    if (values[RADIUS]) mote.radius = (int64_t)get_real(swarm, values[RADIUS], 0);
    if (values[FELT]) mote.felt = get_real(swarm, values[FELT], 0);
    if (values[SUM]) memcpy(&mote.sum, values[SUM], sizeof mote.sum);
    if (values[SEEN]) memcpy(&mote.seen, values[SEEN], sizeof mote.seen);
    if (values[TIE]) memcpy(mote.tie, values[TIE], sizeof mote.tie);
    if (values[HINGE]) memcpy(mote.hinge, values[HINGE], sizeof mote.hinge);
    return mote;
}

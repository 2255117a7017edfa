/* A town's immediate calls and commands. */
#include "town/town.h"

static void count_complaint(weft_status status, const char *message, void *context) {
    (void)message;
    count_up(&((struct town *)context)->complaints, status != WEFT_OK);
}

weft_status town_set_box(struct town *town, const struct box *box) {
    const struct plan *plan = town->plan;
    weft_space space = {.position = town->modules[SPOT],
                        .kind = plan->narrow ? WEFT_KIND_F32 : WEFT_KIND_F64,
                        .dimensions = plan->dimensions};
    for (unsigned axis = 0; axis < plan->dimensions; axis++) {
        space.low[axis] = (double)box->low[axis];
        space.high[axis] = (double)(box->low[axis] + box->edge[axis]);
        space.wraps[axis] = plan->wraps[axis];
        space.regions[axis] = plan->regions[axis];
    }
    return weft_space_set(town->world, &space);
}

static weft_status furnish(struct town *town) {
    weft_status status = town_set_box(town, &town->plan->box);
    for (size_t i = 0; i < TOWN_MODULES && status == WEFT_OK; i++)
        status = weft_world_learn(town->world, town->modules[i]);
    for (uint64_t state = 1; state <= STATES && status == WEFT_OK; state++)
        status = weft_state_add_values(town->world, town_states[state],
                                       &(weft_value){town->modules[MOOD], &state}, 1);
    return status == WEFT_OK ? town_add_systems(town) : status;
}

weft_status town_build(struct town *town) {
    town_choose_modules(town);
    town->world =
        rank_world(town->rank, &(weft_world_desc){.seed = town->plan->seed,
                                                  .pool = town->pool,
                                                  .allocator = ledger_allocator(&town->ledger),
                                                  .log = count_complaint,
                                                  .log_context = town});
    if (!town->world) return weft_last_status();
    const weft_status status = furnish(town);
    if (status == WEFT_OK) return WEFT_OK;
    weft_world_destroy(town->world);
    town->world = NULL;
    return status;
}

void town_note_birth(struct town *town, uint64_t number, weft_unit id) {
    if (!town->tape) return;
    const size_t index = count_up(&town->tape->birth_count, 1);
    CHECK(index < town->tape->room, "too many births");
    town->tape->births[index] = (struct birth){number, id};
}

struct values {
    struct column columns[PARTS];
    weft_value items[PARTS];
    size_t count;
};

static void make_values(const struct town *town, const struct call *call, size_t rows,
                        struct values *values) {
    for (size_t row = 0; row < rows; row++) {
        const struct person person = values_of(town->plan, call, row);
        values->count = 0;
        for (enum part part = SELF; part < PARTS; part++) {
            if (!person.has[part]) continue;
            const weft_module *module = town->modules[part];
            unsigned char *bytes = values->columns[part].bytes;
            town_write(town, part, person.values[part], bytes + row * module->size);
            values->items[values->count++] = (weft_value){module, module->size ? bytes : NULL};
        }
    }
}

static weft_status free_if_refused(struct values *values, weft_status status) {
    for (size_t i = 0; i < values->count && status != WEFT_OK; i++)
        if (values->items[i].module->destroy)
            values->items[i].module->destroy(values->columns[NOTE].bytes);
    return status;
}

static void command_spawn(struct town *town, weft_chunk *chunk, const struct call *call) {
    struct values values = {0};
    weft_unit ids[MOST_COPIES] = {0};
    make_values(town, call, call->count, &values);
    if (call->count == 1)
        ids[0] = weft_cmd_spawn_values(chunk, values.items, values.count);
    else
        weft_cmd_spawn_rows(chunk, call->count, values.items, values.count, ids);
    for (size_t i = 0; i < call->count; i++) town_note_birth(town, call->number + i, ids[i]);
    if (call->number % 3) return;
    weft_cmd_state(chunk, ids[0], town_states[1]);
    weft_cmd_rename(chunk, ids[0], town_names[name_of(call)]);
    weft_send(chunk, ids[0], (weft_value){town->modules[LETTER], &call->number});
}

void town_command(struct town *town, weft_chunk *chunk, const struct call *call) {
    const weft_unit unit = call->unit.id;
    const weft_value letter = {town->modules[LETTER], &call->number};
    struct values values = {0};
    if (call->verb == ADD || call->verb == SET) make_values(town, call, 1, &values);
    switch (call->verb) {
    case SPAWN: command_spawn(town, chunk, call); break;
    case DESTROY: weft_cmd_destroy(chunk, unit); break;
    case ADD: weft_cmd_add(chunk, unit, values.items[0]); break;
    case SET: weft_cmd_set(chunk, unit, values.items[0]); break;
    case REMOVE: weft_cmd_remove(chunk, unit, town->modules[call->part]); break;
    case RENAME: weft_cmd_rename(chunk, unit, town_names[name_of(call)]); break;
    case SET_STATE: weft_cmd_state(chunk, unit, town_states[state_of(call)]); break;
    case SEND: weft_send(chunk, recipient_of(call), letter); break;
    case SEND_LATER:
        weft_send_at(chunk, due_frame_of(call, chunk->frame), recipient_of(call), letter);
        break;
    default: weft_send(chunk, unit, (weft_value){town->modules[ALARM], &call->number});
    }
}

static weft_status born(struct town *town, const struct call *call, weft_unit first) {
    if (!first) return weft_last_status();
    town_note_birth(town, call->number, first);
    town->answer = fold(town->answer, first);
    return WEFT_OK;
}

static weft_status spawn(struct town *town, const struct call *call) {
    struct values values = {0};
    make_values(town, call, 1, &values);
    const weft_unit first = weft_spawn_values(town->world, call->count, values.items, values.count);
    const weft_status status = free_if_refused(&values, born(town, call, first));
    return status == WEFT_OK && call->verb == POPULATE ? town_scatter(town, first, call->count)
                                                       : status;
}

/* A named unit with no modules, which is then given those that all have. */
static weft_status create(struct town *town, const struct call *call) {
    const struct person person = values_of(town->plan, call, 0);
    const weft_unit unit = weft_unit_create(town->world, town_names[name_of(call)]);
    weft_status status = born(town, call, unit);
    for (enum part part = SELF; part < SPOT && status == WEFT_OK; part++) {
        struct column value;
        town_write(town, part, person.values[part], &value);
        status = weft_add(town->world, unit, (weft_value){town->modules[part], &value});
    }
    return status;
}

static weft_status give(struct town *town, const struct call *call) {
    struct values values = {0};
    make_values(town, call, 1, &values);
    return free_if_refused(&values, (call->verb == ADD ? weft_add : weft_set)(
                                        town->world, call->unit.id, values.items[0]));
}

weft_status town_change(struct town *town, const struct call *call) {
    weft_world *world = town->world;
    const weft_unit unit = call->unit.id;
    const weft_value letter = {town->modules[LETTER], &call->number};
    const struct box box = box_of(town->plan, call);
    switch (call->verb) {
    case DESTROY: return weft_destroy(world, unit);
    case ADD:
    case SET: return give(town, call);
    case REMOVE: return weft_remove(world, unit, town->modules[call->part]);
    case RENAME: return weft_rename(world, unit, town_names[name_of(call)]);
    case SET_STATE: return weft_state_set(world, unit, town_states[state_of(call)]);
    case SEND: return weft_post(world, recipient_of(call), letter);
    case SEND_LATER:
        return weft_post_at(world, due_frame_of(call, weft_world_stats(world).frames),
                            recipient_of(call), letter);
    case SEND_ALARM:
        return weft_post(world, unit, (weft_value){town->modules[ALARM], &call->number});
    case RESIZE: return town_set_box(town, &box);
    case CREATE: return create(town, call);
    default: return spawn(town, call);
    }
}

static weft_status clone(struct town *town, const struct call *call) {
    const weft_status status = town_stamp(town);
    if (status != WEFT_OK) return status;
    return born(town, call, weft_clone(town->world, call->unit.id, call->count));
}

/* Only the rank that has the unit finds it. */
static weft_status poke(struct town *town, const struct call *call) {
    void *spot = weft_get_raw(town->world, call->unit.id, town->modules[SPOT]);
    uint64_t at[AXES] = {0};
    rule_place(town->plan, call->number, at);
    if (spot) town_write(town, SPOT, at, spot);
    town->answer = rank_sum(town->rank, spot != NULL);
    return WEFT_OK;
}

static int compare_minds(const void *a, const void *b, void *context) {
    (void)context;
    return (int)(*(const uint64_t *)a % 16) - (int)(*(const uint64_t *)b % 16);
}

static weft_status reorder(struct town *town, const struct call *call) {
    if (call->verb == SORT && town->plan->features & GRID && call->number % 2)
        return weft_grid_sort(town->world, town->modules[SIGHT]);
    weft_family *family =
        weft_family_get(town->world, &(weft_node){{{town->modules[MIND], WEFT_ACCESS_READ}}});
    if (!family) return weft_last_status();
    return call->verb == SHUFFLE
               ? weft_family_shuffle(family)
               : weft_family_sort(family, town->modules[MIND], compare_minds, NULL);
}

weft_status town_call(struct town *town, const struct call *call) {
    town->call = call;
    town->answer = town->heard = 0;
    switch (call->verb) {
    case CLONE: return clone(town, call);
    case POKE: return poke(town, call);
    case DESTROY_ALL: return weft_destroy_all(town->world);
    case SORT:
    case SHUFFLE: return reorder(town, call);
    case RUN_GROUP: return weft_run_group(town->world, "errands", 0);
    case MEASURE: return town_measure(town, &town->answer);
    case SAVE: return weft_save(town->world, town->path);
    case STEP: return weft_step(town->world);
    default: return town_change(town, call);
    }
}

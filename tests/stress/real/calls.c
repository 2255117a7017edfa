/* Immediate calls. */
#include "real/real.h"

#include "harness/check.h"

static weft_status status_of(bool succeeded) {
    return succeeded ? WEFT_OK : weft_last_status();
}

static weft_status note_made(weft_unit *made, weft_unit unit) {
    *made = unit;
    return status_of(unit);
}

static weft_family *family_with(const struct real *real, const struct type *type) {
    return weft_family_get(real->world, &(weft_node){{{&type->module, WEFT_ACCESS_READ}}});
}

static weft_status poke(const struct real *real, const struct action *action) {
    const struct type *type = &real->plan->types[action->type];
    void *value = weft_get_raw(real->world, action->unit, &type->module);
    if (value) value_replace(type, value, action->number);
    return status_of(value);
}

static weft_status sweep(const struct real *real, const struct action *action) {
    const struct type *type = &real->plan->types[action->type];
    weft_family *family = family_with(real, type);
    for (weft_chunk chunk = {0}; family && weft_family_next(family, &chunk);) {
        char *column = weft_write_raw(&chunk, &type->module);
        for (size_t row = 0; row < chunk.count; row++)
            value_replace(type, column + row * type->module.size,
                          fold(action->number, chunk.units[row]));
    }
    return status_of(family);
}

static int compare_keys(const void *a, const void *b, void *type) {
    return (int)(value_read(type, a) % SORT_KEYS) - (int)(value_read(type, b) % SORT_KEYS);
}

static weft_status sort(const struct real *real, struct type *type) {
    weft_family *family = family_with(real, type);
    return family ? weft_family_sort(family, &type->module, compare_keys, type)
                  : weft_last_status();
}

static weft_status give_values(const struct real *real, const struct action *action,
                               weft_unit *made) {
    weft_world *world = real->world;
    struct arguments given;
    arguments_make(&given, real->plan, action);
    weft_status status;
    switch (action->verb) {
    case SPAWN:
        status =
            note_made(made, weft_spawn_values(world, action->count, given.values, given.count));
        break;
    case ADD: status = weft_add(world, action->unit, given.values[0]); break;
    case SET: status = weft_set(world, action->unit, given.values[0]); break;
    case SEND: status = weft_post(world, action->unit, given.values[0]); break;
    default: status = weft_resource_set(world, given.values[0]);
    }
    if (status != WEFT_OK) arguments_release(&given);
    return status;
}

static weft_status run_once(struct real *real, unsigned actor) {
    const weft_system_desc desc = real_system(real, actor);
    return weft_run(real->world, &desc);
}

static weft_status perform(struct real *real, const struct action *action, weft_unit *made) {
    weft_world *world = real->world;
    struct plan *plan = real->plan;
    const unsigned which = action->which;
    switch (action->verb) {
    case SPAWN:
    case ADD:
    case SET:
    case SEND:
    case SET_RESOURCE: return give_values(real, action, made);
    case DESTROY: return weft_destroy(world, action->unit);
    case REMOVE: return weft_remove(world, action->unit, &plan->types[action->type].module);
    case RENAME: return weft_rename(world, action->unit, label(which));
    case SET_STATE: return weft_state_set(world, action->unit, label(which));
    case CREATE: return note_made(made, weft_unit_create(world, label(which)));
    case CLONE: return note_made(made, weft_clone(world, action->unit, action->count));
    case POKE: return poke(real, action);
    case SWEEP: return sweep(real, action);
    case DESTROY_ALL: return weft_destroy_all(world);
    case SORT: return sort(real, &plan->types[action->type]);
    case GRID_SORT: return weft_grid_sort(world, &plan->types[GRID].module);
    case RUN: return run_once(real, which);
    case RUN_GROUP: return weft_run_group(world, label(which), action_dt(action));
    case ENABLE:
    case DISABLE:
        return weft_system_enable(world, plan->actors[which].name, action->verb == ENABLE);
    case SET_WORLD_STATE: return weft_world_state_set(world, label(which));
    case ADD_SYSTEM: return real_add(real, which);
    case REMOVE_SYSTEM: return real_remove(real, which);
    case TOGGLE_OBSERVER:
        return real->agents[which].observer ? real_remove(real, which) : real_add(real, which);
    case STEP: return weft_step(world);
    case ADVANCE: return weft_advance(world, (double)action->count * plan->dt, 0, NULL);
    case PLAY: return weft_play(world, &(weft_play_desc){.frames = action->count, .unpaced = true});
    }
    return WEFT_INVALID;
}

void real_call(struct real *real, const struct action *action) {
    struct record *record = tape_write(real->tape, EVENT_CALL, ACTORS);
    record->seen = perform(real, action, &record->unit);
}

void real_run_exclusive(weft_world *world, void *agent) {
    struct real *real = ((struct agent *)agent)->real;
    const struct actor *actor = ((struct agent *)agent)->actor;
    CHECK(world == real->world && pthread_equal(pthread_self(), real->stepping_thread),
          "%s is on a worker", actor->name);
    tape_write(real->tape, EVENT_CALL, actor->index);
    struct dice dice = exclusive_dice(real->scene, real->exclusive_runs++);
    for (int i = 0; i < EXCLUSIVE_CALLS; i++) {
        const struct action action =
            choose_call(real->scene, actor, &dice, weft_world_stats(world).units);
        real_call(real, &action);
    }
    if (actor->index == real->scene->failing) weft_world_fail(world, "as planned");
}

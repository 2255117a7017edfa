/* Immediate calls, in the model. */
#include "model/model.h"

#include "harness/check.h"

static weft_status spawn(struct model *model, const struct action *action, weft_unit first) {
    struct action one = *action;
    one.verb = SPAWN;
    for (one.unit = first; one.unit < first + action->count; one.unit++) model_edit(model, &one);
    return WEFT_OK;
}

static weft_status create(struct model *model, const struct action *action, weft_unit id) {
    if (model->named[action->which]) return WEFT_DUPLICATE;
    spawn(model, action, id);
    return model_edit(model, &(struct action){.verb = RENAME, .unit = id, .which = action->which});
}

static weft_status clone_unit(struct model *model, const struct action *action, weft_unit first) {
    const struct unit *original = model_find(model, action->unit);
    if (!original || !original->now.alive) return WEFT_NOT_FOUND;
    struct body body = original->now;
    body.name = 0;
    for (size_t i = 0; i < action->count; i++)
        *model_touch(model, model_bear(model, first + i)) = body;
    return WEFT_OK;
}

static weft_status overwrite(struct model *model, struct unit *unit, unsigned type,
                             uint64_t number) {
    if (!unit || !(unit->now.types & BIT(type))) return WEFT_NOT_FOUND;
    model_touch(model, unit)->numbers[type] = type_fit(&model->plan->types[type], number);
    return WEFT_OK;
}

static weft_status for_every_unit(struct model *model, const struct action *action) {
    for (size_t i = 0; i < model->units.count; i++) {
        struct unit *unit = &model->units.items[i];
        if (action->verb == SWEEP)
            overwrite(model, unit, action->type, fold(action->number, unit->id));
        else
            model_edit(model, &(struct action){.verb = DESTROY, .unit = unit->id});
    }
    return WEFT_OK;
}

static weft_status set_world_state(struct model *model, unsigned state) {
    if (state == STATES) return WEFT_NOT_FOUND;
    const uint32_t *states = model->plan->world_states;
    for (unsigned i = 0; i < MAX_SYSTEMS; i++)
        for (unsigned listing = 0; listing < STATES; listing++)
            if (states[listing] & BIT(i)) model->seats[i].enabled = states[state] & BIT(i);
    model->world_state = state;
    return WEFT_OK;
}

static weft_status change_seat(struct model *model, enum verb verb, unsigned actor) {
    struct seat *seat = &model->seats[actor];
    if (verb == ADD_SYSTEM && seat->added) return WEFT_DUPLICATE;
    if (verb == ADD_SYSTEM || (verb == TOGGLE_OBSERVER && !seat->added)) {
        seat->added = ++model->clock;
        seat->enabled = true;
        seat->inbox.count = 0;
        if (verb == TOGGLE_OBSERVER) model_introduce(model, &model->plan->actors[actor]);
        return WEFT_OK;
    }
    if (!seat->added) return WEFT_NOT_FOUND;
    if (verb == ENABLE || verb == DISABLE)
        seat->enabled = verb == ENABLE;
    else
        seat->added = 0;
    return WEFT_OK;
}

static bool has_something_to_play(const struct model *model) {
    for (size_t i = 0; i < model->units.count; i++)
        if (model->units.items[i].now.types) return true;
    for (unsigned i = 0; i < MAX_SYSTEMS; i++) {
        const struct actor *actor = &model->plan->actors[i];
        if (model->seats[i].added && model->seats[i].enabled && !actor->group && !actor->has_rows &&
            actor->role != ROLE_GRID)
            return true;
    }
    return false;
}

static weft_status run_frames(struct model *model, const struct action *action) {
    if (action->verb == PLAY && !has_something_to_play(model)) return WEFT_EMPTY;
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < action->count && status == WEFT_OK; i++) status = model_step(model);
    return status;
}

static weft_status perform(struct model *model, const struct action *action, weft_unit made) {
    const struct plan *plan = model->plan;
    const double dt = action_dt(action);
    switch (action->verb) {
    case SPAWN: return spawn(model, action, made);
    case DESTROY:
    case ADD:
    case SET:
    case REMOVE:
    case RENAME:
    case SET_STATE: return model_edit(model, action);
    case SEND: model_deliver(model, action); return WEFT_OK;
    case CREATE: return create(model, action, made);
    case CLONE: return clone_unit(model, action, made);
    case POKE:
        return overwrite(model, model_find(model, action->unit), action->type, action->number);
    case SWEEP:
    case DESTROY_ALL: return for_every_unit(model, action);
    case SET_RESOURCE:
        model->resources[action->type] = action_number(plan, action, action->type);
        return WEFT_OK;
    case SORT:
    case GRID_SORT: model->shuffled = true; return WEFT_OK;
    case RUN: return model_run(model, BIT(action->which), plan->dt);
    case RUN_GROUP: return model_run_group(model, action->which, dt > 0 ? dt : plan->dt);
    case SET_WORLD_STATE: return set_world_state(model, action->which);
    case ENABLE:
    case DISABLE:
    case ADD_SYSTEM:
    case REMOVE_SYSTEM:
    case TOGGLE_OBSERVER: return change_seat(model, action->verb, action->which);
    case STEP:
    case ADVANCE:
    case PLAY: return run_frames(model, action);
    }
    return WEFT_INVALID;
}

void model_call(struct model *model, const struct action *action) {
    const struct record *result = tape_read(model->tape, EVENT_CALL, ACTORS);
    const weft_status status = perform(model, action, result->unit);
    CHECK(status == result->seen, "weft_%s gave status %d, and the model %d",
          verb_name(action->verb), (int)result->seen, (int)status);
    model_sync(model);
}

/* Structural changes, one at a time, and the observers that hear of their net effect. */
#include "model/model.h"

#include <weft/messages.h>

#include <stdlib.h>

static void give(struct body *body, unsigned type, uint64_t number) {
    body->types |= BIT(type);
    body->numbers[type] = number;
}

static weft_status rename_body(struct model *model, struct body *body, weft_unit id,
                               unsigned name) {
    if (name && model->named[name] && model->named[name] != id) return WEFT_DUPLICATE;
    model->named[body->name] = WEFT_NO_UNIT;
    if (name) model->named[name] = id;
    body->name = name;
    return WEFT_OK;
}

static void change_state(const struct plan *plan, struct body *body, unsigned state) {
    const struct state_plan *from = &plan->states[body->state], *to = &plan->states[state];
    body->types &= ~(from->types & ~to->types);
    for (unsigned type = 0; type < UNIT_TYPES; type++) {
        const bool shared = (from->types & BIT(type)) && from->numbers[type] == to->numbers[type];
        if ((to->types & BIT(type)) && !shared) give(body, type, to->numbers[type]);
    }
    body->state = state;
}

weft_status model_edit(struct model *model, const struct action *action) {
    const struct plan *plan = model->plan;
    struct unit *unit =
        (action->verb == SPAWN ? model_bear(model, action->unit) : model_find(model, action->unit));
    if (!unit || !unit->next.alive) return WEFT_NOT_FOUND;
    struct body *body = model_touch(model, unit);
    const bool has = body->types & BIT(action->type);
    switch (action->verb) {
    case SPAWN:
        for (unsigned type = 0; type < UNIT_TYPES; type++)
            if (action->types & BIT(type)) give(body, type, action_number(plan, action, type));
        return WEFT_OK;
    case DESTROY:
        model->named[body->name] = WEFT_NO_UNIT;
        *body = (struct body){.alive = false};
        return WEFT_OK;
    case ADD:
    case SET:
        if (has && action->verb == ADD) return WEFT_DUPLICATE;
        give(body, action->type, action_number(plan, action, action->type));
        return WEFT_OK;
    case REMOVE: body->types &= ~BIT(action->type); return has ? WEFT_OK : WEFT_NOT_FOUND;
    case RENAME: return rename_body(model, body, unit->id, action->which);
    default:
        if (action->which == STATES) return WEFT_NOT_FOUND;
        change_state(plan, body, action->which);
        return WEFT_OK;
    }
}

void model_deliver(struct model *model, const struct action *action) {
    const struct unit *unit = model_find(model, action->unit);
    if (action->unit != WEFT_EVERYONE && !(unit && unit->next.alive)) return;
    const struct letter letter = {action->unit, action->type,
                                  action_number(model->plan, action, action->type)};
    bool matched = false;
    for (unsigned i = 0; i < MAX_SYSTEMS; i++) {
        struct seat *seat = &model->seats[i];
        const struct actor *actor = &model->plan->actors[i];
        if (!seat->added || !seat->enabled || !(actor->receives & BIT(action->type))) continue;
        list_push(&seat->inbox, letter);
        matched |= !unit || !actor->has_rows || actor_selects(actor, unit->next.types);
    }
    model->unmatched += !matched;
}

static bool selected(const struct actor *actor, const struct body *body) {
    return body->alive && actor_selects(actor, body->types);
}

/* It serves for leaving before the two bodies change places, and for entering after. */
static bool is_member_now_only(const struct actor *actor, const struct unit *unit) {
    return selected(actor, &unit->now) && !selected(actor, &unit->next);
}

static const struct actor *observer_after(const struct model *model, const struct actor *last) {
    const uint64_t since = last ? model->seats[last->index].added : 0;
    const struct actor *found = NULL;
    for (unsigned i = MAX_SYSTEMS; i < ACTORS; i++) {
        const uint64_t added = model->seats[i].added;
        if (added > since && (!found || added < model->seats[found->index].added))
            found = &model->plan->actors[i];
    }
    return found;
}

static void tell_observers(struct model *model, enum event event) {
    for (const struct actor *actor = NULL; (actor = observer_after(model, actor));) {
        size_t count = 0;
        for (size_t i = 0; i < model->touched.count; i++)
            count += is_member_now_only(actor, &model->units.items[model->touched.items[i]]);
        model_visit(model, actor, event, count, is_member_now_only);
    }
}

static void settle(struct model *model) {
    tell_observers(model, EVENT_LEFT);
    for (size_t i = 0; i < model->touched.count; i++) {
        struct unit *unit = &model->units.items[model->touched.items[i]];
        const struct body old = unit->now, new = unit->next;
        unit->now = new;
        unit->next = old;
        model->population = model->population + new.alive - old.alive;
        model->shuffled |=
            old.alive && (!new.alive || old.types != new.types || old.state != new.state);
        if (unit->id > model->highest) model->highest = unit->id;
    }
    tell_observers(model, EVENT_ENTERED);
    for (size_t i = 0; i < model->touched.count; i++) {
        struct unit *unit = &model->units.items[model->touched.items[i]];
        unit->next = unit->now;
        unit->touched = false;
    }
    model->touched.count = 0;
}

void model_sync(struct model *model) {
    settle(model);
    while (model->commands.count) {
        const struct action *commands = model->commands.items;
        for (size_t i = 0; i < model->commands.count; i++) {
            if (commands[i].verb == SEND) continue;
            if (model_edit(model, &commands[i]) == WEFT_OK)
                model->applied++;
            else
                model->skipped++;
        }
        for (size_t i = 0; i < model->commands.count; i++)
            if (commands[i].verb == SEND) model_deliver(model, &commands[i]);
        model->commands.count = 0;
        settle(model);
    }
}

void model_introduce(struct model *model, const struct actor *observer) {
    model_visit(model, observer, EVENT_ENTERED, model_count_members(model, observer),
                model_is_member);
    model_sync(model);
}

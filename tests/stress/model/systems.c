/* Running systems, each to its end before the next. */
#include "model/model.h"

#include <string.h>

static bool comes_before(const struct model *model, const struct actor *a, const struct actor *b) {
    if (a->phase != b->phase) return a->phase < b->phase;
    if (a->priority != b->priority) return a->priority < b->priority;
    if (a->role == ROLE_START) return b->role != ROLE_START || strcmp(a->name, b->name) < 0;
    return b->role != ROLE_START && model->seats[a->index].added < model->seats[b->index].added;
}

static size_t put_in_order(const struct model *model, uint32_t systems,
                           const struct actor **order) {
    size_t count = 0;
    for (unsigned i = 0; i < MAX_SYSTEMS; i++) {
        if (!(systems & BIT(i))) continue;
        const struct actor *actor = &model->plan->actors[i];
        size_t at = count++;
        for (; at > 0 && comes_before(model, actor, order[at - 1]); at--) order[at] = order[at - 1];
        order[at] = actor;
    }
    return count;
}

static void rebuild_grid(struct model *model, const struct actor *actor) {
    const unsigned carry = model->plan->grid.carry;
    model->grid.count = 0;
    for (size_t i = 0; i < model->units.count; i++) {
        const struct unit *unit = &model->units.items[i];
        if (!model_is_member(actor, unit)) continue;
        const uint64_t carried = carry == GRID ? 0 : unit->now.numbers[carry];
        list_push(&model->grid, (struct member){unit->id, unit->now.numbers[PLACE], carried});
    }
}

static bool run_exclusive(struct model *model, const struct actor *actor) {
    tape_read(model->tape, EVENT_CALL, actor->index);
    struct dice dice = exclusive_dice(model->scene, model->exclusive_runs++);
    for (int i = 0; i < EXCLUSIVE_CALLS; i++) {
        const struct action action = choose_call(model->scene, actor, &dice, model->population);
        model_call(model, &action);
    }
    return actor->index != model->scene->failing;
}

static bool run_rows(struct model *model, const struct actor *actor) {
    for (unsigned i = 0; i < actor->term_count; i++)
        if (actor->terms[i].access == WEFT_ACCESS_REDUCE)
            model->resources[TALLY] = model->plan->types[TALLY].initial;
    const size_t rows = actor->has_rows ? model_count_members(model, actor) : 1;
    return model_visit(model, actor, EVENT_ROW, rows, model_is_member);
}

static bool has_sync_point_between(const struct actor *a, const struct actor *b) {
    return a->phase != b->phase || a->role == ROLE_EXCLUSIVE || b->role == ROLE_EXCLUSIVE;
}

weft_status model_run(struct model *model, uint32_t systems, double dt) {
    const struct actor *order[MAX_SYSTEMS];
    const size_t count = put_in_order(model, systems, order);
    const double outer_dt = model->dt;
    model->dt = dt;
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        const struct actor *actor = order[i];
        if (actor->role == ROLE_EXCLUSIVE)
            sound = run_exclusive(model, actor);
        else if (actor->role == ROLE_GRID)
            rebuild_grid(model, actor);
        else
            sound &= run_rows(model, actor);

        if (i + 1 < count && !has_sync_point_between(actor, order[i + 1])) continue;
        if (!sound) break;
        model_sync(model);
    }
    model->commands.count = 0;
    model->dt = outer_dt;
    return sound ? WEFT_OK : WEFT_FAILED;
}

weft_status model_run_group(struct model *model, unsigned group, double dt) {
    uint32_t members = 0, due = 0;
    for (unsigned i = 0; i < MAX_SYSTEMS; i++) {
        const struct actor *actor = &model->plan->actors[i];
        if (!model->seats[i].added || actor->group != group) continue;
        members |= BIT(i);
        if (model->seats[i].enabled && (!actor->every || model->frame % actor->every == 0))
            due |= BIT(i);
    }
    return members || !group ? model_run(model, due, dt) : WEFT_NOT_FOUND;
}

weft_status model_step(struct model *model) {
    const weft_status status = model_run_group(model, 0, model->plan->dt);
    model->frame += status == WEFT_OK;
    return status;
}

/* The model's answer to each thing that a row can do. */
#include "model/model.h"

#include "harness/check.h"

#include <inttypes.h>
#include <stdlib.h>

struct row {
    struct visit visit;
    struct model *model;
    struct unit *unit; /* NULL if the system has no rows */
    /* For each type received, a digest of each unit's messages. */
    uint64_t *mail[UNIT_TYPES];
    bool *failed;
};

static const struct row *row_of(const struct visit *visit) {
    return (const struct row *)visit;
}

static uint64_t survey_unit(const struct unit *unit) {
    const struct body body = unit ? unit->now : (struct body){.alive = false};
    return digest_unit(body.alive, body.name, body.state);
}

static uint64_t survey(const struct visit *visit, const struct probe *probe) {
    const struct model *model = row_of(visit)->model;
    const double dt = visit->actor->role == ROLE_OBSERVER ? model->plan->dt : model->dt;
    const uint64_t time = digest_time(model->frame, (double)model->frame * model->plan->dt, dt);
    return fold(fold(time, survey_unit(row_of(visit)->unit)),
                survey_unit(model_find(model, probe->other)));
}

static uint64_t number_of(const struct unit *unit, unsigned type) {
    return unit && (unit->now.types & BIT(type)) ? unit->now.numbers[type] : ABSENT;
}

static int64_t nearest_image(int64_t offset, int64_t period) {
    if (!period) return offset;
    offset = (offset % period + period) % period;
    return 2 * offset > period ? offset - period : offset;
}

static uint64_t sense_neighbours(const struct model *model, weft_unit except,
                                 const struct probe *probe) {
    const struct grid_plan *grid = &model->plan->grid;
    uint64_t sum = 0;
    for (size_t i = 0; i < model->grid.count; i++) {
        const struct member *member = &model->grid.items[i];
        int64_t offset[AXES] = {0}, distance2 = 0;
        for (unsigned axis = 0; axis < grid->dimensions; axis++) {
            offset[axis] = nearest_image(place_coordinate(member->place, axis) -
                                             place_coordinate(probe->place, axis),
                                         grid->period[axis]);
            distance2 += offset[axis] * offset[axis];
        }
        if (member->id != except && distance2 <= probe->radius * probe->radius)
            sum += digest_neighbour(member->id, offset, distance2, member->carried);
    }
    return sum;
}

static uint64_t sense_inbox(const struct row *row, weft_unit to, unsigned type) {
    const struct seat *seat = &row->model->seats[row->visit.actor->index];
    uint64_t digest = 0;
    for (size_t i = 0; i < seat->inbox.count; i++) {
        const struct letter *letter = &seat->inbox.items[i];
        if (letter->to == to && letter->type == type) digest = fold(digest, letter->number);
    }
    return digest;
}

static uint64_t sense(const struct visit *visit, struct term term, const struct probe *probe) {
    const struct row *row = row_of(visit);
    const struct model *model = row->model;
    switch (term.access) {
    case WEFT_ACCESS_READ:
    case WEFT_ACCESS_WRITE:
    case WEFT_ACCESS_MAY_READ:
    case WEFT_ACCESS_MAY_WRITE: return number_of(row->unit, term.type);
    case WEFT_ACCESS_LOOK_UP: return number_of(model_find(model, probe->other), term.type);
    case WEFT_ACCESS_READ_RESOURCE:
    case WEFT_ACCESS_WRITE_RESOURCE: return model->resources[term.type];
    case WEFT_ACCESS_NEAR:
        return probe->searches ? sense_neighbours(model, visit->record->unit, probe) : 0;
    case WEFT_ACCESS_RECEIVE:
        return fold(row->unit ? row->mail[term.type][row->unit - model->units.items] : 0,
                    probe->searches ? sense_inbox(row, probe->addressee, term.type) : 0);
    default: return 0;
    }
}

static void affect(const struct visit *visit, struct term term, uint64_t number) {
    const struct row *row = row_of(visit);
    uint64_t *resource = &row->model->resources[term.type];
    const size_t cell = board_cell(visit->record->index);
    number = type_fit(&row->model->plan->types[term.type], number);
    if (term.access == WEFT_ACCESS_WRITE || term.access == WEFT_ACCESS_MAY_WRITE)
        row->unit->now.numbers[term.type] = row->unit->next.numbers[term.type] = number;
    if (term.access == WEFT_ACCESS_WRITE_RESOURCE) *resource = number;
    if (term.access == WEFT_ACCESS_FILL_RESOURCE && cell < sizeof *resource)
        ((unsigned char *)resource)[cell] = (unsigned char)number;
    if (term.access == WEFT_ACCESS_REDUCE) *resource = tally_combine(*resource, number);
}

static weft_unit command(const struct visit *visit, const struct action *action, unsigned slot) {
    struct action kept = *action;
    for (size_t i = 0; i < action->count; i++) {
        if (action->verb == SPAWN)
            kept.unit = action->count > 1 ? visit->record->litter[i] : visit->record->spawned[slot];
        list_push(&row_of(visit)->model->commands, kept);
    }
    return action->verb == SPAWN ? kept.unit : WEFT_NO_UNIT;
}

static void fail(const struct visit *visit) {
    *row_of(visit)->failed = true;
}

static void sort_mail(struct row *row) {
    const struct model *model = row->model;
    const struct seat *seat = &model->seats[row->visit.actor->index];
    for (unsigned type = 0; type < UNIT_TYPES; type++) {
        if (!(row->visit.actor->receives & BIT(type))) continue;
        uint64_t *mail = row->mail[type] = checked_calloc(model->units.count, sizeof *mail);
        for (size_t i = 0; i < seat->inbox.count; i++) {
            const struct letter *letter = &seat->inbox.items[i];
            const struct unit *to = model_find(model, letter->to);
            if (!to || letter->type != type) continue;
            mail[to - model->units.items] = fold(mail[to - model->units.items], letter->number);
        }
    }
}

/* Puts a system's rows in NodeList order. Only a parallel system may have run them in another. */
static struct record *take_rows(struct model *model, const struct actor *actor, enum event event,
                                size_t count) {
    struct record *records = checked_calloc(count, sizeof *records);
    for (size_t i = 0; i < count; i++) {
        const struct record *record = tape_read(model->tape, event, actor->index);
        const size_t at = event == EVENT_ROW ? record->index : i;
        CHECK(at < count && !records[at].unit && (at == i || !actor->serial),
              "%s got row %zu of %zu twice, or out of turn", actor->name, at, count);
        records[at] = *record;
    }
    return records;
}

bool model_visit(struct model *model, const struct actor *actor, enum event event, size_t count,
                 row_filter *belongs) {
    static const struct side side = {survey, sense, affect, command, fail};
    bool failed = false;
    struct row row = {.visit = {&side, model->scene, actor, NULL, model->population},
                      .model = model,
                      .failed = &failed};
    struct record *records = take_rows(model, actor, event, count);
    const uint64_t walk = ++model->clock;
    sort_mail(&row);
    for (size_t i = 0; i < count; i++) {
        const weft_unit id = records[i].unit;
        row.visit.record = &records[i];
        row.unit = model_find(model, id);
        if (actor->has_rows) {
            CHECK(row.unit && belongs(actor, row.unit) && row.unit->met != walk,
                  "%s should not have met unit %" PRIu64 " at row %zu", actor->name, id, i);
            row.unit->met = walk;
        }
        CHECK(i == 0 || records[i].drawn != records[i - 1].drawn, "two units drew one number");
        CHECK(behave(&row.visit) == records[i].seen,
              "%s read something else than the model for unit %" PRIu64 ", at row %zu of %zu",
              actor->name, id, i, count);
    }
    for (unsigned type = 0; type < UNIT_TYPES; type++) free(row.mail[type]);
    free(records);
    model->seats[actor->index].inbox.count = 0;
    return !failed;
}

bool model_is_member(const struct actor *actor, const struct unit *unit) {
    return unit->now.alive && actor_selects(actor, unit->now.types);
}

size_t model_count_members(const struct model *model, const struct actor *actor) {
    size_t count = 0;
    for (size_t i = 0; i < model->units.count; i++)
        count += model_is_member(actor, &model->units.items[i]);
    return count;
}

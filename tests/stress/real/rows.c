/* The callbacks of systems and observers. */
#include "real/real.h"

#include "harness/check.h"

#include <string.h>

struct row {
    struct visit visit;
    weft_chunk *chunk;
    size_t row;
};

static const struct row *row_of(const struct visit *visit) {
    return (const struct row *)visit;
}

static const struct type *type_of(const struct visit *visit, unsigned type) {
    return &visit->scene->plan->types[type];
}

static uint64_t read_item(const struct type *type, const void *values, size_t index) {
    if (!values) return ABSENT;
    if (type->form == FORM_TAG) return 0;
    const char *value = (const char *)values + index * type->module.size;
    CHECK((uintptr_t)value % type->module.align == 0, "a value of %s is not aligned", type->name);
    return value_read(type, value);
}

static uint64_t survey_unit(const weft_chunk *chunk, weft_unit unit) {
    return digest_unit(weft_exists(chunk, unit), label_number(weft_name_of(chunk, unit)),
                       label_number(weft_state_of(chunk, unit)));
}

static uint64_t survey(const struct visit *visit, const struct probe *probe) {
    const weft_chunk *chunk = row_of(visit)->chunk;
    const uint64_t time = digest_time(chunk->frame, chunk->time, chunk->dt);
    return fold(fold(time, survey_unit(chunk, visit->record->unit)),
                survey_unit(chunk, probe->other));
}

static uint64_t sense_column(const struct row *row, const struct type *type) {
    const struct actor *actor = row->visit.actor;
    const void *column = weft_read_raw(row->chunk, &type->module);
    CHECK(!column == !weft_chunk_has(row->chunk, &type->module), "weft_chunk_has is wrong");
    if (type->form != FORM_TAG && actor->role != ROLE_OBSERVER &&
        (!actor->grain || actor->grain >= 64))
        CHECK((uintptr_t)column % 64 == 0, "a column of %s is not aligned", type->name);
    return read_item(type, column, row->row);
}

static uint64_t sense_inbox(const weft_chunk *chunk, weft_unit unit, const struct type *type) {
    size_t count = SIZE_MAX;
    const void *messages = weft_inbox_raw(chunk, unit, &type->module, &count);
    CHECK(!messages == !count, "an inbox of %zu messages is at %p", count, messages);
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) digest = fold(digest, read_item(type, messages, i));
    return digest;
}

static double coordinate_at(weft_kind kind, const void *array, size_t index) {
    return kind == WEFT_KIND_F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

static uint64_t sense_neighbours(const struct row *row, const struct probe *probe) {
    const struct plan *plan = row->visit.scene->plan;
    const weft_kind kind = plan->types[PLACE].coordinate;
    struct record *record = row->visit.record;
    struct value point;
    value_make(&plan->types[PLACE], point.bytes, probe->place);
    const weft_neighbours near = weft_near(row->chunk, &plan->types[GRID].module, point.bytes,
                                           (double)probe->radius * PLACE_STEP, record->unit);
    uint64_t sum = 0;
    for (size_t i = 0; i < near.count; i++) {
        int64_t offset[AXES] = {0};
        for (unsigned axis = 0; axis < plan->grid.dimensions; axis++)
            offset[axis] = (int64_t)(coordinate_at(kind, near.offset[axis], i) / PLACE_STEP);
        const double distance2 = coordinate_at(kind, near.distance2, i) / PLACE_STEP / PLACE_STEP;
        const uint64_t carried = plan->grid.carry == GRID
                                     ? 0
                                     : read_item(&plan->types[plan->grid.carry], near.carried, i);
        sum += digest_neighbour(near.units[i], offset, (int64_t)distance2, carried);
        record->detail = fold(record->detail, near.index[i]);
    }
    return sum;
}

static uint64_t sense_other(const weft_chunk *chunk, weft_unit unit, const struct type *type) {
    const void *values[2];
    weft_look_up_many(chunk, (const weft_unit[]){unit + 1, unit}, 2, &type->module, values);
    CHECK(values[1] == weft_look_up_raw(chunk, unit, &type->module), "the look-ups disagree");
    return read_item(type, values[1], 0);
}

static uint64_t sense(const struct visit *visit, struct term term, const struct probe *probe) {
    const struct row *row = row_of(visit);
    const struct type *type = type_of(visit, term.type);
    switch (term.access) {
    case WEFT_ACCESS_READ:
    case WEFT_ACCESS_WRITE:
    case WEFT_ACCESS_MAY_READ:
    case WEFT_ACCESS_MAY_WRITE: return sense_column(row, type);
    case WEFT_ACCESS_LOOK_UP: return sense_other(row->chunk, probe->other, type);
    case WEFT_ACCESS_READ_RESOURCE:
    case WEFT_ACCESS_WRITE_RESOURCE:
        return read_item(type, weft_read_resource_raw(row->chunk, &type->module), 0);
    case WEFT_ACCESS_NEAR: return probe->searches ? sense_neighbours(row, probe) : 0;
    case WEFT_ACCESS_RECEIVE:
        return fold(sense_inbox(row->chunk, visit->record->unit, type),
                    probe->searches ? sense_inbox(row->chunk, probe->addressee, type) : 0);
    default: return 0;
    }
}

static void affect(const struct visit *visit, struct term term, uint64_t number) {
    const struct row *row = row_of(visit);
    const struct type *type = type_of(visit, term.type);
    if (term.access == WEFT_ACCESS_WRITE || term.access == WEFT_ACCESS_MAY_WRITE) {
        char *column = weft_write_raw(row->chunk, &type->module);
        if (column) value_replace(type, column + row->row * type->module.size, number);
    } else if (term.access == WEFT_ACCESS_WRITE_RESOURCE) {
        value_replace(type, weft_write_resource_raw(row->chunk, &type->module), number);
    } else if (term.access == WEFT_ACCESS_FILL_RESOURCE) {
        unsigned char *board = weft_write_resource_raw(row->chunk, &type->module);
        const size_t cell = board_cell(visit->record->index);
        if (cell < type->module.size) board[cell] = (unsigned char)number;
    } else if (term.access == WEFT_ACCESS_REDUCE) {
        tally_add(weft_partial_raw(row->chunk, &type->module), type_fit(type, number));
    }
}

/* Gives the last of them. */
static weft_unit spawn_litter(const struct visit *visit, const struct action *action) {
    struct value columns[UNIT_TYPES][LITTER];
    struct arguments given;
    for (size_t row = 0; row < LITTER; row++) {
        arguments_make(&given, visit->scene->plan, action);
        for (size_t i = 0; i < given.count; i++) {
            weft_value *value = &given.values[i];
            if (!value->data) continue;
            memcpy((char *)columns[i] + row * value->module->size, value->data,
                   value->module->size);
            value->data = columns[i];
        }
    }
    weft_unit *units = visit->record->litter;
    weft_cmd_spawn_rows(row_of(visit)->chunk, LITTER, given.values, given.count, units);
    return units[LITTER - 1];
}

static weft_unit command(const struct visit *visit, const struct action *action, unsigned slot) {
    if (action->count == LITTER) return spawn_litter(visit, action);
    weft_chunk *chunk = row_of(visit)->chunk;
    struct arguments given;
    arguments_make(&given, visit->scene->plan, action);
    switch (action->verb) {
    case SPAWN:
        return visit->record->spawned[slot] =
                   weft_cmd_spawn_values(chunk, given.values, given.count);
    case DESTROY: weft_cmd_destroy(chunk, action->unit); break;
    case ADD: weft_cmd_add(chunk, action->unit, given.values[0]); break;
    case SET: weft_cmd_set(chunk, action->unit, given.values[0]); break;
    case REMOVE: weft_cmd_remove(chunk, action->unit, &type_of(visit, action->type)->module); break;
    case RENAME: weft_cmd_rename(chunk, action->unit, label(action->which)); break;
    case SET_STATE: weft_cmd_state(chunk, action->unit, label(action->which)); break;
    default: weft_send(chunk, action->unit, given.values[0]);
    }
    return WEFT_NO_UNIT;
}

static void fail(const struct visit *visit) {
    weft_fail(row_of(visit)->chunk, "as planned");
}

/* An observer that drew the same number whenever it met a unit would repeat its commands, and might
 * trigger itself up to WEFT_MAX_ROUNDS, which the model does not know. */
static uint64_t random_key(struct real *real, enum event event, weft_unit unit) {
    return event == EVENT_ROW ? unit : fold(unit, real->observed++);
}

static void visit_rows(weft_chunk *chunk, enum event event) {
    static const struct side side = {survey, sense, affect, command, fail};
    const struct agent *agent = chunk->context;
    struct real *real = agent->real;
    const struct actor *actor = agent->actor;
    CHECK(actor->has_rows == (chunk->count > 0), "%s has a chunk of %zu rows", actor->name,
          chunk->count);
    if (actor->serial || event != EVENT_ROW)
        CHECK(pthread_equal(pthread_self(), real->stepping_thread), "%s is on a worker",
              actor->name);

    struct row row = {
        .visit = {&side, real->scene, actor, NULL, weft_family_count(real->everything)},
        .chunk = chunk};
    do {
        struct record *record = row.visit.record = tape_write(real->tape, event, actor->index);
        record->unit = chunk->count ? chunk->units[row.row] : WEFT_NO_UNIT;
        record->index = event == EVENT_ROW ? chunk->first + row.row : 0;
        record->detail = row.row; /* where the chunks are cut */
        weft_rng rng = weft_rng_for(chunk, random_key(real, event, record->unit));
        record->drawn = weft_rng_next(&rng);
        record->seen = behave(&row.visit);
    } while (++row.row < chunk->count);
}

/* The rows' other work must leave its scratch alone. */
void real_run_rows(weft_chunk *chunk) {
    const struct actor *actor = ((const struct agent *)chunk->context)->actor;
    CHECK(!actor->grain || chunk->count <= actor->grain, "%s has a chunk of %zu rows", actor->name,
          chunk->count);
    const size_t size = chunk->count * sizeof *chunk->units;
    void *scratch = size && actor->index % 2 ? weft_scratch(chunk, size) : NULL;
    CHECK((uintptr_t)scratch % 64 == 0, "scratch is not aligned");
    if (scratch) memcpy(scratch, chunk->units, size);
    visit_rows(chunk, EVENT_ROW);
    CHECK(!scratch || memcmp(scratch, chunk->units, size) == 0, "scratch was overwritten");
}

void real_entered(weft_chunk *chunk) {
    visit_rows(chunk, EVENT_ENTERED);
}

void real_left(weft_chunk *chunk) {
    visit_rows(chunk, EVENT_LEFT);
}

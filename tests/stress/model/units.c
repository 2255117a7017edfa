/* The model's units, and finding them by id. */
#include "model/model.h"

#include "harness/check.h"

#include <inttypes.h>
#include <stdlib.h>

void *list_grown(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity) return items;
    *capacity = 2 * count + 16;
    return checked_realloc(items, *capacity * item_size);
}

static uint32_t *index_entry(const struct model *model, weft_unit id) {
    size_t at = fold(id, 0) % model->index_size;
    while (model->index[at] && model->units.items[model->index[at] - 1].id != id)
        at = (at + 1) % model->index_size;
    return &model->index[at];
}

static void rebuild_index(struct model *model) {
    free(model->index);
    model->index_size = 4 * model->units.count + 16;
    model->index = checked_calloc(model->index_size, sizeof *model->index);
    for (uint32_t i = 0; i < model->units.count; i++)
        *index_entry(model, model->units.items[i].id) = i + 1;
}

struct unit *model_find(const struct model *model, weft_unit id) {
    const uint32_t entry = *index_entry(model, id);
    return entry ? &model->units.items[entry - 1] : NULL;
}

struct unit *model_bear(struct model *model, weft_unit id) {
    CHECK(id > model->highest && !model_find(model, id), "the id %" PRIu64 " is not fresh", id);
    list_push(&model->units, (struct unit){.id = id, .next.alive = true, .rank = SIZE_MAX});
    *index_entry(model, id) = (uint32_t)model->units.count;
    if (2 * model->units.count > model->index_size) rebuild_index(model);
    return model_find(model, id);
}

struct body *model_touch(struct model *model, struct unit *unit) {
    if (!unit->touched) list_push(&model->touched, (size_t)(unit - model->units.items));
    unit->touched = true;
    return &unit->next;
}

void model_begin_turn(struct model *model) {
    size_t kept = 0;
    for (size_t i = 0; i < model->units.count; i++)
        if (model->units.items[i].now.alive) model->units.items[kept++] = model->units.items[i];
    model->units.count = kept;
    rebuild_index(model);
    model->applied = model->skipped = model->unmatched = 0;
    model->exclusive_runs = 0;
    model->shuffled = false;
}

void model_open(struct model *model) {
    const struct plan *plan = model->plan;
    model->dt = plan->dt;
    for (unsigned type = 0; type < TYPES; type++)
        model->resources[type] = plan->types[type].initial;
    for (unsigned i = 0; i < plan->system_count; i++)
        model->seats[i] = (struct seat){.added = ++model->clock, .enabled = true};
    rebuild_index(model);
}

void model_close(struct model *model) {
    for (unsigned i = 0; i < ACTORS; i++) free(model->seats[i].inbox.items);
    free(model->units.items);
    free(model->index);
    free(model->grid.items);
    free(model->commands.items);
    free(model->touched.items);
}

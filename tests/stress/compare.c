#include "compare.h"

#include "harness/check.h"

#include <inttypes.h>
#include <string.h>

#define UNIT "unit %" PRIu64

static void compare_unit(const struct real *real, const struct unit *unit, const weft_chunk *chunk,
                         size_t row) {
    const struct body *body = &unit->now;
    const weft_unit id = unit->id;
    CHECK(weft_modules(real->world, id, NULL, 0) == (size_t)__builtin_popcount(body->types),
          UNIT " has the wrong number of modules", id);
    for (unsigned t = 0; t < UNIT_TYPES; t++) {
        if (!(body->types & BIT(t))) continue;
        const struct type *type = &real->plan->types[t];
        CHECK(weft_has(real->world, id, &type->module), UNIT " lacks %s", id, type->name);
        if (type->form == FORM_TAG) continue;
        const char *value = weft_peek_raw(real->world, id, &type->module);
        const char *column = weft_read_raw(chunk, &type->module);
        CHECK(value == column + row * type->module.size &&
                  (uintptr_t)value % type->module.align == 0,
              "%s of " UNIT " is in the wrong place", type->name, id);
        CHECK(value_read(type, value) == body->numbers[t],
              "%s of " UNIT " is %" PRIx64 ", not %" PRIx64, type->name, id,
              value_read(type, value), body->numbers[t]);
    }
    CHECK(label_number(weft_name(real->world, id)) == body->name, UNIT " has the wrong name", id);
    CHECK(label_number(weft_state(real->world, id)) == body->state, UNIT " is in the wrong state",
          id);
}

/* The type of `types` whose name comes first. */
static unsigned first_by_name(const struct plan *plan, uint32_t types) {
    unsigned first = TYPES;
    for (unsigned type = 0; type < UNIT_TYPES; type++)
        if ((types & BIT(type)) &&
            (first == TYPES || strcmp(plan->types[type].name, plan->types[first].name) < 0))
            first = type;
    return first;
}

/* As their sorted lists of names would in a dictionary. */
static bool tables_in_order(const struct plan *plan, uint32_t earlier, uint32_t later) {
    while (earlier && later) {
        const unsigned a = first_by_name(plan, earlier), b = first_by_name(plan, later);
        if (a != b) return strcmp(plan->types[a].name, plan->types[b].name) < 0;
        earlier &= ~BIT(a);
        later &= ~BIT(b);
    }
    return !earlier;
}

/* Of two units that are next to each other in the NodeList. */
static void compare_order(const struct model *model, const struct action *action,
                          const struct unit *a, const struct unit *b) {
    if (a->now.types != b->now.types || a->now.state != b->now.state) {
        CHECK(a->now.state || b->now.state ||
                  tables_in_order(model->plan, a->now.types, b->now.types),
              "the tables of " UNIT " and " UNIT " are out of order", a->id, b->id);
        return;
    }
    const bool sorted = action->verb == SORT && (a->now.types & BIT(action->type));
    const uint64_t key_a = sorted ? a->now.numbers[action->type] % SORT_KEYS : 0;
    const uint64_t key_b = sorted ? b->now.numbers[action->type] % SORT_KEYS : 0;
    if (action->verb == SORT || !model->shuffled)
        CHECK(key_a < key_b || (key_a == key_b && a->rank <= b->rank),
              UNIT " should come after " UNIT, a->id, b->id);
}

/* Returns whether any unit's place in the NodeList has changed. */
static bool compare_units(const struct real *real, struct model *model,
                          const struct action *action) {
    const uint64_t walk = ++model->clock;
    struct unit previous = {.id = WEFT_NO_UNIT};
    size_t rank = 0;
    bool moved = false;
    for (weft_chunk chunk = {0}; weft_family_next(real->everything, &chunk);) {
        CHECK(chunk.first == rank, "a chunk begins at %zu, not %zu", chunk.first, rank);
        for (size_t row = 0; row < chunk.count; row++, rank++) {
            struct unit *unit = model_find(model, chunk.units[row]);
            CHECK(unit && unit->now.alive && unit->met != walk, UNIT " should not be listed",
                  chunk.units[row]);
            unit->met = walk;
            compare_unit(real, unit, &chunk, row);
            if (previous.id) compare_order(model, action, &previous, unit);
            previous = *unit;
            moved |= unit->rank != rank;
            unit->rank = rank;
        }
    }
    CHECK(rank == model->population, "%zu units are listed, not %zu", rank, model->population);
    return moved;
}

static void compare_look_ups(const struct real *real, const struct model *model) {
    for (size_t i = 0; i < ROSTER; i++) {
        const weft_unit id = model->scene->roster[i];
        const struct unit *unit = model_find(model, id);
        CHECK(weft_alive(real->world, id) == (unit && unit->now.alive),
              "weft_alive is wrong on " UNIT, id);
    }
    for (unsigned name = 1; name < NAMES; name++)
        CHECK(weft_find(real->world, label(name)) == model->named[name], "weft_find is wrong on %s",
              label(name));
    for (unsigned i = MAX_SYSTEMS; i < ACTORS; i++) {
        const struct actor *actor = &real->plan->actors[i];
        const weft_node node = real_node(real->plan, actor);
        CHECK(weft_family_count(weft_family_get(real->world, &node)) ==
                  model_count_members(model, actor),
              "the family of %s has the wrong count", actor->name);
    }
}

static void compare_resources(const struct real *real, const struct model *model) {
    for (unsigned t = 0; t < GRID; t++) {
        const struct type *type = &real->plan->types[t];
        const void *value = weft_resource_raw(real->world, &type->module);
        CHECK((value ? value_read(type, value) : type->initial) == model->resources[t],
              "the resource %s is wrong", type->name);
    }
}

static size_t count_owners(const struct plan *plan, uint32_t types, const uint64_t *numbers) {
    size_t count = 0;
    for (unsigned type = 0; type < UNIT_TYPES; type++)
        count += plan->types[type].form == FORM_OWNER && (types & BIT(type)) && numbers[type];
    return count;
}

static void compare_owners(const struct model *model) {
    const struct plan *plan = model->plan;
    size_t count = count_owners(plan, UINT32_MAX, model->resources);
    for (unsigned state = 0; state < STATES; state++)
        count += count_owners(plan, plan->states[state].types, plan->states[state].numbers);
    for (size_t i = 0; i < model->units.count; i++)
        count +=
            count_owners(plan, model->units.items[i].now.types, model->units.items[i].now.numbers);
    CHECK(owners_alive() == count, "%zu values own memory, not %zu", owners_alive(), count);
}

static void compare_stats(const struct real *real, const struct model *model,
                          const weft_stats *before) {
    const weft_stats stats = weft_world_stats(real->world);
    const uint64_t applied = stats.commands_applied - before->commands_applied;
    const uint64_t skipped = stats.commands_skipped - before->commands_skipped;
    CHECK(applied == model->applied && skipped == model->skipped,
          "%" PRIu64 " commands were applied and %" PRIu64 " skipped, not %zu and %zu", applied,
          skipped, model->applied, model->skipped);
    CHECK(stats.messages_unmatched - before->messages_unmatched == model->unmatched,
          "the count of unmatched messages did not rise by %zu", model->unmatched);
    CHECK(stats.frames == model->frame && stats.units == model->population,
          "the counts of frames or units are wrong");
    CHECK(stats.bytes == count_of(&real->ledger.bytes),
          "the world reports %zu bytes, and holds %zu", stats.bytes, count_of(&real->ledger.bytes));
    CHECK(label_number(weft_world_state(real->world)) == model->world_state,
          "the world's state is wrong");
}

void compare_worlds(const struct real *real, struct model *model, const struct action *action,
                    const struct before *before) {
    CHECK_OK(weft_world_validate(real->world));
    if (compare_units(real, model, action))
        CHECK(weft_family_version(real->everything) != before->version,
              "units moved, and the version stayed");
    compare_look_ups(real, model);
    compare_resources(real, model);
    compare_owners(model);
    compare_stats(real, model, &before->stats);
}

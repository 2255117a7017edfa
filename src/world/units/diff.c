/* The first unit that differs between two worlds. */
#include "section/difference.h"
#include "world/sections.h"

/* Begins a line with the unit, and gives the stream. */
static FILE *about(FILE *out, const struct store *store, weft_unit unit) {
    weft__say_text(out, UNIT, unit);
    if (names_of(&store->names, unit))
        weft__say_text(out, " (" NAME ")", names_of(&store->names, unit));
    return out;
}

static bool unit_differs(FILE *out, const struct store *a, const struct store *b,
                         const struct table *ours, size_t row) {
    const weft_unit unit = *table_units(ours, row);
    const struct slot *slot = directory_find(&b->directory, unit);
    if (!slot) return weft__say_text(about(out, a, unit), " is only in the first world\n");
    const struct table *theirs = store_table_at(b, slot->place);
    for (size_t i = 0; i < max_size(ours->column_count, theirs->column_count); i++) {
        const int order = i == ours->column_count     ? 1
                          : i == theirs->column_count ? -1
                                                      : strcmp(ours->columns[i].module->name,
                                                               theirs->columns[i].module->name);
        if (order)
            return weft__say_text(about(out, a, unit), " has module %s only in the %s world\n",
                                  (order < 0 ? ours : theirs)->columns[i].module->name,
                                  order < 0 ? "first" : "second");
        const struct value_pair pair = {{ours->columns[i].type, theirs->columns[i].type},
                                        {table_cell(ours, &ours->columns[i], row),
                                         table_cell(theirs, &theirs->columns[i], slot->place.row)}};
        if (weft__values_differ(&pair))
            return weft__say_text(about(out, a, unit), ", module %s",
                                  ours->columns[i].module->name) &&
                   weft__say_values(out, &pair);
    }
    const char *name = names_of(&b->names, unit);
    if (weft__texts_differ(names_of(&a->names, unit), name))
        return weft__say_text(about(out, a, unit), " has the name " NAME " in the second world\n",
                              name ? name : "");
    return false;
}

bool weft__units_differ(const weft_world *world_a, const weft_world *world_b, FILE *out) {
    const struct store *a = &world_a->store, *b = &world_b->store;
    const struct table_list *first = store_occupied(a), *second = store_occupied(b);
    for (size_t i = 0; i < first->occupied.count; i++)
        for (size_t row = 0; row < first->occupied.items[i].table->count; row++)
            if (unit_differs(out, a, b, first->occupied.items[i].table, row)) return true;
    for (size_t i = 0; i < second->occupied.count; i++)
        for (size_t row = 0; row < second->occupied.items[i].table->count; row++) {
            const weft_unit unit = *table_units(second->occupied.items[i].table, row);
            const struct slot *slot = directory_find(&a->directory, unit);
            if (!slot) return weft__say_text(about(out, b, unit), " is only in the second world\n");
            if (slot->place.row != row && first->rows == second->rows)
                return weft__say_text(about(out, b, unit),
                                      " is in row %u against row %zu: the order differs\n",
                                      slot->place.row, row);
        }
    return false;
}

#include "io/command/units.h"

#include <stdlib.h>

static int compare_units(const void *a, const void *b) {
    return COMPARE(((const struct saved_unit *)a)->id, ((const struct saved_unit *)b)->id);
}

bool weft__saved_units_list(const struct outline *outline, saved_units *units) {
    if (!array_reserve(outline->heap, units, outline->unit_count + 1)) return false;
    for (size_t t = 0; t < outline->tables.count; t++) {
        const struct saved_table *table = &outline->tables.items[t];
        for (size_t row = 0; row < table->rows; row++) {
            const weft_unit id = number_at(table->ids + row * sizeof id);
            array_push(units, ((struct saved_unit){id, (uint32_t)t, (uint32_t)row}));
        }
    }
    qsort(units->items, units->count, sizeof *units->items, compare_units);
    return true;
}

const struct saved_unit *weft__saved_units_find(const saved_units *units, weft_unit id) {
    return bsearch(&(struct saved_unit){.id = id}, units->items, units->count, sizeof *units->items,
                   compare_units);
}

static int compare_column(const void *name, const void *column) {
    return strcmp(name, ((const struct saved_values *)column)->type->module.name);
}

const struct saved_values *weft__saved_column(const struct outline *outline, size_t table,
                                              const char *module) {
    const struct saved_table *in = &outline->tables.items[table];
    if (!in->column_count) return NULL;
    return bsearch(module, table_columns(outline, in), in->column_count,
                   sizeof(struct saved_values), compare_column);
}

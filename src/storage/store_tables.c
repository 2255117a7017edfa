/* Finding and making the table for a set of modules. */
#include "storage/row.h"
#include "storage/store.h"

#include <stdlib.h>

static struct table *next_with_key(const struct store *store, uint64_t key, size_t *probes) {
    return (struct table *)map_next(&store->tables_by_key, key, probes);
}

static bool has_exactly(const struct table *table, const weft_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!table_column(table, values[i].module)) return false;
    return table->column_count == count;
}

struct table *weft__store_find_table(const struct store *store, const weft_value *values,
                                     size_t count) {
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) key += module_key(values[i].module);
    for (size_t probes = 0;;) {
        struct table *table = next_with_key(store, key, &probes);
        if (!table || has_exactly(table, values, count)) return table;
    }
}

static bool is_among(const weft_module *module, const weft_module *const *modules, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (modules[i] == module) return true;
    return false;
}

/* Whether every module of `other` is either the table's or among `modules`, and not both. */
static bool fits_toggled(const struct table *other, const struct table *table,
                         const weft_module *const *modules, size_t count) {
    for (size_t i = 0; i < other->column_count; i++) {
        const weft_module *module = other->columns[i].module;
        if ((table_column(table, module) != NULL) == is_among(module, modules, count)) return false;
    }
    return true;
}

struct table *weft__store_find_toggled(const struct store *store, const struct table *table,
                                       const weft_module *const *modules, size_t count) {
    uint64_t key = table->key;
    size_t column_count = table->column_count;
    for (size_t i = 0; i < count; i++) {
        const bool has = table_column(table, modules[i]) != NULL;
        key = has ? key - module_key(modules[i]) : key + module_key(modules[i]);
        column_count = has ? column_count - 1 : column_count + 1;
    }
    for (size_t probes = 0;;) {
        struct table *other = next_with_key(store, key, &probes);
        if (!other ||
            (other->column_count == column_count && fits_toggled(other, table, modules, count)))
            return other;
    }
}

static int compare_types(const void *a, const void *b) {
    return strcmp((*(const struct type *const *)a)->module->name,
                  (*(const struct type *const *)b)->module->name);
}

static weft_status sort_set(struct store *store) {
    const struct type **types = store->new_columns.types.items;
    if (store->new_columns.types.count > 1)
        qsort(types, store->new_columns.types.count, sizeof *types, compare_types);
    for (size_t i = 1; i < store->new_columns.types.count; i++)
        if (types[i] == types[i - 1])
            return error_set(WEFT_DUPLICATE, "module %s is given twice for one unit: give it once",
                             types[i]->module->name);
    return WEFT_OK;
}

static bool has_module(const struct column_set *set, const weft_module *module) {
    for (size_t i = 0; i < set->types.count; i++)
        if (set->types.items[i]->module == module) return true;
    return false;
}

/* Of the types in `new_columns`, with the hidden columns that go beside them. */
static struct table *create_table(struct store *store) {
    struct column_set *set = &store->new_columns;
    set->hidden.count = 0;
    if (!array_reserve(store->heap, &set->hidden, store->hidden.count)) return NULL;
    for (size_t i = 0; i < store->hidden.count; i++)
        if (has_module(set, store->hidden.items[i]->beside))
            array_push(&set->hidden, &store->hidden.items[i]->module);
    return weft__table_create(store->heap, set);
}

static weft_status check_travel(const struct store *store) {
    for (size_t i = 0; store->regions && i < store->new_columns.types.count; i++) {
        const weft_module *module = store->new_columns.types.items[i]->module;
        if (module->destroy && !module->save)
            return error_set(WEFT_INVALID,
                             "module %s owns memory, and in a world with regions its units may "
                             "move to another rank: give it save and load hooks",
                             module->name);
    }
    return WEFT_OK;
}

static struct table *make_table_of_set(struct store *store) {
    if (sort_set(store) != WEFT_OK || check_travel(store) != WEFT_OK ||
        !array_make_room(store->heap, &store->tables) ||
        !weft__map_reserve(store->heap, &store->tables_by_key, 1))
        return NULL;
    struct table *table = create_table(store);
    if (!table) return NULL;
    const bool has_room = weft__table_list_reserve(store->heap, store->everything, 1) &&
                          weft__table_reserve_list(store->heap, table);
    if (has_room) weft__table_list_add(store->everything, table);
    if (!has_room || !store->table_made(store->context, table)) {
        weft__table_lists_leave(table);
        weft__table_destroy(store->heap, table);
        weft__error_format(WEFT_NO_MEMORY, "out of memory for a new table");
        return NULL;
    }
    table->index = (uint32_t)store->tables.count;
    array_push(&store->tables, table);
    weft__map_insert(&store->tables_by_key, table->key, (uintptr_t)table);
    return table;
}

struct table *weft__store_table(struct store *store, const weft_value *values, size_t count) {
    if (check_module_count(count) != WEFT_OK) return NULL;
    struct table *table = weft__store_find_table(store, values, count);
    if (table) return table;
    if (!array_renew(store->heap, &store->new_columns.types, count)) return NULL;
    for (size_t i = 0; i < count; i++) {
        store->new_columns.types.items[i] = weft__types_learn(&store->types, values[i].module);
        if (!store->new_columns.types.items[i]) return NULL;
    }
    return make_table_of_set(store);
}

struct table *weft__store_toggled(struct store *store, const struct table *table,
                                  const weft_module *const *modules, size_t count) {
    struct table *other = weft__store_find_toggled(store, table, modules, count);
    if (other) return other;
    struct column_set *set = &store->new_columns;
    set->types.count = 0;
    if (!array_reserve(store->heap, &set->types, table->column_count + count)) return NULL;
    for (size_t i = 0; i < table->column_count; i++)
        if (!is_among(table->columns[i].module, modules, count))
            array_push(&set->types, table->columns[i].type);
    for (size_t i = 0; i < count; i++) {
        if (table_column(table, modules[i])) continue;
        const struct type *type = weft__types_learn(&store->types, modules[i]);
        if (!type) return NULL;
        array_push(&set->types, type);
    }
    return make_table_of_set(store);
}

struct table *weft__store_in_region(struct store *store, const struct table *table,
                                    uint32_t region) {
    if (table->region == region) return owned(table);
    const weft_module *tags[2] = {&store->regions->all[region].tag};
    if (table->region != NO_REGION) tags[1] = &store->regions->all[table->region].tag;
    return weft__store_toggled(store, table, tags, tags[1] ? 2 : 1);
}

struct table *weft__store_make_twin(struct store *store, const struct table *table) {
    if (!array_renew(store->heap, &store->new_columns.types, table->column_count)) return NULL;
    for (size_t i = 0; i < table->column_count; i++)
        store->new_columns.types.items[i] = table->columns[i].type;
    return create_table(store);
}

void weft__store_swap_rows(struct store *store, struct table *table, struct table *twin) {
    weft__table_swap_rows(table, twin);
    store->last_spawn.table = NULL;
}

static bool renew_columns(struct store *store, struct table *table) {
    struct table *twin = weft__store_make_twin(store, table);
    if (!twin) return false;
    const bool grown =
        !table->count || weft__table_grow(store->heap, store->workers, twin, table->count, NULL);
    if (grown) {
        weft__table_set_count(twin, table->count);
        for (size_t row = 0; row < table->count; row++) row_copy(twin, row, table, row);
        weft__store_swap_rows(store, table, twin);
    }
    weft__table_destroy(store->heap, twin);
    return grown;
}

const weft_module *weft__store_add_hidden(struct store *store, const weft_module *beside,
                                          size_t size) {
    if (!array_make_room(store->heap, &store->hidden)) return NULL;
    struct hidden_column *hidden = weft__heap_allocate(store->heap, sizeof *hidden);
    if (!hidden) return NULL;
    *hidden = (struct hidden_column){{.name = "hidden", .size = size, .align = 1}, beside};
    array_push(&store->hidden, hidden);
    for (size_t i = 0; i < store->tables.count; i++) {
        struct table *table = store->tables.items[i];
        if (!table_column(table, beside) || renew_columns(store, table)) continue;
        hidden->beside = NULL; /* the tables that have it keep it, unused, and no more get it */
        return NULL;
    }
    return &hidden->module;
}

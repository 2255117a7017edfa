/* Finding and making the table for a set of modules. */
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

static bool extends(const struct table *more, const struct table *fewer,
                    const weft_module *module) {
    if (more->column_count != fewer->column_count + 1) return false;
    for (size_t i = 0, passed = 0; i < more->column_count; i++) {
        if (more->columns[i].module == module)
            passed = 1;
        else if (i - passed == fewer->column_count ||
                 more->columns[i].module != fewer->columns[i - passed].module)
            return false;
    }
    return true;
}

struct table *weft__store_find_toggled(const struct store *store, const struct table *table,
                                       const weft_module *module) {
    const bool has = table_column(table, module) != NULL;
    const uint64_t key = has ? table->key - module_key(module) : table->key + module_key(module);
    for (size_t probes = 0;;) {
        struct table *other = next_with_key(store, key, &probes);
        if (!other || (has ? extends(table, other, module) : extends(other, table, module)))
            return other;
    }
}

static int compare_types(const void *a, const void *b) {
    return strcmp((*(struct type *const *)a)->module->name,
                  (*(struct type *const *)b)->module->name);
}

static weft_status sort_set(struct store *store) {
    struct type **types = store->set.items;
    if (store->set.count > 1) qsort(types, store->set.count, sizeof *types, compare_types);
    for (size_t i = 1; i < store->set.count; i++)
        if (types[i] == types[i - 1])
            return error_set(WEFT_DUPLICATE, "module %s is given twice for one unit: give it once",
                             types[i]->module->name);
    return WEFT_OK;
}

static struct table *make_table_of_set(struct store *store) {
    if (sort_set(store) != WEFT_OK || !array_make_room(store->heap, &store->tables) ||
        !weft__map_reserve(store->heap, &store->tables_by_key, 1))
        return NULL;
    struct table *table = weft__table_create(store->heap, store->set.items, store->set.count);
    if (!table) return NULL;
    const bool has_room = weft__table_list_reserve(store->heap, &store->everything, 1) &&
                          weft__table_reserve_list(store->heap, table);
    if (has_room) weft__table_list_add(&store->everything, table);
    if (!has_room || !store->table_made(store->context, table)) {
        weft__table_lists_leave(table);
        weft__table_destroy(store->heap, table);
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
    if (!array_renew(store->heap, &store->set, count)) return NULL;
    for (size_t i = 0; i < count; i++) {
        store->set.items[i] = weft__types_learn(&store->types, values[i].module);
        if (!store->set.items[i]) return NULL;
    }
    return make_table_of_set(store);
}

struct table *weft__store_toggled(struct store *store, const struct table *table,
                                  const weft_module *module) {
    struct table *other = weft__store_find_toggled(store, table, module);
    if (other) return other;
    struct type *type = weft__types_learn(&store->types, module);
    store->set.count = 0;
    if (!type || !array_reserve(store->heap, &store->set, table->column_count + 1)) return NULL;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type != type) array_push(&store->set, table->columns[i].type);
    if (store->set.count == table->column_count) array_push(&store->set, type);
    return make_table_of_set(store);
}

#include "family/family.h"

struct module_index {
    ARRAY(struct table *) tables;  /* that have the module */
    ARRAY(weft_family *) families; /* that are filed under it. Each family is in one index. */
};

bool weft__family_matches(const weft_family *family, const struct table *table) {
    if (table && table->disabled && !family->takes_disabled) return false;
    for (size_t i = 0; table && i < family->condition_count; i++)
        if ((table_column(table, family->conditions[i].module) != NULL) !=
            family->conditions[i].present)
            return false;
    return table != NULL;
}

static bool has_condition(const weft_family *family, struct condition condition) {
    for (size_t i = 0; i < family->condition_count; i++)
        if (family->conditions[i].module == condition.module)
            return family->conditions[i].present == condition.present;
    return false;
}

bool weft__family_requires(const weft_family *family, const weft_module *module) {
    return has_condition(family, (struct condition){module, true});
}

/* NULL if it has none yet. */
static struct module_index *index_of(const struct families *families, const weft_module *module) {
    return (struct module_index *)map_get(&families->by_module, (uintptr_t)module);
}

/* NULL: no memory. */
static struct module_index *get_index(struct families *families, const weft_module *module) {
    struct heap *heap = families->store->heap;
    struct module_index *index = index_of(families, module);
    if (index || !weft__map_reserve(heap, &families->by_module, 1)) return index;
    index = weft__heap_allocate(heap, sizeof *index);
    if (index) weft__map_insert(&families->by_module, (uintptr_t)module, (uintptr_t)index);
    return index;
}

/* In the families that are filed under `module`. */
static bool enrol_under(struct families *families, const weft_module *module, struct table *table) {
    struct heap *heap = families->store->heap;
    const struct module_index *index = index_of(families, module);
    for (size_t i = 0; index && i < index->families.count; i++) {
        weft_family *family = index->families.items[i];
        if (!weft__family_matches(family, table)) continue;
        if (!weft__table_list_reserve(heap, &family->list, 1) ||
            !weft__table_reserve_list(heap, table))
            return false;
        weft__table_list_add(&family->list, table);
    }
    return true;
}

static bool enrol_table(void *families, struct table *table) {
    for (size_t i = 0; i < table->column_count; i++)
        if (!enrol_under(families, table->columns[i].module, table)) return false;
    return enrol_under(families, NULL, table);
}

void weft__families_init(struct families *families, struct store *store) {
    *families = (struct families){.store = store};
    store->table_made = enrol_table;
    store->context = families;
}

static void family_destroy(struct heap *heap, weft_family *family) {
    array_free(heap, &family->list.occupied);
    array_free(heap, &family->observers);
    weft__heap_release(heap, family, sizeof *family);
}

void weft__families_trim(struct families *families) {
    for (size_t i = 0; i < families->by_module.capacity; i++) {
        struct module_index *index = (struct module_index *)families->by_module.entries[i].value;
        if (index) array_free(families->store->heap, &index->tables);
    }
    families->indexed_tables = 0;
    array_free(families->store->heap, &families->shuffling);
}

void weft__families_free(struct families *families) {
    struct heap *heap = families->store->heap;
    weft__families_trim(families);
    for (size_t i = 0; i < families->by_module.capacity; i++) {
        struct module_index *index = (struct module_index *)families->by_module.entries[i].value;
        if (index) array_free(heap, &index->families);
        weft__heap_release(heap, index, sizeof *index);
    }
    weft__map_free(heap, &families->by_module);
    for (size_t i = 0; i < families->all.count; i++) family_destroy(heap, families->all.items[i]);
    array_free(heap, &families->all);
    weft__map_free(heap, &families->by_key);
}

static bool selects_the_same(const weft_family *a, const weft_family *b) {
    for (size_t i = 0; i < a->condition_count; i++)
        if (!has_condition(b, a->conditions[i])) return false;
    return a->condition_count == b->condition_count && a->takes_disabled == b->takes_disabled;
}

/* Tables are indexed only when a new family needs it. */
static bool index_new_tables(struct families *families) {
    const struct store *store = families->store;
    for (; families->indexed_tables < store->tables.count; families->indexed_tables++) {
        struct table *table = store->tables.items[families->indexed_tables];
        for (size_t i = 0; i < table->column_count; i++) {
            struct module_index *index = get_index(families, table->columns[i].module);
            if (!index || !array_make_room(store->heap, &index->tables)) return false;
        }
        for (size_t i = 0; i < table->column_count; i++) {
            struct module_index *index = index_of(families, table->columns[i].module);
            array_push(&index->tables, table);
        }
    }
    return true;
}

/* The required module with the fewest tables and families so far. NULL if it requires none. */
static const weft_module *rarest_module(const weft_family *family) {
    const weft_module *rarest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < family->condition_count; i++) {
        const struct module_index *index = index_of(family->families, family->conditions[i].module);
        const size_t users = index ? index->tables.count + index->families.count : 0;
        if (!family->conditions[i].present || users >= least) continue;
        rarest = family->conditions[i].module;
        least = users;
    }
    return rarest;
}

/* All of the tables that match, or none and false. */
static bool enrol_tables(weft_family *family, struct table *const *tables, size_t count) {
    struct heap *heap = family->families->store->heap;
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        if (!weft__family_matches(family, tables[i])) continue;
        if (!weft__table_reserve_list(heap, tables[i])) return false;
        matches++;
    }
    if (!weft__table_list_reserve(heap, &family->list, matches)) return false;
    for (size_t i = 0; i < count; i++)
        if (weft__family_matches(family, tables[i])) weft__table_list_add(&family->list, tables[i]);
    return true;
}

/* Gives it the present tables, and files it so that it hears of later ones. */
static bool file_family(struct families *families, weft_family *family) {
    const struct store *store = families->store;
    if (!index_new_tables(families)) return false;
    const weft_module *module = rarest_module(family);
    struct module_index *index = get_index(families, module);
    if (!index || !array_make_room(store->heap, &index->families)) return false;
    const bool enrolled = module ? enrol_tables(family, index->tables.items, index->tables.count)
                                 : enrol_tables(family, store->tables.items, store->tables.count);
    if (enrolled) array_push(&index->families, family);
    return enrolled;
}

static weft_family *add_family(struct families *families, const weft_family *wanted, uint64_t key) {
    struct heap *heap = families->store->heap;
    if (!array_make_room(heap, &families->all) || !weft__map_reserve(heap, &families->by_key, 1))
        return NULL;
    weft_family *family = weft__heap_allocate(heap, sizeof *family);
    if (!family) return NULL;
    *family = *wanted;
    if (!file_family(families, family)) {
        family_destroy(heap, family);
        return NULL;
    }
    array_push(&families->all, family);
    weft__map_insert(&families->by_key, key, (uintptr_t)family);
    return family;
}

static weft_family *find_or_add(struct families *families, const weft_family *wanted) {
    uint64_t key = wanted->takes_disabled;
    for (size_t i = 0; i < wanted->condition_count; i++)
        key += mix64(module_key(wanted->conditions[i].module) + wanted->conditions[i].present);
    for (size_t probes = 0;;) {
        weft_family *family = (weft_family *)map_next(&families->by_key, key, &probes);
        if (!family) return add_family(families, wanted, key);
        if (selects_the_same(family, wanted)) return family;
    }
}

weft_family *weft__families_get(struct families *families, const struct uses *uses) {
    weft_family wanted = {.families = families};
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        if (module_is_disabled(use->module)) {
            wanted.takes_disabled = use->accesses & (TOUCHES_ROWS | ACCESS(WITH));
            if (!(use->accesses & REQUIRES)) continue;
        }
        if (use->accesses & (REQUIRES | ACCESS(WITHOUT)))
            wanted.conditions[wanted.condition_count++] =
                (struct condition){use->module, use->accesses & REQUIRES};
    }
    return find_or_add(families, &wanted);
}

weft_family *weft__families_with(struct families *families, const weft_module *module) {
    const weft_family wanted = {.families = families,
                                .condition_count = 1,
                                .takes_disabled = true,
                                .conditions = {{module, true}}};
    return find_or_add(families, &wanted);
}

#include "family/family.h"

bool weft__family_matches(const weft_family *family, const struct table *table) {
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

static bool enrol_table(void *context, struct table *table) {
    struct families *families = context;
    struct heap *heap = families->store->heap;
    for (size_t i = 0; i < families->all.count; i++) {
        weft_family *family = families->all.items[i];
        if (!weft__family_matches(family, table)) continue;
        if (!weft__table_list_reserve(heap, &family->list, 1) ||
            !weft__table_reserve_list(heap, table))
            return false;
        weft__table_list_add(&family->list, table);
    }
    return true;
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

void weft__families_free(struct families *families) {
    struct heap *heap = families->store->heap;
    for (size_t i = 0; i < families->all.count; i++) family_destroy(heap, families->all.items[i]);
    array_free(heap, &families->all);
    weft__map_free(heap, &families->by_key);
}

static bool selects_the_same(const weft_family *a, const weft_family *b) {
    for (size_t i = 0; i < a->condition_count; i++)
        if (!has_condition(b, a->conditions[i])) return false;
    return a->condition_count == b->condition_count;
}

/* All of the matching tables, or none and false. */
static bool enrol_present_tables(weft_family *family, const struct store *store) {
    size_t matches = 0;
    for (size_t i = 0; i < store->tables.count; i++) {
        if (!weft__family_matches(family, store->tables.items[i])) continue;
        if (!weft__table_reserve_list(store->heap, store->tables.items[i])) return false;
        matches++;
    }
    if (!weft__table_list_reserve(store->heap, &family->list, matches)) return false;
    for (size_t i = 0; i < store->tables.count; i++)
        if (weft__family_matches(family, store->tables.items[i]))
            weft__table_list_add(&family->list, store->tables.items[i]);
    return true;
}

static weft_family *add_family(struct families *families, const weft_family *wanted, uint64_t key) {
    struct heap *heap = families->store->heap;
    if (!array_make_room(heap, &families->all) || !weft__map_reserve(heap, &families->by_key, 1))
        return NULL;
    weft_family *family = weft__heap_allocate(heap, sizeof *family);
    if (!family) return NULL;
    *family = *wanted;
    if (!enrol_present_tables(family, families->store)) {
        family_destroy(heap, family);
        return NULL;
    }
    array_push(&families->all, family);
    weft__map_insert(&families->by_key, key, (uintptr_t)family);
    return family;
}

weft_family *weft__families_get(struct families *families, const struct uses *uses) {
    weft_family wanted = {.families = families};
    uint64_t key = 0;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        if (!(use->accesses & (REQUIRES | ACCESS(WITHOUT)))) continue;
        const bool present = use->accesses & REQUIRES;
        wanted.conditions[wanted.condition_count++] = (struct condition){use->module, present};
        key += mix64(module_key(use->module) + present);
    }
    for (size_t probes = 0;;) {
        weft_family *family = (weft_family *)map_next(&families->by_key, key, &probes);
        if (!family) return add_family(families, &wanted, key);
        if (selects_the_same(family, &wanted)) return family;
    }
}

weft_family *weft__families_with(struct families *families, const weft_module *module) {
    const struct uses uses = {1, ACCESS(WITH), {{.module = module, .accesses = ACCESS(WITH)}}};
    return weft__families_get(families, &uses);
}

#include "sim/ends/link_halo.h"

#include "sim/ends/ends.h"

struct borrowing {
    const struct store *store;
    struct run_memory *memory;
    struct locator *locator;
    size_t answers;
};

typedef bool end_function(struct borrowing *borrowing, weft_unit end, struct place *place);

/* For each end of the system's rows that is not in its link's region. */
static bool each_foreign_end(struct borrowing *borrowing, const struct system *system,
                             const struct link_type *type, end_function *act) {
    const struct store *store = borrowing->store;
    const struct table_list *tables = &system->family->list;
    struct place *place = borrowing->memory->places.items;
    for (size_t t = 0; t < tables->occupied.count; t++) {
        const struct table *table = tables->occupied.items[t].table;
        const struct column *noticed = table_column(table, type->noticed);
        if (t == 0 || table->region != tables->occupied.items[t - 1].table->region)
            weft__id_map_clear(store->heap, &borrowing->memory->borrowed, tables->rows);
        for (size_t row = 0; row < table->count; row++)
            for (size_t i = 0; i < type->module->ends; i++, place++) {
                if (!is_nowhere(*place) && store_table_at(store, *place)->region == table->region)
                    continue;
                const weft_unit end = link_end(table_cell(table, noticed, row), i);
                if (end && !act(borrowing, end, place)) return false;
            }
    }
    return true;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is an end_function */
static bool ask_where(struct borrowing *borrowing, weft_unit end, struct place *place) {
    return !is_nowhere(*place) || weft__locator_ask(borrowing->locator, end);
}

/* For now the place's row is its index in the halo. */
static bool borrow(struct borrowing *borrowing, weft_unit end, struct place *place) {
    const struct store *store = borrowing->store;
    struct halo *halo = &borrowing->memory->halo;
    if (is_nowhere(*place) && !store_is_shared(store)) return true;
    const uint32_t holder = is_nowhere(*place)
                                ? located_region(borrowing->locator, borrowing->answers++)
                                : store_table_at(store, *place)->region;
    uint32_t *known = weft__id_map_at(store->heap, &borrowing->memory->borrowed, end);
    if (!known || (!*known && !halo_add(store, halo, end, holder))) return false;
    if (!*known) *known = (uint32_t)halo->query.rows.count;
    *place = (struct place){BORROWED, *known - 1};
    return true;
}

weft_status weft__link_halo_make(const struct system *system, const struct link_type *type,
                                 struct locator *locator) {
    const struct store *store = locator->store;
    struct run_memory *memory = system_memory(system);
    struct borrowing borrowing = {store, memory, locator, 0};
    if (store_is_shared(store)) {
        locator_begin(locator);
        if (!each_foreign_end(&borrowing, system, type, ask_where)) return WEFT_NO_MEMORY;
        if (weft__locate(locator) != WEFT_OK) return weft_last_status();
    }
    query_clear(&memory->halo.query);
    if (!each_foreign_end(&borrowing, system, type, borrow)) return WEFT_NO_MEMORY;
    if (weft__halo_subscribe(store, &memory->halo, NULL) != WEFT_OK) return weft_last_status();
    for (struct place *place = memory->places.items; place < array_end(&memory->places); place++)
        if (place->table == BORROWED) *place = halo_place(&memory->halo, place->row);
    return WEFT_OK;
}

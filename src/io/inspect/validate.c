/* Checking the tables, the directory, the names and the families against each other. */
#include "world/world.h"

#include <weft/inspect.h>

#define corrupt(...) error_set(WEFT_CORRUPT, "the world is corrupt: " __VA_ARGS__)

static weft_status check_holes(const struct table *table) {
    const size_t words = divide_up(min_size(table->capacity, table_block_rows(table)), 64);
    bool clean = true;
    for (size_t i = 0; i < table->blocks.count; i++) {
        clean &= table->blocks.items[i].holes == 0;
        for (size_t word = 0; word < words; word++)
            clean &= block_holes(&table->blocks.items[i])[word] == 0;
    }
    return clean ? WEFT_OK : corrupt("table %u has holes that no sync point closed", table->index);
}

static weft_status check_table(const struct store *store, size_t index) {
    const struct table *table = store->tables.items[index];
    if (table->index != index || table->count > table->capacity)
        return corrupt("table %zu has a wrong index or count", index);
    for (size_t row = 0; row < table->count; row++) {
        const weft_unit unit = *table_units(table, row);
        const struct slot *slot = directory_find(&store->directory, unit);
        if (!slot || slot->place.table != index || slot->place.row != row ||
            !store_may_have_given(store, unit))
            return corrupt("row %zu of table %zu holds " UNIT
                           ", which the directory does not place there",
                           row, index, unit);
    }
    return check_holes(table);
}

static weft_status check_directory(const struct store *store) {
    const size_t units = weft__directory_count(&store->directory);
    if (units == store_unit_count(store)) return WEFT_OK;
    return corrupt("the directory holds %zu units, and the tables %zu", units,
                   store_unit_count(store));
}

static weft_status check_names(const struct store *store) {
    const struct names *names = &store->names;
    for (size_t i = 0; i < names->texts.capacity; i++) {
        const struct map_entry entry = names->texts.entries[i];
        if (entry.value && ((!store_table_of(store, entry.key) && !store_is_shared(store)) ||
                            weft__names_find(names, (const char *)entry.value) != entry.key))
            return corrupt("the name " NAME " does not lead to a living " UNIT,
                           (const char *)entry.value, entry.key);
    }
    return names->texts.count == names->units.count ? WEFT_OK : corrupt("some name has no unit");
}

/* Its NodeList must be the world's, less the tables that do not match. */
static weft_status check_family(const struct store *store, weft_family *family) {
    const struct table_list *all = store_occupied(store), *list = &family->list;
    weft__table_list_update(&family->list);
    size_t tables = 0, rows = 0;
    for (size_t i = 0; i < all->occupied.count; i++) {
        const struct table *table = all->occupied.items[i].table;
        if (!weft__family_matches(family, table)) continue;
        if (tables == list->occupied.count || list->occupied.items[tables].table != table ||
            list->occupied.items[tables].first != rows)
            return corrupt("a family lacks table %u, or has it out of place", table->index);
        tables++;
        rows += table->count;
    }
    return tables == list->occupied.count && rows == list->rows
               ? WEFT_OK
               : corrupt("a family has units that do not match it");
}

static weft_status check_order(const struct store *store) {
    const struct table_list *all = store_occupied(store);
    size_t rows = 0;
    for (size_t i = 0; i < store->tables.count; i++) rows += store->tables.items[i]->count;
    for (size_t i = 0; i < all->occupied.count; i++) {
        if (i && weft__table_compare(all->occupied.items[i - 1].table,
                                     all->occupied.items[i].table) >= 0)
            return corrupt("the tables are out of order");
        rows -= all->occupied.items[i].table->count;
    }
    return rows == 0 ? WEFT_OK : corrupt("a table that has rows is not listed");
}

weft_status weft_world_validate(const weft_world *world) {
    weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const struct store *store = &world->store;
    for (size_t i = 0; status == WEFT_OK && i < store->tables.count; i++)
        status = check_table(store, i);
    if (status == WEFT_OK) status = check_order(store);
    if (status == WEFT_OK) status = check_directory(store);
    if (status == WEFT_OK) status = check_names(store);
    for (size_t i = 0; status == WEFT_OK && i < world->families.all.count; i++)
        status = check_family(store, world->families.all.items[i]);
    return world_result(world, status);
}

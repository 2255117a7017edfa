/* Walking a family in order of id. */
#include "io/bulk/bulk.h"
#include "support/id_map.h"
#include "world/world.h"

#include <stdlib.h>

static const struct store *store_of(const struct id_walk *walk) {
    return walk->family->families->store;
}

bool weft__id_walk_begin(struct id_walk *walk, const weft_family *family) {
    *walk = (struct id_walk){.family = family};
    const struct store *store = store_of(walk);
    const struct directory *directory = &store->directory;
    if (!array_reserve(store->heap, &walk->pages, directory->pages.count)) return false;
    for (size_t i = 0; i < directory->pages.count; i++)
        array_push(&walk->pages, directory->all_pages.items[i].number);
    for (size_t i = 0; i < directory->hashed.capacity; i++) {
        const struct hashed_slot *entry = &directory->hashed.entries[i];
        if (entry->unit == WEFT_NO_UNIT || entry->slot.word == FREE_SLOT) continue;
        if (!array_make_room(store->heap, &walk->strays)) return false;
        array_push(&walk->strays, entry->unit);
    }
    if (walk->pages.count)
        qsort(walk->pages.items, walk->pages.count, sizeof(uint64_t), weft__ids_compare);
    if (walk->strays.count)
        qsort(walk->strays.items, walk->strays.count, sizeof(weft_unit), weft__ids_compare);
    return true;
}

void weft__id_walk_end(struct id_walk *walk) {
    if (!walk->family) return;
    array_free(store_of(walk)->heap, &walk->pages);
    array_free(store_of(walk)->heap, &walk->strays);
}

/* The lower of the next stray id and the next id of a page, whose slot may be free. NULL at the
 * end. */
static const struct slot *next_slot(struct id_walk *walk, const struct directory *directory,
                                    weft_unit *unit) {
    const bool has_page = walk->next_page < walk->pages.count;
    *unit = has_page ? walk->pages.items[walk->next_page] * PAGE_IDS + walk->next_slot : UINT64_MAX;
    if (walk->next_stray < walk->strays.count && walk->strays.items[walk->next_stray] < *unit) {
        *unit = walk->strays.items[walk->next_stray++];
        return weft__id_hash_find(&directory->hashed, *unit);
    }
    if (!has_page) return NULL;
    walk->next_slot = (walk->next_slot + 1) % PAGE_IDS;
    walk->next_page += walk->next_slot == 0;
    return directory_paged(directory, *unit);
}

/* Gives how many of the family's next units it found, up to `most`. */
static size_t find_places(struct id_walk *walk, weft_unit *units, struct place *places,
                          size_t most) {
    const struct store *store = store_of(walk);
    uint32_t table = UINT32_MAX;
    bool matches = false;
    size_t count = 0;
    while (count < most) {
        const struct slot *slot = next_slot(walk, &store->directory, &units[count]);
        if (!slot) break;
        if (slot->word == FREE_SLOT) continue;
        if (slot->place.table != table)
            matches = weft__family_matches(walk->family, store_table_at(store, slot->place));
        table = slot->place.table;
        if (matches) places[count++] = slot->place;
    }
    return count;
}

static void find_values(const struct store *store, const weft_module *module,
                        const struct place *places, size_t count, const char **values) {
    const struct table *table = NULL;
    const struct column *column = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!table || table->index != places[i].table) {
            table = store_table_at(store, places[i]);
            column = table_column(table, module);
        }
        values[i] = column ? table_cell(table, column, places[i].row) : NULL;
    }
}

void weft__id_walk_next(struct id_walk *walk, const weft_module *const *modules, size_t count,
                        struct unit_batch *batch) {
    enum { AT_ONCE = 512 };
    struct place places[AT_ONCE];
    for (batch->count = 0; batch->count < batch->capacity;) {
        const size_t found = find_places(walk, batch->units + batch->count, places,
                                         min_size(batch->capacity - batch->count, AT_ONCE));
        if (!found) return;
        for (size_t m = 0; m < count; m++)
            find_values(store_of(walk), modules[m], places, found,
                        batch->values + m * batch->capacity + batch->count);
        batch->count += found;
    }
}

size_t weft__count_with(weft_family *family, const weft_module *module) {
    weft__table_list_update(&family->list);
    size_t count = 0;
    for (size_t i = 0; i < family->list.occupied.count; i++) {
        const struct table *table = family->list.occupied.items[i].table;
        if (table_column(table, module)) count += table->count;
    }
    return count;
}

const char *weft__unit_value(const weft_world *world, weft_unit unit, const weft_module *module) {
    return store_value(&world->store, unit, module);
}

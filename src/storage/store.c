#include "storage/store.h"

enum { ROWS_A_JOB = 8192, AHEAD = 32 };

bool weft__store_init(struct store *store, struct heap *heap, const struct workers *workers) {
    *store = (struct store){.heap = heap, .workers = workers, .next_unit = 1, .types.heap = heap};
    return weft__directory_resize(heap, workers, &store->directory, 0);
}

static void release_outgrown(struct store *store) {
    weft__block_release(store->heap, store->outgrown_by, &store->outgrown);
    store->outgrown = (struct block){0};
}

void weft__store_free(struct store *store) {
    release_outgrown(store);
    for (size_t i = 0; i < store->tables.count; i++)
        weft__table_destroy(store->heap, store->tables.items[i]);
    array_free(store->heap, &store->tables);
    array_free(store->heap, &store->everything.occupied);
    array_free(store->heap, &store->set);
    weft__map_free(store->heap, &store->tables_by_key);
    weft__names_free(store->heap, &store->names);
    weft__directory_free(store->heap, &store->directory);
    weft__types_free(&store->types);
}

weft_status weft__store_grow_directory(struct store *store, size_t more) {
    if (more > WEFT_MAX_UNITS - store_unit_count(store))
        return error_set(WEFT_LIMIT, "%zu more units, beside %zu, are too many: the limit is %u",
                         more, store_unit_count(store), WEFT_MAX_UNITS);
    if (store->next_unit >= LAST_UNIT)
        return error_set(WEFT_LIMIT, "the world has used up its unit ids: the limit is 2^62");
    return weft__directory_resize(store->heap, store->workers, &store->directory,
                                  store_unit_count(store) + more)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
}

weft_status weft__store_grow_table(struct store *store, struct table *table, size_t rows) {
    release_outgrown(store);
    store->outgrown_by = table;
    return weft__table_grow(store->heap, table, rows, &store->outgrown) ? WEFT_OK : WEFT_NO_MEMORY;
}

weft_status weft__store_prepare_name(struct store *store, weft_unit unit, const char *name,
                                     const char **copy) {
    if (!name) return WEFT_OK;
    const weft_status status = weft__check_name(name, "a unit");
    if (status != WEFT_OK) return status;
    const weft_unit holder = weft__names_find(&store->names, name);
    if (holder && holder != unit)
        return error_set(WEFT_DUPLICATE, "the name " NAME " is taken by " UNIT ": choose another",
                         name, holder);
    *copy = weft__names_reserve(store->heap, &store->names, 1)
                ? weft__heap_copy_text(store->heap, name)
                : NULL;
    return *copy ? WEFT_OK : WEFT_NO_MEMORY;
}

void weft__store_remove_row(struct store *store, struct table *table, size_t row) {
    const size_t last = table->count - 1;
    if (row != last) {
        directory_find(&store->directory, *table_units(table, last))->place.row = (uint32_t)row;
        weft__table_copy_row(table, row, table, last);
    }
    weft__table_set_count(table, last);
}

void weft__store_clear(struct store *store) {
    const struct table_list *list = store_occupied(store);
    for (size_t i = 0; i < list->occupied.count; i++) {
        struct table *table = list->occupied.items[i].table;
        weft__table_destroy_values(table, 0, table->count);
        weft__table_set_count(table, 0);
    }
    weft__names_clear(store->heap, &store->names);
}

struct indexing {
    const struct store *store;
    weft_unit least_recent; /* ids from here on prefer different slots */
    bool recent;            /* which of the two kinds this round inserts */
    uint32_t any_left;      /* any job sets it */
};

static bool index_run(const struct indexing *indexing, const weft_unit *units, size_t count,
                      struct place place) {
    const struct directory directory = indexing->store->directory;
    const weft_unit least_recent = indexing->least_recent;
    const bool recent = indexing->recent;
    bool any_left = false;
    for (size_t i = 0; i < count; i++, place.row++) {
        if ((units[i] >= least_recent) != recent) {
            any_left = true;
            continue;
        }
        directory_prefetch(&directory, units[min_size(i + AHEAD, count - 1)]);
        if (recent)
            *directory_preferred(&directory, units[i]) =
                (struct slot){.unit = units[i], .place = place};
        else
            directory_insert(&directory, units[i], place);
    }
    return any_left;
}

static void index_rows(void *context, size_t begin, size_t end) {
    struct indexing *indexing = context;
    for (size_t count; begin < end; begin += count) {
        const struct listed_table *listed =
            weft__table_list_at(&indexing->store->everything, begin);
        const struct table *table = listed->table;
        const size_t row = begin - listed->first;
        count = table_run(table, row, min_size(end - listed->first, table->count));
        if (index_run(indexing, table_units(table, row), count,
                      (struct place){table->index, (uint32_t)row}))
            atomic_store_32(&indexing->any_left, 1);
    }
}

/* The recent ids go first, with no search and no atomic operation. */
void weft__store_reindex(struct store *store) {
    const size_t rows = store_occupied(store)->rows, slots = directory_slots(&store->directory);
    struct indexing indexing = {store, max_size(store->next_unit, slots) - slots, true, 0};
    weft__directory_clear(store->workers, &store->directory);
    weft__workers_split(store->workers, "index rows", rows, ROWS_A_JOB, index_rows, &indexing);
    indexing.recent = false;
    if (indexing.any_left)
        weft__workers_split(store->workers, "index older rows", rows, ROWS_A_JOB, index_rows,
                            &indexing);
}

/* The others get new indices, which the directory does not know yet. */
static void drop_empty_tables(struct store *store) {
    for (size_t i = 0; i < store->tables.count; i++)
        if (!store->tables.items[i]->count) weft__table_lists_leave(store->tables.items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < store->tables.count; i++) {
        struct table *table = store->tables.items[i];
        table->index = (uint32_t)kept;
        if (table->count) {
            store->tables.items[kept++] = table;
        } else {
            weft__map_remove(&store->tables_by_key, table->key, (uintptr_t)table);
            weft__table_destroy(store->heap, table);
        }
    }
    store->tables.count = kept;
}

weft_status weft__store_trim(struct store *store) {
    struct directory smaller;
    if (!weft__directory_allocate(store->heap, &smaller, store_unit_count(store)))
        return WEFT_NO_MEMORY;
    weft__directory_free(store->heap, &store->directory);
    store->directory = smaller;
    release_outgrown(store);
    store->last_spawn.table = NULL;
    drop_empty_tables(store);
    weft__store_reindex(store);
    store->everything.version++; /* tables and blocks go */

    bool shrunk = weft__map_shrink(store->heap, &store->tables_by_key) &&
                  weft__map_shrink(store->heap, &store->names.texts) &&
                  weft__map_shrink(store->heap, &store->names.units);
    for (size_t i = 0; shrunk && i < store->tables.count; i++)
        shrunk = weft__table_shrink(store->heap, store->tables.items[i]);
    return shrunk ? WEFT_OK : WEFT_NO_MEMORY;
}

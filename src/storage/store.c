#include "storage/store.h"

#include "storage/marks.h"
#include "storage/row.h"

enum { LONGEST_ID_RUN = 8192 };

bool weft__store_init(struct store *store, struct heap *heap, const struct workers *workers) {
    *store = (struct store){.heap = heap, .workers = workers, .next_unit = 1, .types.heap = heap};
    store->resources.types = &store->types;
    if (!weft__lists_init(&store->lists, heap, workers->threads)) return false;
    store->everything = weft__heap_allocate(heap, sizeof *store->everything);
    return store->everything != NULL;
}

static void release_outgrown(struct store *store) {
    weft__block_release(store->heap, store->outgrown_by, &store->outgrown);
    store->outgrown = (struct block){0};
}

void weft__store_free(struct store *store) {
    struct heap *heap = store->heap;
    ASSERT(!store->everything || store_unit_count(store) == 0);
    release_outgrown(store);
    for (size_t i = 0; i < store->tables.count; i++)
        weft__table_destroy(heap, store->tables.items[i]);
    for (size_t i = 0; i < store->hidden.count; i++)
        weft__heap_release(heap, store->hidden.items[i], sizeof(struct hidden_column));
    if (store->everything) array_free(heap, &store->everything->occupied);
    weft__heap_release(heap, store->everything, sizeof *store->everything);
    array_free(heap, &store->tables);
    array_free(heap, &store->hidden);
    array_free(heap, &store->new_columns.types);
    array_free(heap, &store->new_columns.hidden);
    weft__map_free(heap, &store->tables_by_key);
    weft__names_free(heap, &store->names);
    weft__directory_free(heap, &store->directory);
    weft__resources_free(&store->resources);
    weft__lists_free(&store->lists);
    weft__types_free(&store->types);
}

weft_status weft__store_check_room(const struct store *store, size_t units) {
    const size_t living = store_unit_count(store);
    if (units <= WEFT_MAX_UNITS - living) return WEFT_OK;
    return error_set(WEFT_LIMIT, "%zu more units, beside %zu, are too many: the limit is %u", units,
                     living, WEFT_MAX_UNITS);
}

weft_status weft__store_reserve_ids(struct store *store, weft_unit first, weft_unit end,
                                    size_t count) {
    ASSERT(!store->regions);
    if (weft__store_check_room(store, count) != WEFT_OK) return WEFT_LIMIT;
    if (store->next_unit >= LAST_UNIT)
        return error_set(WEFT_LIMIT, "the world has used up its unit ids: the limit is 2^62");
    if (ranks_are_many(store->ranks))
        return error_set(WEFT_INVALID,
                         "a world on %u ranks has no place for units yet: call weft_space_set with "
                         ".regions first",
                         store->ranks->count);
    const struct new_ids ids = {first, end, count, store_unit_count(store)};
    return weft__directory_reserve(store->heap, store->workers, &store->directory, ids)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
}

weft_status weft__store_grow_table(struct store *store, struct table *table, size_t rows) {
    release_outgrown(store);
    store->outgrown_by = table;
    return weft__table_grow(store->heap, store->workers, table, rows, &store->outgrown)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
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
    ASSERT(row < table->count);
    const size_t last = table->count - 1;
    if (row != last) {
        directory_find(&store->directory, *table_units(table, last))->place.row = (uint32_t)row;
        row_copy(table, row, table, last);
        table_stir(table, row);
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
    weft__directory_clear(&store->directory);
}

bool weft__id_runs_add(struct heap *heap, id_runs *runs, const struct sequence *ids,
                       uint32_t index) {
    struct place place = {index, 0};
    EACH_RUN(run, ids) {
        const weft_unit *units = (const weft_unit *)(void *)run.bytes;
        for (size_t done = 0; done < run.count; done += LONGEST_ID_RUN) {
            if (!array_make_room(heap, runs)) return false;
            const size_t count = min_size(run.count - done, LONGEST_ID_RUN);
            array_push(runs, ((struct id_run){units + done, count, place}));
            place.row += (uint32_t)count;
        }
    }
    return true;
}

/* With the indices that the tables will have once the empty ones are dropped. */
static bool build_trimmed_directory(const struct store *store, struct directory *directory) {
    id_runs runs = {0};
    uint32_t index = 0;
    bool built = true;
    for (size_t i = 0; built && i < store->tables.count; i++) {
        const struct table *table = store->tables.items[i];
        const struct sequence ids = weft__table_sequence(table, table_ids(table));
        if (table->count) built = weft__id_runs_add(store->heap, &runs, &ids, index++);
    }
    built = built &&
            weft__directory_build(store->heap, store->workers, directory, runs.items, runs.count);
    array_free(store->heap, &runs);
    return built;
}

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
    struct directory smaller = {0};
    const bool built = build_trimmed_directory(store, &smaller);
    if (built) SWAP(struct directory, store->directory, smaller);
    weft__directory_free(store->heap, &smaller);
    if (!built) return WEFT_NO_MEMORY;
    release_outgrown(store);
    store->last_spawn.table = NULL;
    drop_empty_tables(store);
    store->everything->version++; /* tables and blocks go */

    bool shrunk = weft__map_shrink(store->heap, &store->tables_by_key) &&
                  weft__map_shrink(store->heap, &store->names.texts) &&
                  weft__map_shrink(store->heap, &store->names.units);
    for (size_t i = 0; shrunk && i < store->tables.count; i++)
        shrunk = weft__table_shrink(store->heap, store->tables.items[i]);
    return shrunk ? WEFT_OK : WEFT_NO_MEMORY;
}

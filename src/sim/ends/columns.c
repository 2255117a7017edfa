/* Reading and adding to the values of units at scattered places. */
#include "sim/ends/ends.h"
#include "storage/marks.h"
#include "types/combine.h"

void weft__column_cache_init(struct column_cache *cache, const struct store *store,
                             const weft_module *module) {
    cache->store = store;
    cache->module = module;
    cache->adds = false;
    for (size_t i = 0; i < 16; i++)
        cache->columns[i] = (struct cached_column){.table = NOWHERE.table};
}

void weft__column_cache_fill(struct column_cache *cache, struct cached_column *column,
                             uint32_t index) {
    if (index == BORROWED) {
        const struct borrowed_column *borrowed =
            borrowed_column(&cache->store->regions->borrowed, cache->module);
        *column = (struct cached_column){index, 31, &borrowed->blocks[cache->adds], 0};
        return;
    }
    const struct table *table = index == NOWHERE.table ? NULL : cache->store->tables.items[index];
    const struct column *found = table ? table_column(table, cache->module) : NULL;
    *column = (struct cached_column){.table = index};
    if (found)
        *column = (struct cached_column){index, table->shift, table->blocks.items, found->offset};
}

enum { SHORTEST_RUN = 8 };

/* How many places lie side by side in one block. 0 if fewer than SHORTEST_RUN. */
static size_t run_length(const struct place *places, size_t count, unsigned block_shift) {
    const uint64_t first = (struct slot){.place = places[0]}.word,
                   step = (struct slot){.place = {0, 1}}.word;
    const size_t block_rows = (size_t)1 << block_shift;
    const size_t most = min_size(count, block_rows - (places[0].row & (block_rows - 1)));
    size_t length = 0;
    for (; length + SHORTEST_RUN <= most; length += SHORTEST_RUN) {
        uint64_t differ = 0;
        for (size_t i = length; i < length + SHORTEST_RUN; i++)
            differ |= (struct slot){.place = places[i]}.word ^ (first + i * step);
        if (differ) break;
    }
    while (length && length < most &&
           (struct slot){.place = places[length]}.word == first + length * step)
        length++;
    return length;
}

static ALWAYS_INLINE void find_cells(struct column_cache *cache, const struct place *all,
                                     const uint32_t *indices, size_t count, char **cells) {
    const size_t size = cache->module->size;
    for (size_t i = 0; i < count;) {
        struct place place = all[indices ? indices[i] : i];
        const struct cached_column column = *cached_column_of(cache, place.table);
        if (UNLIKELY(!column.blocks)) {
            cells[i++] = NULL;
            continue;
        }
        do {
            cells[i] = cell_in(column, place.row, size);
            __builtin_prefetch(cells[i]);
        } while (++i < count && (place = all[indices ? indices[i] : i]).table == column.table);
    }
}

void weft__cells_find(struct column_cache *cache, struct places places, size_t first,
                      struct cells *cells) {
    cells->run = NULL;
    cells->count = min_size(places.count - first, CELL_BATCH);
    if (places.indices) {
        find_cells(cache, places.all, places.indices + first, cells->count, cells->each);
        return;
    }
    const struct place *next = places.all + first;
    const struct cached_column *column = cached_column_of(cache, next->table);
    const size_t length =
        column->blocks ? run_length(next, places.count - first, column->shift) : 0;
    if (length) {
        cells->run = cell_in(*column, next->row, cache->module->size);
        ASSERT(cells->run);
        cells->count = length;
        return;
    }
    /* A run may begin soon after, if this is only one row that has moved. */
    if (cells->count > SHORTEST_RUN && next[SHORTEST_RUN].row == next[SHORTEST_RUN - 1].row + 1 &&
        next[SHORTEST_RUN].row == next[SHORTEST_RUN - 3].row + 3)
        cells->count = SHORTEST_RUN;
    find_cells(cache, next, NULL, cells->count, cells->each);
}

static ALWAYS_INLINE void gather_sized(struct column_cache *cache, struct places places,
                                       char *values, size_t size) {
    struct cells cells;
    for (size_t first = 0; first < places.count; first += cells.count) {
        weft__cells_find(cache, places, first, &cells);
        char *to = values + first * size;
        if (cells.run) memcpy(to, cells.run, cells.count * size);
        for (size_t i = 0, count = cells.run ? 0 : cells.count; i < count; i++) {
            if (UNLIKELY(!cells.each[i]))
                value_reset(to + i * size, cache->module);
            else
                memcpy(to + i * size, cells.each[i], size);
        }
    }
}

void weft__ends_gather(const struct store *store, const weft_module *module, struct places places,
                       void *values) {
    struct column_cache cache;
    weft__column_cache_init(&cache, store, module);
    switch (module->size) { /* a constant size needs no call */
    case 0: break;
    case 4: gather_sized(&cache, places, values, 4); break;
    case 8: gather_sized(&cache, places, values, 8); break;
    case 12: gather_sized(&cache, places, values, 12); break;
    case 16: gather_sized(&cache, places, values, 16); break;
    case 24: gather_sized(&cache, places, values, 24); break;
    default: gather_sized(&cache, places, values, module->size);
    }
}

struct adding {
    struct column_cache cache;
    struct places places;
    const char *sums;
    const uint32_t *sum_indices;
};

#define ADD_NUMBERS(T, total, part, size)                           \
    for (size_t offset = 0; offset < (size); offset += sizeof(T)) { \
        T a, b;                                                     \
        memcpy(&a, (total) + offset, sizeof a);                     \
        memcpy(&b, (part) + offset, sizeof b);                      \
        a += b;                                                     \
        memcpy((total) + offset, &a, sizeof a);                     \
    }

static ALWAYS_INLINE void add_numbers(weft_kind kind, char *restrict total,
                                      const char *restrict part, size_t size) {
    if (kind == WEFT_KIND_F64) ADD_NUMBERS(double, total, part, size)
    if (kind == WEFT_KIND_F32) ADD_NUMBERS(float, total, part, size)
}

/* `kind` is that of a value that is only a sum of floats or of doubles, and otherwise 0. */
static ALWAYS_INLINE void add_sized(struct adding *adding, weft_kind kind, size_t size) {
    const struct places places = adding->places;
    const uint32_t *sum_indices = adding->sum_indices;
    const char *sums = adding->sums;
    struct cells cells;
    for (size_t first = 0; first < places.count; first += cells.count) {
        weft__cells_find(&adding->cache, places, first, &cells);
        const size_t count = cells.count;
        char *run = cells.run;
        if (kind && run && !sum_indices) {
            add_numbers(kind, run, sums + first * size, count * size);
            continue;
        }
        for (size_t i = 0; sum_indices && i < count; i++)
            __builtin_prefetch(sums + sum_indices[first + i] * size);
        for (size_t i = 0; i < count; i++) {
            char *cell = cell_of(&cells, run, i, size);
            const char *sum = sums + (sum_indices ? sum_indices[first + i] : first + i) * size;
            if (UNLIKELY(!cell)) continue;
            if (kind)
                add_numbers(kind, cell, sum, size);
            else
                weft__value_combine(adding->cache.module, cell, sum);
        }
    }
}

/* For WEFT_WHEN_CHANGED. */
static void mark_places(const struct store *store, const weft_module *module,
                        struct places places) {
    const struct type *type = types_find(&store->types, module);
    for (size_t i = 0; type->watches.count && i < places.count; i++) {
        const struct place place = places.all[places.indices ? places.indices[i] : i];
        const struct table *table =
            is_nowhere(place) || place.table == BORROWED ? NULL : store_table_at(store, place);
        if (table && table_column(table, module)) weft__marks_write(table, type, place.row, 1);
    }
}

void weft__ends_add(const struct store *store, const weft_module *module, struct places places,
                    const void *sums, const uint32_t *sum_indices) {
    struct adding adding = {.places = places, .sums = sums, .sum_indices = sum_indices};
    weft__column_cache_init(&adding.cache, store, module);
    adding.cache.adds = true;
    if (UNLIKELY(store->watched)) mark_places(store, module, places);
    const bool is_sum = !module->combine && module->reduction <= WEFT_SUM;
    if (is_sum && weft__module_is_all(module, WEFT_KIND_F64)) {
        switch (module->size) {
        case 8: add_sized(&adding, WEFT_KIND_F64, 8); break;
        case 16: add_sized(&adding, WEFT_KIND_F64, 16); break;
        case 24: add_sized(&adding, WEFT_KIND_F64, 24); break;
        default: add_sized(&adding, WEFT_KIND_F64, module->size);
        }
    } else if (is_sum && weft__module_is_all(module, WEFT_KIND_F32)) {
        add_sized(&adding, WEFT_KIND_F32, module->size);
    } else {
        add_sized(&adding, 0, module->size);
    }
}

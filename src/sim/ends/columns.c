/* Reading and adding to the values of units at scattered places. */
#include "sim/ends/ends.h"
#include "types/combine.h"

void weft__column_cache_init(struct column_cache *cache, const struct store *store,
                             const weft_module *module) {
    cache->store = store;
    cache->module = module;
    for (size_t i = 0; i < 16; i++)
        cache->columns[i] = (struct cached_column){.table = NOWHERE.table};
}

void weft__column_cache_fill(struct column_cache *cache, struct cached_column *column,
                             uint32_t index) {
    const struct table *table = index == NOWHERE.table ? NULL : cache->store->tables.items[index];
    const struct column *found = table ? table_column(table, cache->module) : NULL;
    *column = (struct cached_column){.table = index};
    if (found)
        *column = (struct cached_column){index, table->shift, table->blocks.items, found->offset};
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

size_t weft__cells_find(struct column_cache *cache, struct places places, size_t first,
                        char *cells[CELL_BATCH]) {
    const size_t count = min_size(places.count - first, CELL_BATCH);
    if (places.indices)
        find_cells(cache, places.all, places.indices + first, count, cells);
    else
        find_cells(cache, places.all + first, NULL, count, cells);
    return count;
}

static ALWAYS_INLINE void gather_sized(struct column_cache *cache, struct places places,
                                       char *values, size_t size) {
    char *cells[CELL_BATCH];
    for (size_t first = 0; first < places.count; first += CELL_BATCH) {
        const size_t count = weft__cells_find(cache, places, first, cells);
        for (size_t i = 0; i < count; i++, values += size) {
            if (UNLIKELY(!cells[i]))
                value_reset(values, cache->module);
            else
                memcpy(values, cells[i], size);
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

/* `kind` is that of a value that is only a sum of floats or of doubles, and otherwise 0. */
static ALWAYS_INLINE void add_sized(struct adding *adding, weft_kind kind, size_t size) {
    const struct places places = adding->places;
    const uint32_t *sum_indices = adding->sum_indices;
    const char *sums = adding->sums;
    char *cells[CELL_BATCH];
    for (size_t first = 0; first < places.count; first += CELL_BATCH) {
        const size_t count = weft__cells_find(&adding->cache, places, first, cells);
        for (size_t i = 0; sum_indices && i < count; i++)
            __builtin_prefetch(sums + sum_indices[first + i] * size);
        for (size_t i = 0; i < count; i++) {
            char *restrict cell = cells[i];
            const char *restrict sum =
                sums + (sum_indices ? sum_indices[first + i] : first + i) * size;
            if (UNLIKELY(!cell)) continue;
            if (kind == WEFT_KIND_F64) ADD_NUMBERS(double, cell, sum, size)
            if (kind == WEFT_KIND_F32) ADD_NUMBERS(float, cell, sum, size)
            if (!kind) weft__value_combine(adding->cache.module, cell, sum);
        }
    }
}

void weft__ends_add(const struct store *store, const weft_module *module, struct places places,
                    const void *sums, const uint32_t *sum_indices) {
    struct adding adding = {.places = places, .sums = sums, .sum_indices = sum_indices};
    weft__column_cache_init(&adding.cache, store, module);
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

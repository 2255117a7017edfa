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

static ALWAYS_INLINE struct place place_at(struct places places, size_t i) {
    return places.all[places.indices ? places.indices[i] : i];
}

static ALWAYS_INLINE void gather_sized(struct column_cache *cache, struct places places,
                                       char *values, size_t size) {
    for (size_t i = 0; i < places.count; i++) {
        const char *cell = cell_at(cache, place_at(places, i), size);
        if (cell)
            memcpy(values + i * size, cell, size);
        else
            value_reset(values + i * size, cache->module);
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
    for (size_t i = 0; i < places.count; i++) {
        char *cell = cell_at(&adding->cache, place_at(places, i), size);
        const char *sum = sums + (sum_indices ? sum_indices[i] : i) * size;
        if (!cell) continue;
        if (kind == WEFT_KIND_F64) ADD_NUMBERS(double, cell, sum, size)
        if (kind == WEFT_KIND_F32) ADD_NUMBERS(float, cell, sum, size)
        if (!kind) weft__value_combine(adding->cache.module, cell, sum);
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

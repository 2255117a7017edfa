#include "support/map.h"

#include "support/xxh3.h"

#include <string.h>

static bool resize(struct heap *heap, struct map *map, size_t entries) {
    struct map resized = {.capacity = (size_t)2 << log2_ceil(max_size(entries, 4))};
    resized.entries = weft__heap_allocate(heap, resized.capacity * sizeof *resized.entries);
    if (!resized.entries) return false;

    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            weft__map_insert(&resized, map->entries[i].key, map->entries[i].value);
    weft__map_free(heap, map);
    *map = resized;
    return true;
}

bool weft__map_reserve(struct heap *heap, struct map *map, size_t more) {
    return 2 * (map->count + more) <= map->capacity || resize(heap, map, map->count + more);
}

bool weft__map_shrink(struct heap *heap, struct map *map) {
    return map->capacity <= 4 * max_size(map->count, 4) || resize(heap, map, map->count);
}

void weft__map_insert(struct map *map, uint64_t key, uint64_t value) {
    ASSERT(value && 2 * (map->count + 1) <= map->capacity);
    size_t probes = 0;
    while (map->entries[map_index(map, key, probes)].value) probes++;
    map->entries[map_index(map, key, probes)] = (struct map_entry){key, value};
    map->count++;
}

void weft__map_remove(struct map *map, uint64_t key, uint64_t value) {
    size_t probes = 0;
    for (uint64_t found = 0; found != value;) {
        found = map_next(map, key, &probes);
        ASSERT(found);
    }

    /* Close the gap with each later entry whose probe passed over it. */
    const size_t mask = map->capacity - 1;
    size_t gap = map_index(map, key, probes - 1);
    for (size_t i = (gap + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        const size_t home = map_index(map, map->entries[i].key, 0);
        if (((i - home) & mask) < ((i - gap) & mask)) continue;
        map->entries[gap] = map->entries[i];
        gap = i;
    }
    map->entries[gap].value = 0;
    map->count--;
}

uint64_t weft__map_count_up(struct map *map, uint64_t key) {
    size_t probes = 0;
    if (map_next(map, key, &probes)) return map->entries[map_index(map, key, probes - 1)].value++;
    weft__map_insert(map, key, 1);
    return 0;
}

uint64_t weft__map_replace(struct map *map, uint64_t key, uint64_t value) {
    size_t probes = 0;
    const uint64_t old = map_next(map, key, &probes);
    if (old)
        map->entries[map_index(map, key, probes - 1)].value = value;
    else
        weft__map_insert(map, key, value);
    return old;
}

void weft__map_clear(struct map *map) {
    if (map->count) memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void weft__map_clear_for(struct heap *heap, struct map *map, size_t usual) {
    if (map->capacity > 32 * (map->count + usual + 64)) weft__map_free(heap, map);
    weft__map_clear(map);
}

void weft__map_free(struct heap *heap, struct map *map) {
    weft__heap_release(heap, map->entries, map->capacity * sizeof *map->entries);
    *map = (struct map){0};
}

uint64_t weft__map_text_key(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

void *weft__map_find_named(const struct map *map, const char *name, size_t name_offset) {
    const uint64_t key = weft__map_text_key(name);
    for (size_t probes = 0;;) {
        const uintptr_t found = map_next(map, key, &probes);
        if (!found || strcmp(*(const char **)(found + name_offset), name) == 0)
            return (void *)found;
    }
}

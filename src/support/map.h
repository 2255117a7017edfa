/* A hash table from 64-bit keys to values that are not 0. A key may have several values. */
#ifndef WEFT_SUPPORT_MAP_H
#define WEFT_SUPPORT_MAP_H

#include "jobs/memory.h"

struct map_entry {
    uint64_t key, value;
};

/* Zeroed, it is empty. It is at most half full, and uses linear probing. */
struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* Makes room for `more` entries. */
bool weft__map_reserve(struct heap *heap, struct map *map, size_t more);
/* Gives spare room back. */
bool weft__map_shrink(struct heap *heap, struct map *map);
void weft__map_insert(struct map *map, uint64_t key, uint64_t value);
void weft__map_remove(struct map *map, uint64_t key, uint64_t value);
/* Adds 1 to the key's value, and gives what it was: 0 for a new key, which needs reserved room. */
uint64_t weft__map_count_up(struct map *map, uint64_t key);
/* Sets the key's one value, and gives what it was: 0 for a new key, which there is room for. */
uint64_t weft__map_replace(struct map *map, uint64_t key, uint64_t value);
void weft__map_clear(struct map *map);
/* The same, but it frees a map that is far larger than both what it held and what is `usual`, so
 * that one busy time does not make every later clearing slow. */
void weft__map_clear_for(struct heap *heap, struct map *map, size_t usual);
void weft__map_free(struct heap *heap, struct map *map);

uint64_t weft__map_text_key(const char *text);
/* In a map of structs by the key of their names: the one whose `const char *` at `name_offset` is
 * `name`. NULL if there is none. */
void *weft__map_find_named(const struct map *map, const char *name, size_t name_offset);

static inline size_t map_index(const struct map *map, uint64_t key, size_t probes) {
    return (((key * GOLDEN_RATIO) >> 32) + probes) & (map->capacity - 1);
}

/* The key's next value, or 0. `*probes` starts at 0. */
static inline uint64_t map_next(const struct map *map, uint64_t key, size_t *probes) {
    while (map->count) {
        const struct map_entry *entry = &map->entries[map_index(map, key, (*probes)++)];
        if (!entry->value || entry->key == key) return entry->value;
    }
    return 0;
}

static inline uint64_t map_get(const struct map *map, uint64_t key) {
    size_t probes = 0;
    return map_next(map, key, &probes);
}

#endif

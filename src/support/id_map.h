/* A map from ids to 32-bit values that are not 0. Ids that are near each other share a cache line,
 * so a walk over many is far quicker than with a plain hash table. */
#ifndef WEFT_SUPPORT_ID_MAP_H
#define WEFT_SUPPORT_ID_MAP_H

#include "support/map.h"

enum { LINE_IDS = 16 };

struct id_line {
    uint32_t values[LINE_IDS];
};

/* Zeroed, it is empty. */
struct id_map {
    struct map index; /* by an id over LINE_IDS: 1 + the index of its line */
    ARRAY(struct id_line) lines;
};

/* Where the id's value is, which is 0 at first. Good until the next call. NULL: no memory. */
uint32_t *weft__id_map_at(struct heap *heap, struct id_map *map, uint64_t id);
/* As weft__map_clear_for. */
void weft__id_map_clear(struct heap *heap, struct id_map *map, size_t usual);
void weft__id_map_free(struct heap *heap, struct id_map *map);

static inline uint32_t id_map_get(const struct id_map *map, uint64_t id) {
    const size_t line = map_get(&map->index, id / LINE_IDS);
    return line ? map->lines.items[line - 1].values[id % LINE_IDS] : 0;
}

/* For qsort, of uint64_t. */
int weft__ids_compare(const void *a, const void *b);
/* Sorts ids, with room for as many in `spare`. */
void weft__ids_sort(uint64_t *ids, uint64_t *spare, size_t count);

#endif

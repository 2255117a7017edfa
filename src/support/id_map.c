#include "support/id_map.h"

#include <stdlib.h>
#include <string.h>

uint32_t *weft__id_map_at(struct heap *heap, struct id_map *map, uint64_t id) {
    size_t line = map_get(&map->index, id / LINE_IDS);
    if (!line) {
        if (!array_make_room(heap, &map->lines) || !weft__map_reserve(heap, &map->index, 1))
            return NULL;
        array_push(&map->lines, (struct id_line){0});
        line = map->lines.count;
        weft__map_insert(&map->index, id / LINE_IDS, line);
    }
    return &map->lines.items[line - 1].values[id % LINE_IDS];
}

void weft__id_map_clear(struct heap *heap, struct id_map *map, size_t usual) {
    weft__map_clear_for(heap, &map->index, usual);
    map->lines.count = 0;
}

void weft__id_map_free(struct heap *heap, struct id_map *map) {
    weft__map_free(heap, &map->index);
    array_free(heap, &map->lines);
}

int weft__ids_compare(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A radix sort, which passes over the digits that all the ids share. */
void weft__ids_sort(uint64_t *ids, uint64_t *spare, size_t count) {
    enum { BITS = 11, DIGITS = 1 << BITS, FEW = 256 };
    if (count <= FEW) {
        if (count > 1) qsort(ids, count, sizeof *ids, weft__ids_compare);
        return;
    }
    uint64_t differing = 0, *from = ids, *to = spare;
    for (size_t i = 1; i < count; i++) differing |= ids[i] ^ ids[0];
    for (unsigned shift = 0; shift < 64; shift += BITS) {
        if (!(differing >> shift & (DIGITS - 1))) continue;
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) starts[(from[i] >> shift & (DIGITS - 1)) + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++) to[starts[from[i] >> shift & (DIGITS - 1)]++] = from[i];
        uint64_t *const sorted = to;
        to = from;
        from = sorted;
    }
    if (from != ids) memcpy(ids, from, count * sizeof *ids);
}

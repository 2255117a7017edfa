/* A stable, parallel sort of items by small whole keys. */
#ifndef WEFT_SUPPORT_BUCKET_SORT_H
#define WEFT_SUPPORT_BUCKET_SORT_H

#include "support/workers.h"

struct keyed_item {
    uint32_t key, item;
};

/* Zeroed, it is empty. It keeps its memory from one sort to the next. */
struct bucket_sort {
    ARRAY(uint32_t) keys;   /* of each item, filled in by the caller */
    ARRAY(uint32_t) order;  /* the result: items by key, and by index within a key */
    ARRAY(uint32_t) starts; /* key k has order[starts[k]] up to order[starts[k + 1]] */

    ARRAY(struct keyed_item) binned; /* by the high bits of the key */
    ARRAY(uint32_t) cursors;         /* into `binned`, for each part and bin */
    size_t parts, bins;
    unsigned bin_shift;
};

/* For keys below `key_count`. */
bool weft__bucket_sort_reserve(struct heap *heap, struct bucket_sort *sort, size_t items,
                               size_t key_count);
void weft__bucket_sort_run(const struct workers *workers, struct bucket_sort *sort);
void weft__bucket_sort_free(struct heap *heap, struct bucket_sort *sort);

#endif

/* Binary searches. */
#ifndef WEFT_SUPPORT_SEARCH_H
#define WEFT_SUPPORT_SEARCH_H

#include "jobs/basics.h"

/* The index of the first item that does not precede `key`, or `count`. */
static ALWAYS_INLINE size_t search_position(const void *items, size_t count, size_t item_size,
                                            bool (*precedes)(const void *item, const void *key),
                                            const void *key) {
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (precedes((const char *)items + middle * item_size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The last of `count` rising numbers, `stride` apart, that is not above `index`. */
static ALWAYS_INLINE size_t search_firsts(const size_t *first, size_t count, size_t stride,
                                          size_t index) {
    ASSERT(count > 0 && *first <= index);
    size_t found = 0;
    for (; count > 1; count -= count / 2)
        if (first[(found + count / 2) * stride] <= index) found += count / 2;
    return found;
}

/* The array's items are consecutive runs, each of which begins at its member `first`. Gives the
 * position of the one that holds `index`. */
#define search_runs(array, first, index)                                                           \
    search_firsts(&(array)->items->first, (array)->count, sizeof *(array)->items / sizeof(size_t), \
                  index)

#endif

/* A stable, parallel sort by comparison. */
#ifndef WEFT_SUPPORT_MERGE_SORT_H
#define WEFT_SUPPORT_MERGE_SORT_H

#include "support/workers.h"

/* Whether item `a` must come before item `b`. */
typedef bool precedes_function(const void *context, uint32_t a, uint32_t b);

/* Orders the items 0 to count - 1, in `buffer`, which has room for 3 * count. The result is in that
 * buffer. Even for a comparison that is no order, it is a permutation, the same on any threads. */
const uint32_t *weft__merge_sort(const struct workers *workers, uint32_t *buffer, size_t count,
                                 precedes_function *precedes, const void *context);

#endif

/* Reductions: a share for each chunk, combined pairwise in a tree that only their number shapes. */
#ifndef WEFT_SCHEDULE_REDUCE_H
#define WEFT_SCHEDULE_REDUCE_H

#include "chunk/chunk_context.h"

bool weft__reduce_reserve(struct heap *heap, struct callback *callback, size_t chunks);
void weft__reduce_begin_chunk(const struct callback *callback, size_t ordinal);
/* Replaces each resource that the callback reduces. */
void weft__reduce_finish(const struct workers *workers, const struct callback *callback,
                         size_t chunks);

#endif

/* Reductions: a share for each chunk, combined pairwise in a tree that only their number shapes. */
#ifndef WEFT_SCHEDULE_REDUCE_H
#define WEFT_SCHEDULE_REDUCE_H

#include "chunk/visit.h"

bool reduce_reserve(struct heap *heap, struct actor *actor, size_t chunks);
void reduce_begin_chunk(const struct actor *actor, size_t ordinal);
/* Replaces each resource that the actor reduces. */
void reduce_finish(const struct crew *crew, const struct actor *actor, size_t chunks);

#endif

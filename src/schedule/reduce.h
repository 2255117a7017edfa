/* Reductions: a share for each chunk, combined pairwise in a tree that only their number shapes. */
#ifndef WEFT_SCHEDULE_REDUCE_H
#define WEFT_SCHEDULE_REDUCE_H

#include "chunk/chunk_context.h"

bool weft__reduce_reserve(struct heap *heap, struct callback *callback, size_t chunks);
void weft__reduce_begin_chunk(const struct callback *callback, size_t ordinal);
/* Combines one share of each reduction into another. */
void weft__reduce_merge(const struct callback *callback, size_t into, size_t from);
/* For a callback that is about to run: the totals that it may read are not lost. */
void weft__reduce_note_reads(const struct callback *callback);
/* Gives each total to its resource, unless it is measured. */
void weft__reduce_finish(const struct thread_contexts *contexts, const struct callback *callback,
                         size_t chunks);

#endif

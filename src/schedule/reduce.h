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
/* Leaves the total of some shares in the first. */
void weft__reduce_shares(const struct workers *workers, const weft_module *module, char *shares,
                         size_t count);
bool weft__reduce_reserve_regions(const struct store *store, struct callback *callback);
/* The same for all of one use's shares, on all ranks, which have agreed. False: there were none. */
bool weft__reduce_over_regions(const struct store *store, const struct callback *callback,
                               size_t use);
/* Gives each total to its resource, unless it is measured. */
void weft__reduce_finish(const struct thread_contexts *contexts, const struct callback *callback,
                         size_t chunks);

#endif

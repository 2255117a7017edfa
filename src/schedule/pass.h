/* A pass: systems that one job runs back to back on the same rows, while those are in cache. */
#ifndef WEFT_SCHEDULE_PASS_H
#define WEFT_SCHEDULE_PASS_H

#include "schedule/system.h"

/* One system in one table. */
struct binding {
    struct system *system;
    size_t first_access;
    size_t fetches; /* its first accesses are of columns that no system before it touches */
    const struct table *table;
    uint32_t member;               /* the system's index in the pass */
    uint32_t listed;               /* the table's index in the system's family */
    size_t first_row, first_chunk; /* among all of the system's */
    unsigned shift;                /* log2 of the rows in a chunk */
};

/* One table, cut into slices that hold whole chunks of each of its systems. */
struct span {
    const struct table *table;
    /* Copied from the table, to spare small ones a cache miss. */
    char *first_block;
    size_t ids_offset, rows;
    unsigned block_shift;

    unsigned slice_shift;
    bool even;    /* its systems' chunks are of one size */
    bool small;   /* it is worth fetching whole, while the table before it runs */
    bool streams; /* it is too large for the nearer caches, so its slices are fetched ahead */
    size_t first_slice;
    size_t first_binding, binding_count;
};

struct pass {
    struct system **members; /* in order of effect */
    size_t member_count;
    enum run_mode mode;

    /* The sums of the members' families' counters when it was bound and counted, plus 1. */
    uint64_t layout, version;
    size_t slice_count;
    ARRAY(struct span) spans; /* in NodeList order */
    ARRAY(struct binding) bindings;
    ARRAY(struct access) accesses;
};

/* Where one thread works on a pass. */
struct job_context {
    struct thread_contexts *contexts;
    const struct frame_time *now;
    struct timeline *timeline;
    unsigned thread;
    void *driven; /* for its chunks' contexts */
};

/* The rows of one slice, which lie in one block. */
struct slice {
    const struct table *table;
    size_t row, count;
    size_t first; /* in the NodeList of the pass's first system */
};

/* Brings it up to date with the tables, and sets each member's `chunk_count`. */
bool weft__pass_prepare(struct pass *pass, struct heap *heap);
/* After that, in a world with regions: where each member's chunks of each region begin. */
bool weft__pass_find_regions(const struct pass *pass, const struct store *store);
void weft__pass_free(struct pass *pass, struct heap *heap);
/* Starts fetching what it takes to begin the pass. Thousands of small ones outgrow the cache. */
void weft__pass_fetch_start(const struct pass *pass);
void weft__pass_run(const struct pass *pass, const struct job_context *job_context,
                    size_t begin_slice, size_t end_slice);

struct slice weft__pass_slice(const struct pass *pass, size_t index);
/* For a driver that cuts its own chunks: some rows of one block, for the pass's only system. */
weft_chunk weft__pass_chunk(const struct pass *pass, const struct span *span,
                            struct chunk_context *context, const struct frame_time *now, size_t row,
                            size_t count);

/* Starts fetching the columns of such rows, for a chunk that will run soon. */
void weft__pass_fetch(const struct pass *pass, const struct span *span, size_t row, size_t count);

#endif

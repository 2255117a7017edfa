/* The ends of a chunk's pairs or links.
 *
 * A system never touches the ends' own rows. Their values are gathered into dense arrays, with a
 * slot for each end, and what it adds goes into arrays of sums that start as the identity. Those
 * are then added to the units in a fixed order, so no two threads write to one unit and no sum
 * depends on them. */
#ifndef WEFT_SIM_ENDS_ENDS_H
#define WEFT_SIM_ENDS_ENDS_H

#include "sim/driven.h"

/* The place of an end that is not there. */
#define NOWHERE ((struct place){UINT32_MAX - 1, 0})

static inline bool is_nowhere(struct place place) {
    return place.table == NOWHERE.table;
}

/* What is the same for all of a run's chunks. */
struct ends_plan {
    const struct uses *uses;
    const struct space *space; /* NULL: the world has none */
    const struct pair_loops *loops;
    unsigned end_count;
    uint32_t pushable; /* a bit for each use that weft_push may be given */
};

/* Arrays of WEFT_MAX_TERMS are by use. */
struct ends {
    const struct ends_plan *plan;

    /* For some slots, which several chunks may share. */
    size_t slot_count;
    const weft_unit *units;
    void *points; /* see pair_loops. The two ends of a row are near each other, with no wrapping. */
    /* Not NULL: `points` is filled by this when it is first needed. */
    void (*find_points)(struct ends *ends, const struct chunk_context *context);
    struct place (*place_of)(const struct ends *ends, size_t slot);
    const void *reads[WEFT_MAX_TERMS];
    void *sums[WEFT_MAX_TERMS];
    void *push_sums[WEFT_MAX_TERMS]; /* as points */
    uint32_t summed, pushed;         /* a bit for each use whose array above is in use */

    /* For one chunk. */
    struct pair_rows rows;
    const uint32_t *slots[WEFT_MAX_ENDS];
    void *offsets[WEFT_MAX_ENDS][AXES];
    void *pushes[WEFT_MAX_TERMS];
    uint32_t has_offsets, has_pushes; /* a bit for each end, and each use */
    void *roots;                      /* of the squared distances */
    bool has_distances, has_roots;
};

void weft__ends_plan_make(struct ends_plan *plan, const struct system *system,
                          const struct thread_contexts *contexts, unsigned end_count);
/* A callback's `find_end`. */
bool weft__ends_find(const struct chunk_context *context, weft_unit unit, struct place *place);
/* Holds memory for chunks of so many rows, and for pushes to so many slots. */
bool weft__ends_hold(struct ends *ends, const struct chunk_context *context, size_t rows,
                     size_t slots);
/* After each callback. */
void weft__ends_finish_chunk(struct ends *ends);
/* After the last chunk of its slots: completes the sums. */
void weft__ends_finish_slots(struct ends *ends);

/* Finds cells of one module, with no search for a table that it has met lately. */
struct column_cache {
    const struct store *store;
    const weft_module *module;
    bool adds; /* so a borrowed end's cell is its sum, and not its value */
    struct cached_column {
        uint32_t table, shift;
        const struct block *blocks; /* NULL: the table lacks the module */
        size_t offset;
    } columns[16];
};

void weft__column_cache_init(struct column_cache *cache, const struct store *store,
                             const weft_module *module);
void weft__column_cache_fill(struct column_cache *cache, struct cached_column *column,
                             uint32_t index);

static ALWAYS_INLINE const struct cached_column *cached_column_of(struct column_cache *cache,
                                                                  uint32_t table) {
    struct cached_column *column = &cache->columns[table % 16];
    if (UNLIKELY(column->table != table)) weft__column_cache_fill(cache, column, table);
    return column;
}

static ALWAYS_INLINE char *cell_in(struct cached_column column, uint32_t row, size_t size) {
    const size_t index = row & ((1U << column.shift) - 1);
    return column.blocks[row >> column.shift].memory + column.offset + index * size;
}

/* NULL if the place is nowhere, or lacks the module. */
static ALWAYS_INLINE char *cell_at(struct column_cache *cache, struct place place, size_t size) {
    const struct cached_column *column = cached_column_of(cache, place.table);
    return column->blocks ? cell_in(*column, place.row, size) : NULL;
}

/* Some of an array of places. */
struct places {
    const struct place *all;
    const uint32_t *indices; /* NULL: the first ones, in order */
    size_t count;
};

/* Cells are found a batch at a time, and used in a second loop, by when they are in the cache. */
enum { CELL_BATCH = 96 };

struct cells {
    size_t count;
    char *run; /* not NULL: they lie side by side from here, as most do after a reordering */
    char *each[CELL_BATCH];
};

/* Finds the next few from index `first` on, as cell_at does. How many depends on the places and
 * on which of them have the module. */
void weft__cells_find(struct column_cache *cache, struct places places, size_t first,
                      struct cells *cells);

static ALWAYS_INLINE char *cell_of(const struct cells *cells, char *run, size_t index,
                                   size_t size) {
    return run ? run + index * size : cells->each[index];
}

/* Copies each one's value, or else the default. */
void weft__ends_gather(const struct store *store, const weft_module *module, struct places places,
                       void *values);
/* Combines each sum into the value at its place, in order. `sum_indices` is like `indices`. */
void weft__ends_add(const struct store *store, const weft_module *module, struct places places,
                    const void *sums, const uint32_t *sum_indices);

#endif

/* The units that have one set of modules: a column for each module, in blocks of 2^shift rows.
 *
 * After those come the hidden columns, which the library keeps for itself. The ids are the first,
 * and weft__store_add_hidden adds others. They move with their rows, and start as zeros. They are
 * no part of the table's identity, and change neither its order nor its chunks. */
#ifndef WEFT_STORAGE_TABLE_H
#define WEFT_STORAGE_TABLE_H

#include "support/workers.h"
#include "types/sequence.h"
#include "types/state.h"

enum { GROUP_ROWS = 64 };

#define NO_REGION UINT32_MAX
struct column {
    const weft_module *module;
    size_t size;             /* of one value */
    size_t offset;           /* in each block */
    const struct type *type; /* NULL: it is hidden */
};

/* It begins with a bitmap of the rows that a sync point has vacated, zero at other times. */
struct block {
    char *memory;
    size_t allocated; /* bytes, if this block and perhaps the next ones were allocated as one */
    uint32_t holes;   /* bits set in the bitmap */
};

/* A list that the table belongs to. */
struct membership {
    struct table_list *list;
    bool listed; /* it is among the list's occupied tables */
};

/* The first block grows by doubling, which moves it and its columns. Only a full-sized first block
 * is followed by others, and those never move. */
struct table {
    size_t count, capacity; /* rows */
    unsigned shift, lookup_shift;
    size_t row_mask; /* 2^shift - 1 */
    ARRAY(struct block) blocks;
    size_t ids_offset;
    struct column *
        *lookup;    /* by the module's address. A search does not wrap: there is room at the end */
    uint32_t index; /* in the store, and in the directory's slots */
    bool has_links; /* some module has ends */
    bool owning;    /* some module has a destroy hook */
    bool has_lists;
    bool has_parent;      /* it has weft_parent */
    bool disabled;        /* it has weft_disabled */
    ARRAY(uint8_t) quiet; /* for whole groups of rows: see marks.h */
    ARRAY(struct membership) lists;

    size_t row_bytes; /* of the modules and the id */
    size_t block_bytes, align;
    uint64_t key; /* the sum of module_key over the columns */
    const struct state *state;
    uint32_t region;        /* or NO_REGION: see regions.h */
    size_t column_count;    /* of modules */
    size_t all_columns;     /* with the hidden ones */
    struct column *columns; /* the modules in order of name, the ids, and the other hidden ones */
};

/* A row whose block has been found, so that each of its cells costs one multiplication. */
struct row {
    char *block;
    size_t index; /* in the block */
};

/* What a table is made of. */
struct column_set {
    ARRAY(const struct type *) types; /* in order of name */
    ARRAY(const weft_module *) hidden;
};

/* NULL: no memory. */
struct table *weft__table_create(struct heap *heap, const struct column_set *set);
/* It destroys no value. */
void weft__table_destroy(struct heap *heap, struct table *table);
/* Orders tables by their modules' names. */
int weft__table_compare(const struct table *a, const struct table *b);

/* Makes the capacity at least `rows`. If the first block moves, its old memory is left in `*old`
 * for the caller to release, since a value on its way in may lie there. `old` may be NULL for a
 * table that has no block. */
bool weft__table_grow(struct heap *heap, const struct workers *workers, struct table *table,
                      size_t rows, struct block *old);
bool weft__table_shrink(struct heap *heap, struct table *table);
/* For a block that is not the first, before it has rows. */
void weft__block_prepare(const struct table *table, char *memory);
void weft__block_release(struct heap *heap, const struct table *table, const struct block *block);
/* Rows that it adds are undefined. */
void weft__table_set_count(struct table *table, size_t count);
void weft__table_destroy_values(const struct table *table, size_t begin, size_t end);
/* Exchanges rows and hidden columns with a table of the same modules that is in no list. */
void weft__table_swap_rows(struct table *table, struct table *twin);
/* All of a column's values. */
struct sequence weft__table_sequence(const struct table *table, const struct column *column);

static inline uint64_t module_key(const weft_module *module) {
    return mix64((uintptr_t)module);
}

/* Where the module's column is listed, or would be. */
static inline struct column **table_lookup(const struct table *table, const weft_module *module) {
    struct column **entry =
        &table->lookup[((uintptr_t)module * GOLDEN_RATIO) >> table->lookup_shift];
    while (!UNLIKELY(!*entry) && UNLIKELY((*entry)->module != module)) entry++;
    return entry;
}

/* NULL if the table lacks the module. */
static inline const struct column *table_column(const struct table *table,
                                                const weft_module *module) {
    return *table_lookup(table, module);
}

static inline size_t table_block_rows(const struct table *table) {
    return (size_t)1 << table->shift;
}

static inline size_t table_row_in_block(const struct table *table, size_t row) {
    return row & table->row_mask;
}

static inline struct block *table_block(const struct table *table, size_t row) {
    ASSERT(row >> table->shift < table->blocks.count);
    return &table->blocks.items[row >> table->shift];
}

/* How many of the rows from `row` up to `end` lie in one block. */
static inline size_t table_run(const struct table *table, size_t row, size_t end) {
    return min_size(end - row, table_block_rows(table) - table_row_in_block(table, row));
}

static inline struct row table_row(const struct table *table, size_t row) {
    return (struct row){table_block(table, row)->memory, table_row_in_block(table, row)};
}

static inline void *row_cell(struct row row, const struct column *column) {
    return row.block + column->offset + row.index * column->size;
}

static inline weft_unit *row_unit(struct row row, const struct table *table) {
    return (weft_unit *)(void *)(row.block + table->ids_offset) + row.index;
}

static inline void *table_cell(const struct table *table, const struct column *column, size_t row) {
    return row_cell(table_row(table, row), column);
}

static inline weft_unit *table_units(const struct table *table, size_t row) {
    return row_unit(table_row(table, row), table);
}

/* NULL if the table lacks the module. */
static inline void *table_value(const struct table *table, const weft_module *module, size_t row) {
    const struct column *column = table_column(table, module);
    return column ? table_cell(table, column, row) : NULL;
}

static inline const struct column *table_ids(const struct table *table) {
    ASSERT(table);
    return &table->columns[table->column_count];
}

static inline uint64_t *block_holes(const struct block *block) {
    return (uint64_t *)(void *)block->memory;
}

#endif

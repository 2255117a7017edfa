/* What weft::data needs of a world: its units in order of id, many new units in one change, and a
 * mesh's nodes. The world must have admitted the call. */
#ifndef WEFT_IO_BULK_BULK_H
#define WEFT_IO_BULK_BULK_H

#include "world/extension.h"

#include <weft/family.h>

/* Some units, and where their values are. */
struct unit_batch {
    size_t count, capacity;
    weft_unit *units;
    const char **values; /* of module m for row r at [m * capacity + r]. NULL: it has none */
};

/* A family's units in order of id. The directory's pages are in that order already, so only their
 * numbers are sorted, and the few ids that are in no page. */
struct id_walk {
    const weft_family *family;
    ARRAY(uint64_t) pages;
    ARRAY(weft_unit) strays;
    size_t next_page, next_slot, next_stray;
};

/* Rows of `size` bytes, each the values of some modules, in blocks that never move. */
struct packed_rows {
    size_t module_count;
    const weft_module *modules[WEFT_MAX_TERMS];
    size_t offsets[WEFT_MAX_TERMS];
    size_t size, count, rows_a_block;
    size_t passed_over; /* rows that other ranks keep */
    ARRAY(char *) blocks;
};

static inline char *packed_row(const struct packed_rows *rows, size_t index) {
    return rows->blocks.items[index / rows->rows_a_block] + index % rows->rows_a_block * rows->size;
}

static inline void id_walk_rewind(struct id_walk *walk) {
    walk->next_page = walk->next_slot = walk->next_stray = 0;
}

WEFT_BEGIN_ /* exported, since weft::data may be a shared object of its own */

/* False: no memory. Either way it must be ended. */
bool weft__id_walk_begin(struct id_walk *walk, const weft_family *family);
/* Fills the batch. It is empty at the end. */
void weft__id_walk_next(struct id_walk *walk, const weft_module *const *modules, size_t count,
                        struct unit_batch *batch);
void weft__id_walk_end(struct id_walk *walk);
/* How many of this rank's units of the family have the module. */
size_t weft__count_with(weft_family *family, const weft_module *module);
/* Unlike weft_peek, it sets no error where there is none. */
const char *weft__unit_value(const weft_world *world, weft_unit unit, const weft_module *module);

/* Whether this rank would hold the `index`-th of the next units that are made. */
bool weft__keeps_row(const weft_world *world, size_t index);
/* Makes a unit of each row, with consecutive ids, and tells the observers. It sets `*first` once
 * the units stand. A failure has been logged. */
weft_status weft__spawn_packed_rows(weft_world *world, const struct packed_rows *rows,
                                    weft_unit *first);

/* A mesh's values, and its nodes on each axis. NULL, with the last error set, if there is none. */
const char *weft__mesh_view(const weft_world *world, const weft_module *module, size_t nodes[3]);

WEFT_END_

#endif

/* Which rows a system with WEFT_WHEN_CHANGED has yet to see.
 *
 * Each such term has a watch: a hidden column with a byte for each row. That is UNSEEN in a new row
 * and after a write, and moves with its row. So that the few can be found among millions, a table
 * also has a `quiet` byte for each group of 64 rows, with a bit for each of its first eight hidden
 * columns. A bit that is set says that the group has no UNSEEN there. It only saves time, so it may
 * be cleared for any reason. */
#ifndef WEFT_STORAGE_MARKS_H
#define WEFT_STORAGE_MARKS_H

#include "jobs/ck/atomics.h"
#include "storage/store.h"

enum { UNSEEN, SEEN };

/* The column of a watch in which every row is UNSEEN. NULL: no memory. */
const weft_module *weft__watch_open(struct store *store, const weft_module *module);
void weft__watch_close(struct store *store, const weft_module *module, const weft_module *column);

/* For rows of one block. Threads may mark different rows at once. */
void weft__marks_write(const struct table *table, const struct type *type, size_t row,
                       size_t count);
/* For a module that the unit may lack. */
void weft__marks_write_unit(const struct store *store, weft_unit unit, const weft_module *module);

/* Tells `found` of each group that has UNSEEN rows, with a bit for each. The caller must then make
 * those rows SEEN. */
void weft__marks_find(struct heap *heap, struct table *table, const weft_module *watch,
                      void (*found)(void *context, size_t group, uint64_t rows), void *context);

/* Another row has been copied over this one, or it has been marked. */
static inline void table_stir(const struct table *table, size_t row) {
    if (UNLIKELY(row / GROUP_ROWS < table->quiet.count))
        atomic_store_8(&table->quiet.items[row / GROUP_ROWS], 0);
}

#endif

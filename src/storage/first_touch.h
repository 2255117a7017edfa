/* Which thread is the first to write to a table's new memory. */
#ifndef WEFT_STORAGE_FIRST_TOUCH_H
#define WEFT_STORAGE_FIRST_TOUCH_H

#include "storage/table.h"
#include "support/workers.h"

/* Prepares the blocks from `first` on, which nothing has touched. For the stepping thread. */
void weft__table_touch_blocks(const struct workers *workers, const struct table *table,
                              size_t first);

#endif

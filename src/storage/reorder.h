/* Putting a table's rows in another order. */
#ifndef WEFT_STORAGE_REORDER_H
#define WEFT_STORAGE_REORDER_H

#include "storage/store.h"

/* The bytes of the buffer that weft__table_reorder needs for any table of an updated list. */
size_t weft__table_reorder_bytes(const struct table_list *list);
/* Row i gets what was in row `order[i]`. */
void weft__table_reorder(struct store *store, const struct table *table, const uint32_t *order,
                         void *buffer);

/* The same for each table of an updated list. `order` has all the indices of its NodeList. */
weft_status weft__table_list_reorder(struct store *store, const struct table_list *list,
                                     const uint32_t *order);

#endif

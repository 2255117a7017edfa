/* A table's rows as bytes, for the hash and for checkpoints. */
#ifndef WEFT_IO_TABLE_ENCODING_H
#define WEFT_IO_TABLE_ENCODING_H

#include "storage/encoding.h"
#include "storage/store.h"

/* The count, the ids, and then each column's values and their extras. */
void weft__table_encode_rows(const struct table *table, weft_sink *sink);
/* The count, and then each id and its name, in NodeList order. */
void weft__store_encode_names(const struct store *store, weft_sink *sink);

#endif

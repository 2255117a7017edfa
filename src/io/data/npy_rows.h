/* Rows from a .npy file: a structured array by its names, or a plain one by position. */
#ifndef WEFT_IO_DATA_NPY_ROWS_H
#define WEFT_IO_DATA_NPY_ROWS_H

#include "io/data/npy_header.h"

#include <weft/data.h>

struct npy_rows {
    struct npy_header header;
    ARRAY(struct span) headings;
    ARRAY(char) batch; /* of rows, or of a piece of each column, as the file has them */
    size_t batch_first, batch_count;
    size_t number; /* of the row in hand, from 1 */
};

weft_status weft__npy_rows_open(weft_rows *rows);
weft_status weft__npy_rows_aim(weft_rows *rows);
/* False at the end, or on a failure, which is then in `rows`. */
bool weft__npy_rows_read(weft_rows *rows, const void *defaults);
void weft__npy_rows_free(struct heap *heap, struct npy_rows *npy);

#endif

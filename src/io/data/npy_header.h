/* The header of a .npy file, which is a Python dictionary: see numpy.lib.format. */
#ifndef WEFT_IO_DATA_NPY_HEADER_H
#define WEFT_IO_DATA_NPY_HEADER_H

#include "io/data/text.h"
#include "jobs/memory.h"

#include <weft/field.h>

#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"

struct npy_type {
    char letter;    /* numpy's, such as 'f' */
    weft_kind kind; /* 0: Weft has none like it */
    size_t size;
    bool swapped; /* it is big-endian */
};

/* One number or text of a row. */
struct npy_column {
    struct npy_type type;
    size_t offset;
    size_t name_at, name_size; /* in `names` */
};

/* Zeroed, it is empty. */
struct npy_header {
    ARRAY(struct npy_column) columns;
    ARRAY(char) names;
    bool is_structured, by_columns;
    size_t rows, row_size;
    size_t size; /* of the file up to the values */
};

/* Reads from the start of the file. */
weft_status weft__npy_header_read(struct npy_header *header, struct heap *heap, FILE *file);
void weft__npy_header_free(struct heap *heap, struct npy_header *header);

/* numpy's letter for a kind. */
static inline char npy_letter(weft_kind kind) {
    return "?biiiiuuuuffuS"[kind];
}

#endif

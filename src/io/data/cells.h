/* Cutting a line into cells, however it was saved or typed. */
#ifndef WEFT_IO_DATA_CELLS_H
#define WEFT_IO_DATA_CELLS_H

#include "io/data/text.h"
#include "jobs/memory.h"

/* Zeroed, it is empty. The cells lie in the line or in `unquoted`. */
struct cells {
    ARRAY(struct span) all; /* at most one more than WEFT_MAX_DATA_COLUMNS */
    size_t count;           /* up to the last that is not empty */
    char separator;         /* ' ' stands for any run of blanks */
    bool quoted;            /* the line has a quote */
    ARRAY(char) unquoted;
    ARRAY(unsigned char) entry; /* libcsv's, so that it allocates nothing */
};

/* Makes room to cut a line of this size. False: no memory. */
bool weft__cells_reserve(struct heap *heap, struct cells *cells, size_t size);
void weft__cells_free(struct heap *heap, struct cells *cells);

/* `expected` is about how many cells the line should have. */
char weft__cells_choose_separator(struct span line, size_t expected);
void weft__cells_split(struct cells *cells, struct span line, char separator, size_t expected);

/* The bytes up to the end of the marks that begin a comment. 0: it is none. */
size_t weft__comment_marks(struct span line);
/* Without a remark at its end, as in "1 2 3 # the Sun". */
struct span weft__without_remark(struct span line);

#endif

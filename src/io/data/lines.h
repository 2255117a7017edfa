/* Cutting a text file into lines, which end with LF, CR or both, except between quotes. */
#ifndef WEFT_IO_DATA_LINES_H
#define WEFT_IO_DATA_LINES_H

#include "io/data/text.h"
#include "jobs/memory.h"

#include <stdio.h>

/* Until the file ends, the window holds more than the longest line from `next` on. */
struct lines {
    FILE *file;
    ARRAY(char) window; /* a zero follows its bytes */
    size_t next, bytes_read;
    bool file_ended;

    struct span line;
    size_t number; /* of the line in hand, from 1 */
    size_t breaks; /* that it has between quotes */
};

/* `size` is the file's, or SIZE_MAX. */
weft_status weft__lines_begin(struct lines *lines, struct heap *heap, FILE *file, size_t size);
/* WEFT_EMPTY, with no message, at the end. */
weft_status weft__lines_next(struct lines *lines);

#endif

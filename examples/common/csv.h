/* An example's readings, a row for each frame that is sampled. */
#ifndef WEFT_EXAMPLES_COMMON_CSV_H
#define WEFT_EXAMPLES_COMMON_CSV_H

#include "common/example.h"

#include <stdio.h>

/* Keeps the rows before `first_frame` that an earlier part of the run wrote, so that a resumed run
 * ends with the file that an unbroken one would. NULL on failure, with errno set. */
FILE *csv_open(const example *program, const char *path, uint64_t first_frame);
void csv_write(FILE *file, const example *program, weft_stats stats, const double *readings);

#endif

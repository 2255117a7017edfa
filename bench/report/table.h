/* Tables that line up on a terminal, and are Markdown too. */
#ifndef WEFT_BENCH_REPORT_TABLE_H
#define WEFT_BENCH_REPORT_TABLE_H

#include "measure/results.h"

#include <stdio.h>

enum { TABLE_MAX_COLUMNS = 12, TABLE_CELL_SIZE = 64 };

enum style { PLAIN, MARKDOWN };

struct page {
    FILE *file;
    enum style style;
};

/* Cells are added row by row, headings first. */
struct table {
    const char *alignment; /* l or r for each column */
    char (*cells)[TABLE_CELL_SIZE];
    size_t count, capacity;
};

__attribute__((format(printf, 2, 3))) void table_add(struct table *table, const char *format, ...);
/* One cell for each part of "a|b|c". */
void table_add_all(struct table *table, const char *cells);
/* These leave the cell empty for NAN. */
void table_add_number(struct table *table, double value, int decimals, const char *suffix);
void table_add_times(struct table *table, double ratio);
void table_add_share(struct table *table, double share);

/* With the range, as in "8.61 ms (6.32-9.19)". A ratio names its `threads`, unless that is 0. */
void table_add_time(struct table *table, struct figure seconds);
void table_add_ratio(struct table *table, struct figure ratio, unsigned threads);

/* Prints it under a heading and a note, unless it has no rows, and frees it. */
void table_finish(struct table *table, const struct page *page, const char *heading,
                  const char *note);

#endif

/* Reading users' tables of numbers. */
#ifndef WEFT_EXAMPLES_COMMON_TABLE_H
#define WEFT_EXAMPLES_COMMON_TABLE_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_COLUMNS = 8 };

/* What a row holds. A header may put the columns in any order, among others. Without one, a row is
 * the required columns in order, and words before or after them are a label. */
typedef struct table_layout {
    const char *columns[MOST_COLUMNS]; /* each lists its names in lower case, as in "mass|m" */
    size_t required;                   /* a row has the others only if a header names them */
} table_layout;

typedef struct table table;

/* Every failure here is told to the user, with the file and the line. NULL on failure. */
table *table_open(const char *path);
/* Reads the next row, passing over titles, headers, comments and blank lines. A column that the
 * file lacks is NaN. False at the end of the file, and after a failure. */
bool table_next(table *from, const table_layout *layout, double values[MOST_COLUMNS]);
/* Fails the table at the line last read, or at its end, unless it has failed already. */
void table_reject(table *from, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Whether all went well. */
bool table_close(table *from);

#endif

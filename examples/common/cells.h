/* Splitting a line of a table into cells, however it was saved or typed. */
#ifndef WEFT_EXAMPLES_COMMON_CELLS_H
#define WEFT_EXAMPLES_COMMON_CELLS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_CELLS = 256, LONGEST_LINE = 16384 };

typedef enum cell_kind {
    CELL_EMPTY,
    CELL_NUMBER,
    CELL_MISTYPED, /* it starts as a number does, or is not finite */
    CELL_WORD
} cell_kind;

typedef enum decimal_mark {
    MARK_NONE,
    MARK_POINT,
    MARK_COMMA,
    MARK_EITHER /* the comma in 1,234, which might only group the digits */
} decimal_mark;

typedef struct cell {
    const char *text;
    cell_kind kind;
    double value;
    decimal_mark mark;
} cell;

typedef struct cells {
    cell items[MOST_CELLS];
    size_t count;   /* up to the last that is not empty */
    size_t written; /* with the empty ones after it */
    bool comment;   /* the whole line is one */
} cells;

/* Cuts `line` up in place. `expected` is about how many cells it should have. False if it has more
 * than MOST_CELLS. */
bool cells_split(cells *out, char *line, size_t expected);
size_t cells_of_kind(const cells *row, cell_kind kind);
/* Whether it is one of `names`, such as "vx|xvel", apart from case, punctuation and a unit. */
bool cell_is_named(const cell *heading, const char *names);

#endif

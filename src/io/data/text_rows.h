/* Rows from a text table. Each line is, of these, the first that it can be:
 *
 *     a row, cut as the last one was    the quick way, which most lines take
 *     a comment                         unless it is a header, or a row with a name like #1
 *     a header                          it names columns, and binds them to targets
 *     a row                             every bound cell fits its target
 *     a title, or units of measure      only before the first row
 *     a fault
 *
 * Two rules keep a guess from losing data. A line that could be a row is passed over only with a
 * notice. And if a title could be a header, the rows under it are not read by position. */
#ifndef WEFT_IO_DATA_TEXT_ROWS_H
#define WEFT_IO_DATA_TEXT_ROWS_H

#include "io/data/cells.h"
#include "io/data/lines.h"
#include "io/data/numeral.h"
#include "io/data/targets.h"

struct header {
    size_t line;           /* 0: there is none */
    size_t count, written; /* its cells, without and with the empty ones at its end */
    char separator;
    bool is_comment, names_all;
};

/* A file may hold several, one after another. */
struct title {
    size_t line, count; /* of its cells */
    char text[64];
};

struct text_table {
    struct header header;
    size_t rows;
    bool decided, aligned;   /* the first row under a header decides whether rows line up with it */
    size_t first;            /* if they do, the column under its first heading */
    bool begins_with_number; /* the last row did */
    char separator;          /* of the last row */
    struct title suspect;    /* one that could be a header */
    struct title narrow;     /* one that could be, but for having too few cells */
};

struct text_rows {
    struct lines lines;
    struct cells cells;
    struct text_table table;
    bindings proposed;                  /* by a line that may be a header */
    size_t first_line_with[MARK_KINDS]; /* 0: none has */
};

/* Why the cells are no row. */
struct misfit {
    enum { FITS, WRONG_WIDTH, WRONG_COUNT, WRONG_VALUE } kind;
    size_t column; /* of a wrong value. For a wrong count, the cells that are no label */
    const struct target *target;
    const char *problem;
};

/* How cells lie under the bindings, and what they showed. */
struct fit {
    struct misfit misfit;
    bool aligned;
    size_t first;   /* the column that the bindings count from */
    unsigned marks; /* a bit for each decimal_mark */
};

weft_status weft__text_rows_aim(weft_rows *rows);
/* False at the end, or on a failure, which is then in `rows`. */
bool weft__text_rows_read(weft_rows *rows, const void *defaults);
/* Only the whole file can tell whether 1,234 is about one or about a thousand. */
weft_status weft__text_rows_check_marks(const struct text_rows *text);
void weft__text_rows_free(struct heap *heap, struct text_rows *text);

/* In fit.c, for the cells in hand. Trying changes only `rows->row`. */
struct fit weft__cells_try(weft_rows *rows, const void *defaults);
/* Takes them as the next row, or else fails with the misfit. */
bool weft__cells_take(weft_rows *rows, const struct fit *fit);

/* In headings.c, for the cells in hand. Each gives whether it took the line, which may be a
 * failure. */
bool weft__take_header(weft_rows *rows, bool is_comment);
bool weft__take_title(weft_rows *rows, bool is_comment);
/* Whether cells that fit are too wordy to be the first row, as "Results for the year 2024" is. */
bool weft__cells_are_wordy(const weft_rows *rows);
/* Before the first row under a header, or of a table: fails if what is above is not understood. */
bool weft__check_headings(weft_rows *rows);

static inline size_t cells_of_kind(const struct cells *cells, enum numeral_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++)
        count += weft__numeral_scan(cells->all.items[i]).kind == kind;
    return count;
}

#endif

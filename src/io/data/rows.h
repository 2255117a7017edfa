/* The reader of users' tables: it streams rows from a text or .npy file into targets. */
#ifndef WEFT_IO_DATA_ROWS_H
#define WEFT_IO_DATA_ROWS_H

#include "io/data/npy_rows.h"
#include "io/data/text_rows.h"

/* What the log hears of a file that was read whole. */
enum doubt {
    DOUBT_TITLE,
    DOUBT_COMMENT,
    DOUBT_MARKED_ROW,
    DOUBT_SUMMARY,
    DOUBT_NUMBERED,
    DOUBT_SHORT_ROWS,
    DOUBT_BREAKS,
    DOUBT_LABELS,
    DOUBTS
};

enum { EXCERPT = 64, LIST_TEXT = 400 };

/* Names for a message, cut short if they are many. */
struct name_list {
    char text[LIST_TEXT];
    size_t count;
};

struct weft_rows {
    weft_world *world; /* may be NULL */
    struct heap *heap, own_heap;
    const char *path;
    FILE *file;
    size_t file_size;
    bool is_npy, ended;
    size_t count; /* of the rows read */

    weft_status status;
    char message[ERROR_CAPACITY]; /* of the first failure */
    struct {
        size_t count, line;
        char excerpt[EXCERPT];
    } doubts[DOUBTS];
    struct name_list unused_columns;
    bool has_id_column; /* which is not among those */

    const weft_rows_desc *desc; /* NULL for weft_import */
    struct targets targets;
    bindings bound;
    ARRAY(char) row; /* the one that is being filled */
    struct text_rows text;
    struct npy_rows npy;
};

/* It logs nothing. NULL: no memory. Any other failure is in its `status`. */
weft_rows *weft__rows_open(weft_world *world, const char *path);
/* Once the targets are added, begins a table of them. */
bool weft__rows_aim(weft_rows *rows);
/* Fills `rows->row`, from `defaults` and the next row of the file. */
bool weft__rows_read(weft_rows *rows, const void *defaults);
/* Makes the checks that need the whole file. A failure is then the last error. */
weft_status weft__rows_finish(weft_rows *rows);
void weft__rows_log_doubts(const weft_rows *rows);
void weft__rows_notice(const weft_rows *rows, const char *format, ...) PRINTF_LIKE(2, 3);
void weft__rows_free(weft_rows *rows);

/* Keeps the first failure, whose message is the last error, with the line or row in hand. Gives
 * whether all is still well. */
bool weft__rows_check(weft_rows *rows, weft_status status);
/* The same for a value. Columns count from 0. */
bool weft__rows_refuse_value(weft_rows *rows, size_t column, const struct target *target,
                             struct span value, const char *problem);
/* Of the line in hand. */
void weft__rows_doubt(weft_rows *rows, enum doubt doubt);
/* Notes which targets are bound to these columns, and which columns to none. */
void weft__rows_note_bindings(weft_rows *rows, const struct span *headings, size_t count);

void weft__name_list_add(struct name_list *list, struct span name);

static inline bool binds_text(const weft_rows *rows) {
    for (size_t i = 0; i < rows->bound.count; i++)
        if (rows->bound.items[i].target->kind == WEFT_KIND_TEXT) return true;
    return false;
}

#endif

/* Where a row's values go, and which headings name them. */
#ifndef WEFT_IO_DATA_TARGETS_H
#define WEFT_IO_DATA_TARGETS_H

#include "io/data/text.h"
#include "jobs/memory.h"

#include <weft/data.h>

/* One number or text of the row that is being filled. */
struct target {
    const char *module; /* NULL for a weft_rows_desc */
    const char *field;
    size_t item, items; /* of an array */
    weft_kind kind;
    size_t offset, size;
    bool required;     /* a header must name it */
    bool positional;   /* a row with no header has it */
    bool may_be_blank; /* and then keeps its default */
    bool filled;       /* some row of the file has had a column for it */
    double sum;        /* of the rows so far */

    /* While a header is matched. */
    size_t claim; /* one more than the index of its column, or 0 */
    bool claimed_in_full;
};

/* The hash of a name that a target goes by. */
struct target_key {
    uint64_t hash;
    size_t target;
};

/* Zeroed, it is empty. */
struct targets {
    ARRAY(struct target) all;
    ARRAY(struct target_key) keys; /* sorted */
    size_t row_size, required, positional;
    bool finite, fixed_order; /* as in weft_rows_desc */
};

/* A column of the file, and its target. */
struct binding {
    size_t column;
    struct target *target;
};

typedef ARRAY(struct binding) bindings; /* in order of column */

/* What some headings name. */
struct match {
    size_t named, positional, required;
    const struct target *missing, *repeated;
    const struct target *ambiguous[2]; /* which one heading names */
    size_t faulty_column;              /* of the repeated or ambiguous heading */
};

struct target_name {
    char text[2 * WEFT_MAX_NAME + 32];
};

/* Adds a target for each item of the field. `like` has the module, its offset, and the flags. */
weft_status weft__targets_add(struct heap *heap, struct targets *targets, const weft_field *field,
                              struct target like);
/* After the last is added. False: no memory. */
bool weft__targets_index(struct heap *heap, struct targets *targets);
void weft__targets_free(struct heap *heap, struct targets *targets);

/* `bound` must have room for every target. */
void weft__targets_in_order(struct targets *targets, bindings *bound);
struct match weft__targets_match(struct targets *targets, const struct span *headings, size_t count,
                                 bindings *bound);
/* Sets the last error if headings that matched like this cannot be used. */
weft_status weft__match_check(const struct match *match);

const char *weft__target_name(const struct target *target, struct target_name *name);
/* The positional targets' names, cut short if they are many. */
const char *weft__targets_list(const struct targets *targets, struct target_name *list);

/* Gives NULL, or else why it does not fit, in words that follow "which". */
const char *weft__target_store_text(const struct target *target, struct span text, char *row);

#endif

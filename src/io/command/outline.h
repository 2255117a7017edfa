/* What a checkpoint holds, and where, from the file alone: see docs/formats.md. Values stay where
 * they are, at any alignment. A section that is not known here is listed, and left unread. */
#ifndef WEFT_IO_COMMAND_OUTLINE_H
#define WEFT_IO_COMMAND_OUTLINE_H

#include "io/data/text.h"
#include "jobs/memory.h"

#include <weft/space.h>

/* A module type, as the file describes it. It has no hooks. */
struct described {
    weft_module module;
    bool is_list;
    const struct described *item; /* of a list */
    bool has_extras; /* what its save hook wrote, which only its load hook could decode */
    size_t units;    /* that have it */
    struct span description;
    size_t field_count;
};

/* Some values of one module, and their extras: what a save hook wrote, or the items of lists. */
struct saved_values {
    struct described *type;
    const char *bytes;
    struct span extras;
};

struct saved_table {
    struct span state;
    size_t first_column, column_count; /* in the outline's `columns`, in order of name */
    size_t rows;
    const char *ids;
    uint64_t region; /* if the world has regions */
};

struct saved_mesh {
    size_t nodes[3], count;
    struct saved_values values;
};

struct saved_section {
    struct span tag, bytes;
    size_t part; /* 0: the whole world's. Else 1 + its region */
};

/* The sections of one tag. */
struct section_total {
    struct span tag;
    size_t count, bytes, last_part;
};

struct outline {
    struct heap *heap;
    struct span file;
    uint64_t version;
    bool checksum_matches;
    const char *fault; /* why it could not be read to its end, or NULL */
    bool out_of_memory;

    bool has_time;
    uint64_t frame, seed, next_unit;
    uint64_t runs; /* a digest of what has run or drawn random numbers since the last frame */
    double dt, time;
    struct span state, names;
    weft_space space;
    size_t unit_count;
    size_t parts;       /* that have begun with a section "regions". 0: the world has none */
    size_t first_table; /* of the latest part */

    ARRAY(struct saved_section) sections; /* in version 1, the parts that stand for them */
    ARRAY(struct section_total) totals;
    ARRAY(struct described *) modules; /* in order of name */
    ARRAY(struct saved_table) tables;
    ARRAY(struct saved_values) columns, resources;
    ARRAY(struct saved_mesh) meshes;
};

/* It fails only for lack of memory, or if the file is no checkpoint of a known version. Of a
 * damaged one it reads what it can. Either way it must be freed. */
weft_status weft__outline_read(struct outline *outline, struct heap *heap, struct span file);
/* Sets the last error unless it is whole. */
weft_status weft__outline_check_whole(const struct outline *outline);
void weft__outline_free(struct outline *outline);

/* NULL if there is none. */
struct described *weft__outline_module(const struct outline *outline, struct span name);

static inline uint64_t number_at(const char *bytes) {
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline bool spans_equal(struct span a, struct span b) {
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

/* Takes a length and that many bytes, from extras or names that have been checked. */
static inline struct span take_counted(struct span *from) {
    const struct span taken = {from->bytes + sizeof(uint64_t), number_at(from->bytes)};
    *from = span_from(*from, sizeof(uint64_t) + taken.size);
    return taken;
}

static inline const struct saved_values *table_columns(const struct outline *outline,
                                                       const struct saved_table *table) {
    return table->column_count ? outline->columns.items + table->first_column : NULL;
}

#endif

/* The formats of an export. Each writer suits weft__file_replace, which asks the file for errors.
 * Its context is a unit_source or a mesh_source. */
#ifndef WEFT_IO_DATA_WRITERS_H
#define WEFT_IO_DATA_WRITERS_H

#include "io/data/source.h"
#include "io/data/terms.h"
#include "io/data/text.h"

typedef weft_status write_function(FILE *file, void *source);

write_function weft__write_csv, weft__write_npy, weft__write_vtp;
write_function weft__write_mesh_npy, weft__write_vti;

/* Writes one more file, with this ending, beside the .pvd file, and then lists it there. */
struct series_step {
    const char *ending;
    write_function *write;
    void *source;
    uint64_t frame;
    double time;
};

weft_status weft__series_add(const char *path, const struct series_step *step);

/* What an export shows of a module: a field, or for a tag that only some units have, which do. */
struct export_column {
    size_t module;           /* an index into the source's */
    const weft_field *field; /* NULL: a tag */
    weft_kind kind;
    size_t offset, size, items;
    char name[2 * WEFT_MAX_NAME + 2];
};

/* Start with one that is zeroed. False after the last. */
bool weft__next_column(const struct unit_source *source, struct export_column *column);
/* Writes `size` bytes for each row, `stride` apart. A unit that lacks the module has NaN or 0. */
void weft__column_gather(const struct export_column *column, const char *const *values,
                         size_t count, char *to, size_t stride);

/* A batch, and room for the bytes that its rows become. */
struct export_batch {
    struct unit_batch rows;
    ARRAY(char) memory;
    char *bytes;
};

/* False: no memory. Either way, free its `memory`. */
bool weft__export_batch_reserve(struct export_batch *batch, const struct unit_source *source,
                                size_t modules, size_t row_size);

static inline size_t mesh_node_count(const struct mesh_source *mesh) {
    return mesh->nodes[0] * mesh->nodes[1] * mesh->nodes[2];
}

#endif

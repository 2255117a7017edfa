/* A world's state, apart from any world. A checkpoint is read into one, and then restored. */
#ifndef WEFT_IO_SNAPSHOT_H
#define WEFT_IO_SNAPSHOT_H

#include "world/world.h"

#include <weft/snapshot.h>

/* Values side by side. The images below name batches by their indices. */
struct batch {
    const weft_module *module;
    size_t count;
    size_t owned; /* this many of the values are the batch's to destroy */
    char *bytes;
};

struct table_image {
    size_t first_row; /* among all the units */
    const char *state;
    size_t ids, column_count; /* the columns' batches follow that of the ids */
};

struct name_image {
    weft_unit unit;
    const char *text;
};

struct system_image {
    const char *name;
    bool enabled;
    const weft_module *start_of;
};

struct mail_image {
    const char *system;
    size_t recipients; /* the messages follow */
};

struct grid_image {
    const char *name;
    size_t dimensions, coordinate_size;
    bool carries;
    size_t units; /* the points follow, as bytes, and then what they carry */
};

struct weft_snapshot {
    struct heap heap;
    uint64_t frame, seed;
    weft_unit next_unit;
    double dt;
    const char *state;
    size_t unit_count;

    ARRAY(struct batch) batches;
    ARRAY(const char *) texts;
    ARRAY(struct table_image) tables;
    ARRAY(struct name_image) names;
    ARRAY(size_t) resources;
    ARRAY(struct system_image) systems;
    ARRAY(struct mail_image) mail;
    ARRAY(struct grid_image) grids;
    ARRAY(struct map_entry) run_counts;
};

/* An empty one, on the world's allocator. NULL: no memory. */
weft_snapshot *weft__snapshot_create(const weft_world *world);
/* Each adds something to the snapshot, and gives NULL if there is no memory. A batch is undefined,
 * and good until the next is added. */
struct batch *weft__snapshot_add_batch(weft_snapshot *snapshot, const weft_module *module,
                                       size_t count);
struct batch *weft__snapshot_add_units(weft_snapshot *snapshot, size_t count);
struct batch *weft__snapshot_add_bytes(weft_snapshot *snapshot, size_t count);
const char *weft__snapshot_add_text(weft_snapshot *snapshot, const char *text);
#define snapshot_push(snapshot, array, ...)                    \
    (array_make_room(&(snapshot)->heap, &(snapshot)->array) && \
     (array_push(&(snapshot)->array, (__VA_ARGS__)), true))

bool weft__batch_allocate(struct heap *heap, struct batch *batch);
void weft__batch_free(struct heap *heap, const struct batch *batch);

/* Copies the tables' rows to or from `batches`, which are laid out like the snapshot's, in parallel
 * and without hooks. `tables` has one for each image. */
void weft__snapshot_copy_rows(const weft_snapshot *snapshot, const struct workers *workers,
                              struct table *const *tables, const struct batch *batches,
                              bool into_tables);

/* With `takes_values`, the world gets the snapshot's own values, which it must then not destroy. */
weft_status weft__snapshot_restore(weft_world *world, const weft_snapshot *snapshot,
                                   bool takes_values);

#endif

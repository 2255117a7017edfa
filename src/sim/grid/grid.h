/* A neighbour grid: a copy of its members, sorted by cell. */
#ifndef WEFT_SIM_GRID_GRID_H
#define WEFT_SIM_GRID_GRID_H

#include "sim/grid/cells.h"
#include "support/bucket_sort.h"
#include "world/world.h"

#include <weft/grid.h>

/* The members that a search tests at once. The coordinates are padded for it. */
enum { SEARCH_WIDTH = 8 };

/* Zeroed, it has no members. */
struct grid_contents {
    size_t count;
    /* In NodeList order: each member's id, wrapped point and carried value, packed. */
    ARRAY(char) records;
    ARRAY(struct staged) staged;

    struct cells cells;
    struct bucket_sort sort;
    /* In order of key. */
    ARRAY(weft_unit) units;
    ARRAY(char) coordinates[AXES];
    struct value_array carried;
};

struct grid {
    struct store *store;
    struct type *tag;
    const weft_module *position, *carry;
    struct shape shape;
    weft_family *members;
    struct grid_contents contents;
};

struct strided {
    const char *bytes;
    size_t stride;
};

/* Members in NodeList order. */
struct grid_members {
    size_t count;
    struct strided units, points, carried; /* the last is read only if the grid carries a value */
};

/* NULL if the name is not that of a grid's system. */
struct grid *weft__grid_of_system(const struct system *system);
static inline weft_status grid_unknown(const weft_module *tag) {
    return error_set(WEFT_NOT_FOUND, "there is no grid %.255s: add it with weft_grid_add",
                     weft__module_name(tag));
}

/* Sorts `from`, or if that is NULL the family as it is now. On failure the contents are empty. */
weft_status weft__grid_sort_members(const struct grid *grid, struct grid_contents *contents,
                                    const struct grid_members *from);
/* The same, and makes the contents ready for searches. */
weft_status weft__grid_build(const struct grid *grid, struct grid_contents *contents,
                             const struct grid_members *from);
void weft__grid_contents_free(struct heap *heap, struct grid_contents *contents);

static inline size_t grid_point_size(const struct grid *grid) {
    return grid->shape.dimensions * grid->shape.coordinate_size;
}

static inline size_t grid_carry_size(const struct grid *grid) {
    return grid->carry ? grid->carry->size : 0;
}

static inline size_t grid_record_size(const struct grid *grid) {
    return sizeof(weft_unit) + grid_point_size(grid) + grid_carry_size(grid);
}

struct grid_record {
    char *unit, *point, *carried;
};

static inline struct grid_record grid_record(const struct grid *grid,
                                             const struct grid_contents *contents, size_t index) {
    char *unit = contents->records.items + index * grid_record_size(grid);
    return (struct grid_record){unit, unit + sizeof(weft_unit),
                                unit + sizeof(weft_unit) + grid_point_size(grid)};
}

#endif

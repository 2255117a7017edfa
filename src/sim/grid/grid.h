/* A neighbour grid: a copy of its members, sorted by cell. */
#ifndef WEFT_SIM_GRID_GRID_H
#define WEFT_SIM_GRID_GRID_H

#include "sim/grid/cells.h"
#include "sim/space/space.h"
#include "sim/space/tree.h"
#include "support/bucket_sort.h"
#include "world/world.h"

#include <weft/grid.h>

/* Zeroed, it has no members. */
struct grid_contents {
    size_t count;
    struct value_array records; /* in NodeList order: see grid_record */
    ARRAY(struct staged) staged;

    struct grid_cells cells;
    struct bucket_sort sort;
    /* In order of key. */
    ARRAY(weft_unit) units;
    ARRAY(char) coordinates[AXES];
    struct value_array carried;

    /* For weft_nearest, which builds them when it is first called. */
    uint32_t has_tree;             /* atomic */
    ARRAY(struct tree_item) items; /* each key is a member's index in the arrays above */
    ARRAY(struct sphere) spheres;
    struct tree tree;
};

/* Where a region's grid may be searched from. On an axis that wraps, any image of a point will do.
 */
struct cover {
    double low[AXES], high[AXES], period[AXES];
};

struct grid {
    const weft_world *world;
    struct store *store;
    bool follows_space;
    struct grid_name *name;
    const weft_module *position, *carry;
    weft_module record; /* the size and alignment of one */
    size_t carry_offset;
    struct shape shape;
    weft_family *members;
    struct grid_contents contents;

    /* With regions it has no contents of its own. Each region has a grid, with the members that a
     * search from its cover can find. */
    ARRAY(struct grid *) parts; /* by region. NULL: it has none here */
    struct cover cover;
    bool has_cover; /* the part has been built */
};

/* What a tag stands for. A grid that is removed in a frame is still built until the frame ends. */
struct grid_name {
    const weft_module *tag;
    struct grid *added;  /* NULL once it is released */
    struct grid *built;  /* the one that was built last, which is the one to search */
    uint32_t noticed;    /* a search of a grid that was never built; any thread sets it */
    bool change_noticed; /* a load or restore has brought another radius or period */
};

/* NULL if the tag has never named a grid. */
struct grid_name *weft__grid_name_find(const weft_world *world, const weft_module *tag);
bool weft__world_has_grids(const weft_world *world);

/* Finds or makes it. NULL: no memory. */
struct grid *weft__grid_part(struct grid *grid, uint32_t region);
/* Those of the regions that this rank does not hold, or all. */
void weft__grid_free_parts(struct grid *grid, bool all);
/* Rounds that build them. */
weft_status weft__grid_build_parts(struct grid *grid);
/* The one that a chunk's search may use. NULL, with the last error set, if it is refused. */
struct grid *weft__grid_part_to_search(struct grid *grid, const struct chunk_context *context,
                                       const double point[AXES]);
static inline weft_status grid_unknown(const weft_module *tag) {
    return error_set(WEFT_NOT_FOUND, "there is no grid %.255s: add it with weft_grid_add",
                     weft__module_name(tag));
}

/* Checks the radius against the period. */
weft_status weft__shape_check(const struct shape *shape);

/* weft_neighbours, to be written. */
struct found {
    weft_unit *units;
    uint32_t *index;
    void *offset[AXES], *distance2;
    char *carried;
};

/* One call of weft_near or weft_nearest. */
struct search {
    const struct chunk_context *context;
    struct grid *grid;
    double point[AXES], radius;
    weft_unit except;
    bool crosses_seam;
    struct found found;
};

/* False if there is nothing to find, or the frame has failed. */
bool weft__search_begin(struct search *search, weft_chunk *chunk, const char *call,
                        const weft_module *tag, const void *point);
/* For so many members, and `extra` bytes, which it gives. NULL: the frame has failed. */
void *weft__search_make_room(struct search *search, size_t members, size_t extra);
/* `found.index` holds the members' places in the grid's arrays. */
weft_neighbours weft__search_finish(const struct search *search, size_t count);

/* Makes room for the records of so many members. */
bool weft__grid_reserve(const struct grid *grid, struct grid_contents *contents, size_t count);

/* Where a build finds its members. */
enum grid_source { FROM_FAMILY, FROM_RECORDS };

/* On failure the contents are empty. */
weft_status weft__grid_sort_members(const struct grid *grid, struct grid_contents *contents,
                                    enum grid_source source);
/* The same, and makes the contents ready for searches. */
weft_status weft__grid_build(const struct grid *grid, struct grid_contents *contents,
                             enum grid_source source);
void weft__grid_contents_free(struct heap *heap, struct grid_contents *contents);

static inline size_t grid_point_size(const struct grid *grid) {
    return grid->shape.dimensions * grid->shape.coordinate_size;
}

static inline size_t grid_carry_size(const struct grid *grid) {
    return grid->carry ? grid->carry->size : 0;
}

/* A member's id, its wrapped point, and the value that it carries. */
struct grid_record {
    char *unit, *point, *carried;
};

static inline struct grid_record grid_record(const struct grid *grid,
                                             const struct grid_contents *contents, size_t index) {
    char *unit = contents->records.bytes + index * grid->record.size;
    return (struct grid_record){unit, unit + sizeof(weft_unit), unit + grid->carry_offset};
}

#endif

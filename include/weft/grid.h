/** @file
 * Neighbour search.
 *
 * A grid is a copy of its members' positions and of one carried module, sorted by cell. A tag names
 * it, and the system that rebuilds it takes that name. Since it is a copy, a system may search it
 * while writing its own rows. */
#ifndef WEFT_GRID_H
#define WEFT_GRID_H

#include <weft/chunk.h>
#include <weft/node.h>
#include <weft/status.h>

WEFT_BEGIN_

typedef struct weft_grid_desc {
    const weft_module *grid;     /**< a tag */
    const weft_module *position; /**< begins with `dimensions` coordinates, which must be finite */
    weft_kind kind;              /**< WEFT_KIND_F32 or WEFT_KIND_F64 */
    unsigned dimensions;         /**< 2 or 3 */
    const weft_module *carry;    /**< optional, and owns nothing; members then need it too */
    weft_node members;           /**< optional WITH and WITHOUT terms */
    double radius;               /**< the largest to be searched; at most half of a period */
    double period[3];  /**< the axis wraps, wherever the coordinates lie. 0: open and unbounded */
    const char *group; /**< this and the rest are the rebuilding system's */
    int phase, priority;
    unsigned every;
} weft_grid_desc;

/** With a NULL `position`, the grid lies in the world's space and follows its box: leave out
 * `kind`, `dimensions` and `period`. The grid is empty until its system first runs, and a search
 * before then draws a notice. Removing that system removes the grid. */
weft_status weft_grid_add(weft_world *world, const weft_grid_desc *desc);

/** Arrays, so that the loop over them vectorises. Good until the next search with this chunk. */
typedef struct weft_neighbours {
    size_t count;
    const weft_unit *units;
    const uint32_t *index; /**< in the members' NodeList, when the grid was built */
    const void *offset[3]; /**< member - point, nearest image, in the grid's kind */
    const void *distance2;
    const void *carried;
} weft_neighbours;

/** Every member within `radius` of `point` but `except`, once, in a fixed order. The point is in
 * the grid's kind, and the system needs WEFT_NEAR. */
weft_neighbours weft_near(weft_chunk *chunk, const weft_module *grid, const void *point,
                          double radius, weft_unit except);

/** The `count` nearest members but `except`, or all if there are fewer: nearest first, however far
 * they are. Equally near ones are in NodeList order. */
weft_neighbours weft_nearest(weft_chunk *chunk, const weft_module *grid, const void *point,
                             size_t count, weft_unit except);
/** An immediate call that reorders the rows within each table, stably, so that members that are now
 * near in space are near in memory. The grid's copy stays as it was built. */
weft_status weft_grid_sort(weft_world *world, const weft_module *grid);

WEFT_END_

#endif

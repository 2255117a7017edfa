/** @file
 * The space that units lie in. It is said once, and pairs, links, meshes and grids all use it. */
#ifndef WEFT_SPACE_H
#define WEFT_SPACE_H

#include <weft/module.h>
#include <weft/status.h>

WEFT_BEGIN_

typedef struct weft_space {
    const weft_module *position; /**< begins with `dimensions` coordinates, which must be finite */
    weft_kind kind;              /**< WEFT_KIND_F32 or WEFT_KIND_F64 */
    unsigned dimensions;         /**< 2 or 3 */
    double low[3], high[3];      /**< the box. Units may lie anywhere outside it */
    bool wraps[3];               /**< the axis is periodic. Positions need never be wrapped */
    /** How many regions to cut each axis into, so that ranks can share the world and give the same
     * bits. Given before there are units. Zeros: the world has none. See docs/regions.md. */
    unsigned regions[3];
} weft_space;

/** An immediate call. Later calls may change `low` and `high`, in every frame if need be, and
 * nothing else. They move no unit. The box is part of the world's state. */
weft_status weft_space_set(weft_world *world, const weft_space *space);
/** Zeros if none is set. Systems may call it too. */
weft_space weft_world_space(const weft_world *world);

WEFT_END_

#endif

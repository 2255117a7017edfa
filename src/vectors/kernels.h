/* The library's inner loops, in a version for each set of vector instructions.
 *
 * All versions give the same bits, since a vector's lanes are different rows or axes, and never the
 * terms of one sum. loops.h has their one source, and each version supplies only a few operations.
 */
#ifndef WEFT_VECTORS_KERNELS_H
#define WEFT_VECTORS_KERNELS_H

#include "jobs/error.h"

enum {
    AXES = 3,
    MOST_LANES = 16 /* the loops may read and write this many items past the end of any array */
};

/* To the nearest whole number, for doubles below 2^51 and for vectors of them. */
#define ROUNDER 0x1.8p52
#define ROUND_TO_WHOLE(x) (((x) + ROUNDER) - ROUNDER)

/* A candidate is a pair that may be in range: end 0's slot, and below it end 1's in so many bits.
 */
enum { SLOT_BITS = 22 };

static inline size_t end_0(uint32_t candidate) {
    return candidate >> SLOT_BITS;
}

static inline size_t end_1(uint32_t candidate) {
    return candidate & ((1U << SLOT_BITS) - 1);
}

enum { MOST_CANDIDATES = 512 };

struct candidates {
    const uint32_t *words;
    size_t count;       /* at most MOST_CANDIDATES */
    const void *points; /* by slot */
    const void *radii;  /* by slot. NULL: none */
    double range;
};

/* Rows of pairs or links. */
struct pair_rows {
    size_t count;
    uint32_t *slots[2];
    void *distance2;
    uint32_t *candidates; /* the index of each among its candidates. NULL: not wanted */
};

/* For one layout of points: floats are x, y, z and a zero, and doubles x, y or x, y, z and a zero.
 */
struct pair_loops {
    size_t point_size;
    /* Fills the rows with the candidates that are in range, in order. */
    void (*filter)(const struct candidates *candidates, struct pair_rows *rows);
    /* For each axis, an array of `to`'s coordinate minus `from`'s. */
    void (*offsets)(const void *points, const uint32_t *from, const uint32_t *to, size_t count,
                    void *const *axes);
    void (*distances)(const void *points, const struct pair_rows *rows);
    void (*roots)(const void *squares, size_t count, void *roots);
    /* Adds each row's push times its offset to end 1's sum, which is a point, and takes it from end
     * 0's. */
    void (*push)(const void *points, const struct pair_rows *rows, const void *pushes, void *sums);
};

/* Spheres, as an array for each member. In two dimensions z is NULL. */
struct sphere_arrays {
    double *at[AXES], *radii;
    uint32_t *tags;
};

/* The box of some spheres' centres, and the greatest of their radii. */
struct box {
    double low[AXES], high[AXES], radius;
};

/* A search of a grid, in the grid's kind. */
struct grid_probe {
    const void *coordinates[AXES]; /* of the members. In two dimensions z is NULL. */
    double point[AXES], period[AXES], radius;
    bool wraps;
};

struct key_run {
    uint32_t begin, end;
};

/* One axis of a mesh. A coordinate x is at `(x - low) * scale + shift`, in nodes. */
struct mesh_axis {
    double low, scale, shift, nodes;
    bool wraps;
};

/* Where an axis that does not wrap is cut off, in nodes beyond its ends. */
enum { MESH_MARGIN = 3 };

struct kernels {
    const char *name;
    struct pair_loops floats, doubles[2]; /* in two dimensions, and in three */

    /* Writes the indices of the spheres that may touch one of the box's, and gives their count. */
    size_t (*near_box)(const struct sphere_arrays *spheres, size_t count, const struct box *box,
                       uint32_t *indices);
    /* Writes `base` plus the tag of each of the first `count` that touches sphere number `count`.
     */
    size_t (*near_sphere)(const struct sphere_arrays *spheres, size_t count, uint32_t base,
                          uint32_t *tags);

    /* Writes the members of the runs that are within the radius, and gives their count. For floats,
     * and for doubles. */
    size_t (*near_probe[2])(const struct grid_probe *probe, const struct key_run *runs,
                            size_t count, uint32_t *members);

    /* Turns each coordinate into the node below it, and leaves in its place how far it is past that
     * node. False, with the arrays spoiled, if one is not finite or is 2^31 nodes away. */
    bool (*locate)(const struct mesh_axis *axis, double *coordinates, size_t count, int32_t *nodes);
};

/* The best that the CPU has and $WEFT_VECTORS allows. NULL, with the last error set, for a bad one.
 */
const struct kernels *weft__kernels_choose(void);

extern const struct kernels weft__portable_kernels, weft__sse2_kernels, weft__avx2_kernels,
    weft__avx512_kernels;

#endif

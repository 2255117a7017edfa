/* A k-d tree over spheres. It has no cells, so no spread of places or radii makes it slow or large.
 *
 * Node 1 is the root, and node k has the children 2k and 2k + 1. Each child has half of its
 * parent's spheres, cut across their longest axis. So the order of the spheres is all that defines
 * the tree. */
#ifndef WEFT_SIM_SPACE_TREE_H
#define WEFT_SIM_SPACE_TREE_H

#include "support/workers.h"
#include "vectors/kernels.h"

enum { LEAF_SPHERES = 16 /* at most, and more than half as many */ };

struct sphere {
    double at[AXES], radius;
};

/* What is sorted: a point, and whatever its owner knows it by. */
struct tree_item {
    double at[AXES];
    uint64_t key;
};

/* Zeroed, it is empty. */
struct tree {
    size_t first, count;     /* its spheres */
    unsigned depth;          /* of the leaves */
    ARRAY(struct box) boxes; /* by node */
};

struct sphere_range {
    size_t begin, end;
};

/* The least depth at which no node has more than `most` of `count` spheres. */
static inline unsigned tree_depth_for(size_t count, size_t most) {
    return log2_ceil(divide_up(count, most));
}

static inline struct sphere_range tree_range(const struct tree *tree, size_t node) {
    const unsigned depth = log2_floor(node);
    const size_t index = node - ((size_t)1 << depth);
    return (struct sphere_range){tree->first + (tree->count * index >> depth),
                                 tree->first + (tree->count * (index + 1) >> depth)};
}

static inline bool tree_is_leaf(const struct tree *tree, size_t node) {
    return node >> tree->depth != 0;
}

/* Puts finite points in a tree's order. */
void weft__tree_sort(const struct workers *workers, struct tree_item *items, size_t count);
/* For the spheres from `first` on, which are in that order. */
bool weft__tree_build(struct heap *heap, const struct workers *workers, struct tree *tree,
                      const struct sphere *spheres, size_t first, size_t count);

/* The squared distance between the two boxes. */
static inline double box_gap2(const struct box *a, const struct box *b) {
    double square = 0;
    for (size_t axis = 0; axis < AXES; axis++) {
        const double below = a->low[axis] - b->high[axis], above = b->low[axis] - a->high[axis];
        const double gap = below > above ? below : above;
        square += gap > 0 ? gap * gap : 0;
    }
    return square;
}

static inline struct box box_of_sphere(const struct sphere *sphere) {
    const double *at = sphere->at;
    return (struct box){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}, sphere->radius};
}

#endif

/* A mesh, and the nodes that a position touches. */
#ifndef WEFT_SIM_MESH_MESH_H
#define WEFT_SIM_MESH_MESH_H

#include "sim/driven.h"

#include <weft/mesh.h>

#include <stdlib.h>

enum { MOST_WIDTH = 3 };

/* An axis that the space lacks has one node. */
struct mesh {
    const weft_module *module;
    size_t nodes[AXES], node_count;
    unsigned width, dimensions;
    size_t real_size, components; /* the numbers in a node */
    char *values;
    /* With regions: what the one in hand deposits, and a byte for each block of nodes that it has
     * touched. Between regions both are zeros. */
    char *partial;
    uint8_t *touched;
    /* For each axis, from -MESH_MARGIN to past its last node: the index that a node there stands
     * for, wrapped or brought to the edge, times the axis's stride. */
    size_t *folded[AXES];
};

typedef ARRAY(struct mesh *) meshes; /* in order of name */

/* NULL if the world has none. */
meshes *weft__meshes_of(const weft_world *world);
struct mesh *weft__mesh_find(const weft_world *world, const weft_module *module);

/* Sets and gives WEFT_NOT_FOUND. */
weft_status weft__mesh_unknown(const char *name);
weft_status weft__mesh_check_box(const struct space *space);

static inline size_t mesh_bytes(const struct mesh *mesh) {
    return mesh->node_count * mesh->module->size;
}

enum { BANDS = 32 }; /* see deposits.h */

/* A node's band is its index shifted by this, and its block by the next. No block spans two bands.
 */
static inline unsigned band_shift(const struct mesh *mesh) {
    return log2_ceil(divide_up(mesh->node_count, BANDS));
}

static inline unsigned block_shift(const struct mesh *mesh) {
    return (unsigned)min_size(band_shift(mesh), 4);
}

static inline size_t block_count(const struct mesh *mesh) {
    return divide_up(mesh->node_count, (size_t)1 << block_shift(mesh));
}

/* Where some rows are. The arrays have MOST_LANES to spare. */
struct located {
    int32_t *nodes[AXES]; /* the first that each touches, which may lie outside the mesh */
    double *past[AXES];   /* from 0 to 1: what its weights follow from */
};

/* Rows side by side in a block. */
struct position_run {
    const char *positions;
    const weft_unit *units;
    size_t count;
};

/* Fills the arrays from index `first` on. A position that is not finite fails the frame. */
void weft__mesh_locate(const struct mesh *mesh, const struct chunk_context *context,
                       struct position_run rows, const struct located *located, size_t first);

/* The weights of the nodes from a row's first on: the nearest node, a linear or a quadratic spline.
 */
static ALWAYS_INLINE void mesh_weights(double past, size_t width, double weights[MOST_WIDTH]) {
    weights[0] = width == 1 ? 1 : width == 2 ? 1 - past : (1 - past) * (1 - past) / 2;
    weights[1] = width == 2 ? past : 0.75 - (past - 0.5) * (past - 0.5);
    weights[2] = past * past / 2;
}

/* What is constant in a loop over rows, so that the usual shapes get loops of their own. */
struct stencil {
    size_t real_size, dimensions, width, components;
};

#define WITH_STENCIL(mesh, function, ...)                                                     \
    do {                                                                                      \
        const struct stencil any = {(mesh)->real_size, (mesh)->dimensions == 3 ? 3 : 2,       \
                                    min_size((mesh)->width, MOST_WIDTH), (mesh)->components}; \
        const size_t usual = any.width == 2 && any.components <= 3                            \
                                 ? 100 * any.real_size + 10 * any.dimensions + any.components \
                                 : 0;                                                         \
        switch (usual) {                                                                      \
        case 821: function((struct stencil){8, 2, 2, 1}, __VA_ARGS__); break;                 \
        case 822: function((struct stencil){8, 2, 2, 2}, __VA_ARGS__); break;                 \
        case 831: function((struct stencil){8, 3, 2, 1}, __VA_ARGS__); break;                 \
        case 833: function((struct stencil){8, 3, 2, 3}, __VA_ARGS__); break;                 \
        case 421: function((struct stencil){4, 2, 2, 1}, __VA_ARGS__); break;                 \
        case 422: function((struct stencil){4, 2, 2, 2}, __VA_ARGS__); break;                 \
        default: function(any, __VA_ARGS__);                                                  \
        }                                                                                     \
    } while (0)

/* Runs the statement that follows for each node that a row touches, with its offset from the row's
 * first node as x, y and z. */
#define EACH_NODE(stencil)                                                         \
    for (size_t z = 0; z < ((stencil).dimensions == 3 ? (stencil).width : 1); z++) \
        for (size_t y = 0; y < (stencil).width; y++)                               \
            for (size_t x = 0; x < (stencil).width; x++)

static ALWAYS_INLINE void row_weights(struct stencil stencil, const struct located *located,
                                      size_t row, double weights[AXES][MOST_WIDTH]) {
    for (size_t axis = 0; axis < stencil.dimensions; axis++)
        mesh_weights(located->past[axis][row], stencil.width, weights[axis]);
}

static ALWAYS_INLINE double node_weight(struct stencil stencil, double weights[AXES][MOST_WIDTH],
                                        size_t x, size_t y, size_t z) {
    return weights[0][x] *
           (stencil.dimensions == 3 ? weights[1][y] * weights[2][z] : weights[1][y]);
}

static ALWAYS_INLINE size_t node_index(struct stencil stencil, const struct mesh *mesh,
                                       const struct located *located, size_t row, size_t x,
                                       size_t y, size_t z) {
    const size_t in_layer = (mesh->folded[0] + located->nodes[0][row])[x] +
                            (mesh->folded[1] + located->nodes[1][row])[y];
    return stencil.dimensions == 3 ? in_layer + (mesh->folded[2] + located->nodes[2][row])[z]
                                   : in_layer;
}

/* A guess, from three of the rows, at whether their nodes are far apart in memory. */
static inline bool is_scattered(const struct mesh *mesh, const struct located *located,
                                size_t begin, size_t end) {
    const int32_t *lines = located->nodes[mesh->dimensions - 1];
    return mesh_bytes(mesh) > 1 << 18 &&
           labs((long)lines[begin] - lines[end - 1]) +
                   labs((long)lines[begin] - lines[(begin + end) / 2]) >
               8;
}

/* Asks for the nodes of a later row, so that a loop over scattered rows need not wait for them. */
static ALWAYS_INLINE void fetch_ahead(struct stencil stencil, const struct mesh *mesh,
                                      const struct located *located, size_t row, size_t end) {
    enum { AHEAD = 16 };
    if (row + AHEAD >= end) return;
    EACH_NODE(stencil) {
        const size_t node = node_index(stencil, mesh, located, row + AHEAD, x, y, z);
        FETCH(mesh->values + node * stencil.components * stencil.real_size);
    }
}

static ALWAYS_INLINE double real_at(const void *numbers, size_t index, size_t real_size) {
    return real_size == sizeof(float) ? ((const float *)numbers)[index]
                                      : ((const double *)numbers)[index];
}

/* In the mesh's own kind, so that it is the same however the number was kept on its way. */
static ALWAYS_INLINE void add_real(void *numbers, size_t index, size_t real_size, double amount) {
    if (real_size == sizeof(float))
        ((float *)numbers)[index] += (float)amount;
    else
        ((double *)numbers)[index] += amount;
}

#endif

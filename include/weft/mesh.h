/** @file
 * Meshes: values at regular nodes over the space's box, which units add to and read from. */
#ifndef WEFT_MESH_H
#define WEFT_MESH_H

#include <weft/chunk.h>
#include <weft/status.h>

WEFT_BEGIN_

#define WEFT_MAX_MESH_NODES 1073741824 /**< on one axis. Memory limits the whole */

typedef struct weft_mesh_desc {
    const weft_module *mesh; /**< a node's value: numbers of the space's kind, and nothing else */
    size_t nodes[3];         /**< node i of n lies at low + i * (high - low) / n */
    unsigned width;          /**< nodes that a unit touches on each axis: 1, 2 or 3. 0: 2 */
} weft_mesh_desc;

/** The nodes start as zeros, and are part of the world's state. */
weft_status weft_mesh_add(weft_world *world, const weft_mesh_desc *desc);
void *weft_mesh_raw(weft_world *world, const weft_module *mesh);
/** An immediate call: the nodes, x fastest, to clear or to hand to a solver. They are 64-byte
 * aligned, and their address never changes. */
#define weft_mesh(world, T) ((T *)weft_mesh_raw(world, WEFT_TYPE(T)))

void *weft_deposit_raw(weft_chunk *chunk, const weft_module *mesh);
const void *weft_sample_raw(weft_chunk *chunk, const weft_module *module);
/** An amount for each row, which starts as zeros. When the callback returns, each is shared out
 * among the nodes around its row's position, and added to them. Past the edge of an axis that does
 * not wrap, the edge's nodes take it. Over pairs or links it fails the frame, and gives NULL. */
#define weft_deposit(chunk, T) ((T *)weft_deposit_raw(chunk, WEFT_TYPE(T)))
/** The mesh's value at each row's position, with the same weights, as the mesh was when the system
 * began. */
#define weft_sample(chunk, T) ((const T *)weft_sample_raw(chunk, WEFT_TYPE(T)))
/** For any other stencil, and for histograms: adds each amount to the node of that index. It needs
 * WEFT_DEPOSITS, and serves systems over pairs and links too. */
void weft_deposit_at(weft_chunk *chunk, const weft_module *mesh, const size_t *nodes,
                     const void *amounts, size_t count);

WEFT_END_

#endif

/* Adding to a mesh from many threads, with the same bits as from one.
 *
 * A system's chunks are taken in batches of some thousands of rows, which depend on the data alone.
 * If a batch's rows lie close together, it sums them in a window: a small mesh of its own, over
 * just their nodes. Otherwise it lists each amount with its node. The mesh is then cut into bands,
 * and a job adds all that falls in its band, batch by batch. A few batches wait at a time, so
 * memory follows the threads and not the rows, and on one thread an amount that would be listed
 * goes straight to its node. */
#ifndef WEFT_SIM_MESH_DEPOSITS_H
#define WEFT_SIM_MESH_DEPOSITS_H

#include "sim/mesh/mesh.h"

/* Amounts with their nodes, in order of band, and within a band in the order that they were given.
 */
struct amount_list {
    struct amount_list *next;
    uint32_t starts[BANDS + 1];
    size_t *nodes;
    char *amounts;
};

struct window {
    int32_t first[AXES]; /* its first node, before folding */
    size_t nodes[AXES];
    char *values; /* NULL: there is none */
};

/* What one batch adds to one mesh: the lists, and then the window. */
struct deposit_log {
    struct amount_list *first, *last;
    struct window window;
};

/* One batch. */
struct deposits {
    const struct system *system;
    struct deposit_log *logs; /* for each mesh that the system deposits on, in order of use */
    struct arena *arena;      /* for what they hold. NULL: that of the commands */
    bool at_once;             /* nothing need wait */
};

/* Makes room for a batch of each of the system's chunks. */
bool weft__deposits_reserve(struct system *system, struct heap *heap);
/* Begins one, in which all waits until weft__deposits_apply. */
struct deposits weft__deposits_of_chunks(const struct system *system, size_t batch);
/* Adds the batches from `first` up to `end` to the meshes, or with regions to their partial sums.
 */
void weft__deposits_apply(const struct system *system, const struct workers *workers, size_t first,
                          size_t end);
/* For a system whose chunks have each been a batch: all the rest, with any rounds. */
weft_status weft__deposits_finish(const struct system *system, const struct store *store);

/* With regions, each one's deposits are summed apart, and every rank adds those sums to its own
 * meshes in order of region. The first is called after each region, and the second makes rounds. */
void weft__deposits_end_region(const struct system *system, struct ranks *ranks);
weft_status weft__deposits_share(const struct system *system, struct ranks *ranks);

/* The log of one of the system's uses. */
struct deposit_log *weft__deposits_log(const struct deposits *deposits, size_t use);
/* Adds the amounts to their nodes, now or later. */
void weft__deposits_add(const struct deposits *deposits, const struct chunk_context *context,
                        size_t use, const size_t *nodes, const char *amounts, size_t count);
/* NULL: there is no memory, which has failed the frame. */
void *weft__deposits_take(const struct deposits *deposits, const struct chunk_context *context,
                          size_t size);
/* Adds all of a window to the mesh. */
void weft__window_apply(const struct mesh *mesh, const struct window *window);

#endif

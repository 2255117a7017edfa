/* The chunks of a `parents_first` system: its rows by depth, and within a depth in NodeList order.
 * The tables keep their own order, so a chunk whose rows are not neighbours works on copies. */
#ifndef WEFT_SIM_ENDS_DEPTHS_H
#define WEFT_SIM_ENDS_DEPTHS_H

#include "schedule/driver.h"
#include "support/bucket_sort.h"

/* Rows of one block and one depth. */
struct depth_chunk {
    uint32_t span;
    uint32_t first, count; /* in `rows` and `parents` */
};

/* Zeroed, it is empty. */
struct depth_order {
    ARRAY(uint32_t) rows;
    ARRAY(weft_unit) parents;
    ARRAY(struct depth_chunk) chunks;
    ARRAY(size_t) levels; /* where each depth's chunks begin, and then where the last one's end */
    uint64_t version;     /* of what it was made from. 0: it is not made */

    /* For making it. */
    ARRAY(size_t) table_firsts; /* by a table's index: where its rows begin in `depths` */
    ARRAY(uint32_t) depths;     /* of each unit that has weft_parent, plus 1. 0: not known yet */
    ARRAY(uint32_t) path;
    struct bucket_sort sort;
};

/* False: no memory. */
bool weft__depths_update(struct depth_order *order, const struct system *system,
                         const struct pass *pass, const struct thread_contexts *contexts);
void weft__depths_free(struct heap *heap, struct depth_order *order);
/* Tells the system's callback where each region's chunks begin. A region's levels follow those of
 * the one before. */
void weft__depths_count_regions(const struct depth_order *order, struct system *system,
                                const struct pass *pass);

/* Calls the system for one chunk. */
void weft__depths_run_chunk(const struct depth_order *order, const struct pass *pass,
                            const struct job_context *job_context, size_t index);

#endif

/* Bringing the units of all ranks to rank 0 in order of id, a piece at a time. Rank 0 reads them as
 * it would its own, and each time it needs more it tells the others, who wait to serve it.
 *
 * A piece is all the units up to some id. That is the highest for which no rank has more than its
 * quota, so a piece is small however the ids are spread. */
#ifndef WEFT_IO_BULK_GATHER_H
#define WEFT_IO_BULK_GATHER_H

#include "io/bulk/bulk.h"

/* Some units in order of id, each with the bytes that came for it. */
struct gathered {
    ARRAY(char) bytes;
    ARRAY(struct gathered_unit {
        weft_unit unit;
        const char *bytes;
    })
    units;
};

/* The members up to `position` are the caller's, and the rest start as zeros. */
struct gathering {
    weft_world *world;
    struct id_walk *walk;
    size_t module_count;
    const weft_module *const *modules;
    const weft_module *link, *position; /* the link is one of the modules, or NULL */

    weft_status status;
    ARRAY(weft_unit) ahead; /* walked, and not yet sent */
    size_t asked_count;
    const weft_module *const *asked; /* the modules of this walk: all, or those in `few` */
    const weft_module *few[2];

    bool has_begun, has_ends; /* these and the rest are rank 0's */
    struct gathered piece, ends;
    size_t next;
};

WEFT_BEGIN_ /* exported, since weft::data may be a shared object of its own */

/* For rank 0. A failure is left in `status`, and there are then no more units. */
void weft__gather_rewind(struct gathering *gathering);
/* Of all the modules, or of at most two among them and the position: the same until a rewind. */
void weft__gather_next(struct gathering *gathering, const weft_module *const *modules, size_t count,
                       struct unit_batch *batch);
/* The position of an end of one of the batch's links, or NULL. */
const char *weft__gather_end(struct gathering *gathering, weft_unit unit);
/* Lets the others go. */
weft_status weft__gather_dismiss(struct gathering *gathering);

/* For the other ranks, until they are dismissed. */
weft_status weft__gather_serve(struct gathering *gathering);
void weft__gather_free(struct gathering *gathering);

WEFT_END_

#endif

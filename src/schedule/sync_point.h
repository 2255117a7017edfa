/* A sync point: applying the commands that callbacks have recorded, with the observers hearing of
 * it, and then theirs in turn. commands/sync.h has the steps that apply one journal. */
#ifndef WEFT_SCHEDULE_SYNC_POINT_H
#define WEFT_SCHEDULE_SYNC_POINT_H

#include "links/links.h"
#include "routing/routing.h"
#include "schedule/observers.h"

struct sync_point {
    struct thread_contexts *contexts;
    struct sync *sync;
    struct observers *observers;
    struct links *links;
    struct routing *routing;
    uint32_t busy; /* atomic: the arrays of `sync` and `observers` are in use, or are being freed */
};

/* Unless a callback has failed, applies `journal` and then the observers' commands, round by round.
 * Whatever is not applied is discarded. A failure has been logged. */
weft_status weft__sync_point_run(struct sync_point *point, struct journal journal);
/* Whether it would have anything to do. */
static inline bool sync_point_is_due(const struct sync_point *point) {
    return point->contexts->used || links_are_dirty(point->links) ||
           point->contexts->store->regions;
}

/* Forgets the observers' commands, and all failures. */
void weft__sync_point_discard(const struct sync_point *point);

#endif

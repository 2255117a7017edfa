/* Observers, and the sync points that they may prolong. */
#ifndef WEFT_SCHEDULE_OBSERVERS_H
#define WEFT_SCHEDULE_OBSERVERS_H

#include "chunk/chunk_context.h"
#include "commands/sync.h"
#include "family/family.h"

struct weft_observer {
    struct callback callback;
    weft_observer_desc desc;
    weft_family *family;
};

enum transition { LEAVING, ENTERING };

/* Rows that go from one table to another. NULL is not being alive. */
struct row_move {
    const struct table *from, *to;
    size_t row, count; /* in `from` for LEAVING, and in `to` for ENTERING */
};

struct observers {
    struct thread_contexts *contexts;
    struct sync *sync;
    const struct frame_time *now;
    const uint64_t *seed;
    ARRAY(weft_observer *) all;          /* in order of addition */
    struct journal *journal;             /* of their commands */
    const weft_observer *first_recorder; /* that recorded the first of them */
};

/* NULL on failure. It is told nothing yet. */
weft_observer *weft__observers_add(struct observers *observers, weft_family *family,
                                   const weft_observer_desc *desc);
void weft__observers_remove(struct observers *observers, weft_observer *observer);
void weft__observers_free(struct observers *observers);

/* These leave commands and failures for weft__observers_settle. */
void weft__observers_notify(struct observers *observers, enum transition transition,
                            struct row_move move);
/* Of every member of its family. */
void weft__observer_notify_all(struct observers *observers, weft_observer *observer,
                               enum transition transition);
/* That every unit leaves. */
void weft__observers_notify_end(struct observers *observers);

/* A sync point. Unless a callback has failed, applies `journal` and then the observers' commands,
 * round by round. Whatever is not applied is discarded. A failure has been logged. */
weft_status weft__observers_settle(struct observers *observers, struct journal journal);
/* Forgets their commands and failures. */
void weft__observers_discard(struct observers *observers);

#endif

/* Observers, and calling those that a change concerns. */
#ifndef WEFT_SCHEDULE_OBSERVERS_H
#define WEFT_SCHEDULE_OBSERVERS_H

#include "chunk/chunk_context.h"
#include "commands/sync.h"
#include "family/family.h"

struct weft_observer {
    struct callback callback;
    weft_observer_desc desc;
    weft_family *family;
    uint64_t number; /* in order of addition */
    uint64_t name_key;
    uint64_t namesakes; /* earlier observers of its name, from whose streams its own differs */
};

enum transition { LEAVING, ENTERING };

/* Rows that go from one table to another. `from` is NULL for births, and `to` for deaths. */
struct row_move {
    const struct table *from, *to;
    size_t row, count; /* in `from` for LEAVING, and in `to` for ENTERING */
};

/* A sync point's changes, arranged so that each observer meets only its own. See changes.c. */
struct change_index {
    ARRAY(struct changed_unit) units;
    ARRAY(struct route) routes;
    struct map routes_by_tables;
    ARRAY(struct concern) concerns;
    ARRAY(struct route_cursor) cursors;
};

struct observers {
    struct thread_contexts *contexts;
    struct sync *sync;
    const struct frame_time *now;
    const uint64_t *seed;
    ARRAY(weft_observer *) all; /* in order of addition */
    uint64_t added;             /* ever */
    struct map name_counts;     /* by name_key: how many have it */
    struct change_index changes;
    struct journal *journal;             /* of their commands */
    const weft_observer *first_recorder; /* that recorded the first of them */
};

/* NULL on failure. It is told nothing yet. */
weft_observer *weft__observers_add(struct observers *observers, weft_family *family,
                                   const weft_observer_desc *desc);
void weft__observers_remove(struct observers *observers, weft_observer *observer);
void weft__observers_free(struct observers *observers);

/* Frees what it keeps between sync points. */
void weft__observers_trim(struct observers *observers);

/* These leave commands and failures for the sync point. The move must concern the observer. */
void weft__observer_notify(struct observers *observers, weft_observer *observer,
                           enum transition transition, struct row_move move);
/* Those that it concerns, in order of addition. */
void weft__observers_notify(struct observers *observers, enum transition transition,
                            struct row_move move);
/* Of every member of its family. */
void weft__observer_notify_all(struct observers *observers, weft_observer *observer,
                               enum transition transition);
/* That every unit leaves. */
void weft__observers_notify_end(struct observers *observers);

/* Indexes the changes that the sync point has prepared. False: no memory. */
bool weft__observers_find_changes(struct observers *observers);
/* Whether any of them is to hear of units that leave. */
bool weft__observers_await_leavers(const struct observers *observers);
/* Each observer in turn, in order of first command. */
void weft__observers_notify_changes(struct observers *observers, enum transition transition);

typedef void callback_function(weft_chunk *chunk);

static inline callback_function *observer_callback(const weft_observer *observer,
                                                   enum transition transition) {
    return transition == LEAVING ? observer->desc.left : observer->desc.entered;
}

/* The table that is in the family, and the one that is not. */
static inline const struct table *move_inside(struct row_move move, enum transition transition) {
    return transition == LEAVING ? move.from : move.to;
}

static inline const struct table *move_outside(struct row_move move, enum transition transition) {
    return transition == LEAVING ? move.to : move.from;
}

/* The next family, from `*index` on among the table's lists, whose observers the move concerns. */
weft_family *weft__observers_next_family(const struct observers *observers, struct row_move move,
                                         enum transition transition, size_t *index);

#endif

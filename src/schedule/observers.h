/* Observers, and the sync points that they may prolong. */
#ifndef WEFT_SCHEDULE_OBSERVERS_H
#define WEFT_SCHEDULE_OBSERVERS_H

#include "chunk/visit.h"
#include "commands/sync.h"
#include "family/family.h"

struct weft_observer {
    struct actor actor;
    weft_observer_desc desc;
    weft_family *family;
};

enum news { NEWS_LEFT, NEWS_ENTERED };

/* Rows that go from one table to another. NULL is not being alive. */
struct passage {
    const struct table *from, *to;
    size_t row, count; /* in `from` for NEWS_LEFT, and in `to` for NEWS_ENTERED */
};

struct observers {
    struct workshop *workshop;
    struct sync *sync;
    const struct tick *tick;
    const uint64_t *seed;
    ARRAY(weft_observer *) all;  /* in order of addition */
    struct journal *journal;     /* of their commands */
    const weft_observer *opener; /* that recorded the first of them */
};

/* NULL on failure. It is told nothing yet. */
weft_observer *observers_add(struct observers *observers, weft_family *family,
                             const weft_observer_desc *desc);
void observers_remove(struct observers *observers, weft_observer *observer);
void observers_free(struct observers *observers);

/* These leave commands and failures for observers_settle. */
void observers_tell(struct observers *observers, enum news news, struct passage passage);
/* Of every member of its family. */
void observer_tell_all(struct observers *observers, weft_observer *observer, enum news news);
/* That every unit leaves. */
void observers_tell_of_end(struct observers *observers);

/* A sync point. Unless a callback has failed, applies `journal` and then the observers' commands,
 * round by round. Whatever is not applied is discarded. A failure has been logged. */
weft_status observers_settle(struct observers *observers, struct journal journal);
/* Forgets their commands and failures. */
void observers_discard(struct observers *observers);

#endif

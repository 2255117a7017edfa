/* Messages that wait for a later frame. */
#ifndef WEFT_COMMANDS_CALENDAR_H
#define WEFT_COMMANDS_CALENDAR_H

#include "jobs/memory.h"

#include <weft/module.h>

/* The messages of one type for one frame, in order of sending. It may be empty. */
struct timed_batch {
    uint64_t frame;
    const weft_module *type;
    size_t count, capacity;
    weft_unit *recipients;
    char *messages;
    /* They make a treap, by frame and then by the type's name. */
    uint64_t priority;
    struct timed_batch *children[2];
};

enum { RECENT_BATCHES = 256 };

/* Zeroed, it is empty. */
struct calendar {
    struct timed_batch *root;
    uint64_t batches_made;
    struct timed_batch *recent[RECENT_BATCHES]; /* to spare the search */
    void *spare[64];                            /* lists of free blocks of 2^i bytes */
};

/* Finds or makes it. NULL: no memory. */
struct timed_batch *weft__calendar_batch(struct heap *heap, struct calendar *calendar,
                                         uint64_t frame, const weft_module *type);
/* Makes room for `count` in all. */
weft_status weft__calendar_reserve(struct heap *heap, struct calendar *calendar,
                                   struct timed_batch *batch, size_t count);

/* NULL if it is empty. */
struct timed_batch *weft__calendar_first(const struct calendar *calendar);
void weft__calendar_drop_first(struct calendar *calendar);

void weft__calendar_trim(struct heap *heap, struct calendar *calendar);
void weft__calendar_free(struct heap *heap, struct calendar *calendar);

#endif

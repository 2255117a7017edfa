/* What each thread did and when, kept while a trace is on. */
#ifndef WEFT_SUPPORT_TIMELINE_H
#define WEFT_SUPPORT_TIMELINE_H

#include "support/map.h"

#include <stdalign.h>

enum { PROJECTIONS = 11 }; /* for 1, 2, 4 ... WEFT_MAX_THREADS threads */

/* The timeline's own copy of a system's name, which outlives the system. */
struct label {
    const char *text;
    uint64_t nanoseconds; /* any thread adds to it, atomically */
};

enum activity {
    ACTIVITY_FRAME,
    ACTIVITY_SYNC,
    ACTIVITY_JOB,
    ACTIVITY_PASS,
    ACTIVITY_SYSTEM,
    ACTIVITY_IDLE,
    ACTIVITY_ROUND
};

struct interval {
    uint64_t begin, end;
    const char *name;
    enum activity activity;
};

/* One thread writes it. Intervals are in order of their ends. */
struct track {
    alignas(CACHE_LINE) struct interval *ring;
    uint64_t written;
    uint64_t busy, longest_job; /* in the loop that is running */
};

struct timeline_totals {
    uint64_t frames, wall, sync, communication;
    uint64_t shared_wall, shared_work; /* of the loops that were offered to the workers */
    uint64_t projected[PROJECTIONS];   /* what those loops would take */
};

struct timeline {
    struct heap *heap;
    uint64_t origin;
    unsigned track_count;
    size_t ring_size;
    struct track *tracks;
    struct interval *rings;
    struct map labels;
    struct label others; /* stands for the names past the limit */
    bool in_frame;       /* the totals count only then */
    struct timeline_totals totals;
};

struct timeline *weft__timeline_create(struct heap *heap, unsigned threads);
/* NULL is fine. */
void weft__timeline_destroy(struct timeline *timeline);

struct label *weft__timeline_find_label(const struct timeline *timeline, const char *text);
/* Finds or makes it. NULL: no memory. */
struct label *weft__timeline_label(struct timeline *timeline, const char *text);

/* Each records an interval that ends now, and gives the time. `name` must outlive the timeline. */
uint64_t weft__timeline_mark(struct timeline *timeline, unsigned thread, enum activity activity,
                             const char *name, uint64_t begin);
uint64_t weft__timeline_mark_system(struct timeline *timeline, unsigned thread, struct label *label,
                                    uint64_t begin);
void weft__timeline_mark_job(struct timeline *timeline, unsigned thread, const char *name,
                             uint64_t begin);
void weft__timeline_mark_sync(struct timeline *timeline, uint64_t begin);
uint64_t weft__timeline_mark_round(struct timeline *timeline, const char *name, uint64_t begin);
/* Adds up the jobs of a shared loop that has just ended. */
void weft__timeline_end_loop(struct timeline *timeline, uint64_t begin);

uint64_t weft__timeline_begin_frame(struct timeline *timeline);
void weft__timeline_end_frame(struct timeline *timeline, uint64_t begin);

#endif

/* Threads for contestants that bring none of their own. */
#ifndef WEFT_BENCH_CONTESTANTS_TEAM_H
#define WEFT_BENCH_CONTESTANTS_TEAM_H

#include "contestants/contestant.h"

struct ranges {
    size_t count, grain;
    bool uneven; /* so they should be handed out on demand */
    void (*run)(size_t begin, size_t end, void *context);
    void *context;
};

/* A parallel loop, from one library or another. */
struct team {
    void *(*start)(unsigned threads);
    void (*run)(void *threads, const struct ranges *ranges);
    void (*stop)(void *threads);
};

extern const struct team team_openmp;

/* Ranges over all the units, of a size that suits the scene. */
struct ranges team_ranges(const struct setup *setup, void (*run)(size_t, size_t, void *),
                          void *context);

#endif

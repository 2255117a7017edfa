/* One run of an example, from its first frame to its files. */
#ifndef WEFT_EXAMPLES_COMMON_RUN_H
#define WEFT_EXAMPLES_COMMON_RUN_H

#include "common/example.h"

#include <string.h>
#include <strings.h>

#define ENDLESS UINT64_MAX

typedef struct run_plan {
    uint64_t threads, seed;
    uint64_t regions; /* along each axis */
    uint64_t frames;  /* the frame to stop at, counted from the start of a resumed run too */
    double seconds;   /* not 0: stop sooner, after stepping for this long */
    bool realtime, watch;
    bool prints_picture; /* of the last frame, in the terminal */
    const char *picture, *csv, *export, *checkpoint, *resume;
    uint64_t pixels, sample;
    double save_every;
} run_plan;

typedef struct run_result {
    weft_stats stats;
    uint64_t hash, frames_run;
    double seconds; /* in frames, leaving out files and drawing */
    double readings[MOST_READINGS];
    unsigned threads;
    bool interrupted;
} run_result;

static inline bool ends_with(const char *path, const char *ending) {
    const char *point = strrchr(path, '.');
    return point && strcasecmp(point, ending) == 0;
}

static inline bool is_series(const char *path) {
    return path && ends_with(path, ".pvd");
}

/* Tells the user why if it fails. */
bool run_example(const example *program, const run_plan *plan, run_result *result);

#endif

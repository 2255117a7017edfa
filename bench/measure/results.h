/* What a run found. A figure that was not measured is NAN. */
#ifndef WEFT_BENCH_MEASURE_RESULTS_H
#define WEFT_BENCH_MEASURE_RESULTS_H

#include "scenes/scenes.h"

enum { MAX_THREAD_COUNTS = 16, MAX_SAMPLES = 64 };

struct samples {
    double values[MAX_SAMPLES];
    size_t count;
};

/* A median, with the least and the most of the runs. */
struct figure {
    double median, least, most;
};

/* Of one contestant at one thread count. */
struct result {
    enum contestant contestant;
    unsigned threads;
    struct samples runs; /* the seconds of a frame in each */
    double seconds;      /* their median */
    double bytes;        /* a unit */
    uint64_t checksum;
    double readings[MOST_READINGS]; /* at the end of a whole simulation */

    /* Weft's alone, from frames that are not among those timed. */
    double sync_share, serial_share;
    double allocations; /* a frame */
    double unevenness;  /* in `scenery`: the slowest frame over the fastest */
};

/* Of one scene. Results are in order of contestant, then threads. */
struct outcome {
    const struct scene *scene;
    size_t units, count;
    struct result results[CONTESTANT_COUNT * MAX_THREAD_COUNTS];
};

struct run {
    unsigned cpus;
    struct outcome *outcomes;
    size_t count;
};

void samples_add(struct samples *samples, double value);
/* 0 gives the least, and 1 the most. */
double samples_quantile(const struct samples *samples, double share);
double samples_median(const struct samples *samples);
struct figure samples_figure(const struct samples *samples);
/* One median over the other, with the range of the runs' own ratios. */
struct figure samples_ratio(const struct samples *over, const struct samples *under);

/* One with no figures yet. */
struct result result_blank(enum contestant contestant, unsigned threads);

/* NULL if the scene was not run. */
const struct outcome *run_find(const struct run *run, const char *scene);

/* A blank one if there is none. */
struct result outcome_result(const struct outcome *outcome, enum contestant contestant,
                             unsigned threads);
/* Weft's on the most threads that have a CPU each, or failing that on the fewest. */
const struct result *outcome_widest(const struct outcome *outcome, unsigned cpus);
/* The fastest of the contestants whose BITs are given, on at most so many threads, or a blank. */
struct result outcome_best(const struct outcome *outcome, unsigned contestants, unsigned threads);
/* Over the same contestant on one thread. */
double outcome_speed_up(const struct outcome *outcome, const struct result *result);
/* How many times as fast as this result Weft is, on as many threads. */
double outcome_weft_lead(const struct outcome *outcome, const struct result *result);
/* The first reading in which they differ by more than rounding, or MOST_READINGS. */
size_t result_differing_reading(const struct result *a, const struct result *b);
/* The first result whose readings or checksum are not those of the first of all, or NULL. */
const struct result *outcome_dissenter(const struct outcome *outcome);

#endif

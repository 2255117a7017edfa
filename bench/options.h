/* The command line. */
#ifndef WEFT_BENCH_OPTIONS_H
#define WEFT_BENCH_OPTIONS_H

#include "measure/results.h"

struct options {
    uint64_t scenes;                     /* bit i for scenes[i] */
    unsigned left_out;                   /* a BIT for each peer that is not to run */
    unsigned threads[MAX_THREAD_COUNTS]; /* ascending */
    size_t thread_counts;
    bool by_default; /* the thread counts are those for timing this machine */
    size_t units;    /* 0: each scene's own */
    double seconds;
    size_t runs;
    const char *out; /* NULL: write no files */
    bool check;
};

/* It answers --help and --list itself, and exits after those or a mistake. */
struct options options_parse(int count, char **arguments, unsigned cpus);

#endif

/* The examples' simulations in flat C, one file each. They take only their random numbers from
 * Weft, so that they start from the same state as the examples do. */
#ifndef WEFT_BENCH_TWINS_TWIN_H
#define WEFT_BENCH_TWINS_TWIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_READINGS = 8 };

/* What differs between the scenes of one simulation. The rest is at the example's defaults. */
struct variant {
    double surge;               /* dam */
    size_t nodes;               /* plasma: along each edge of the mesh */
    bool shuffled;              /* plasma: the units start in random order */
    double stiffness, pressure; /* polymer */
};

/* On one thread it runs serially, and on more with OpenMP. `size` is what the example's own
 * description takes: cells, drops, grains, electrons, chains or people. The seed is 0. */
struct twin {
    void *(*create)(size_t size, const struct variant *variant, unsigned threads);
    void (*step)(void *state);
    /* The members of the example's report, in order. */
    void (*measure)(void *state, double readings[MOST_READINGS]);
    void (*destroy)(void *state);
};

extern const struct twin twin_lj, twin_dam, twin_grains, twin_plasma, twin_polymer, twin_epidemic;

#endif

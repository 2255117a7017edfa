/* Whole simulations: examples that have a twin in flat C. Their frames differ, so every contestant
 * is timed over the same ones, in runs that each start afresh. */
#ifndef WEFT_BENCH_SCENES_SIMULATIONS_H
#define WEFT_BENCH_SCENES_SIMULATIONS_H

#include "twins/twin.h"

enum model { MODEL_LJ, MODEL_DAM, MODEL_GRAINS, MODEL_PLASMA, MODEL_POLYMER, MODEL_EPIDEMIC };

enum { CHAIN_LENGTH = 100 };

struct simulation {
    enum model model;
    size_t warm_up, frames; /* of a run: untimed, and then timed */
    struct variant variant;
};

/* What the model's description takes, for about so many units. */
size_t simulation_size(const struct simulation *simulation, size_t units);
/* With few units a mesh shrinks, to keep two units a node. */
struct variant simulation_variant(const struct simulation *simulation, size_t units);
/* NULL past the last. */
const char *simulation_reading(const struct simulation *simulation, size_t index);

#endif

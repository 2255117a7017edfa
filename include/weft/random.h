/** @file
 * Random numbers that do not depend on which thread asks (Philox4x32-10). */
#ifndef WEFT_RANDOM_H
#define WEFT_RANDOM_H

#include <weft/base.h>

WEFT_BEGIN_

typedef struct weft_rng {
    uint32_t internal[12];
} weft_rng;

/** The stream depends on the world's seed, the frame, the system's name, how often a system of that
 * name has already run in this frame, and `key`, which is usually a unit. Each observer has one
 * stream a frame for `entered` and one for `left`, so use another key for a second draw in a frame.
 * Each loop over weft_family_next that draws has a stream of its own. */
weft_rng weft_rng_for(const weft_chunk *chunk, uint64_t key);
/** For set-up code. `seed` is Philox's key; its counter is (block, stream), low words first. */
weft_rng weft_rng_seeded(uint64_t seed, uint64_t stream);
uint64_t weft_rng_next(weft_rng *rng);
/** In [0, bound), unbiased. A bound of 0 gives 0, and WEFT_INVALID as the last status. */
uint64_t weft_rng_below(weft_rng *rng, uint64_t bound);
/** In [0, 1). */
double weft_rng_uniform(weft_rng *rng);
/** With mean 0 and variance 1. */
double weft_rng_normal(weft_rng *rng);

WEFT_END_

#endif

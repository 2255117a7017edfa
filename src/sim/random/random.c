/* Random numbers, on Random123's Philox4x32-10. */
#include "world/world.h"

#include <weft/math.h>
#include <weft/random.h>

#include <Random123/philox.h>
#include <math.h>

/* The layout of weft_rng's words. */
enum { KEY = 0, COUNTER = 2, OUTPUT = 6, WORDS_LEFT = 10, OUTPUT_WORDS = 4 };

weft_rng weft_rng_seeded(uint64_t seed, uint64_t stream) {
    return (weft_rng){{[KEY] = (uint32_t)seed,
                       (uint32_t)(seed >> 32),
                       [COUNTER + 2] = (uint32_t)stream,
                       (uint32_t)(stream >> 32)}};
}

weft_rng weft_rng_for(const weft_chunk *chunk, uint64_t key) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (!context) return weft_rng_seeded(0, key);
    weft_world *world = context->contexts->world;
    const bool in_walk = context == &world->walk_context;
    return weft_rng_seeded(
        in_walk ? weft__world_walk_stream(world, chunk) : context->callback->stream, key);
}

static void make_block(uint32_t *words) {
    const philox4x32_ctr_t counter = {
        {words[COUNTER], words[COUNTER + 1], words[COUNTER + 2], words[COUNTER + 3]}};
    const philox4x32_ctr_t output =
        philox4x32_R(10, counter, (philox4x32_key_t){{words[KEY], words[KEY + 1]}});
    for (size_t i = 0; i < OUTPUT_WORDS; i++) words[OUTPUT + i] = output.v[i];
    words[COUNTER]++;
    if (words[COUNTER] == 0) words[COUNTER + 1]++;
    words[WORDS_LEFT] = OUTPUT_WORDS;
}

uint64_t weft_rng_next(weft_rng *rng) {
    if (!rng) {
        (void)error_null(__func__, "the generator");
        weft__log_failure(NULL);
        return 0;
    }
    uint32_t *words = rng->internal;
    if (words[WORDS_LEFT] != 2) make_block(words);
    const uint32_t *pair = words + OUTPUT + OUTPUT_WORDS - words[WORDS_LEFT];
    words[WORDS_LEFT] -= 2;
    return pair[0] | (uint64_t)pair[1] << 32;
}

/* Lemire's method: the high half of a product, redrawn when the low half shows a bias. */
uint64_t weft_rng_below(weft_rng *rng, uint64_t bound) {
    __extension__ typedef unsigned __int128 wide;
    if (bound == 0) {
        weft__error_format(
            WEFT_INVALID,
            "weft_rng_below: the bound is 0, and no number is below it: give at least 1");
        return 0;
    }
    for (;;) {
        const wide product = (wide)weft_rng_next(rng) * bound;
        if ((uint64_t)product >= bound || (uint64_t)product >= (0 - bound) % bound || !rng)
            return (uint64_t)(product >> 64);
    }
}

double weft_rng_uniform(weft_rng *rng) {
    return (double)(weft_rng_next(rng) >> 11) * 0x1p-53;
}

/* The Box-Muller transform. */
double weft_rng_normal(weft_rng *rng) {
    const double radius = sqrt(-2 * weft_log(1 - weft_rng_uniform(rng)));
    return radius * weft_cos(2 * M_PI * weft_rng_uniform(rng));
}

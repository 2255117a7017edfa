/* Normal random numbers, the elementary functions, and what the library derives with them. */
#include "scenes.h"

#include "harness/check.h"

#include <string.h>

enum { FUNCTIONS = 6 };

typedef struct Digest {
    uint64_t of_normals, of_modest[FUNCTIONS], of_any[FUNCTIONS], of_facing;
} Digest;

WEFT_STATIC_MODULE(Digest);

static void remember(uint64_t *digest, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *digest = (*digest ^ *digest >> 32) * 1000003 + bits;
}

static void remember_functions(uint64_t *digests, double x, double y) {
    const double values[FUNCTIONS] = {weft_sin(x), weft_cos(x), weft_atan2(y, x),
                                      weft_exp(x), weft_log(x), weft_pow(x, y)};
    for (size_t i = 0; i < FUNCTIONS; i++) remember(&digests[i], values[i]);
}

/* Subnormals and NaNs too. */
static double any_double(weft_rng *rng) {
    const uint64_t bits = weft_rng_next(rng);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void draw_numbers(weft_chunk *chunk) {
    Digest *digests = weft_write(chunk, Digest);
    weft_transform *transforms = weft_write(chunk, weft_transform);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        const double x = weft_rng_normal(&rng), y = weft_rng_normal(&rng), any = any_double(&rng);
        remember(&digests[i].of_normals, x);
        remember_functions(digests[i].of_modest, x * (double)(1 + i % 4 * 100), 5 * y);
        remember_functions(digests[i].of_any, any, i % 2 ? y : any_double(&rng));
        remember(&digests[i].of_facing, transforms[i].facing[0] * x + transforms[i].facing[1] * y);
        transforms[i].rotation += x;
    }
}

void build_numbers(weft_world *world) {
    weft_spawn_many(world, 4000, WEFT_DEFAULT(Digest), WEFT_DEFAULT(weft_transform));
    CHECK_OK(weft_system_add(
        world,
        &(weft_system_desc){.name = "draw_numbers",
                            .run = draw_numbers,
                            .node = WEFT_NODE(WEFT_WRITES(Digest), WEFT_WRITES(weft_transform))}));
}

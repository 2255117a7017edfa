/* What interactions.c leaves out: floats, two dimensions, distances, links with three ends, sums
 * that a system adds to ends itself, and a mesh's widest stencil. */
#include "scenes.h"

#include "harness/check.h"

typedef struct Spot {
    float along[2];
} Spot;
typedef Spot Shove;
typedef struct Warmth {
    float value;
} Warmth;
typedef struct Corner {
    weft_unit ends[3];
} Corner;

WEFT_STATIC_MODULE(Spot);
WEFT_STATIC_MODULE(Shove, .fields = WEFT_FIELDS(WEFT_FIELD(Shove, along)));
WEFT_STATIC_MODULE(Warmth, .fields = WEFT_FIELDS(WEFT_FIELD(Warmth, value)));
WEFT_STATIC_MODULE(Corner, .ends = 3);
WEFT_STATIC_TAG(Close);

enum { SPOTS = 6000, EDGE = 50 };

static void part(weft_chunk *chunk) {
    const float *distance = weft_distance(chunk);
    float *push = weft_push(chunk, Shove);
    for (size_t k = 0; k < chunk->count; k++) push[k] = (float)weft_exp(-3 * distance[k]);
}

static void bend(weft_chunk *chunk) {
    const uint32_t *middle = weft_end(chunk, 0);
    Shove *shoves = weft_add_to_ends(chunk, Shove);
    for (unsigned axis = 0; axis < 2; axis++) {
        const float *left = weft_offset(chunk, 1, axis), *right = weft_offset(chunk, 2, axis);
        for (size_t k = 0; k < chunk->count; k++)
            shoves[middle[k]].along[axis] += left[k] * 0.01F + right[k] * 0.02F;
    }
}

static void warm(weft_chunk *chunk) {
    const Shove *shoves = weft_read(chunk, Shove);
    Warmth *amounts = weft_deposit(chunk, Warmth);
    for (size_t i = 0; i < chunk->count; i++)
        amounts[i].value = shoves[i].along[0] * shoves[i].along[0] + 0.1F;
}

static void drift(weft_chunk *chunk) {
    const Warmth *warmths = weft_sample(chunk, Warmth);
    Spot *spots = weft_write(chunk, Spot);
    Shove *shoves = weft_write(chunk, Shove);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 2; k++) {
            spots[i].along[k] += shoves[i].along[k] / (5 + warmths[i].value);
            shoves[i].along[k] *= 0.3F;
        }
}

static const weft_system_desc systems[] = {
    {.name = "part", .run = part, .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_ADDS_TO_ENDS(Shove))},
    {.name = "bend", .run = bend, .node = WEFT_NODE(WEFT_LINKS(Corner), WEFT_ADDS_TO_ENDS(Shove))},
    {.name = "warm", .run = warm, .node = WEFT_NODE(WEFT_READS(Shove), WEFT_DEPOSITS(Warmth))},
    {.name = "drift",
     .run = drift,
     .node = WEFT_NODE(WEFT_SAMPLES(Warmth), WEFT_WRITES(Spot), WEFT_WRITES(Shove))}};

void build_flatland(weft_world *world) {
    const weft_space space = {WEFT_TYPE(Spot), WEFT_KIND_F32, 2, .high = {EDGE, EDGE},
                              .wraps = {true}};
    CHECK_OK(weft_space_set(world, &space));
    CHECK_OK(weft_pairs_add(world, &(weft_pairs_desc){WEFT_TYPE(Close), .range = 1}));
    CHECK_OK(weft_mesh_add(world, &(weft_mesh_desc){WEFT_TYPE(Warmth), {33, 20}, 3}));
    for (size_t i = 0; i < COUNT_OF(systems); i++) CHECK_OK(weft_system_add(world, &systems[i]));

    weft_rng rng = weft_rng_seeded(2, 0);
    const weft_unit first = weft_spawn_many(world, SPOTS, WEFT_DEFAULT(Spot), WEFT_DEFAULT(Shove));
    for (weft_unit unit = first; unit < first + SPOTS; unit++) {
        Spot *spot = weft_get(world, unit, Spot);
        for (size_t k = 0; k < 2; k++) spot->along[k] = (float)(EDGE * weft_rng_uniform(&rng));
        if (unit >= first + 2) weft_spawn(world, WEFT_VALUE(Corner, {{unit - 1, unit - 2, unit}}));
    }
}

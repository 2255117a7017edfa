/* Pairs with radii and values, links that cascade, and a mesh. Every sum rounds, so the hash
 * follows the order of each, and there are enough units for their rows to be reordered. */
#include "scenes.h"

#include "harness/check.h"

typedef struct Vector {
    double along[3];
} Vector;
typedef Vector Bead, Force;
typedef struct Density {
    double value;
} Density;
typedef struct Bond {
    weft_unit ends[2];
} Bond;
typedef double Size, Wear;

WEFT_STATIC_MODULE(Bead);
WEFT_STATIC_MODULE(Force, .fields = WEFT_FIELDS(WEFT_FIELD(Force, along)));
WEFT_STATIC_MODULE(Density, .fields = WEFT_FIELDS(WEFT_FIELD(Density, value)));
WEFT_STATIC_MODULE(Bond, .ends = 2, .cascades = true);
WEFT_STATIC_MODULE(Size);
WEFT_STATIC_MODULE(Wear);

enum { BEADS = 5000, EDGE = 16 };

static void repel(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    double *push = weft_push(chunk, Force);
    Wear *wear = weft_write(chunk, Wear);
    for (size_t k = 0; k < chunk->count; k++) {
        wear[k] += distance2[k] / 7;
        push[k] = 1 / (1 + distance2[k] + wear[k]);
    }
}

static void pull(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    double *push = weft_push(chunk, Force);
    for (size_t k = 0; k < chunk->count; k++) push[k] = -1 / (3 + distance2[k]);
}

static void deposit(weft_chunk *chunk) {
    const Size *sizes = weft_read(chunk, Size);
    Density *amounts = weft_deposit(chunk, Density);
    for (size_t i = 0; i < chunk->count; i++) amounts[i].value = sizes[i] / 3;
}

/* A few die in each frame, and as many are born. */
static void move(weft_chunk *chunk) {
    const Density *densities = weft_sample(chunk, Density);
    Bead *beads = weft_write(chunk, Bead);
    Force *forces = weft_write(chunk, Force);
    for (size_t i = 0; i < chunk->count; i++) {
        for (size_t k = 0; k < 3; k++) {
            beads[i].along[k] += forces[i].along[k] / (60 + densities[i].value);
            forces[i].along[k] /= 3;
        }
        if ((chunk->units[i] + chunk->frame) % 400) continue;
        weft_cmd_destroy(chunk, chunk->units[i]);
        weft_cmd_spawn(chunk, WEFT_VALUE(Bead, beads[i]), WEFT_VALUE(Size, 0.2),
                       WEFT_DEFAULT(Force));
    }
}

static const weft_system_desc systems[] = {
    {.name = "repel", .run = repel, .node = WEFT_NODE(WEFT_PAIRS(Wear), WEFT_ADDS_TO_ENDS(Force))},
    {.name = "pull", .run = pull, .node = WEFT_NODE(WEFT_LINKS(Bond), WEFT_ADDS_TO_ENDS(Force))},
    {.name = "deposit",
     .run = deposit,
     .node = WEFT_NODE(WEFT_READS(Size), WEFT_DEPOSITS(Density))},
    {.name = "move",
     .run = move,
     .spawns = true,
     .node = WEFT_NODE(WEFT_SAMPLES(Density), WEFT_WRITES(Bead), WEFT_WRITES(Force))}};

static void furnish(weft_world *world, unsigned cuts) {
    const weft_space space = {WEFT_TYPE(Bead),
                              WEFT_KIND_F64,
                              3,
                              .high = {EDGE, EDGE, EDGE},
                              .wraps = {true, true},
                              .regions = {cuts, cuts, cuts}};
    const weft_pairs_desc pairs = {WEFT_TYPE(Wear), .range = 0.5, .radius = WEFT_TYPE(Size)};
    CHECK_OK(weft_space_set(world, &space));
    CHECK_OK(weft_pairs_add(world, &pairs));
    CHECK_OK(weft_mesh_add(world, &(weft_mesh_desc){WEFT_TYPE(Density), {7, 6, 5}, 2}));
    for (size_t i = 0; i < COUNT_OF(systems); i++) CHECK_OK(weft_system_add(world, &systems[i]));
}

void build_interactions(weft_world *world) {
    furnish(world, 0);

    weft_rng rng = weft_rng_seeded(1, 0);
    weft_unit previous = WEFT_NO_UNIT;
    for (size_t i = 0; i < BEADS; i++) {
        Bead bead;
        for (size_t k = 0; k < 3; k++) bead.along[k] = EDGE * weft_rng_uniform(&rng);
        const Size size = 0.1 + weft_rng_uniform(&rng) / 4;
        const weft_unit unit =
            weft_spawn(world, WEFT_VALUE(Bead, bead), WEFT_VALUE(Size, size), WEFT_DEFAULT(Force));
        if (i % 10) weft_spawn(world, WEFT_VALUE(Bond, {{previous, unit}}));
        previous = unit;
    }
}

static void strew(weft_chunk *chunk) {
    Bead *beads = weft_write(chunk, Bead);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        weft_rng rng = weft_rng_for(chunk, unit);
        for (size_t k = 0; k < 3; k++) beads[i].along[k] = EDGE * weft_rng_uniform(&rng);
        if (unit % 10 == 0) weft_cmd_spawn(chunk, WEFT_VALUE(Bond, {{unit - 1, unit}}));
    }
}

void build_interactions_in_regions(weft_world *world) {
    furnish(world, 2);
    weft_spawn_many(world, BEADS / 2, WEFT_DEFAULT(Bead), WEFT_VALUE(Size, 0.3),
                    WEFT_DEFAULT(Force));
    CHECK_OK(weft_run(world, &(weft_system_desc){.name = "strew",
                                                 .run = strew,
                                                 .spawns = true,
                                                 .node = WEFT_NODE(WEFT_WRITES(Bead))}));
}

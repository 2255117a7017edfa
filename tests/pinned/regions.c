/* Worlds with regions. tests/ranks holds them to the same hashes on many ranks. */
#include "scenes.h"

#include "harness/check.h"

typedef struct Site {
    float at[2];
} Site;
typedef uint64_t Memory, Rumour;
typedef struct Tally {
    float sum;
} Tally;

WEFT_STATIC_MODULE(Site);
WEFT_STATIC_MODULE(Memory);
WEFT_STATIC_MODULE(Rumour);
WEFT_STATIC_MODULE(Tally, .fields = WEFT_FIELDS(WEFT_FIELD(Tally, sum)), .reduction = WEFT_SUM);
WEFT_STATIC_TAG(Around);

enum { SETTLERS = 2000, EDGE = 40 };

static void remember(Memory *memory, uint64_t number) {
    *memory = *memory * 1000003 + number;
}

static void roam(weft_chunk *chunk) {
    Site *sites = weft_write(chunk, Site);
    const Memory *memories = weft_read(chunk, Memory);
    Tally *tally = weft_partial(chunk, Tally);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        weft_rng rng = weft_rng_for(chunk, unit);
        for (size_t k = 0; k < 2; k++)
            sites[i].at[k] += (float)weft_rng_uniform(&rng) * (float)(chunk->frame ? 3 : EDGE);
        tally->sum += sites[i].at[0] / 7;
        weft_send(chunk, weft_rng_below(&rng, SETTLERS), WEFT_VALUE(Rumour, memories[i] + unit));
        if (weft_rng_below(&rng, 20)) continue;
        weft_cmd_destroy(chunk, weft_rng_below(&rng, SETTLERS));
        weft_cmd_spawn(chunk, WEFT_VALUE(Site, sites[i]), WEFT_VALUE(Memory, unit));
    }
}

static void listen(weft_chunk *chunk) {
    const Site *sites = weft_read(chunk, Site);
    Memory *memories = weft_write(chunk, Memory);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        const Rumour *rumours = weft_inbox(chunk, chunk->units[i], Rumour, &count);
        for (size_t k = 0; k < count; k++) remember(&memories[i], rumours[k]);
        const weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Around), &sites[i], 1, chunk->units[i]);
        for (size_t k = 0; k < near.count; k++) remember(&memories[i], near.units[k]);
    }
}

static const weft_system_desc systems[] = {
    {.name = "roam",
     .run = roam,
     .spawns = true,
     .node = WEFT_NODE(WEFT_WRITES(Site), WEFT_READS(Memory), WEFT_REDUCES(Tally))},
    {.name = "listen",
     .run = listen,
     .phase = 1,
     .node = WEFT_NODE(WEFT_READS(Site), WEFT_WRITES(Memory), WEFT_RECEIVES(Rumour),
                       WEFT_NEAR(Around))}};

void build_regions(weft_world *world) {
    const weft_space space = {WEFT_TYPE(Site),      WEFT_KIND_F32,         2,
                              .high = {EDGE, EDGE}, .wraps = {true, true}, .regions = {5, 3}};
    CHECK_OK(weft_space_set(world, &space));
    CHECK_OK(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Around), .radius = 1, .phase = 1}));
    for (size_t i = 0; i < COUNT_OF(systems); i++) CHECK_OK(weft_system_add(world, &systems[i]));
    weft_spawn_many(world, SETTLERS, WEFT_DEFAULT(Site), WEFT_DEFAULT(Memory));
}

#include "corner.h"

enum { SUBSTEPS = 8 };

typedef struct Pivot {
    double at[2];
} Pivot;

typedef struct Swing {
    double angle, rate;
} Swing;

WEFT_STATIC_MODULE(Pivot, .fields = WEFT_FIELDS(WEFT_FIELD(Pivot, at)));
WEFT_STATIC_MODULE(Swing, .fields = WEFT_FIELDS(WEFT_FIELD(Swing, angle), WEFT_FIELD(Swing, rate)));

static void scatter(weft_chunk *chunk) {
    Pivot *pivots = weft_write(chunk, Pivot);
    Swing *swings = weft_write(chunk, Swing);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        const double reach = weft_rng_below(&rng, 10) ? 0.25 : 1;
        for (size_t k = 0; k < 2; k++) pivots[i].at[k] = reach * weft_rng_uniform(&rng);
        swings[i].angle = weft_rng_uniform(&rng);
    }
}

static void swing(weft_chunk *chunk) {
    Swing *swings = weft_write(chunk, Swing);
    const double dt = chunk->dt / SUBSTEPS;
    for (size_t step = 0; step < SUBSTEPS; step++)
        for (size_t i = 0; i < chunk->count; i++) {
            swings[i].rate -= weft_sin(swings[i].angle) * dt;
            swings[i].angle += swings[i].rate * dt;
        }
}

bool corner_set_up(weft_world *world, size_t units, unsigned regions) {
    const weft_space space = {.position = WEFT_TYPE(Pivot),
                              .kind = WEFT_KIND_F64,
                              .dimensions = 2,
                              .high = {1, 1},
                              .regions = {regions, regions}};
    const weft_system_desc scattering = {.name = "scatter",
                                         .run = scatter,
                                         .node = WEFT_NODE(WEFT_WRITES(Pivot), WEFT_WRITES(Swing))};
    const weft_system_desc swinging = {
        .name = "swing", .run = swing, .node = WEFT_NODE(WEFT_WRITES(Swing))};
    return weft_space_set(world, &space) == WEFT_OK &&
           weft_system_add(world, &swinging) == WEFT_OK &&
           weft_spawn_many(world, units, WEFT_DEFAULT(Pivot), WEFT_DEFAULT(Swing)) &&
           weft_run(world, &scattering) == WEFT_OK;
}

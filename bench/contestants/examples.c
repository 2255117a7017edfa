/* The examples' models. Their hashes must agree among thread counts. */
#include "contestants/world.h"

#include "dam/dam.h"
#include "epidemic/epidemic.h"
#include "flock/flock.h"
#include "grains/grains.h"
#include "lj/lj.h"
#include "plasma/plasma.h"
#include "polymer/polymer.h"
#include "support.h"
#include "wolves/wolves.h"

#include <string.h>

static void swap_values(weft_world *world, weft_unit a, weft_unit b, const weft_module *module) {
    unsigned char *first = weft_get_raw(world, a, module), *second = weft_get_raw(world, b, module);
    if (!first || !second) fail("the electrons' ids do not start at 1");
    for (size_t i = 0; i < module->size; i++) {
        const unsigned char byte = first[i];
        first[i] = second[i];
        second[i] = byte;
    }
}

/* The electrons are the world's only units, so their ids start at 1. */
static void shuffle_electrons(weft_world *world) {
    weft_rng rng = weft_rng_seeded(0, 1);
    for (weft_unit last = weft_world_stats(world).units; last > 1; last--) {
        const weft_unit chosen = 1 + weft_rng_below(&rng, last);
        swap_values(world, chosen, last, WEFT_TYPE(Electron));
        swap_values(world, chosen, last, WEFT_TYPE(Stream));
    }
}

/* The FFT is FFTW's work in any contestant, so the first field stays. */
static weft_world *create_plasma(const plasma_desc *desc, bool shuffled) {
    weft_world *world = plasma_create(desc);
    world_require(world && weft_system_enable(world, "solve", false) == WEFT_OK);
    if (shuffled) shuffle_electrons(world);
    return world;
}

static weft_world *create_simulation(const struct setup *setup, weft_world_desc world) {
    const struct simulation *simulation = &setup->scene->simulation;
    const struct variant variant = simulation_variant(simulation, setup->units);
    const size_t size = simulation_size(simulation, setup->units);
    switch (simulation->model) {
    case MODEL_LJ: return lj_create(&(lj_desc){.world = world, .cells = size});
    case MODEL_DAM: return dam_create(&(dam_desc){world, size, .surge = variant.surge});
    case MODEL_GRAINS: return grains_create(&(grains_desc){world, .grains = size});
    case MODEL_EPIDEMIC: return epidemic_create(&(epidemic_desc){world, .people = size});
    case MODEL_PLASMA:
        return create_plasma(&(plasma_desc){world, size, .nodes = variant.nodes}, variant.shuffled);
    default:
        return polymer_create(&(polymer_desc){
            world, .melt = {size, CHAIN_LENGTH, variant.stiffness, variant.pressure}});
    }
}

static weft_world *create_model(const struct setup *setup) {
    const weft_world_desc world = {.threads = setup->threads};
    switch (setup->scene->kind) {
    case SCENE_SIMULATION: return create_simulation(setup, world);
    case SCENE_FLOCK: return flock_create(&(flock_desc){.world = world, .birds = setup->units});
    default: return wolves_create(&(wolves_desc){.world = world, .animals = setup->units});
    }
}

static void *create(const struct setup *setup) {
    weft_world *world = create_model(setup);
    world_require(world != NULL);
    return world;
}

/* Each report is a struct of doubles. */
#define DEFINE_MEASURE(model)                                                                 \
    static void measure_##model(void *world, double readings[MOST_READINGS]) {                \
        model##_report report;                                                                \
        _Static_assert(sizeof report <= MOST_READINGS * sizeof(double), "too many readings"); \
        world_require(model##_measure(world, &report) == WEFT_OK);                            \
        memcpy(readings, &report, sizeof report);                                             \
    }

DEFINE_MEASURE(lj)
DEFINE_MEASURE(dam)
DEFINE_MEASURE(grains)
DEFINE_MEASURE(plasma)
DEFINE_MEASURE(polymer)
DEFINE_MEASURE(epidemic)

struct entry enter_example(const struct scene *scene) {
    static void (*const measures[])(void *, double[MOST_READINGS]) = {
        [MODEL_LJ] = measure_lj,           [MODEL_DAM] = measure_dam,
        [MODEL_GRAINS] = measure_grains,   [MODEL_PLASMA] = measure_plasma,
        [MODEL_POLYMER] = measure_polymer, [MODEL_EPIDEMIC] = measure_epidemic};
    struct entry entry = world_entry(create);
    if (scene->kind == SCENE_SIMULATION) entry.measure = measures[scene->simulation.model];
    return entry;
}

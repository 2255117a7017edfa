#include "nbody/nbody.h"
#include "check.h"

static nbody_report measured(weft_world *world) {
    nbody_report report;
    CHECK(nbody_measure(world, &report) == WEFT_OK);
    return report;
}

static weft_world *empty_world(void) {
    weft_world *world = nbody_create(&(weft_world_desc){.dt = 0.01, .threads = 2});
    CHECK(world);
    return world;
}

static weft_world *create_disc(weft_world_desc desc) {
    desc.dt = 0.01;
    weft_world *world = nbody_create(&desc);
    CHECK(world && nbody_add_disc(world, 300, desc.seed));
    return world;
}

static void measure(weft_world *world) {
    measured(world);
}

/* The values are those of the Computer Language Benchmarks Game's n-body task. */
static void the_solar_system_has_its_published_energy(void) {
    weft_world *world = empty_world();
    CHECK(nbody_add_solar_system(world));
    CHECK_NEAR(measured(world).energy, -0.169075164, 0.5e-9);
    step(world, 1000);
    CHECK_NEAR(measured(world).energy, -0.169087605, 0.5e-9);
    weft_world_destroy(world);
}

static void the_disc_keeps_its_mass_and_momentum_through_mergers(void) {
    weft_world *world = create_disc((weft_world_desc){.threads = 2, .seed = 1});
    CHECK(nbody_add(world, (Body){0.01, 0.1, .position = {1, 0, 0}, .velocity = {0.3, 1, 0.01}}));
    const nbody_report before = measured(world);
    CHECK_NEAR(before.momentum[1], 0.01, 1e-15);
    step(world, 100);
    const nbody_report after = measured(world);
    CHECK(weft_world_stats(world).units < 290);
    CHECK_NEAR(after.mass, before.mass, 1e-14);
    for (size_t k = 0; k < 3; k++) CHECK_NEAR(after.momentum[k], before.momentum[k], 1e-14);
    weft_world_destroy(world);
}

static void a_heap_in_one_place_becomes_one_body(void) {
    weft_world *world = empty_world();
    for (int i = 0; i < 8; i++) CHECK(nbody_add(world, (Body){i, 1, .velocity = {i == 7, 0, 0}}));
    CHECK(nbody_add(world, (Body){0, 1, .position = {100, 0, 0}}));
    step(world, 7);
    CHECK(weft_world_stats(world).units == 2);
    weft_chunk chunk = {0};
    CHECK(
        weft_family_next(weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Body))), &chunk));
    const Body *bodies = weft_read(&chunk, Body), *heap = &bodies[bodies[0].mass == 0];
    CHECK_NEAR(heap->mass, 28, 0);
    CHECK_NEAR(heap->radius, 2, 1e-14);
    CHECK_NEAR(heap->velocity[0], 0.25, 1e-15);
    weft_world_destroy(world);
}

int main(void) {
    the_solar_system_has_its_published_energy();
    the_disc_keeps_its_mass_and_momentum_through_mergers();
    a_heap_in_one_place_becomes_one_body();
    check_one_history(&(model){create_disc, measure, .frames = 30});
}

#include "epidemic/epidemic.h"
#include "check.h"

#include <math.h>

static epidemic_report measured(weft_world *world) {
    epidemic_report report;
    CHECK(world && epidemic_measure(world, &report) == WEFT_OK);
    return report;
}

/* The share that is ever infected solves z = 1 - exp(-R0 z). */
static void a_mixed_epidemic_has_the_final_size_of_theory(double r0) {
    weft_world *world =
        epidemic_create(&(epidemic_desc){.people = 40000, .spread = r0, .mixed = true});
    do step(world, 50);
    while (measured(world).infectious > 0);
    double share = 1;
    for (int i = 0; i < 200; i++) share = 1 - exp(-r0 * share);
    CHECK_NEAR(measured(world).recovered / measured(world).people, share, 0.01);
    weft_world_destroy(world);
}

static weft_world *create(weft_world_desc desc) {
    return epidemic_create(&(epidemic_desc){.world = desc, .people = 2500, .spread = 4});
}

static double cases_of_replica(weft_world *world, const weft_snapshot *past, uint64_t seed) {
    CHECK(weft_snapshot_restore(world, past) == WEFT_OK &&
          weft_world_set_seed(world, seed) == WEFT_OK);
    step(world, 30);
    return measured(world).infectious + measured(world).recovered;
}

static void replicas_differ_by_their_seeds_alone(void) {
    weft_world *world = create((weft_world_desc){0});
    step(world, 30);
    weft_snapshot *past = weft_snapshot_take(world);
    const double first = cases_of_replica(world, past, 1);
    CHECK(cases_of_replica(world, past, 2) != first);
    CHECK(cases_of_replica(world, past, 1) == first);
    weft_snapshot_destroy(past);
    weft_world_destroy(world);
}

static void measure(weft_world *world) {
    measured(world);
}

int main(void) {
    a_mixed_epidemic_has_the_final_size_of_theory(2);
    a_mixed_epidemic_has_the_final_size_of_theory(3);
    replicas_differ_by_their_seeds_alone();
    check_one_history(&(model){create, measure, .frames = 60});
}

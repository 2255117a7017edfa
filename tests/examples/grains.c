#include "grains/grains.h"
#include "check.h"

#include <math.h>

static grains_report measured(weft_world *world) {
    grains_report report;
    CHECK(world && grains_measure(world, &report) == WEFT_OK);
    return report;
}

static weft_world *empty_chute(double dt, double gravity) {
    weft_world *world =
        grains_create(&(grains_desc){.world = {.dt = dt, .threads = 1}, .grains = 1});
    CHECK(world && weft_destroy_all(world) == WEFT_OK);
    weft_resource(world, Chute)->gravity = gravity;
    weft_resource(world, Chute)->length = 1000;
    return world;
}

static Movement movement_of(const weft_world *world, weft_unit grain) {
    const Movement *movement = weft_peek(world, grain, Movement);
    CHECK(movement);
    return *movement;
}

/* A damped spring lets go after half of its period. */
static void a_head_on_collision_has_the_restitution_of_its_damping(double radius) {
    const double damping = GRAINS_DAMPING, speed = 0.01;
    weft_world *world = empty_chute(0.004, 0);
    const weft_unit a =
        grains_add(world, (Grain){{20, 20}}, (Size){1}, (Movement){.velocity = {speed}});
    const weft_unit b =
        grains_add(world, (Grain){{21.001 + radius, 20}}, (Size){radius}, (Movement){0});
    step(world, 1000);
    const grains_report report = measured(world);
    const double parting = movement_of(world, b).velocity[0] - movement_of(world, a).velocity[0];
    CHECK(report.contacts == 0);
    CHECK_NEAR(parting / speed, exp(-M_PI * damping / sqrt(1 - damping * damping)), 0.003);
    CHECK_NEAR(report.momentum / speed, 1, 1e-12);
    weft_world_destroy(world);
}

/* A grain spins slowly as it hits another, so they stick, and the second spring swings freely.
 * Friction that forgot its history from frame to frame would hardly change the spin. */
static void a_contact_remembers_its_stretch(void) {
    const double spin = 1e-5;
    weft_world *world = empty_chute(0.004, 0);
    const weft_unit a =
        grains_add(world, (Grain){{20, 20}}, (Size){1}, (Movement){{0.01, 0}, spin});
    const weft_unit b = grains_add(world, (Grain){{22, 20}}, (Size){1}, (Movement){0});
    step(world, 250);
    const Movement first = movement_of(world, a), second = movement_of(world, b);
    const double frequency = sqrt(2.0 / 7 * 6); /* each disc yields as a mass of 1/3 does */
    const double sliding = first.velocity[1] - second.velocity[1] + first.spin + second.spin;
    CHECK(measured(world).contacts == 1);
    CHECK_NEAR(sliding / spin, cos(frequency * 250 * 0.004), 0.02);
    weft_world_destroy(world);
}

static void a_sliding_disc_rolls_on_at_two_thirds_of_its_speed(void) {
    const double gravity = 1e-3, speed = 0.03;
    weft_world *world = empty_chute(0.15, gravity);
    const weft_unit disc =
        grains_add(world, (Grain){{5, 1 - gravity}}, (Size){1}, (Movement){.velocity = {speed}});
    step(world, 300);
    const Movement movement = movement_of(world, disc);
    CHECK_NEAR(movement.velocity[0] / speed, 2.0 / 3, 0.02);
    CHECK_NEAR(movement.spin / speed, -2.0 / 3, 0.04);
    weft_world_destroy(world);
}

static void grains_flow_in_and_out(void) {
    weft_world *world = grains_create(&(grains_desc){.grains = 150});
    const grains_report before = measured(world);
    const weft_unit first = 1, last = weft_world_stats(world).units;
    step(world, 1200);
    const grains_report after = measured(world);
    double survivors = -(double)weft_world_stats(world).units + after.grains; /* less the inlets */
    for (weft_unit unit = first; unit <= last; unit++) survivors += weft_alive(world, unit);
    CHECK(survivors < before.grains && survivors < after.grains);
    CHECK_NEAR(after.mass / before.mass, 1, 0.3);
    weft_world_destroy(world);
}

static weft_world *create(weft_world_desc desc) {
    return grains_create(&(grains_desc){.world = desc, .grains = 1000});
}

static void measure(weft_world *world) {
    measured(world);
}

int main(void) {
    a_head_on_collision_has_the_restitution_of_its_damping(1);
    a_head_on_collision_has_the_restitution_of_its_damping(10);
    a_contact_remembers_its_stretch();
    a_sliding_disc_rolls_on_at_two_thirds_of_its_speed();
    grains_flow_in_and_out();
    check_one_history(&(model){create, measure, .frames = 40});
}

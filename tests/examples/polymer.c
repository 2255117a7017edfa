#include "polymer/polymer.h"
#include "check.h"

#include <math.h>
#include <string.h>

static polymer_report measured(weft_world *world) {
    polymer_report report;
    CHECK(world && polymer_measure(world, &report) == WEFT_OK);
    return report;
}

/* The means over some time, once the lattice has melted and cooled. */
static polymer_report settled(Melt melt) {
    enum { SAMPLES = 100 };
    weft_world *world = polymer_create(&(polymer_desc){.melt = melt});
    polymer_report mean = {0};
    step(world, 3500);
    for (size_t i = 0; i < SAMPLES; i++) {
        step(world, 25);
        const polymer_report report = measured(world);
        mean.temperature += report.temperature / SAMPLES;
        mean.pressure += report.pressure / SAMPLES;
        mean.density += report.density / SAMPLES;
        mean.bond_length += report.bond_length / SAMPLES;
        mean.alignment += report.alignment / SAMPLES;
    }
    weft_world_destroy(world);
    return mean;
}

static void the_melt_has_the_usual_bond_length(void) {
    const polymer_report mean = settled((Melt){.chains = 69, .length = 25});
    CHECK_NEAR(mean.temperature, 1, 0.05);
    CHECK_NEAR(mean.density, POLYMER_DENSITY, 1e-12);
    CHECK_NEAR(mean.bond_length, 0.965, 0.002);
}

/* A free angle's mean cosine is Langevin's function of the stiffness. A stiff one seldom folds far
 * enough for its ends to repel, so it is nearly free. */
static void a_stiff_melt_keeps_its_pressure_and_has_boltzmann_angles(void) {
    const double stiffness = 4;
    const polymer_report mean = settled((Melt){100, 10, stiffness, .pressure = 2});
    CHECK_NEAR(mean.pressure, 2, 0.15);
    CHECK(mean.density < 0.8);
    CHECK_NEAR(mean.alignment, 1 / tanh(stiffness) - 1 / stiffness, 0.025);
}

static void the_box_yields_to_the_pressure(void) {
    double densities[2];
    for (size_t i = 0; i < 2; i++) {
        weft_world *world =
            polymer_create(&(polymer_desc){.melt = {20, 25, .pressure = i ? 20 : 0.1}});
        step(world, 100);
        densities[i] = measured(world).density;
        weft_world_destroy(world);
    }
    CHECK(densities[0] < POLYMER_DENSITY && POLYMER_DENSITY < densities[1]);
}

static void a_step_that_is_too_long_breaks_a_bond(void) {
    weft_world *world =
        polymer_create(&(polymer_desc){.world.dt = 0.5, .melt = {.chains = 20, .length = 25}});
    CHECK(world && weft_step(world) == WEFT_FAILED);
    CHECK(strstr(weft_last_error(), "a bond broke"));
    weft_world_destroy(world);
}

static weft_world *create(weft_world_desc desc) {
    return polymer_create(&(polymer_desc){desc, .melt = {40, 25, .stiffness = 1.5, .pressure = 4}});
}

static void measure(weft_world *world) {
    measured(world);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "melt") == 0) {
        the_melt_has_the_usual_bond_length();
        a_stiff_melt_keeps_its_pressure_and_has_boltzmann_angles();
        return 0;
    }
    the_box_yields_to_the_pressure();
    a_step_that_is_too_long_breaks_a_bond();
    check_one_history(&(model){create, measure, .frames = 24});
}

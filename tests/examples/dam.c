#include "dam/dam.h"
#include "check.h"

#include <math.h>
#include <string.h>

static dam_report measured(weft_world *world) {
    dam_report report;
    CHECK(world && dam_measure(world, &report) == WEFT_OK);
    return report;
}

/* In Ritter's solution for shallow water the front runs at 2 sqrt(g h), which no real one reaches.
 * Viscosity only takes energy away; a little is stored in compression, and may come back. */
static void the_column_collapses_and_gains_no_energy(void) {
    weft_world *world = dam_create(&(dam_desc){.drops = 200});
    const dam_report start = measured(world);
    dam_report report = start;
    for (double time = 0; time < 1;) {
        time += report.dt;
        step(world, 1);
        report = measured(world);
        CHECK(report.front < DAM_WIDTH + 2 * time);
        CHECK(report.height + report.kinetic_energy < start.height + 1e-3);
    }
    CHECK(report.front > 2 * DAM_WIDTH);
    CHECK(report.kinetic_energy > 0.5 * (start.height - report.height));
    CHECK(report.dt < 0.95 * start.dt); /* the fast front has shortened the step */
    weft_world_destroy(world);
}

/* The pressure at a depth d is d, so its mean is the mean height. */
static void water_at_rest_has_the_hydrostatic_pressure(void) {
    enum { SAMPLES = 200 };
    weft_world *world = dam_create(&(dam_desc){.drops = 1800, .tank = DAM_WIDTH});
    double pressure = 0;
    step(world, 2000);
    for (size_t i = 0; i < SAMPLES; i++) {
        step(world, 5);
        pressure += measured(world).pressure / SAMPLES;
    }
    const dam_report report = measured(world);
    CHECK_NEAR(report.height, 0.5, 0.025);
    CHECK_NEAR(pressure, report.height, 0.025);
    CHECK(report.kinetic_energy < 1e-3);
    weft_world_destroy(world);
}

static weft_world *create(weft_world_desc desc) {
    return dam_create(&(dam_desc){.world = desc, .drops = 800, .surge = 2});
}

static void measure(weft_world *world) {
    measured(world);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "rest") == 0) {
        water_at_rest_has_the_hydrostatic_pressure();
        return 0;
    }
    the_column_collapses_and_gains_no_energy();
    check_one_history(&(model){create, measure, .frames = 20});
}

#include "plasma/plasma.h"
#include "check.h"

#include <math.h>

static plasma_report measured(weft_world *world) {
    plasma_report report;
    CHECK(world && plasma_measure(world, &report) == WEFT_OK);
    return report;
}

/* Linear theory gives 1 / sqrt(8). The start also sets off waves that do not grow, so the rate is
 * taken once those are small beside the ripple, and before it saturates. */
static void the_ripple_grows_at_the_rate_of_theory(void) {
    weft_world *world = plasma_create(&(plasma_desc){.electrons = 2048, .nodes = 32});
    const plasma_report start = measured(world);
    CHECK_NEAR(start.kinetic_energy, 0.5, 1e-12);
    step(world, 160);
    const plasma_report early = measured(world);
    step(world, 60);
    const plasma_report late = measured(world);
    CHECK_NEAR(log(late.ripple / early.ripple) / 6, 1 / sqrt(8), 0.007);

    step(world, 80); /* the streams have given the field some of their energy */
    const plasma_report end = measured(world);
    CHECK(end.field_energy > 0.02);
    CHECK_NEAR(end.kinetic_energy + end.field_energy, 0.5, 0.005);
    weft_world_destroy(world);
}

static weft_world *create(weft_world_desc desc) {
    return plasma_create(&(plasma_desc){.world = desc, .electrons = 5000, .nodes = 24});
}

static void measure(weft_world *world) {
    measured(world);
}

int main(void) {
    the_ripple_grows_at_the_rate_of_theory();
    check_one_history(&(model){create, measure, .frames = 10});
}

#include "lj/lj.h"
#include "check.h"

#include <math.h>
#include <string.h>

static lj_report measured(weft_world *world) {
    lj_report report;
    CHECK(world && lj_measure(world, &report) == WEFT_OK);
    return report;
}

static double total_energy(lj_report report) {
    return report.pair_energy + report.kinetic_energy;
}

/* The values are from LAMMPS's bench/log.6Oct16.lj.fixed.icc.1. Those at step 100 depend a little
 * on the random velocities. */
static void the_benchmark_has_its_published_values(void) {
    weft_world *world = lj_create(&(lj_desc){0});
    lj_report report = measured(world);
    CHECK(weft_world_stats(world).units == 32000);
    CHECK_NEAR(report.temperature, 1.44, 1e-12);
    CHECK_NEAR(report.pair_energy / 32000, -6.7733681, 0.5e-7);
    CHECK_NEAR(report.pressure, -5.0197073, 0.5e-7);
    step(world, 100);
    report = measured(world);
    CHECK_NEAR(total_energy(report) / 32000, -4.6223, 0.0005);
    CHECK_NEAR(report.temperature, 0.76, 0.01);
    weft_world_destroy(world);
}

/* A lattice's energy an atom does not depend on its size. With 3 cells the cutoff is almost half
 * of the box. */
static void small_lattices_have_the_same_energy_and_keep_it(void) {
    for (size_t cells = 3; cells <= 4; cells++) {
        const double atoms = (double)(4 * cells * cells * cells);
        weft_world *world = lj_create(&(lj_desc){.cells = cells});
        const lj_report before = measured(world);
        CHECK_NEAR(before.pair_energy / atoms, -6.7733681, 0.5e-7);
        step(world, 60);
        const lj_report after = measured(world);
        CHECK(after.temperature < 1);
        CHECK_NEAR(total_energy(after) / atoms, total_energy(before) / atoms, 0.02);
        weft_world_destroy(world);
    }
}

static lj_report by_double_loop(const lj_desc *desc) {
    lj_report sum = {0};
    for (size_t i = 0; i < desc->count; i++)
        for (size_t j = 0; j < i; j++) {
            double distance2 = 0;
            for (size_t k = 0; k < 3; k++)
                distance2 += pow(remainder(desc->positions[3 * i + k] - desc->positions[3 * j + k],
                                           desc->box[k]),
                                 2);
            if (distance2 >= desc->cutoff * desc->cutoff) continue;
            sum.pair_energy += 4 * (pow(distance2, -6) - pow(distance2, -3));
            sum.virial += 24 * (2 * pow(distance2, -6) - pow(distance2, -3));
        }
    return sum;
}

/* A drop in a corner of an uneven box, so its lists are far longer than the density suggests. Its
 * atoms are given in scattered images of the box. */
static void a_drop_agrees_with_a_double_loop(double cutoff) {
    enum { SIDE = 6, COUNT = SIDE * SIDE * SIDE };
    double positions[3 * COUNT];
    const lj_desc desc = {
        .positions = positions, .count = COUNT, .box = {8, 30, 41}, .cutoff = cutoff};
    weft_rng rng = weft_rng_seeded(1, 0);
    for (size_t i = 0; i < COUNT; i++)
        for (size_t k = 0, site = i; k < 3; k++, site /= SIDE)
            positions[3 * i + k] = 1.2 * (double)(site % SIDE) - 3 + 0.2 * weft_rng_uniform(&rng) +
                                   desc.box[k] * ((double)weft_rng_below(&rng, 5) - 2);
    weft_world *world = lj_create(&desc);
    const lj_report report = measured(world), expected = by_double_loop(&desc);
    CHECK_NEAR(report.pair_energy, expected.pair_energy, 1e-8);
    CHECK_NEAR(report.virial, expected.virial, 1e-8);
    weft_world_destroy(world);
}

static void atoms_that_overlap_fail_the_frame(void) {
    const double positions[] = {0, 0, 0, 0.1, 0, 0};
    weft_world *world = lj_create(&(lj_desc){.positions = positions, .count = 2, .box = {9, 9, 9}});
    CHECK(world && weft_step(world) == WEFT_FAILED);
    CHECK(strstr(weft_last_error(), "atoms overlap"));
    weft_world_destroy(world);
}

static weft_world *create(weft_world_desc desc) {
    return lj_create(&(lj_desc){.world = desc, .cells = 5});
}

static void measure(weft_world *world) {
    measured(world);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "benchmark") == 0) {
        the_benchmark_has_its_published_values();
        return 0;
    }
    small_lattices_have_the_same_energy_and_keep_it();
    a_drop_agrees_with_a_double_loop(3);
    a_drop_agrees_with_a_double_loop(4);
    atoms_that_overlap_fail_the_frame();
    check_one_history(&(model){create, measure, .frames = 18});
}

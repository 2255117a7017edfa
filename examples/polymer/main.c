#include "common/example.h"
#include "common/ranks.h"
#include "common/spheres.h"
#include "polymer/polymer.h"

enum { FEWEST_BEADS = 400 }; /* with fewer, the starting lattice may be too tight */

static polymer_desc chosen = {.world.dt = 0.012, .melt = {.chains = 320, .length = 100}};

static bool set_up(weft_world *world, unsigned regions) {
    if (chosen.melt.chains * chosen.melt.length < FEWEST_BEADS) {
        warn_once("a melt needs at least %d beads: raise --chains or --length", FEWEST_BEADS);
        return false;
    }
    chosen.regions = regions;
    return polymer_set_up(world, &chosen);
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    polymer_report report = {0};
    const weft_status status = polymer_measure(world, &report);
    const Melt *melt = weft_resource(world, Melt);
    readings[0] = (double)(melt->chains * melt->length);
    readings[1] = report.temperature;
    readings[2] = report.pressure;
    readings[3] = report.density;
    readings[4] = report.bond_length;
    readings[5] = report.alignment;
    return status;
}

/* Each chain has a colour. */
static void draw_beads(stage *on, weft_chunk *chunk, const void *edge) {
    const uint64_t length = weft_read_resource(chunk, Melt)->length;
    const Bead *beads = weft_read(chunk, Bead);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint64_t chain = (chunk->units[i] - 1) / length;
        spheres_add(on, edge, beads[i].at, colour_of_angle(2.4 * (double)chain));
    }
}

static void draw(weft_world *world, stage *on) {
    static const weft_node beads = WEFT_NODE(WEFT_READS(Bead), WEFT_READS_RESOURCE(Melt));
    const weft_space space = weft_world_space(world);
    spheres_aim(on, space.high);
    stage_show(on, world, &beads, draw_beads, space.high);
}

int main(int argc, char **argv) {
    /* clang-format off */
    static const option_spec options[] = {
        {"chains", "N", "how many", .count = &chosen.melt.chains, .least = 1, .most = 1e8},
        {"length", "N", "beads in a chain", .count = &chosen.melt.length, .least = 1, .most = 1e6},
        {"stiffness", "X", "of the angles, if there are to be any",
         .number = &chosen.melt.stiffness, .most = 50},
        {"pressure", "X", "keep this, and not the volume",
         .number = &chosen.melt.pressure, .most = 30},
        {"dt", "TIME", "the step", .number = &chosen.world.dt, .least = 1e-9, .most = 1},
        {0},
    };
    /* clang-format on */
    static const example polymer = {
        .name = "polymer",
        .summary = "A melt of bead-spring chains. The defaults are LAMMPS's chain benchmark.",
        .options = options,
        .frames = 1000,
        .set_up = set_up,
        .settings = WEFT_TYPE(Melt),
        .readings = {"beads", "temperature", "pressure", "density", "bond_length", "alignment"},
        .measure = measure,
        .draw = draw};
    return example_main(&polymer, argc, argv);
}

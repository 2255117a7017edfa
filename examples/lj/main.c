#include "common/example.h"
#include "common/ranks.h"
#include "common/spheres.h"
#include "lj/config.h"
#include "lj/upgrade.h"

#include <math.h>
#include <stdlib.h>

static struct {
    lj_desc model;
    uint64_t cells, rebuild;
    const char *config;
    bool lattice_given, rebuild_given;
} chosen;

static bool cutoff_fits(const lj_desc *model) {
    const Box box = lj_box(model);
    const double edge = fmin(box.edge[0], fmin(box.edge[1], box.edge[2]));
    if (box.cutoff <= edge / 2) return true;
    warn_once(
        "the cutoff of %g is more than half of the box's edge of %g: lower --cutoff, or use a "
        "larger box",
        box.cutoff, edge);
    return false;
}

static bool set_up(weft_world *world, unsigned regions) {
    if (chosen.config && chosen.lattice_given) {
        warn_once("--config replaces the lattice: leave out --cells and --density");
        return false;
    }
    if (chosen.rebuild_given)
        warn_once("--rebuild is no longer needed: every pair is found in every frame");
    chosen.rebuild_given = false; /* --scaling makes several worlds */
    lj_desc model = chosen.model;
    model.regions = regions;
    model.cells = chosen.cells;
    model.at_rest = model.temperature == 0;
    double *positions = chosen.config ? config_read(chosen.config, &model) : NULL;
    model.positions = positions;
    const bool ready =
        ranks_all(positions || !chosen.config) && cutoff_fits(&model) && lj_set_up(world, &model);
    free(positions);
    return ready;
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    lj_report report = {0};
    const weft_status status = lj_measure(world, &report);
    const double atoms = (double)weft_world_stats(world).units;
    readings[0] = atoms;
    readings[1] = report.temperature;
    readings[2] = report.pressure;
    readings[3] = report.pair_energy / atoms;
    readings[4] = (report.pair_energy + report.kinetic_energy) / atoms;
    readings[5] = report.pair_energy;
    readings[6] = report.virial;
    return status;
}

/* Colour shows speed. */
static void draw_atoms(stage *on, weft_chunk *chunk, const void *edge) {
    const Atom *atoms = weft_read(chunk, Atom);
    const AtomVelocity *velocities = weft_read(chunk, AtomVelocity);
    for (size_t i = 0; i < chunk->count; i++) {
        const double *v = velocities[i].along, speed2 = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
        spheres_add(on, edge, atoms[i].at, colour_of_heat(0.1 + speed2 / 6));
    }
}

static void draw(weft_world *world, stage *on) {
    static const weft_node atoms = WEFT_NODE(WEFT_READS(Atom), WEFT_READS(AtomVelocity));
    const double *edge = weft_resource(world, Box)->edge;
    spheres_aim(on, edge);
    stage_show(on, world, &atoms, draw_atoms, edge);
}

int main(int argc, char **argv) {
    chosen.model = lj_with_defaults(&chosen.model);
    chosen.cells = chosen.model.cells;
    /* clang-format off */
    static const option_spec options[] = {
        {"cells", "N", "along each edge of the fcc lattice",
         .count = &chosen.cells, .least = 1, .most = 200, .flag = &chosen.lattice_given},
        {"density", "X", "of the lattice",
         .number = &chosen.model.density, .least = 1e-6, .most = 10, .flag = &chosen.lattice_given},
        {"config", "FILE", "or atoms from a file in NIST's layout", .text = &chosen.config},
        {"temperature", "X", "at the start", .number = &chosen.model.temperature, .most = 1e6},
        {"cutoff", "X", "of the force", .number = &chosen.model.cutoff, .least = 0.1, .most = 20},
        {"rebuild", "N", "no longer needed, and has no effect",
         .count = &chosen.rebuild, .least = 1, .most = 1e6, .flag = &chosen.rebuild_given},
        {"dt", "TIME", "the step", .number = &chosen.model.world.dt, .least = 1e-9, .most = 1},
        {0},
    };
    /* clang-format on */
    static const example lj = {
        .name = "lj",
        .summary = "Lennard-Jones molecular dynamics. The defaults are LAMMPS's benchmark.",
        .options = options,
        .frames = 100,
        .set_up = set_up,
        .load = lj_load,
        .settings = WEFT_TYPE(Box),
        .readings = {"atoms", "temperature", "pressure", "pair_per_atom", "total_per_atom",
                     "pair_energy", "virial"},
        .measure = measure,
        .draw = draw};
    return example_main(&lj, argc, argv);
}

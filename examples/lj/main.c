#include "common/example.h"
#include "lj/config.h"
#include "lj/setup.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

static struct {
    lj_desc model;
    uint64_t cells, rebuild;
    const char *config;
    bool lattice_given;
} chosen;

static bool cutoff_fits(const lj_desc *model) {
    const Box box = lj_box(model);
    const double edge = fmin(box.edge[0], fmin(box.edge[1], box.edge[2]));
    if (box.cutoff <= edge / 2) return true;
    warnx("the cutoff of %g is more than half of the box's edge of %g: lower --cutoff, or use a "
          "larger box",
          box.cutoff, edge);
    return false;
}

static weft_world *create(const weft_world_desc *desc) {
    if (chosen.config && chosen.lattice_given) {
        warnx("--config replaces the lattice: leave out --cells and --density");
        return NULL;
    }
    lj_desc model = chosen.model;
    model.world = *desc;
    model.world.dt = chosen.model.world.dt;
    model.cells = chosen.cells;
    model.rebuild = (unsigned)chosen.rebuild;
    model.at_rest = model.temperature == 0;
    double *positions = chosen.config ? config_read(chosen.config, &model) : NULL;
    if (chosen.config && !positions) return NULL;
    model.positions = positions;
    weft_world *world = cutoff_fits(&model) ? lj_create(&model) : NULL;
    free(positions);
    return world;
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

static weft_colour dimmed(weft_colour colour, double light) {
    return (weft_colour){(uint8_t)(colour.r * light), (uint8_t)(colour.g * light),
                         (uint8_t)(colour.b * light), colour.a};
}

/* Of the three faces in view, the top is the brightest and the left the darkest. */
static double light_at(const double at[3], const double edge[3]) {
    const double left = edge[0] / 2 + at[0], front = edge[1] / 2 + at[1], top = edge[2] / 2 - at[2];
    return top < fmin(left, front) ? 1 : front < left ? 0.8 : 0.5;
}

/* A ball: a dark rim, its colour, and a highlight. */
static void draw_atom(stage *on, double x, double y, int layer, double speed2, double light) {
    const weft_colour colour = dimmed(colour_of_heat(0.1 + speed2 / 6), light);
    const weft_colour rim = dimmed(colour, 0.35), shine = {255, 255, 255, (uint8_t)(200 * light)};
    stage_add(on, (weft_transform){.position = {x, y}, .scale = {1.1, 1.1}}, WEFT_SHAPE_CIRCLE, rim,
              layer);
    stage_add(on, (weft_transform){.position = {x - 0.04, y + 0.05}, .scale = {0.92, 0.92}},
              WEFT_SHAPE_CIRCLE, colour, layer);
    stage_add(on, (weft_transform){.position = {x - 0.17, y + 0.2}, .scale = {0.7, 0.7}},
              WEFT_SHAPE_GLOW, shine, layer);
}

/* The box, seen from above one corner. Colour shows speed. */
static void draw(weft_world *world, stage *on) {
    const double *edge = weft_resource(world, Box)->edge, turn = 0.6, tilt = 0.4;
    const double diagonal = sqrt(edge[0] * edge[0] + edge[1] * edge[1] + edge[2] * edge[2]);
    on->camera.height = 0.9 * diagonal + 1;
    weft_family *family =
        weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Atom), WEFT_READS(Motion)));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const Atom *atoms = weft_read(&chunk, Atom);
        const Motion *motions = weft_read(&chunk, Motion);
        for (size_t i = 0; i < chunk.count; i++) {
            double at[3], speed2 = 0;
            for (size_t k = 0; k < 3; k++) {
                at[k] = remainder(atoms[i].at[k], edge[k]);
                speed2 += motions[i].velocity[k] * motions[i].velocity[k];
            }
            const double right = at[0] * cos(turn) - at[1] * sin(turn);
            const double back = at[0] * sin(turn) + at[1] * cos(turn);
            const double up = at[2] * cos(tilt) + back * sin(tilt);
            const double nearness = at[2] * sin(tilt) - back * cos(tilt);
            draw_atom(on, right, up, (int)(nearness / diagonal * 60000), speed2,
                      light_at(at, edge));
        }
    }
}

int main(int argc, char **argv) {
    chosen.model = lj_with_defaults(&chosen.model);
    chosen.cells = chosen.model.cells;
    chosen.rebuild = chosen.model.rebuild;
    /* clang-format off */
    static const option_spec options[] = {
        {"cells", "N", "along each edge of the fcc lattice",
         .count = &chosen.cells, .least = 1, .most = 200, .flag = &chosen.lattice_given},
        {"density", "X", "of the lattice",
         .number = &chosen.model.density, .least = 1e-6, .most = 10, .flag = &chosen.lattice_given},
        {"config", "FILE", "or atoms from a file in NIST's layout", .text = &chosen.config},
        {"temperature", "X", "at the start", .number = &chosen.model.temperature, .most = 1e6},
        {"cutoff", "X", "of the force", .number = &chosen.model.cutoff, .least = 0.1, .most = 20},
        {"rebuild", "N", "frames between neighbour lists",
         .count = &chosen.rebuild, .least = 1, .most = 1e6},
        {"dt", "TIME", "the step", .number = &chosen.model.world.dt, .least = 1e-9, .most = 1},
        {0},
    };
    /* clang-format on */
    static const example lj = {
        .name = "lj",
        .summary = "Lennard-Jones molecular dynamics. The defaults are LAMMPS's benchmark.",
        .options = options,
        .frames = 100,
        .create = create,
        .settings = WEFT_TYPE(Box),
        .readings = {"atoms", "temperature", "pressure", "pair_per_atom", "total_per_atom",
                     "pair_energy", "virial"},
        .measure = measure,
        .draw = draw};
    return example_main(&lj, argc, argv);
}

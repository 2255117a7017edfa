#include "lj/setup.h"

#include "lj/lists.h"

#include <math.h>
#include <string.h>

static Atom lattice_site(size_t index, size_t cells, double spacing) {
    static const double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    Atom atom;
    for (size_t k = 0, cell = index / 4; k < 3; k++, cell /= cells)
        atom.at[k] = ((double)(cell % cells) + basis[index % 4][k]) * spacing;
    return atom;
}

/* Random velocities with no momentum in all, and exactly this temperature. */
static void heat(weft_world *world, weft_unit first, size_t count, const lj_desc *desc) {
    weft_rng rng = weft_rng_seeded(desc->world.seed, 0);
    double mean[3] = {0}, squares = 0;
    for (weft_unit atom = first; atom < first + count; atom++) {
        double *velocity = weft_get(world, atom, Motion)->velocity;
        for (size_t k = 0; k < 3; k++) {
            velocity[k] = weft_rng_uniform(&rng) - 0.5;
            mean[k] += velocity[k] / (double)count;
            squares += velocity[k] * velocity[k];
        }
    }
    for (size_t k = 0; k < 3; k++) squares -= (double)count * mean[k] * mean[k];
    const double scale =
        count > 1 ? sqrt(desc->temperature * 3 * (double)(count - 1) / squares) : 0;
    for (weft_unit atom = first; atom < first + count; atom++) {
        double *velocity = weft_get(world, atom, Motion)->velocity;
        for (size_t k = 0; k < 3; k++) velocity[k] = (velocity[k] - mean[k]) * scale;
    }
}

Box lj_box(const lj_desc *desc) {
    const lj_desc full = lj_with_defaults(desc);
    Box box = {.cutoff = full.cutoff, .rebuild = full.rebuild};
    box.atoms = full.positions ? full.count : 4 * full.cells * full.cells * full.cells;
    for (size_t k = 0; k < 3; k++)
        box.edge[k] = full.positions ? full.box[k] : (double)full.cells * cbrt(4 / full.density);
    return box;
}

lj_desc lj_with_defaults(const lj_desc *desc) {
    lj_desc full = *desc;
    if (full.world.dt == 0) full.world.dt = 0.005;
    if (full.cells == 0) full.cells = 20;
    if (full.density == 0) full.density = 0.8442;
    if (full.temperature == 0) full.temperature = 1.44;
    if (full.cutoff == 0) full.cutoff = 2.5;
    if (full.rebuild == 0) full.rebuild = 20;
    return full;
}

bool lj_populate(weft_world *world, const lj_desc *desc) {
    const Box box = lj_box(desc);
    const weft_unit first = weft_spawn_many(world, box.atoms, WEFT_DEFAULT(Atom),
                                            WEFT_DEFAULT(Motion), WEFT_DEFAULT(Anchor));
    if (!first) return false;
    for (size_t i = 0; i < box.atoms; i++) {
        Atom *atom = weft_get(world, first + i, Atom);
        if (desc->positions)
            memcpy(atom->at, &desc->positions[3 * i], sizeof atom->at);
        else
            *atom = lattice_site(i, desc->cells, box.edge[0] / (double)desc->cells);
    }
    if (!desc->at_rest) heat(world, first, box.atoms, desc);
    return weft_resource_set(world, WEFT_VALUE(Box, box)) == WEFT_OK;
}

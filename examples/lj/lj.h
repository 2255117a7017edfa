/* Molecular dynamics of Lennard-Jones atoms in a periodic box, in reduced units. */
#ifndef WEFT_EXAMPLES_LJ_LJ_H
#define WEFT_EXAMPLES_LJ_LJ_H

#include <weft/weft.h>

/* Zero is the default, and the defaults are those of LAMMPS's Lennard-Jones benchmark. */
typedef struct lj_desc {
    weft_world_desc world; /* dt 0: 0.005 */
    size_t cells;          /* along each edge of an fcc lattice, four atoms a cell. 0: 20 */
    double density;        /* of the lattice. 0: 0.8442 */
    double temperature;    /* at the start. 0: 1.44 */
    bool at_rest;          /* or no velocities at all */
    double cutoff;         /* at most half of the box. 0: 2.5 */

    /* Instead of the lattice: x, y and z for each of `count` atoms, and the edges of their box. */
    const double *positions;
    size_t count;
    double box[3];

    unsigned regions; /* along each axis. 0: none */
} lj_desc;

typedef struct Atom {
    double at[3]; /* never wrapped, so it shows how far the atom has gone */
} Atom;

typedef struct AtomVelocity {
    double along[3];
} AtomVelocity;

typedef struct AtomForce {
    double along[3];
} AtomForce;

/* A resource. */
typedef struct Box {
    double edge[3], cutoff;
    uint64_t atoms;
} Box;

WEFT_DECLARE(Atom);
WEFT_DECLARE(AtomVelocity);
WEFT_DECLARE(AtomForce);
WEFT_DECLARE(Box);

/* Energies and the virial are those of the whole box. */
typedef struct lj_report {
    double pair_energy, kinetic_energy, virial, temperature, pressure;
} lj_report;

lj_desc lj_with_defaults(const lj_desc *desc);
/* The box that lj_create would make. */
Box lj_box(const lj_desc *desc);
/* NULL on failure, which is logged. */
weft_world *lj_create(const lj_desc *desc);
/* The same in an empty world, which ranks may share. Of `desc->world` it takes only dt. */
bool lj_set_up(weft_world *world, const lj_desc *desc);
/* Changes no result. */
weft_status lj_measure(weft_world *world, lj_report *report);

#endif

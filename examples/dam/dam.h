/* A column of water that collapses in a tank, by smoothed particle hydrodynamics in the plane.
 * Gravity, the water's density and the column's height are 1. */
#ifndef WEFT_EXAMPLES_DAM_DAM_H
#define WEFT_EXAMPLES_DAM_DAM_H

#include <weft/weft.h>

#define DAM_WIDTH 0.5 /* of the column */

typedef struct dam_desc {
    weft_world_desc world; /* the model chooses dt */
    size_t drops;
    double tank;      /* its length, at least DAM_WIDTH. 0: 2 */
    double surge;     /* the water starts with the velocity surge * (x, -y) */
    unsigned regions; /* along each axis. 0: none */
} dam_desc;

typedef struct Drop {
    double at[2];
} Drop;

typedef struct Flow {
    double velocity[2];
    double pressure; /* over the density squared */
} Flow;

/* A resource. */
typedef struct Tank {
    uint64_t drops;
    double length, spacing;
    double range; /* of a drop's weight */
    double mass;  /* scales the weights, so that the starting lattice has a density of 1 */
} Tank;

WEFT_DECLARE(Drop);
WEFT_DECLARE(Flow);
WEFT_DECLARE(Tank);

typedef struct dam_report {
    double front;                            /* the greatest x */
    double height, kinetic_energy, pressure; /* means over the drops */
    double dt;                               /* of the next frame */
} dam_report;

/* NULL on failure, which is logged. */
weft_world *dam_create(const dam_desc *desc);
/* The same in an empty world, which ranks may share. */
bool dam_set_up(weft_world *world, const dam_desc *desc);
/* Changes no result. */
weft_status dam_measure(weft_world *world, dam_report *report);

#endif

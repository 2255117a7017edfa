/* Kremer and Grest's melt of bead-spring chains, in a periodic cube and in reduced units. A heat
 * bath keeps it at a temperature of 1. */
#ifndef WEFT_EXAMPLES_POLYMER_POLYMER_H
#define WEFT_EXAMPLES_POLYMER_POLYMER_H

#include <weft/weft.h>

#define POLYMER_DENSITY 0.8442 /* at the start */

/* A resource. */
typedef struct Melt {
    uint64_t chains, length; /* the beads in a chain */
    double stiffness;        /* an angle's energy is this times (1 + its cosine). 0: no angles */
    double pressure;         /* to be kept. 0: keep the volume */
} Melt;

typedef struct polymer_desc {
    weft_world_desc world; /* dt 0: 0.012 */
    Melt melt;
    unsigned regions; /* along each axis. 0: none */
} polymer_desc;

/* The beads' ids follow the chains. */
typedef struct Bead {
    double at[3];
} Bead;

WEFT_DECLARE(Melt);
WEFT_DECLARE(Bead);

typedef struct polymer_report {
    double temperature, pressure, density;
    double bond_length;
    double alignment; /* the mean cosine of the turn at an angle. 0 if there are none */
} polymer_report;

/* NULL on failure, which is logged. */
weft_world *polymer_create(const polymer_desc *desc);
/* The same in an empty world, which ranks may share. Of `desc->world` it takes only dt. */
bool polymer_set_up(weft_world *world, const polymer_desc *desc);
/* Changes no result. */
weft_status polymer_measure(weft_world *world, polymer_report *report);

#endif

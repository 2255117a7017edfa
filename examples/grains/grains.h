/* Rough discs that a feeder pushes along a chute, and off its end. The smallest has a radius and a
 * mass of 1, and a contact has a stiffness of 1. */
#ifndef WEFT_EXAMPLES_GRAINS_GRAINS_H
#define WEFT_EXAMPLES_GRAINS_GRAINS_H

#include <weft/weft.h>

#define GRAINS_DAMPING 0.2 /* of a contact, as a share of the critical */
#define GRAINS_FRICTION 0.5

typedef struct grains_desc {
    weft_world_desc world; /* dt 0: 0.15 */
    size_t grains;         /* about how many fill the chute at the start */
    unsigned regions;      /* along each axis. 0: none */
} grains_desc;

typedef struct Grain {
    double at[2];
} Grain;

typedef struct Size {
    double radius; /* the mass is its square */
} Size;

typedef struct Movement {
    double velocity[2], spin;
} Movement;

/* A resource. The floor runs from x = 0, where the feeder ends, to `length`. */
typedef struct Chute {
    double length, height, gravity;
} Chute;

WEFT_DECLARE(Grain);
WEFT_DECLARE(Size);
WEFT_DECLARE(Movement);
WEFT_DECLARE(Chute);

/* Sums over the grains. The momentum is along the chute. */
typedef struct grains_report {
    double grains, mass, momentum, kinetic_energy, contacts;
} grains_report;

/* NULL on failure, which is logged. */
weft_world *grains_create(const grains_desc *desc);
/* The same in an empty world, which ranks may share. Of `desc->world` it takes only dt. */
bool grains_set_up(weft_world *world, const grains_desc *desc);
/* One more grain. WEFT_NO_UNIT on failure. */
weft_unit grains_add(weft_world *world, Grain grain, Size size, Movement movement);
/* Changes no result. */
weft_status grains_measure(weft_world *world, grains_report *report);

#endif

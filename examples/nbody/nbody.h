/* Gravity between all pairs, with G = 1. Bodies that touch merge. */
#ifndef WEFT_EXAMPLES_NBODY_NBODY_H
#define WEFT_EXAMPLES_NBODY_NBODY_H

#include <weft/weft.h>

typedef struct Body {
    double mass, radius;
    double position[3], velocity[3];
} Body;

WEFT_DECLARE(Body);

typedef struct nbody_report {
    double mass, momentum[3], energy;
} nbody_report;

/* A world with no bodies yet: add them with nbody_add. NULL on failure, which is logged. */
weft_world *nbody_create(const weft_world_desc *desc);
bool nbody_add(weft_world *world, Body body);
/* Changes no result. */
weft_status nbody_measure(weft_world *world, nbody_report *report);

/* Of a body as dense as the Sun, in astronomical units and years. */
double nbody_radius(double mass);
/* A star of mass 1 in a disc of `count` - 1 small bodies, which suits a dt of 0.01. */
bool nbody_add_disc(weft_world *world, size_t count, uint64_t seed);
/* The Sun and the four giant planets, in astronomical units and years. */
bool nbody_add_solar_system(weft_world *world);

#endif

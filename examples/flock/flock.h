/* Reynolds's boids on a torus. The unit of length is how far a bird sees. */
#ifndef WEFT_EXAMPLES_FLOCK_FLOCK_H
#define WEFT_EXAMPLES_FLOCK_FLOCK_H

#include <weft/weft.h>

typedef struct flock_desc {
    weft_world_desc world; /* dt 0: 0.05 */
    size_t birds;          /* the sky grows with them, so that each sees about 20 others */
    unsigned regions;      /* along each axis. 0: none */
} flock_desc;

typedef struct Bird {
    float x, y;
} Bird;

typedef struct Flight {
    float x, y;
} Flight;

/* A resource. */
typedef struct Sky {
    uint64_t birds;
    float width, height;
} Sky;

WEFT_DECLARE(Bird);
WEFT_DECLARE(Flight);
WEFT_DECLARE(Sky);

/* Means over the birds. */
typedef struct flock_report {
    double neighbours;
    double alignment; /* the cosine of the angle between a bird's flight and its neighbours' */
} flock_report;

/* NULL on failure, which is logged. */
weft_world *flock_create(const flock_desc *desc);
/* The same in an empty world, which ranks may share. Of `desc->world` it takes only dt. */
bool flock_set_up(weft_world *world, const flock_desc *desc);
/* Changes no result. */
weft_status flock_measure(weft_world *world, flock_report *report);

#endif

/* Wolves, sheep and grass, on a pasture whose edges wrap. */
#ifndef WEFT_EXAMPLES_WOLVES_WOLVES_H
#define WEFT_EXAMPLES_WOLVES_WOLVES_H

#include <weft/weft.h>

typedef struct wolves_desc {
    weft_world_desc world;
    size_t animals;   /* at the start; the pasture grows with them */
    unsigned stride;  /* the furthest that a sheep steps along each axis, at most 100. 0: 3 */
    unsigned regions; /* along each axis. 0: none */
} wolves_desc;

typedef struct Animal {
    uint16_t x, y;
    int32_t energy;
} Animal;

typedef struct Patch {
    uint32_t regrowth; /* frames until it has grass */
} Patch;

/* The middle of a patch, or of an animal's, so that the two share a region. */
typedef struct Spot {
    float x, y;
} Spot;
/* A resource. The patches are consecutive units, row by row. */
typedef struct Pasture {
    weft_unit first_patch;
    uint32_t width, height, stride;
} Pasture;

/* A message from a patch to an animal that it feeds. */
typedef struct Meal {
    weft_unit prey; /* WEFT_NO_UNIT: grass */
} Meal;

WEFT_DECLARE(Animal);
WEFT_DECLARE(Sheep);
WEFT_DECLARE(Wolf);
WEFT_DECLARE(Patch);
WEFT_DECLARE(Spot);
WEFT_DECLARE(Pasture);
WEFT_DECLARE(Meal);

typedef struct wolves_report {
    uint64_t sheep, wolves, grass;
} wolves_report;

/* NULL on failure, which is logged. */
weft_world *wolves_create(const wolves_desc *desc);
/* The same in an empty world, which ranks may share. */
bool wolves_set_up(weft_world *world, const wolves_desc *desc);
/* Changes no result. */
weft_status wolves_measure(weft_world *world, wolves_report *report);

#endif

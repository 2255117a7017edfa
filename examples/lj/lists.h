/* Neighbour lists: for each atom, those that may come within the cutoff before the next rebuild. */
#ifndef WEFT_EXAMPLES_LJ_LISTS_H
#define WEFT_EXAMPLES_LJ_LISTS_H

#include "lj/lj.h"

/* The lists live outside the world. This tag tells the scheduler who fills and who reads them. */
WEFT_DECLARE(Lists);

/* Where an atom was at the last rebuild. Every atom needs one. */
typedef Atom Anchor;
WEFT_DECLARE(Anchor);

/* Atoms are numbered by their place in the NodeList. */
typedef struct lists {
    double (*at)[3];      /* every atom's position, in the box that is centred on the origin */
    uint32_t *counts;     /* each atom's neighbours */
    uint32_t *neighbours; /* `stride` for each atom: its neighbours, and then itself */
    size_t atoms, stride;
    weft_family *family;
    uint64_t version; /* of the family, when the lists were made */
    bool made;
} lists;

/* Adds a system that keeps the lists up to date, at this point in the frame. The world must hold
 * its Box and its atoms, and then owns the lists. NULL on failure. */
lists *lists_add(weft_world *world);
/* Brings them up to date between frames. It changes no result. */
weft_status lists_update(weft_world *world);

#endif

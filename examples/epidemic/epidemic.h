/* An infection that spreads through households, and along a network of contacts. A frame is six
 * hours. People live on a square lattice whose edges wrap, and are consecutive units, row by row.
 */
#ifndef WEFT_EXAMPLES_EPIDEMIC_EPIDEMIC_H
#define WEFT_EXAMPLES_EPIDEMIC_EPIDEMIC_H

#include <weft/weft.h>

typedef struct epidemic_desc {
    weft_world_desc world;
    size_t people;    /* rounded up to a square with a side that 4 divides */
    double spread;    /* how many of their 8 contacts a person exposes, on average. 0: 0.9 */
    bool mixed;       /* no households, and contacts anywhere: `spread` is then R0 */
    unsigned regions; /* along each axis. 0: none */
} epidemic_desc;

enum { SUSCEPTIBLE, INFECTIOUS, RECOVERED };

typedef struct Person {
    uint8_t stage;
} Person;

typedef struct Home {
    float x, y;
} Home;

/* A resource. */
typedef struct Town {
    weft_unit first_person;
    uint64_t side, household;
    double spread;
} Town;

WEFT_DECLARE(Person);
WEFT_DECLARE(Home);
WEFT_DECLARE(Town);

typedef struct epidemic_report {
    double people, infectious, recovered;
} epidemic_report;

/* NULL on failure, which is logged. */
weft_world *epidemic_create(const epidemic_desc *desc);
/* The same in an empty world, which ranks may share. */
bool epidemic_set_up(weft_world *world, const epidemic_desc *desc);
/* Changes no result. */
weft_status epidemic_measure(weft_world *world, epidemic_report *report);

#endif

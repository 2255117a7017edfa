/* A random program: its types, systems, observers, grid and states. The library and the model are
 * each given the same one. */
#ifndef WEFT_STRESS_PLAN_PLAN_H
#define WEFT_STRESS_PLAN_PLAN_H

#include "plan/types.h"

#include <weft/node.h>

enum {
    MAX_SYSTEMS = 16,
    OBSERVERS = 4,
    ACTORS = MAX_SYSTEMS + OBSERVERS,
    MAX_TERMS = 12,
    /* These count a first that stands for "none". */
    GROUPS = 3,
    STATES = 4,
    NAMES = 48
};

/* A set of types, or of systems. */
#define BIT(index) (UINT32_C(1) << (index))

struct term {
    unsigned type;
    weft_access access;
};

enum role { ROLE_SYSTEM, ROLE_START, ROLE_EXCLUSIVE, ROLE_GRID, ROLE_OBSERVER };

/* A system or an observer. */
struct actor {
    unsigned index;
    enum role role;
    char name[16];
    struct term terms[MAX_TERMS];
    unsigned term_count;
    uint32_t needs, shuns, receives;
    bool has_rows; /* some term selects units */

    unsigned group, every;
    int phase, priority;
    size_t grain;
    bool spawns, serial;
    bool removable;

    unsigned rarity; /* it records commands for one row in this many. 0: never */
    uint64_t habit;  /* not 0: always the same command, on the row's own unit */
};

struct grid_plan {
    unsigned dimensions;
    unsigned carry;       /* GRID: nothing */
    int64_t period[AXES]; /* in steps; odd, so that the nearest image is never a tie */
};
#define GRID_RADIUS 5 /* steps */

struct state_plan {
    uint32_t types;
    uint64_t numbers[UNIT_TYPES];
};

struct plan {
    uint64_t seed;
    double dt;
    size_t capacity; /* spawning stops at this many units */
    unsigned turns;
    struct type types[TYPES];
    struct actor actors[ACTORS]; /* system 0 is the grid's; observers begin at MAX_SYSTEMS */
    unsigned system_count;
    struct grid_plan grid;
    struct state_plan states[STATES];
    uint32_t world_states[STATES];
};

/* Free it with free. */
struct plan *plan_make(uint64_t seed);

static inline bool actor_selects(const struct actor *actor, uint32_t types) {
    return (types & actor->needs) == actor->needs && !(types & actor->shuns);
}

static inline bool term_selects(struct term term) {
    return term.access <= WEFT_ACCESS_WITHOUT;
}

/* One of the types that own nothing, as a message or a grid's load must. */
unsigned plan_plain_type(const struct plan *plan, struct dice *dice);
/* One of the types that are not tags. */
unsigned plan_valued_type(const struct plan *plan, struct dice *dice);
/* Each type of unit with a chance of one in `rarity`. */
uint32_t roll_types(struct dice *dice, unsigned rarity);

#endif

/* Commands and immediate calls as data, and how they are chosen. */
#ifndef WEFT_STRESS_PLAN_ACTION_H
#define WEFT_STRESS_PLAN_ACTION_H

#include "plan/plan.h"

enum verb {
    /* Commands, and the immediate calls that match them. */
    SPAWN,
    DESTROY,
    ADD,
    SET,
    REMOVE,
    RENAME,
    SET_STATE,
    SEND,
    /* Immediate calls only. */
    CREATE,
    CLONE,
    POKE,  /* writes through weft_get */
    SWEEP, /* writes through weft_family_next */
    DESTROY_ALL,
    SET_RESOURCE,
    SORT,
    GRID_SORT,
    RUN,
    RUN_GROUP,
    ENABLE,
    DISABLE,
    SET_WORLD_STATE,
    ADD_SYSTEM,
    REMOVE_SYSTEM,
    TOGGLE_OBSERVER,
    /* Between frames only. */
    STEP,
    ADVANCE,
    PLAY
};

struct action {
    enum verb verb;
    weft_unit unit;
    unsigned type;
    uint32_t types; /* of a spawn */
    unsigned which; /* name, state, group or actor */
    size_t count;   /* of copies or frames */
    uint64_t number;
};

enum { ROSTER = 64, SORT_KEYS = 5 };

/* What holds for one turn: one call from the main loop, with all that it sets off. */
struct scene {
    const struct plan *plan;
    uint64_t seed;
    weft_unit roster[ROSTER]; /* units to aim at: living, dead and not yet born */
    unsigned failing;         /* the system that calls weft_fail. ACTORS: none */
    bool steady;              /* no system or observer may come or go */
};

/* A row's command. `own` is the row's unit, and `child` the last that the row spawned. */
struct action choose_command(const struct scene *scene, const struct actor *actor,
                             struct dice *dice, weft_unit own, weft_unit child);
/* An immediate call for an exclusive system, or for the main loop if `caller` is NULL. */
struct action choose_call(const struct scene *scene, const struct actor *caller, struct dice *dice,
                          size_t population);

/* Whether the action gives the type its default value. If not, it gives it this number. */
bool action_takes_default(const struct action *action, unsigned type);
uint64_t action_number(const struct plan *plan, const struct action *action, unsigned type);
/* Of a group. 0: the world's. */
double action_dt(const struct action *action);
const char *verb_name(enum verb verb);

#endif

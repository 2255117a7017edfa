/* The state machines of a world. */
#ifndef WEFT_SIM_STATES_H
#define WEFT_SIM_STATES_H

#include "world/world.h"

/* A named set of systems. */
struct world_state {
    const char *name;
    ARRAY(const char *) systems;
};

/* NULL if there is none. */
const struct world_state *weft__world_state_find(const weft_world *world, const char *name);
/* Sets and gives WEFT_NOT_FOUND. */
weft_status weft__world_state_unknown(const char *name);
/* The name of the world's current state, or NULL. */
const char *weft__world_state_name(const weft_world *world);
/* Makes it current, and leaves the systems alone. `state` may be NULL. */
void weft__world_state_assume(weft_world *world, const struct world_state *state);

#endif

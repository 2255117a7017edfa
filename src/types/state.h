/* A unit's state: a named set of module values. A tag that users cannot name marks the units that
 * are in it, so the state is hashed, saved and cloned with their modules. */
#ifndef WEFT_TYPES_STATE_H
#define WEFT_TYPES_STATE_H

#include "types/types.h"

#define STATE_PREFIX "state "

struct state_value {
    weft_value value; /* the world's own copy */
    uint64_t digest;  /* equal for values that are the same */
};

struct state {
    weft_module tag; /* named STATE_PREFIX and the state's name */
    char tag_name[sizeof STATE_PREFIX + WEFT_MAX_NAME];
    ARRAY(struct state_value) values;
};

static inline const char *state_name(const struct state *state) {
    return state ? state->tag_name + strlen(STATE_PREFIX) : NULL;
}

/* NULL unless the type is a state's tag. */
static inline const struct state *state_of_type(const struct type *type) {
    return type && type->is_state ? CONTAINER_OF(type->module, struct state, tag) : NULL;
}

/* NULL if there is none. Any thread may ask. */
const struct state *weft__state_find(const struct types *types, const char *name);
/* Sets and gives WEFT_NOT_FOUND. */
weft_status weft__state_unknown(const char *name);
/* The state's value of a module, or NULL. `state` may be NULL. */
const struct state_value *weft__state_value_of(const struct state *state,
                                               const weft_module *module);

/* NULL on failure. */
struct state *weft__state_create(struct types *types, const char *name, const weft_value *values,
                                 size_t count);
void weft__state_destroy(struct heap *heap, struct state *state);

/* Whether both states give the module the same value, so that a change leaves it alone. */
bool weft__states_agree(const struct state *from, const struct state *to,
                        const weft_module *module);

#endif

/* A scene that has been checked and decoded, and has yet to change the world. */
#ifndef WEFT_IO_SCENE_PLAN_H
#define WEFT_IO_SCENE_PLAN_H

#include "io/scene/place.h"
#include "jobs/memory.h"

#include <weft/json.h>

#define SCENE_VERSION 1
/* The key for what a module's `save` hook wrote. No member of a struct has such a name. */
#define SCENE_SAVED_KEY "@saved"

struct scene_module {
    const char *name; /* first, for weft__scene_match */
    const weft_module *type;
};

struct scene_value {
    const weft_module *module;
    void *data;     /* NULL for a tag or a removal */
    void *resource; /* where the world keeps it, if it is one */
    void *items;    /* of a list that the scene gives */
    size_t item_count;
    bool remove; /* the scene gives null */
    bool linked; /* it refers to a unit of the scene */
    bool owns;   /* the plan must call the destroy hook */
};

struct scene_unit {
    weft_unit unit; /* for a new one, WEFT_NO_UNIT until the plan is applied */
    const char *name, *state;
    bool sets_state;
    bool is_new;
    /* Its values start where the unit before it ends. A new unit has all of them, those of its
     * state too, so that it is spawned straight into its table. */
    size_t values_end;
};

/* A reference to a unit of the scene, whose id may not be known yet. */
struct scene_link {
    void *item;
    size_t target;
};

/* Its strings belong to the parsed text, which must outlive it. */
struct scene_plan {
    weft_world *world;
    struct heap *heap;
    bool overlay;

    /* For the check alone. */
    ARRAY(struct scene_module) modules;
    ARRAY(weft_value) state_values;
    json_t *module_indices, *named_units, *numbered_units; /* maps from text to an index */

    ARRAY(struct scene_unit) units;
    ARRAY(struct scene_value) values; /* the resources', then the units' */
    ARRAY(struct scene_link) links;
    ARRAY(weft_value) spawned; /* room for the values of any one unit */
    size_t resource_count;
    const char *world_state;
    bool sets_world_state;
};

/* Starts from a plan that is zeroed but for its world. Sets the last error, and logs nothing. */
weft_status weft__scene_plan_make(struct scene_plan *plan, const struct scene_place *top,
                                  const weft_json_desc *desc);
void weft__scene_plan_free(struct scene_plan *plan);

/* Adds a value to the plan: `base`, or the default if that is NULL, changed as the place says. */
weft_status weft__scene_plan_value(struct scene_plan *plan, const struct scene_place *place,
                                   const weft_module *module, const void *base);
/* Adds a copy of one of a state's values. */
weft_status weft__scene_plan_copy(struct scene_plan *plan, weft_value original);

/* For a plan that is made: refuses parents that would make a cycle. */
weft_status weft__scene_plan_check_parents(const struct scene_plan *plan,
                                           const struct scene_place *units);
/* Makes only public calls, which log their own failures. */

weft_status weft__scene_plan_apply(struct scene_plan *plan);

#endif

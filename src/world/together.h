/* The immediate calls on units in a world with regions, which every rank makes. */
#ifndef WEFT_WORLD_TOGETHER_H
#define WEFT_WORLD_TOGETHER_H

#include "world/notify.h"

/* Whether an admitted call must go through one of these, and is not already inside one. */
static inline bool world_calls_together(const weft_world *world) {
    return UNLIKELY(world && world->store.regions) && !world->holder_alone &&
           !*world->runner.in_callback;
}

/* Of values whose modules the world may not know, for world_announce. */
uint64_t weft__world_digest(const weft_world *world, const weft_value *values, size_t count);

/* Each of these is a whole public call, and logs its failure. */

weft_unit weft__spawn_together(weft_world *world, size_t copies, const weft_value *values,
                               size_t count, const char *name);
/* It gives the values, which own nothing, of the `index`-th new unit that this rank holds. */
struct row_source {
    void (*values)(const void *context, size_t index, weft_value *values);
    const void *context;
};

/* `modules` have no data, and are at most WEFT_MAX_TERMS. It sets `*first` once the units stand. */
weft_status weft__spawn_rows_together(weft_world *world, size_t copies, const weft_value *modules,
                                      size_t count, struct row_source source, weft_unit *first);
weft_unit weft__clone_together(weft_world *world, weft_unit original, size_t copies);
/* The unit's holder makes the ordinary call. */
typedef weft_status change_function(weft_world *world, weft_unit unit, weft_value value);
weft_status weft__change_together(weft_world *world, const char *call, weft_unit unit,
                                  weft_value value, change_function *change);
weft_status weft__destroy_together(weft_world *world, weft_unit unit);
weft_status weft__rename_together(weft_world *world, weft_unit unit, const char *name);
weft_status weft__state_set_together(weft_world *world, weft_unit unit, const char *name);
/* `frame` is NULL for one that is delivered at once. */
weft_status weft__post_together(weft_world *world, const uint64_t *frame, weft_unit to,
                                weft_value message);

/* Ends one that may have changed which units there are. */
weft_status weft__world_conclude_change(weft_world *world, weft_status status);

/* What a unit's holder tells all ranks. It is a whole call, and fails only if they cannot agree. */
struct unit_facts {
    bool alive, has_module;
    const struct state *state;
};

struct unit_facts weft__ask_holder(const weft_world *world, const char *call, weft_unit unit,
                                   const weft_module *module);
size_t weft__ask_modules(const weft_world *world, weft_unit unit, const weft_module **out,
                         size_t capacity);

#endif

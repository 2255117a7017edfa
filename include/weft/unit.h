/** @file
 * Immediate calls on units.
 *
 * Make them from one thread at a time, between frames or in an exclusive system. From any other
 * callback of the world they are WEFT_BUSY. A pointer to a unit's module is good until the next
 * structural change or run.
 *
 * If an observer of the change fails, the change stands and the call returns that failure. Only a
 * call that has taken a value with a destroy hook still succeeds, and leaves the failure to the
 * log: after a failed call, the values are always the caller's. */
#ifndef WEFT_UNIT_H
#define WEFT_UNIT_H

#include <weft/module.h>
#include <weft/status.h>

WEFT_BEGIN_

/** A tag. Every family, grid and set of pairs leaves out the units that have it, unless its node
 * type names it, as WEFT_MAY_READ does. Look-ups and links still find them. Children do not inherit
 * it. */
WEFT_DECLARE(weft_disabled);

/** A link with one end, which cascades: a unit dies with its parent, and observers and destroy
 * hooks hear of the children first. WEFT_NO_UNIT makes a root. A call that would make a cycle is
 * WEFT_INVALID, and such a command is skipped. A cycle that is written in place is broken at the
 * next sync point, where its lowest id becomes a root, and counts as a skipped command. See
 * `parents_first` in weft_system_desc. */
typedef struct weft_parent {
    weft_unit unit;
} weft_parent;
WEFT_DECLARE(weft_parent);

/** A unit with no modules. `name` may be NULL. */
weft_unit weft_unit_create(weft_world *world, const char *name);
/** Makes `copies` units with consecutive ids, and returns the first. */
weft_unit weft_spawn_values(weft_world *world, size_t copies, const weft_value *values,
                            size_t count);
/** `weft_spawn(world, WEFT_VALUE(Position, {1, 2}), WEFT_DEFAULT(Asleep))` */
#define weft_spawn(world, ...) weft_spawn_values(world, 1, WEFT_VALUES(__VA_ARGS__))
#define weft_spawn_many(world, copies, ...) \
    weft_spawn_values(world, copies, WEFT_VALUES(__VA_ARGS__))
/** Makes unnamed copies with consecutive ids, and returns the first. Each has the original's
 * parent, and copies of all its descendants. Links within the tree point at the copies. No copy is
 * weft_disabled, so a tree whose units all are is a prefab. */
weft_unit weft_clone(weft_world *world, weft_unit original, size_t copies);
weft_status weft_destroy(weft_world *world, weft_unit unit);
weft_status weft_destroy_all(weft_world *world);
bool weft_alive(const weft_world *world, weft_unit unit);

/** Names are unique and not empty. NULL clears the name. */
weft_status weft_rename(weft_world *world, weft_unit unit, const char *name);
/** NULL if it has none. Good until the unit is renamed or destroyed. */
const char *weft_name(const weft_world *world, weft_unit unit);
/** In constant time. */
weft_unit weft_find(const weft_world *world, const char *name);

/** WEFT_DUPLICATE if the unit has the module. */
weft_status weft_add(weft_world *world, weft_unit unit, weft_value value);
/** Adds or replaces. */
weft_status weft_set(weft_world *world, weft_unit unit, weft_value value);
weft_status weft_remove(weft_world *world, weft_unit unit, const weft_module *module);
bool weft_has(const weft_world *world, weft_unit unit, const weft_module *module);
/** NULL if the unit is gone or lacks the module. weft_get's value may be written, and weft_peek's
 * only read. */
void *weft_get_raw(weft_world *world, weft_unit unit, const weft_module *module);
const void *weft_peek_raw(const weft_world *world, weft_unit unit, const weft_module *module);
#define weft_get(world, unit, T) ((T *)weft_get_raw(world, unit, WEFT_TYPE(T)))
#define weft_peek(world, unit, T) ((const T *)weft_peek_raw(world, unit, WEFT_TYPE(T)))
/** Copies a unit's module to `out`, whichever rank holds the unit. A value that owns memory is then
 * the caller's to destroy, and a list's items are good until the next structural change or run. */
weft_status weft_fetch(weft_world *world, weft_unit unit, const weft_module *module, void *out);
/** Fills at most `capacity` entries, in order of name, and returns how many modules it has. */
size_t weft_modules(const weft_world *world, weft_unit unit, const weft_module **out,
                    size_t capacity);

WEFT_END_

#endif

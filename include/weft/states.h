/** @file
 * State machines, for units and for the world. */
#ifndef WEFT_STATES_H
#define WEFT_STATES_H

#include <weft/module.h>
#include <weft/status.h>

WEFT_BEGIN_

/** Defines a state for units: a named set of module values. The world keeps copies, and the caller
 * keeps the originals. */
weft_status weft_state_add_values(weft_world *world, const char *name, const weft_value *values,
                                  size_t count);
/** `weft_state_add(world, "fleeing", WEFT_VALUE(Speed, {3}), WEFT_DEFAULT(Afraid))` */
#define weft_state_add(world, name, ...) \
    weft_state_add_values(world, name, WEFT_VALUES(__VA_ARGS__))

/** An immediate call that removes the old state's modules and sets the new one's, in one move. It
 * leaves alone the modules that both states give the same value, and those of neither. NULL is no
 * state, and an unknown one is WEFT_NOT_FOUND. Values are compared as they are hashed, so what a
 * module's `fields` leave out, such as a pointer to a function, does not tell two apart. */
weft_status weft_state_set(weft_world *world, weft_unit unit, const char *name);
/** The same as a command. An unknown state fails the frame with WEFT_NOT_FOUND. */
void weft_cmd_state(weft_chunk *chunk, weft_unit unit, const char *name);
/** NULL if the unit is in no state. */
const char *weft_state(const weft_world *world, weft_unit unit);
/** The same in a callback, as of the last sync point. */
const char *weft_state_of(const weft_chunk *chunk, weft_unit unit);
/** Whether weft_state_add has defined it. */
bool weft_state_exists(const weft_world *world, const char *name);

/** Fills at most `capacity` entries with the world's copies of a state's values, which it keeps,
 * and returns how many there are. */
size_t weft_state_values(const weft_world *world, const char *name, weft_value *out,
                         size_t capacity);

/** Defines a state for the world: a named set of systems, which must exist. */
weft_status weft_world_state_add(weft_world *world, const char *name, const char *const *systems,
                                 size_t count);
/** Enables the state's systems, and disables those that only other states list. Systems of no
 * state are left alone. NULL is no state, and an unknown one is WEFT_NOT_FOUND. */
weft_status weft_world_state_set(weft_world *world, const char *name);
/** NULL if the world is in no state. */
const char *weft_world_state(const weft_world *world);
/** Whether weft_world_state_add has defined it. */
bool weft_world_state_exists(const weft_world *world, const char *name);

WEFT_END_

#endif

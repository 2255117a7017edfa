/* A simulation that uses everything that the promise of determinism covers: look-ups, a float
 * reduction, every kind of command, an observer, a group, messages, a grid, random numbers, states,
 * resources and values that own memory. */
#ifndef WEFT_UNIT_VILLAGE_H
#define WEFT_UNIT_VILLAGE_H

#include <weft/weft.h>

/* Its systems, states and grid, which a world needs before it can load a village. */
bool village_add_rules(weft_world *world);
bool village_populate(weft_world *world, size_t villagers);
/* The types that no system declares. */
extern const weft_load_desc village_modules;

#endif

/* The smallest town that has something of everything, for tests that build it thousands of times.
 */
#ifndef WEFT_TOWN_HAMLET_H
#define WEFT_TOWN_HAMLET_H

#include "town/town.h"

extern const struct plan hamlet;

/* Builds it, with some units. All ranks give the same dice. */
void hamlet_settle(struct town *town, struct dice *dice);
/* Gives a call living targets, and a new number. It keeps its unit while that lives. */
void hamlet_aim(const struct town *town, struct dice *dice, struct call *call);

/* Writes its checkpoint after some frames. */
void hamlet_save(const char *path, int frames);
/* Loads a file that may be damaged. It must be refused with no harm done, or give a world that
 * works. */
weft_status hamlet_try_loading(const char *path, uint32_t ranks, size_t memory_cap);

#endif

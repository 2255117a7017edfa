/** @file
 * Checking a world. These are immediate calls. */
#ifndef WEFT_INSPECT_H
#define WEFT_INSPECT_H

#include <weft/status.h>

#include <stdio.h>

WEFT_BEGIN_

/** Of the state that decides the future: units, their order, names, values and states, resources,
 * messages, the frame and the next id. Worlds with equal hashes and systems stay equal if they also
 * agree in what is saved but not hashed: dt, the seed, the enabled systems, the grids' contents,
 * the pairs' lists and the runs made since the last frame. A resource that has its default value
 * hashes like one that is not there. Every rank must call it. 0: a failure, which is logged. */
uint64_t weft_world_hash(const weft_world *world);

/** Whether two worlds differ in anything that is hashed. If so, prints the first unit, module and
 * field or byte where they do. `out` may be NULL. */
bool weft_world_diff(const weft_world *a, const weft_world *b, FILE *out);

/** Checks the tables, the directory, the names and the families against each other. WEFT_CORRUPT
 * means a stray write, or a fault in Weft. */
weft_status weft_world_validate(const weft_world *world);

/** Prints the passes of the frame and of each group, and why each waits for another. */
weft_status weft_schedule_print(weft_world *world, FILE *out);

WEFT_END_

#endif

/* Worlds whose hashes are committed. They use the public API alone, and nothing of libm. */
#ifndef WEFT_PINNED_SCENES_H
#define WEFT_PINNED_SCENES_H

#include <weft/weft.h>

void build_cuts(weft_world *world);
void build_spawns(weft_world *world);
void build_messages(weft_world *world);
void build_states(weft_world *world);
void build_grids(weft_world *world);
void build_sums(weft_world *world);
void build_interactions(weft_world *world);
void build_flatland(weft_world *world);
void build_numbers(weft_world *world);
void build_regions(weft_world *world);
void build_interactions_in_regions(weft_world *world);

#endif

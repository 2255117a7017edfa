/* Keeping units in the regions where they belong. The layer that has the space defines these. */
#ifndef WEFT_SCHEDULE_PLACEMENT_H
#define WEFT_SCHEDULE_PLACEMENT_H

#include <weft/world.h>

/* Which units move: those that have strayed from their positions' regions, or those that follow a
 * parent or a link's end. */
struct placing {
    bool by_position, by_leader;
};

/* Of what is `wanted`, what this rank has a reason for. */
struct placing weft__placement_due(weft_world *world, struct placing wanted);
/* Rounds, for what any rank has a reason for. */
weft_status weft__place_units(weft_world *world, struct placing due);
/* Rounds, between frames, that may give regions to other ranks. */
weft_status weft__balance_ranks(weft_world *world);
/* Counts one frame's work towards that. */
void weft__balance_note(weft_world *world, uint64_t nanoseconds);
/* NO_REGION if it is not finite. */
uint32_t weft__region_of_position(const weft_world *world, const void *position);

#endif

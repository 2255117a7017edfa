/* A world's state, kept to go back to. */
#ifndef WEFT_STRESS_KEEPSAKE_H
#define WEFT_STRESS_KEEPSAKE_H

#include "harness/dice.h"

#include <weft/snapshot.h>

/* A snapshot, or else a file. */
struct keepsake {
    weft_snapshot *snapshot;
    char path[32];
};

struct keepsake keepsake_take(weft_world *world, struct dice *dice);
void keepsake_restore(const struct keepsake *kept, weft_world *world, const weft_load_desc *desc);
void keepsake_discard(const struct keepsake *kept);

#endif

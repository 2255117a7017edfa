/* Things that may be done to a world between turns, and must change no result. The model knows
 * nothing of them. */
#ifndef WEFT_STRESS_REAL_DETOURS_H
#define WEFT_STRESS_REAL_DETOURS_H

#include "real/real.h"

/* Perhaps one of: trimming; tracing; moving to a new world by a snapshot or a file; or keeping one,
 * wandering off, perhaps out of memory, and coming back to it. */
void take_detour(struct real *real, struct dice *dice);

#endif

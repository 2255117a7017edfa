/* Running one wave on the crew. */
#ifndef WEFT_SCHEDULE_WAVE_H
#define WEFT_SCHEDULE_WAVE_H

#include "schedule/plan.h"

/* Gets all the memory that the wave needs. Each system's `due` must be set. */
bool wave_prepare(struct wave *wave, const struct store *store);
/* Failures are left in the workshop. */
void wave_run(struct wave *wave, struct workshop *workshop, const struct tick *tick);

#endif

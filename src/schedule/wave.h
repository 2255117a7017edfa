/* Running one wave on the workers. */
#ifndef WEFT_SCHEDULE_WAVE_H
#define WEFT_SCHEDULE_WAVE_H

#include "schedule/plan.h"

/* Gets all the memory that the wave needs. Each system's `due` must be set. */
weft_status weft__wave_prepare(struct wave *wave, struct thread_contexts *contexts);
/* Failures are left in the contexts. */
void weft__wave_run(struct wave *wave, struct thread_contexts *contexts,
                    const struct frame_time *now);

#endif

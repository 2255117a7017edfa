/* Running plans: stretches of waves, each ended by a sync point, and exclusive systems between. */
#ifndef WEFT_SCHEDULE_RUNNER_H
#define WEFT_SCHEDULE_RUNNER_H

#include "schedule/observers.h"
#include "schedule/roster.h"

struct runner {
    struct roster *roster;
    struct observers *observers;
    struct workshop *workshop;
    weft_world *world; /* for exclusive systems */

    struct tick tick; /* the world's own */
    uint64_t seed;
    struct map run_counts; /* by the key of a system's name: its runs in this frame */

    bool in_callback;            /* other than an exclusive system: immediate calls are refused */
    unsigned depth;              /* of runs */
    struct exclusive *exclusive; /* the innermost that is running */

    struct system once; /* for weft_run, with the plan of it alone */
    struct plan once_plan;
};

/* These log their failures. */
weft_status runner_run_group(struct runner *runner, struct group *group, double dt);
weft_status runner_run_once(struct runner *runner, const weft_system_desc *desc);
weft_status runner_step(struct runner *runner);
/* Fails the run of the exclusive system that is running. */
void runner_fail(struct runner *runner, const char *message);

void runner_set_time(struct runner *runner, uint64_t frame, double dt);
/* Releases the systems that were removed, unless a run may still hold them. */
void runner_release_removed(struct runner *runner);
/* Frees what weft_run keeps. */
void runner_trim(struct runner *runner);
void runner_free(struct runner *runner);

#endif

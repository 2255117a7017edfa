/* Running plans: their waves, the sync points that end the phases, and exclusive systems. */
#ifndef WEFT_SCHEDULE_RUNNER_H
#define WEFT_SCHEDULE_RUNNER_H

#include "schedule/placement.h"
#include "schedule/sync_point.h"
#include "schedule/systems.h"

/* The frame at which dt last changed, and the time then, as a sum of two so that nothing is lost.
 */
struct time_origin {
    uint64_t frame;
    double time, error;
};

struct runner {
    struct systems *systems;
    struct sync_point *sync_point;
    struct thread_contexts *contexts;

    struct frame_time now; /* the world's own */
    struct time_origin origin;
    double next_dt; /* from the end of the frame that is running. 0: no frame is */
    uint64_t seed;
    struct map run_counts; /* by the key of a system's name: its runs in this frame */

    uint64_t drawing_walks; /* of weft_family_next, that have drawn random numbers in this frame */

    /* A callback other than an exclusive system runs, so immediate calls are refused. It is a
     * pointer, since calls that take a const world run hooks too, and must set it. */
    bool *in_callback;
    unsigned depth;              /* of runs */
    struct exclusive *exclusive; /* the innermost that is running */

    struct system once; /* for weft_run, with the plan of it alone */
    struct plan once_plan;
};

/* These log their failures. */
weft_status weft__runner_run_group(struct runner *runner, struct group *group, double dt);
/* If a module is `measured`, its total goes to `total`. */
weft_status weft__runner_run_once(struct runner *runner, const weft_system_desc *desc,
                                  const weft_module *measured, void *total);
/* The same for a system that only reads its rows. No unit then moves to another region. */
weft_status weft__runner_look(struct runner *runner, const weft_system_desc *desc);
weft_status weft__runner_step(struct runner *runner);
/* So that no system meets a link whose end is not alive, whatever has been written. With regions it
 * also moves the units that are `wanted` to where they belong. */
weft_status weft__runner_settle(struct runner *runner, struct placing wanted);
/* The last round of a public call, whose own failure has been logged. A step makes it itself.
 * The tally may be NULL, and must leave its last two sums and its third maximum free. */
weft_status weft__runner_conclude(const struct runner *runner, weft_status status,
                                  struct tally *wanted);
/* Fails the run of the exclusive system that is running. */
void weft__runner_fail(struct runner *runner, const char *message);

/* The time follows from the origin. */
void weft__runner_set_time(struct runner *runner, uint64_t frame, double dt);
void weft__runner_set_dt(struct runner *runner, double dt);
/* Releases the systems that were removed, unless a run may still hold them. */
void weft__runner_release_removed(struct runner *runner);
/* Frees what weft_run keeps. */
void weft__runner_trim(struct runner *runner);
void weft__runner_free(struct runner *runner);

#endif

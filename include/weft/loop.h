/** @file
 * The fixed-step loop. */
#ifndef WEFT_LOOP_H
#define WEFT_LOOP_H

#include <weft/status.h>

WEFT_BEGIN_

/** One frame, with no clock. On failure the phase still runs to its end and its writes stay, but
 * its commands are discarded whole, later phases do not run, and the frame is not counted. The
 * caller gets the first error in (system, chunk) order, and the world stays valid. */
weft_status weft_step(weft_world *world);

/** For a loop of your own: banks `elapsed` seconds, without drift, and runs the frames that are
 * due, at most `max_frames` (0: 8). The rest, and any after a failed one, are dropped and counted.
 * `*alpha`, if given, is the part of a frame that is left. */
weft_status weft_advance(weft_world *world, double elapsed, unsigned max_frames, double *alpha);

/** A clock in seconds; zeroed, the system's monotonic one. `sleep_until` may return early. */
typedef struct weft_clock {
    double (*now)(void *context);
    void (*sleep_until)(double deadline, void *context);
    void *context;
} weft_clock;

typedef struct weft_play_desc {
    uint64_t frames;       /**< to run in this call. 0: until weft_stop */
    double speed;          /**< simulated seconds per second. 0: 1 */
    bool unpaced;          /**< never sleep */
    unsigned max_catch_up; /**< frames run back to back before time is dropped. 0: 8 */
    void (*after_frame)(weft_world *world, void *context); /**< immediate calls are allowed */
    void *context;
    weft_clock clock;
} weft_play_desc;

/** Steps, joins the workers, sleeps to an absolute deadline, and repeats. `desc` may be NULL.
 * Unless some system runs without units, a world with no units, or none with modules, is
 * WEFT_EMPTY on entry. */
weft_status weft_play(weft_world *world, const weft_play_desc *desc);
/** Ends the running weft_play after this frame, or else the next weft_play before its first. Safe
 * from any thread and from a signal handler. */
void weft_stop(weft_world *world);

WEFT_END_

#endif

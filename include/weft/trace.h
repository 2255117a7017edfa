/** @file
 * Where the time goes. Call these between frames. */
#ifndef WEFT_TRACE_H
#define WEFT_TRACE_H

#include <weft/status.h>

WEFT_BEGIN_

/** Starts a trace afresh. It keeps each thread's latest events, in 16 MiB in all. */
weft_status weft_trace_start(weft_world *world);
/** Ends the trace and frees it. */
weft_status weft_trace_stop(weft_world *world);
/** Writes Chrome trace JSON, for Perfetto: a track for each thread. The trace goes on. */
weft_status weft_trace_save(weft_world *world, const char *path);

typedef struct weft_system_time {
    const char *name; /**< good until the system is removed */
    double seconds;   /**< summed over the threads */
} weft_system_time;

/** Each system's time since weft_trace_start. Fills at most `capacity` entries, in order of effect,
 * and returns how many systems there are. */
size_t weft_system_times(const weft_world *world, weft_system_time *out, size_t capacity);

/** Totals over the frames since weft_trace_start. */
typedef struct weft_frame_times {
    uint64_t frames;
    double seconds;          /**< on the clock */
    double sync_seconds;     /**< the part of it spent at sync points */
    double serial_seconds;   /**< the part of it in which no job was on offer to the workers */
    double parallel_seconds; /**< in jobs, summed over the threads */
    double
        communication_seconds; /**< in which this rank talked to the others, or waited for them */
} weft_frame_times;

weft_frame_times weft_trace_times(const weft_world *world);
/** A projection: the speed-up over one thread that the traced jobs and the waits between them
 * allow on `threads`, rounded down to a power of two. It ignores memory bandwidth and the cost of
 * waking threads. Trace on two threads or more, since one thread makes no jobs. */
double weft_trace_speedup(const weft_world *world, unsigned threads);

WEFT_END_

#endif

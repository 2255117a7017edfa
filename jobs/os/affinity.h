/* The CPUs that the process was given.
 *
 * They are the calling thread's affinity mask, with one exception. Under OMP_PROC_BIND or
 * OMP_PLACES, OpenMP binds the main thread to one of its "places", even before main begins. It cut
 * those places from the mask that the process had, so together they give that mask back. */
#ifndef WEFT_JOBS_OS_AFFINITY_H
#define WEFT_JOBS_OS_AFFINITY_H

#include "jobs/os/thread.h"

/* At least 1. */
unsigned weft__os_cpus_given(void);
/* A hash of which CPUs they are. */
uint64_t weft__os_cpus_key(void);
/* Frees a thread that the caller has started from the OpenMP place that it inherited, if any. */
void weft__os_thread_unbind(os_thread thread);

/* Chooses a CPU of those given for each of `threads` threads, at most WEFT_MAX_THREADS. They are
 * spread evenly, so each has a core to itself if there are enough, and threads with near numbers
 * share a socket. False if the system does not tell. */
bool weft__os_choose_cpus(uint16_t *cpus, unsigned threads);
/* If the system refuses, the thread runs where it did. */
void weft__os_thread_pin(os_thread thread, unsigned cpu);

#endif

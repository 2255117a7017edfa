/* An event count: read it, look for work, and wait for it to move on. A signal that comes after
 * the reading ends the wait, so none is lost. */
#ifndef WEFT_JOBS_EVENT_H
#define WEFT_JOBS_EVENT_H

#include "jobs/atomics.h"

#include <stdbool.h>

#if !defined(__linux__) && !defined(WEFT_NO_FUTEX)
#define WEFT_NO_FUTEX
#endif

#ifdef WEFT_NO_FUTEX
#include <pthread.h>
#endif

/* A signaller may touch it after the waiter has woken, so it cannot live on the waiter's stack. */
struct event {
    struct ck_ec32 count;
#ifdef WEFT_NO_FUTEX
    pthread_mutex_t mutex;
    pthread_cond_t changed;
#endif
};

void event_init(struct event *event);
void event_destroy(struct event *event);
void event_signal(struct event *event);
/* Spins, then sleeps. It hardly spins if the threads are `crowded` onto too few CPUs. */
void event_wait(struct event *event, uint32_t seen, bool crowded);

/* It acquires what was written before the signals that it counts. */
static inline uint32_t event_read(const struct event *event) {
    return ck_ec32_value(&event->count);
}

#endif

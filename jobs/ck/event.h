/* An event count: read it, look for work, and wait for it to move on. A signal that comes after
 * the reading ends the wait, so none is lost. */
#ifndef WEFT_JOBS_CK_EVENT_H
#define WEFT_JOBS_CK_EVENT_H

#include "jobs/ck/atomics.h"

#include "jobs/os/thread.h"

#include <time.h> /* ck_ec.h needs it first */

#include <ck_ec.h>

/* A signaller may touch it after the waiter has woken, so it cannot live on the waiter's stack. */
struct event {
    struct ck_ec32 count;
    struct os_sleepers sleepers;
};

void weft__event_init(struct event *event);
void weft__event_destroy(struct event *event);
void weft__event_signal(struct event *event);
/* Whether the count moves on within some tens of microseconds. It hardly spins if the threads are
 * `crowded` onto too few CPUs. */
bool weft__event_spin(const struct event *event, uint32_t seen, bool crowded);
/* Spins, then sleeps. */
void weft__event_wait(struct event *event, uint32_t seen, bool crowded);

/* It acquires what was written before the signals that it counts. */
static inline uint32_t event_read(const struct event *event) {
    return ck_ec32_value(&event->count);
}

#endif

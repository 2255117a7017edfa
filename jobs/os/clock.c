#include "jobs/os/clock.h"

#include <time.h>

uint64_t weft__clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_A_SECOND + (uint64_t)now.tv_nsec;
}

void weft__clock_sleep_until(uint64_t deadline) {
    const struct timespec until = {.tv_sec = (time_t)(deadline / NANOSECONDS_A_SECOND),
                                   .tv_nsec = (long)(deadline % NANOSECONDS_A_SECOND)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* The monotonic clock, in nanoseconds. */
#ifndef WEFT_JOBS_OS_CLOCK_H
#define WEFT_JOBS_OS_CLOCK_H

#include <stdint.h>

#define NANOSECONDS_A_SECOND UINT64_C(1000000000)

uint64_t weft__clock_now(void);
/* A signal may end the sleep early. */
void weft__clock_sleep_until(uint64_t deadline);

static inline double clock_seconds(uint64_t nanoseconds) {
    return (double)nanoseconds / (double)NANOSECONDS_A_SECOND;
}

#endif

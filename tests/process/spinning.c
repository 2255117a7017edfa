/* A waiter spins for the same time, however quick each turn is. The linker gives the pool a false
 * clock, which moves on by `tick` at each reading. */
#include "harness/check.h"
#include "jobs/ck/event.h"
#include "jobs/os/clock.h"

static struct event event;
static uint64_t now, tick, fell_asleep;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
__typeof__(weft__clock_now) __wrap_weft__clock_now;
__typeof__(weft__os_sleep_on) __wrap_weft__os_sleep_on;

uint64_t __wrap_weft__clock_now(void) {
    return now += tick;
}

void __wrap_weft__os_sleep_on(struct os_sleepers *sleepers, const uint32_t *word,
                              uint32_t expected) {
    (void)sleepers, (void)word, (void)expected;
    fell_asleep = now;
    weft__event_signal(&event);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static size_t nanoseconds_of_spinning(bool crowded) {
    now = fell_asleep = 0;
    weft__event_wait(&event, event_read(&event), crowded);
    return fell_asleep;
}

int main(void) {
    weft__event_init(&event);
    for (tick = 1; tick <= 100; tick *= 10) {
        const size_t usual = nanoseconds_of_spinning(false),
                     crowded = nanoseconds_of_spinning(true);
        CHECK(usual >= 20000 && usual <= 100000, "it spun for %zu ns", usual);
        CHECK(crowded > 0 && crowded <= 2000, "crowded, it spun for %zu ns", crowded);
    }
    weft__event_destroy(&event);
    return 0;
}

#include "jobs/ck/event.h"

#include "jobs/basics.h"

#include "jobs/os/clock.h"

void weft__event_init(struct event *event) {
    ck_ec32_init(&event->count, 0);
    weft__os_sleepers_init(&event->sleepers);
}

void weft__event_destroy(struct event *event) {
    weft__os_sleepers_destroy(&event->sleepers);
}

/* The deadline only guards ck's single-producer mode, and an idle worker should not wake at all. */
static void sleep_on(const struct ck_ec_wait_state *state, const uint32_t *word, uint32_t expected,
                     const struct timespec *deadline) {
    (void)state, (void)deadline;
    weft__os_sleep_on(&CONTAINER_OF(word, struct event, count.counter)->sleepers, word, expected);
}

static void wake_all(const struct ck_ec_ops *ops, const uint32_t *word) {
    (void)ops;
    weft__os_wake_all(&CONTAINER_OF(word, struct event, count.counter)->sleepers, word);
}

static int read_clock(const struct ck_ec_ops *ops, struct timespec *now) {
    (void)ops;
    const uint64_t nanoseconds = weft__clock_now();
    *now = (struct timespec){.tv_sec = (time_t)(nanoseconds / NANOSECONDS_A_SECOND),
                             .tv_nsec = (long)(nanoseconds % NANOSECONDS_A_SECOND)};
    return 0;
}

/* ck spins for a count of turns, whose length depends on the CPU. So it gets the least count, and
 * the spinning is done here, by the clock. */
static const struct ck_ec_ops operations = {
    .gettime = read_clock, .wait32 = sleep_on, .wake32 = wake_all, .busy_loop_iter = 1};
static const struct ck_ec_mode mode = {.ops = &operations, .single_producer = false};

enum {
    SPIN = 40000, /* nanoseconds: longer than the gaps within a frame */
    CROWDED_SPIN = 500,
    TURNS_A_READING = 16 /* of the clock */
};

void weft__event_signal(struct event *event) {
    atomic_fence_release(); /* partner: event_read */
    ck_ec32_inc(&event->count, &mode);
}

bool weft__event_spin(const struct event *event, uint32_t seen, bool crowded) {
    const uint64_t deadline = weft__clock_now() + (crowded ? CROWDED_SPIN : SPIN);
    do {
        for (int turn = 0; turn < TURNS_A_READING; turn++) {
            if (event_read(event) != seen) return true;
            atomic_pause();
        }
    } while (weft__clock_now() < deadline);
    return false;
}

void weft__event_wait(struct event *event, uint32_t seen, bool crowded) {
    if (!weft__event_spin(event, seen, crowded)) ck_ec32_wait(&event->count, &mode, seen, NULL);
}

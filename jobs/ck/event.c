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

/* 1000 turns are some tens of microseconds: longer than the gaps within a frame. */
static const struct ck_ec_ops spin_first = {
    .gettime = read_clock, .wait32 = sleep_on, .wake32 = wake_all, .busy_loop_iter = 1000};
static const struct ck_ec_ops sleep_soon = {
    .gettime = read_clock, .wait32 = sleep_on, .wake32 = wake_all, .busy_loop_iter = 20};

void weft__event_signal(struct event *event) {
    const struct ck_ec_mode mode = {.ops = &spin_first, .single_producer = false};
    atomic_fence_release(); /* partner: event_read */
    ck_ec32_inc(&event->count, &mode);
}

void weft__event_wait(struct event *event, uint32_t seen, bool crowded) {
    const struct ck_ec_mode mode = {.ops = crowded ? &sleep_soon : &spin_first,
                                    .single_producer = false};
    ck_ec32_wait(&event->count, &mode, seen, NULL);
}

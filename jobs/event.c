#include "jobs/event.h"

#include "jobs/basics.h"

/* The waits below ignore ck's deadlines. Those only guard its single-producer mode, and an idle
 * worker should not wake at all. */

#ifdef WEFT_NO_FUTEX

void event_init(struct event *event) {
    *event =
        (struct event){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

void event_destroy(struct event *event) {
    pthread_cond_destroy(&event->changed);
    pthread_mutex_destroy(&event->mutex);
}

static void sleep_on(const struct ck_ec_wait_state *state, const uint32_t *word, uint32_t expected,
                     const struct timespec *deadline) {
    (void)state, (void)deadline;
    struct event *event = CONTAINER_OF(word, struct event, count.counter);
    pthread_mutex_lock(&event->mutex);
    if (ck_pr_load_32(word) == expected) pthread_cond_wait(&event->changed, &event->mutex);
    pthread_mutex_unlock(&event->mutex);
}

static void wake_all(const struct ck_ec_ops *ops, const uint32_t *word) {
    (void)ops;
    struct event *event = CONTAINER_OF(word, struct event, count.counter);
    pthread_mutex_lock(&event->mutex);
    pthread_cond_broadcast(&event->changed);
    pthread_mutex_unlock(&event->mutex);
}

#else

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void event_init(struct event *event) {
    ck_ec32_init(&event->count, 0);
}

void event_destroy(struct event *event) {
    (void)event;
}

static void sleep_on(const struct ck_ec_wait_state *state, const uint32_t *word, uint32_t expected,
                     const struct timespec *deadline) {
    (void)state, (void)deadline;
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

static void wake_all(const struct ck_ec_ops *ops, const uint32_t *word) {
    (void)ops;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

#endif

static int read_clock(const struct ck_ec_ops *ops, struct timespec *now) {
    (void)ops;
    return clock_gettime(CLOCK_MONOTONIC, now);
}

/* 1000 turns are some tens of microseconds: longer than the gaps within a frame. */
static const struct ck_ec_ops spin_first = {
    .gettime = read_clock, .wait32 = sleep_on, .wake32 = wake_all, .busy_loop_iter = 1000};
static const struct ck_ec_ops sleep_soon = {
    .gettime = read_clock, .wait32 = sleep_on, .wake32 = wake_all, .busy_loop_iter = 20};

void event_signal(struct event *event) {
    const struct ck_ec_mode mode = {.ops = &spin_first, .single_producer = false};
    ck_pr_fence_release(); /* partner: event_read */
    ck_ec32_inc(&event->count, &mode);
}

void event_wait(struct event *event, uint32_t seen, bool crowded) {
    const struct ck_ec_mode mode = {.ops = crowded ? &sleep_soon : &spin_first,
                                    .single_producer = false};
    ck_ec32_wait(&event->count, &mode, seen, NULL);
}

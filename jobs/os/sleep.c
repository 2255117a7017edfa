/* Sleeping on a word: by a futex, or else by a condition variable. */
#include "jobs/os/thread.h"

#ifdef WEFT_NO_FUTEX

#include "jobs/ck/atomics.h"

void weft__os_sleepers_init(struct os_sleepers *sleepers) {
    *sleepers = (struct os_sleepers){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void weft__os_sleepers_destroy(struct os_sleepers *sleepers) {
    pthread_cond_destroy(&sleepers->changed);
    pthread_mutex_destroy(&sleepers->mutex);
}

void weft__os_sleep_on(struct os_sleepers *sleepers, const uint32_t *word, uint32_t expected) {
    pthread_mutex_lock(&sleepers->mutex);
    if (atomic_load_32(word) == expected) pthread_cond_wait(&sleepers->changed, &sleepers->mutex);
    pthread_mutex_unlock(&sleepers->mutex);
}

void weft__os_wake_all(struct os_sleepers *sleepers, const uint32_t *word) {
    (void)word;
    pthread_mutex_lock(&sleepers->mutex);
    pthread_cond_broadcast(&sleepers->changed);
    pthread_mutex_unlock(&sleepers->mutex);
}

#else

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void weft__os_sleepers_init(struct os_sleepers *sleepers) {
    (void)sleepers;
}

void weft__os_sleepers_destroy(struct os_sleepers *sleepers) {
    (void)sleepers;
}

void weft__os_sleep_on(struct os_sleepers *sleepers, const uint32_t *word, uint32_t expected) {
    (void)sleepers;
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

void weft__os_wake_all(struct os_sleepers *sleepers, const uint32_t *word) {
    (void)sleepers;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

#endif

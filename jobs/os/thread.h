/* Threads, locks, and sleeping on a word. */
#ifndef WEFT_JOBS_OS_THREAD_H
#define WEFT_JOBS_OS_THREAD_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#if !defined(__linux__) && !defined(WEFT_NO_FUTEX)
#define WEFT_NO_FUTEX
#endif

typedef pthread_t os_thread;

/* What `ulimit -s` gives a thread, but at least 8 MiB. */
size_t weft__os_default_stack(void);
/* The thread takes only the signals that faults, sanitizers and profilers need. */
bool weft__os_thread_start(os_thread *thread, size_t stack, void *(*run)(void *argument),
                           void *argument);
void weft__os_thread_join(os_thread thread);
#define os_thread_yield sched_yield

/* A child of fork has another id, and only the thread that forked. Asking is a system call. */
typedef pid_t os_process;
#define os_process_id getpid

typedef pthread_mutex_t os_mutex;
#define OS_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define os_mutex_lock pthread_mutex_lock
#define os_mutex_unlock pthread_mutex_unlock
#define os_mutex_destroy pthread_mutex_destroy

#ifdef WEFT_NO_FUTEX
#define OS_WAKING_TAKES_A_LOCK true
#else
#define OS_WAKING_TAKES_A_LOCK false
#endif

/* The threads that sleep on one word. */
struct os_sleepers {
#ifdef WEFT_NO_FUTEX
    pthread_mutex_t mutex;
    pthread_cond_t changed;
#else
    char unused; /* the kernel keeps them */
#endif
};

void weft__os_sleepers_init(struct os_sleepers *sleepers);
void weft__os_sleepers_destroy(struct os_sleepers *sleepers);
/* Sleeps if the word is still as expected. It may return early. */
void weft__os_sleep_on(struct os_sleepers *sleepers, const uint32_t *word, uint32_t expected);
void weft__os_wake_all(struct os_sleepers *sleepers, const uint32_t *word);

#endif

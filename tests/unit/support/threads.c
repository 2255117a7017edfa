#include "threads.h"

#include "check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

bool on_test_thread(void) {
    return gettid() == getpid();
}

void meet(unsigned count) {
    static atomic_uint arrived;
    const double deadline = wall_seconds() + 10;
    for (arrived++; arrived < count; sleep_for(1e-4)) check(wall_seconds() < deadline);
}

struct errand {
    pthread_t thread;
    void (*run)(size_t index);
    size_t index;
};

static void *run_errand(void *argument) {
    const struct errand *errand = argument;
    errand->run(errand->index);
    return NULL;
}

void on_threads(size_t count, void (*run)(size_t index)) {
    struct errand errands[64];
    check(count <= LENGTH(errands));
    for (size_t i = 0; i < count; i++) {
        errands[i] = (struct errand){.run = run, .index = i};
        check_eq(pthread_create(&errands[i].thread, NULL, run_errand, &errands[i]), 0);
    }
    for (size_t i = 0; i < count; i++) pthread_join(errands[i].thread, NULL);
}

void sleep_for(double seconds) {
    const long nanoseconds = (long)(seconds * 1e9);
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double wall_seconds(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

double cpu_seconds(void) {
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

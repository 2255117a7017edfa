#include "jobs/os/thread.h"

#include <signal.h>

bool weft__os_thread_start(os_thread *thread, void *(*run)(void *argument), void *argument) {
    static const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) sigdelset(&blocked, needed[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    const bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

void weft__os_thread_join(os_thread thread) {
    pthread_join(thread, NULL);
}

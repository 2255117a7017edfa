#include "jobs/os/thread.h"

#include "jobs/basics.h"

#include <link.h>
#include <signal.h>

#define LEAST_DEFAULT_STACK ((size_t)8 << 20)
#define LEAST_STACK ((size_t)128 << 10) /* enough for Weft's own jobs */
#define IMPOSSIBLE_STACK (SIZE_MAX / 2) /* refused as any larger one is, with no overflow */

/* Under `ulimit -s unlimited`, the C library's default is only 2 MiB. */
size_t weft__os_default_stack(void) {
    pthread_attr_t attributes;
    size_t stack = 0;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &stack);
        pthread_attr_destroy(&attributes);
    }
    return max_size(stack, LEAST_DEFAULT_STACK);
}

static int add_thread_locals(struct dl_phdr_info *object, size_t size, void *total) {
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)total += object->dlpi_phdr[i].p_memsz;
    return 0;
}

/* The C library keeps a thread's thread-local variables in its stack, so they are added to it. */
static size_t stack_to_ask_for(size_t usable) {
    size_t total = min_size(max_size(usable, LEAST_STACK), IMPOSSIBLE_STACK);
    dl_iterate_phdr(add_thread_locals, &total);
    return total;
}

/* A new thread has the signal mask of its creator. */
static void block_signals(sigset_t *before) {
    static const int needed[] = {SIGSEGV, SIGBUS, SIGFPE,  SIGILL,
                                 SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) sigdelset(&blocked, needed[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, before);
}

bool weft__os_thread_start(os_thread *thread, size_t stack, void *(*run)(void *argument),
                           void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    sigset_t callers;
    block_signals(&callers);
    const bool started = pthread_attr_setstacksize(&attributes, stack_to_ask_for(stack)) == 0 &&
                         pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void weft__os_thread_join(os_thread thread) {
    pthread_join(thread, NULL);
}

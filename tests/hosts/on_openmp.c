/* OpenMP's tasks as the host. */
#include "checks.h"

static void *enqueue(void (*task)(void *argument), void *argument, void *context) {
    (void)context;
#pragma omp task firstprivate(task, argument)
    task(argument);
    return argument; /* any handle but NULL */
}

static void finish(void *handle, void *context) {
    (void)handle, (void)context;
#pragma omp taskwait
}

int main(void) {
#pragma omp parallel num_threads(HOST_THREADS)
#pragma omp single
    check_host((weft_host){enqueue, finish, NULL}, true);
    return 0;
}

#include "measure/machine.h"

#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double machine_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The caller is one of them. */
static size_t running_threads(void) {
    glob_t threads = {0};
    glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &threads);
    size_t running = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (!file) continue; /* it has just ended */
        char line[64];       /* id (name) state ... */
        const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
        running += name_end && strncmp(name_end, ") R", 3) == 0;
        fclose(file);
    }
    globfree(&threads);
    return running;
}

/* Idle workers spin before they sleep: LLVM's OpenMP for 0.2 s. Told to, they spin for ever. */
void machine_settle(void) {
    const double deadline = machine_now() + 0.5;
    while (running_threads() > 1 && machine_now() < deadline) usleep(200);
}

size_t machine_heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

size_t machine_memory_bytes(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

void machine_cpu_name(char *name, size_t size) {
    snprintf(name, size, "an unnamed CPU");
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file) return;
    char line[256], model[128];
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %127[^\n]", model) == 1) snprintf(name, size, "%s", model);
    fclose(file);
}

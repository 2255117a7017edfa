#include "jobs/os/topology.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The number that a CPU's file begins with, or 0. */
static uint16_t read_number(const char *root, unsigned cpu, const char *name) {
    char path[PATH_MAX], line[16];
    snprintf(path, sizeof path, "%s/sys/devices/system/cpu/cpu%u/topology/%s", root, cpu, name);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    const bool has_line = fgets(line, sizeof line, file);
    fclose(file);
    return has_line ? (uint16_t)strtol(line, NULL, 10) : 0;
}

/* A core is known by its first CPU. */
struct cpu_place {
    uint16_t socket, core, cpu;
};

static int compare_places(const void *left, const void *right) {
    const struct cpu_place *a = left, *b = right;
    if (a->socket != b->socket) return COMPARE(a->socket, b->socket);
    return a->core != b->core ? COMPARE(a->core, b->core) : COMPARE(a->cpu, b->cpu);
}

bool weft__topology_spread(const uint16_t *cpus, size_t count, uint16_t *chosen, size_t threads,
                           const char *root) {
    ASSERT(count <= MOST_CPUS);
    if (count == 0) return false;
    struct cpu_place places[MOST_CPUS];
    for (size_t i = 0; i < count; i++)
        places[i] = (struct cpu_place){read_number(root, cpus[i], "physical_package_id"),
                                       read_number(root, cpus[i], "thread_siblings_list"), cpus[i]};
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < threads; i++) chosen[i] = places[share_begin(count, threads, i)].cpu;
    return true;
}

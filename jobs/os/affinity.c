#include "jobs/os/affinity.h"

#include "jobs/os/topology.h"

#include <sched.h>
#include <string.h>

static unsigned cpus_online(void) {
    const long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    return cpus > 0 ? (unsigned)cpus : 1;
}

#ifdef CPU_COUNT_S

/* The references are weak, so they are NULL in a program without OpenMP. */
__attribute__((weak, visibility("default"))) int omp_get_proc_bind(void);
__attribute__((weak, visibility("default"))) int omp_get_num_procs(void);
__attribute__((weak, visibility("default"))) int omp_get_num_places(void);
__attribute__((weak, visibility("default"))) int omp_get_place_num_procs(int place);
__attribute__((weak, visibility("default"))) void omp_get_place_proc_ids(int place, int *cpus);

struct mask {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

static unsigned count_cpus(const struct mask *mask) {
    return (unsigned)CPU_COUNT_S(sizeof *mask, mask->sets);
}

static bool openmp_binds_threads(void) {
    return omp_get_proc_bind && omp_get_num_procs && omp_get_num_places &&
           omp_get_place_num_procs && omp_get_place_proc_ids && omp_get_proc_bind() != 0;
}

static void read_place(int place, struct mask *mask) {
    int cpus[MOST_CPUS];
    const int count = omp_get_place_num_procs(place);
    CPU_ZERO_S(sizeof *mask, mask->sets);
    if (count > MOST_CPUS) return;
    omp_get_place_proc_ids(place, cpus);
    for (int i = 0; i < count; i++) CPU_SET_S((size_t)cpus[i], sizeof *mask, mask->sets);
}

/* If `own` is one of OpenMP's places, gives the mask from before OpenMP bound the thread. Any other
 * mask is the program's own choice. */
static bool find_mask_before_openmp(const struct mask *own, struct mask *before) {
    if (count_cpus(own) >= cpus_online() || !openmp_binds_threads()) return false;
    bool bound = false;
    CPU_ZERO_S(sizeof *before, before->sets);
    for (int i = 0; i < omp_get_num_places(); i++) {
        struct mask place;
        read_place(i, &place);
        bound |= CPU_EQUAL_S(sizeof place, place.sets, own->sets);
        CPU_OR_S(sizeof place, before->sets, before->sets, place.sets);
    }
    /* OMP_PLACES may leave CPUs out. OpenMP still tells how many the process had. */
    if (omp_get_num_procs() >= (int)cpus_online()) memset(before, 0xff, sizeof *before);
    return bound;
}

unsigned weft__os_cpus_given(void) {
    struct mask own, before;
    if (sched_getaffinity(0, sizeof own, own.sets) != 0) return cpus_online();
    if (!find_mask_before_openmp(&own, &before)) return count_cpus(&own);
    return count_cpus(&before) == MOST_CPUS ? cpus_online() : count_cpus(&before);
}

uint64_t weft__os_cpus_key(void) {
    struct mask own, before;
    if (sched_getaffinity(0, sizeof own, own.sets) != 0) return 0;
    const struct mask *given = find_mask_before_openmp(&own, &before) ? &before : &own;
    uint64_t key = 0;
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof *given, given->sets)) key = mix64(key + cpu + 1);
    return key;
}
void weft__os_thread_unbind(os_thread thread) {
    struct mask own, before;
    if (sched_getaffinity(0, sizeof own, own.sets) == 0 && find_mask_before_openmp(&own, &before))
        pthread_setaffinity_np(thread, sizeof before, before.sets);
}

bool weft__os_choose_cpus(uint16_t *cpus, unsigned threads) {
    struct mask own, before;
    if (sched_getaffinity(0, sizeof own, own.sets) != 0) return false;
    const struct mask *given = find_mask_before_openmp(&own, &before) ? &before : &own;
    const unsigned count = weft__os_cpus_given();
    uint16_t listed[MOST_CPUS];
    size_t found = 0;
    for (size_t cpu = 0; cpu < MOST_CPUS && found < count; cpu++)
        if (CPU_ISSET_S(cpu, sizeof *given, given->sets)) listed[found++] = (uint16_t)cpu;
    return weft__topology_spread(listed, found, cpus, threads, "");
}

void weft__os_thread_pin(os_thread thread, unsigned cpu) {
    struct mask one;
    CPU_ZERO_S(sizeof one, one.sets);
    CPU_SET_S(cpu, sizeof one, one.sets);
    pthread_setaffinity_np(thread, sizeof one, one.sets);
}

#else

unsigned weft__os_cpus_given(void) {
    return cpus_online();
}

uint64_t weft__os_cpus_key(void) {
    return 0;
}
void weft__os_thread_unbind(os_thread thread) {
    (void)thread;
}

bool weft__os_choose_cpus(uint16_t *cpus, unsigned threads) {
    (void)cpus, (void)threads;
    return false;
}

void weft__os_thread_pin(os_thread thread, unsigned cpu) {
    (void)thread, (void)cpu;
}

#endif

/* Which CPUs pinned threads get, and whom a thief tries first. Machines are fixture files. */
#include "jobs/os/topology.h"
#include "jobs/thread_set.h"
#include "support/files.h"
#include "support/fixture.h"

#include <string.h>

TestSuite(topology, .fini = remove_test_files);

static void put(unsigned cpu, const char *file, const char *text) {
    char name[100];
    snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%u/topology/%s", cpu, file);
    write_file(test_path(name), text, strlen(text));
}

static const uint16_t eight_cpus[] = {0, 1, 2, 3, 4, 5, 6, 7};

static void check_choice(const uint16_t *cpus, size_t count, const char *expected) {
    uint16_t chosen[16];
    check(weft__topology_spread(cpus, count, chosen, strlen(expected), test_path("")));
    for (size_t i = 0; expected[i]; i++) check_eq(chosen[i], expected[i] - '0');
}

/* Odd CPUs are on the second socket, and CPUs four apart share a core. */
Test(topology, threads_get_cores_of_their_own_and_neighbours_share_a_socket) {
    static const char *const siblings[] = {"0,4\n", "1,5\n", "2,6\n", "3,7\n"};
    for (unsigned cpu = 0; cpu < 8; cpu++) {
        put(cpu, "physical_package_id", cpu % 2 ? "1\n" : "0\n");
        put(cpu, "thread_siblings_list", siblings[cpu % 4]);
    }
    check_choice(eight_cpus, 8, "01");
    check_choice(eight_cpus, 8, "0213");
    check_choice(eight_cpus, 8, "04261537");
    check_choice((const uint16_t[]){1, 2, 5}, 3, "215");
}

Test(topology, without_the_files_the_cpus_keep_their_order) {
    check_choice(eight_cpus, 8, "0246");
    check_choice(eight_cpus, 2, "0011");
}

Test(topology, a_thief_tries_its_pair_then_its_four_then_its_eight) {
    struct thread_set set = {0};
    thread_set_fill(&set, 0, 8);
    unsigned victim = 5;
    for (const char *expected = "4761032"; *expected; expected++) {
        victim = thread_set_next_nearest(&set, 8, 5, victim);
        check_eq(victim, *expected - '0');
    }
    check_eq(thread_set_next_nearest(&set, 8, 5, victim), NO_THREAD);
}

Test(topology, a_thief_meets_each_stocked_thread_once_and_no_other) {
    for (unsigned threads = 4; threads <= WEFT_MAX_THREADS; threads += 51)
        for (unsigned own = 0; own < threads; own += 7) {
            struct thread_set set = {0};
            const unsigned begin = threads / 3;
            thread_set_fill(&set, begin, threads);
            check_eq(thread_set_first(&set, threads), begin);
            thread_set_remove(&set, own);
            for (unsigned victim = own;
                 (victim = thread_set_next_nearest(&set, threads, own, victim)) != NO_THREAD;)
                check(victim >= begin && victim < threads && thread_set_remove(&set, victim));
            check_eq(thread_set_first(&set, threads), NO_THREAD);
        }
}

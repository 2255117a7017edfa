/* How many CPUs a process may use. Quotas are read from fixture files. */
#include "jobs/os/cpu_count.h"
#include "support/files.h"
#include "support/fixture.h"

#include <sched.h>
#include <string.h>

TestSuite(cpu_count, .fini = remove_test_files);

static void put(const char *name, const char *text) {
    write_file(test_path(name), text, strlen(text));
}

static unsigned threads_on(unsigned cpus) {
    return weft__cpu_count_within(cpus, test_path(""));
}

Test(cpu_count, a_quota_of_four_on_a_host_of_ninety_six_gives_four) {
    put("proc/self/cgroup", "0::/job\n");
    put("sys/fs/cgroup/job/cpu.max", "400000 100000\n");
    check_eq(threads_on(96), 4);
    check_eq(threads_on(2), 2);
}

Test(cpu_count, a_quota_is_rounded_up) {
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/cpu.max", "250000 100000\n");
    check_eq(threads_on(96), 3);
    put("sys/fs/cgroup/cpu.max", "1000 100000\n");
    check_eq(threads_on(96), 1);
}

Test(cpu_count, the_tightest_ancestor_decides) {
    put("proc/self/cgroup", "0::/a/b/c\n");
    put("sys/fs/cgroup/a/cpu.max", "800000 100000\n");
    put("sys/fs/cgroup/a/b/cpu.max", "300000 100000\n");
    put("sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n");
    check_eq(threads_on(96), 3);
}

Test(cpu_count, version_one_is_read_where_a_container_mounts_it) {
    put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n1:name=systemd:/x\n");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    check_eq(threads_on(96), 4);
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    check_eq(threads_on(96), 96);
}

Test(cpu_count, a_subgroup_is_found_where_a_container_mounts_only_its_own_group) {
    put("proc/self/cgroup", "4:cpu,cpuacct:/docker/abc/jobs/one\n");
    put("sys/fs/cgroup/cpu/jobs/cpu.cfs_quota_us", "300000\n");
    put("sys/fs/cgroup/cpu/jobs/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/jobs/one/cpu.cfs_period_us", "100000\n");
    check_eq(threads_on(96), 3);
    put("sys/fs/cgroup/cpu/jobs/one/cpu.cfs_quota_us", "200000\n");
    check_eq(threads_on(96), 2);
}

Test(cpu_count, a_containers_subgroup_is_not_taken_for_the_hosts_group_of_that_name) {
    put("proc/self/cgroup", "0::/docker/abc\n");
    put("sys/fs/cgroup/cpu.max", "400000 100000\n");
    put("sys/fs/cgroup/docker/cpu.max", "100000 100000\n");
    check_eq(threads_on(96), 4);
}

Test(cpu_count, missing_and_garbled_files_set_no_quota) {
    check_eq(threads_on(96), 96);
    put("proc/self/cgroup", "nonsense\n\n0::/\n");
    const char *const quotas[] = {"", "max 100000\n", "100000 0\n", "100000", "lots\n"};
    for (size_t i = 0; i < LENGTH(quotas); i++) {
        put("sys/fs/cgroup/cpu.max", quotas[i]);
        check_eq(threads_on(96), 96);
    }
}

Test(cpu_count, the_affinity_mask_is_respected) {
    cpu_set_t only_this;
    CPU_ZERO(&only_this);
    CPU_SET((size_t)sched_getcpu(), &only_this);
    check_eq(sched_setaffinity(0, sizeof only_this, &only_this), 0);
    check_eq(weft_cpu_count(), 1);
}

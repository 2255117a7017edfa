/* How many CPUs a cgroup allows. `root` stands for "/", so that tests can supply the files. */
#ifndef WEFT_JOBS_OS_CPU_COUNT_H
#define WEFT_JOBS_OS_CPU_COUNT_H

/* `cpus`, capped by the tightest quota of this process's cgroup and its ancestors, rounded up. */
unsigned weft__cpu_count_within(unsigned cpus, const char *root);

#endif

/* How many CPUs a cgroup allows. `root` stands for "/", so that tests can supply the files. */
#ifndef WEFT_JOBS_CPU_COUNT_H
#define WEFT_JOBS_CPU_COUNT_H

/* The tightest quota of this process's cgroup and its ancestors, rounded up. 0: none. */
unsigned cpu_quota(const char *root);
unsigned cpu_count_within(unsigned cpus, const char *root);

#endif

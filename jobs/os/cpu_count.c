#include "jobs/os/cpu_count.h"

#include "jobs/basics.h"
#include "jobs/os/affinity.h"

#include <weft/jobs.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length > 0 && (size_t)length < sizeof path ? fopen(path, "re") : NULL;
}

/* The numbers that a file begins with. "max", -1 and a missing file all give no positive one. */
static void read_numbers(const char *folder, const char *name, long *numbers, size_t count) {
    char line[64];
    FILE *file = open_in(folder, name);
    if (!file) return;
    char *next = fgets(line, sizeof line, file);
    for (size_t i = 0; next && i < count; i++) numbers[i] = strtol(next, &next, 10);
    fclose(file);
}

static size_t quota_of_folder(const char *folder) {
    long quota_and_period[2] = {0, 0};
    read_numbers(folder, "cpu.max", quota_and_period, 2);
    read_numbers(folder, "cpu.cfs_quota_us", &quota_and_period[0], 1);
    read_numbers(folder, "cpu.cfs_period_us", &quota_and_period[1], 1);
    if (quota_and_period[0] <= 0 || quota_and_period[1] <= 0) return UINT_MAX;
    return divide_up((size_t)quota_and_period[0], (size_t)quota_and_period[1]);
}

/* A container may have its own group mounted as the top, while /proc names groups as the host does:
 * "/docker/abc/job" is then the folder "job". So names are dropped from the front until the rest
 * exists. Gives that rest, within `folder`, or NULL. */
static const char *find_folder(char folder[PATH_MAX], const char *root, const char *mount,
                               const char *group) {
    for (;; group = strchrnul(group + 1, '/')) {
        const int length = snprintf(folder, PATH_MAX, "%s/sys/fs/cgroup/%s/%s", root, mount, group);
        if (length > 0 && length < PATH_MAX && access(folder, F_OK) == 0)
            return folder + (size_t)length - strlen(group);
        if (!*group) return NULL;
    }
}

/* Climbs to the mount point, which is all that a container may see of its group. */
static size_t quota_of_group(const char *root, const char *mount, const char *group) {
    char folder[PATH_MAX];
    const char *top = find_folder(folder, root, mount, group);
    if (!top) return UINT_MAX;

    size_t quota = quota_of_folder(folder);
    for (char *slash; (slash = strrchr(top, '/'));) {
        *slash = '\0';
        quota = min_size(quota, quota_of_folder(folder));
    }
    return quota;
}

static bool lists_cpu(const char *controllers) {
    char padded[PATH_MAX + 2];
    snprintf(padded, sizeof padded, ",%s,", controllers);
    return strstr(padded, ",cpu,") != NULL;
}

/* A line is "id:controllers:group". Version 2 lists no controllers. */
static size_t quota_of_line(const char *root, char *line) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (!group) return UINT_MAX;
    if (!*controllers) return quota_of_group(root, "", group);
    if (!lists_cpu(controllers)) return UINT_MAX;
    return min_size(quota_of_group(root, controllers, group), quota_of_group(root, "cpu", group));
}

unsigned weft__cpu_count_within(unsigned cpus, const char *root) {
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) return cpus;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);)
        cpus = (unsigned)min_size(cpus, quota_of_line(root, line));
    fclose(groups);
    return cpus;
}

unsigned weft_cpu_count(void) {
    return weft__cpu_count_within(weft__os_cpus_given(), "");
}

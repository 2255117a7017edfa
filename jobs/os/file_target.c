#include "jobs/os/file_target.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* The text of such a link only describes an open file, as in "log (deleted)": it is no path. */
static bool is_link_in_proc(const char *path) {
    struct stat link, proc;
    return lstat(path, &link) == 0 && stat("/proc/self/fd", &proc) == 0 &&
           link.st_dev == proc.st_dev;
}

/* The link is named by its number, but it may be another process's. */
static int own_descriptor(const struct file_target *target) {
    const char *slash = strrchr(target->path, '/');
    const int descriptor = (int)strtol(slash ? slash + 1 : target->path, NULL, 10);
    struct stat own;
    const bool same = target->exists && fstat(descriptor, &own) == 0 &&
                      own.st_dev == target->facts.st_dev && own.st_ino == target->facts.st_ino;
    return same ? descriptor : -1;
}

static bool follow_links(struct file_target *target, const char *path) {
    char *end = target->path;
    size_t length = (size_t)snprintf(end, PATH_MAX, "%s", path);
    for (int hops = 0; hops < MOST_LINKS && length < PATH_MAX; hops++) {
        char next[PATH_MAX];
        const ssize_t size = readlink(end, next, sizeof next);
        target->is_open_file = size > 0 && is_link_in_proc(end);
        if (size <= 0 || target->is_open_file) return true;
        const char *slash = *next == '/' ? NULL : strrchr(end, '/');
        const size_t kept = slash ? (size_t)(slash + 1 - end) : 0;
        length = kept + (size_t)snprintf(end + kept, PATH_MAX - kept, "%.*s", (int)size, next);
    }
    errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
    return false;
}

bool weft__file_target_find(struct file_target *target, const char *path) {
    if (!follow_links(target, path)) return false;
    target->exists = stat(path, &target->facts) == 0;
    target->descriptor = target->is_open_file ? own_descriptor(target) : -1;
    return true;
}

/* What a path that is to be written leads to. */
#ifndef WEFT_JOBS_OS_FILE_TARGET_H
#define WEFT_JOBS_OS_FILE_TARGET_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

struct file_target {
    char path[PATH_MAX]; /* where the links end, even if no file is there yet */
    bool exists;
    struct stat facts; /* if it exists */
    /* They end at a file that some process has open, as /dev/stdout and /dev/fd/3 do. */
    bool is_open_file;
    int descriptor; /* of that file, if this process has it; or -1 */
};

/* False, with errno, if the links loop or the path is too long. */
bool weft__file_target_find(struct file_target *target, const char *path);

#endif

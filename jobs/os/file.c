#include "jobs/os/file.h"

#include "jobs/error.h"
#include "jobs/os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static weft_status cannot_write(const char *path) {
    return error_set(WEFT_IO, "cannot write \"%.900s\": %s", path, strerror(errno));
}

static weft_status write_and_close(FILE *file, const char *path,
                                   weft_status (*write)(FILE *file, void *context), void *context) {
    weft_status status = write(file, context);
    /* EINVAL: a device or pipe, which has nothing to flush. */
    if (status == WEFT_OK &&
        (fflush(file) != 0 || ferror(file) || (fsync(fileno(file)) != 0 && errno != EINVAL)))
        status = cannot_write(path);
    if (fclose(file) != 0 && status == WEFT_OK) status = cannot_write(path);
    return status;
}

/* The new name is on the disk only once its folder is. */
static void flush_folder_of(char *path) {
    const int folder = open(dirname(path), O_RDONLY | O_CLOEXEC);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

/* Where the path's links lead, even if no file is there yet. False, with errno, for a loop. */
static bool follow_links(const char *path, char target[PATH_MAX]) {
    size_t length = (size_t)snprintf(target, PATH_MAX, "%s", path);
    for (int hops = 0; hops < MOST_LINKS && length < PATH_MAX; hops++) {
        char next[PATH_MAX];
        const ssize_t size = readlink(target, next, sizeof next);
        if (size <= 0) return true;
        const char *slash = *next == '/' ? NULL : strrchr(target, '/');
        const size_t kept = slash ? (size_t)(slash + 1 - target) : 0;
        length = kept + (size_t)snprintf(target + kept, PATH_MAX - kept, "%.*s", (int)size, next);
    }
    errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
    return false;
}

/* Beside the target. A long name is cut, so that the ending does not take it past NAME_MAX. */
static void name_temporary(char *temporary, size_t size, const char *target) {
    const char *slash = strrchr(target, '/'), *name = slash ? slash + 1 : target;
    snprintf(temporary, size, "%.*s%.200s.%x-%" PRIx64 ".tmp", (int)(name - target), target, name,
             (unsigned)getpid(), weft__clock_now());
}

weft_status weft__file_replace(const char *path, weft_status (*write)(FILE *file, void *context),
                               void *context) {
    if (!path || !*path)
        return error_set(WEFT_INVALID, "the path is %s: name the file to write",
                         path ? "empty" : "NULL");
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { /* a rename would replace the device or pipe itself */
        FILE *stream = fopen(path, "wbe");
        return stream ? write_and_close(stream, path, write, context) : cannot_write(path);
    }

    char target[PATH_MAX], temporary[PATH_MAX + 64];
    if (!follow_links(path, target)) return cannot_write(path);
    name_temporary(temporary, sizeof temporary, target);
    FILE *file = fopen(temporary, "wbxe");
    if (!file) return cannot_write(path);
    if (exists) fchmod(fileno(file), old.st_mode & 0777);

    weft_status status = write_and_close(file, path, write, context);
    if (status == WEFT_OK && rename(temporary, target) != 0) status = cannot_write(path);
    if (status == WEFT_OK)
        flush_folder_of(temporary);
    else
        unlink(temporary);
    return status;
}

FILE *weft__file_open(const char *path, size_t *size) {
    FILE *file = fopen(path, "rbe");
    struct stat facts;
    const bool regular = file && fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode);
    *size = regular ? (size_t)facts.st_size : SIZE_MAX;
    return file;
}

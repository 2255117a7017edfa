#include "jobs/os/file.h"

#include "jobs/error.h"
#include "jobs/os/clock.h"
#include "jobs/os/file_access.h"
#include "jobs/os/file_target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct saving {
    const char *path; /* as the caller gave it */
    struct file_target target;
    weft_status (*write)(FILE *file, void *context);
    void *context;
};

/* The cause is in errno. */
static weft_status cannot_write(const struct saving *saving, const char *advice) {
    const weft_status status = errno == ENOMEM ? WEFT_NO_MEMORY : WEFT_IO;
    return error_set(status, "cannot write \"%.900s\": %s%s", saving->path, strerror(errno),
                     status == WEFT_IO ? advice : "");
}

/* It takes the descriptor, and closes it. */
static weft_status write_and_close(const struct saving *saving, int descriptor) {
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        const weft_status status = cannot_write(saving, ": it must be open for writing");
        close(descriptor);
        return status;
    }
    weft_status status = saving->write(file, saving->context);
    /* EINVAL: a device or pipe, which has nothing to flush. */
    if (status == WEFT_OK &&
        (fflush(file) != 0 || ferror(file) || (fsync(descriptor) != 0 && errno != EINVAL)))
        status = cannot_write(saving, "");
    if (fclose(file) != 0 && status == WEFT_OK) status = cannot_write(saving, "");
    return status;
}

/* After a rewind, the end of an earlier and longer save would spoil this one. */
static bool cut_at_position(int descriptor) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0) return false;
    if (!S_ISREG(facts.st_mode) || (fcntl(descriptor, F_GETFL) & O_APPEND)) return true;
    const off_t position = lseek(descriptor, 0, SEEK_CUR);
    return position >= facts.st_size || ftruncate(descriptor, position) == 0;
}

/* A copy of the descriptor shares its position, so the program's own output goes on after this. */
static weft_status write_to_descriptor(const struct saving *saving) {
    const int copy = fcntl(saving->target.descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return cannot_write(saving, "");
    const weft_status status = write_and_close(saving, copy);
    if (status != WEFT_OK || cut_at_position(saving->target.descriptor)) return status;
    return cannot_write(saving, "");
}

static weft_status write_in_place(const struct saving *saving) {
    const struct file_target *target = &saving->target;
    if (target->descriptor == STDOUT_FILENO) fflush(stdout);
    if (target->descriptor == STDERR_FILENO) fflush(stderr);
    /* A pipe or terminal is opened afresh, since the program's descriptor may be non-blocking. */
    const bool regular = S_ISREG(target->facts.st_mode);
    if (target->descriptor >= 0 && (regular || S_ISSOCK(target->facts.st_mode)))
        return write_to_descriptor(saving);
    const int file = open(saving->path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (regular ? O_APPEND : 0));
    return file >= 0 ? write_and_close(saving, file) : cannot_write(saving, "");
}

/* The new name is on the disk only once its folder is. */
static void flush_folder_of(char *path) {
    const int folder = open(dirname(path), O_RDONLY | O_CLOEXEC);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

/* Beside the target. A long name is cut, so that the ending does not take it past NAME_MAX. */
static void name_temporary(char *temporary, size_t size, const char *target) {
    const char *slash = strrchr(target, '/'), *name = slash ? slash + 1 : target;
    snprintf(temporary, size, "%.*s%.200s.%x-%" PRIx64 ".tmp", (int)(name - target), target, name,
             (unsigned)getpid(), weft__clock_now());
}

/* A rename checks only the folder's permissions, so this checks the file's. A read-only mode
 * stops root too. */
static bool may_replace(const struct file_target *target) {
    if (faccessat(AT_FDCWD, target->path, W_OK, AT_EACCESS) != 0) return false;
    errno = EACCES;
    return (target->facts.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0;
}

/* It takes the descriptor, and closes it. */
static weft_status fill_temporary(const struct saving *saving, int file) {
    const struct file_target *target = &saving->target;
    if (!target->exists || weft__file_copy_access(file, target->path, &target->facts))
        return write_and_close(saving, file);
    const weft_status status =
        cannot_write(saving, ": its owner, group or permissions would be lost: "
                             "remove it first, or save under another name");
    close(file);
    return status;
}

static weft_status write_and_rename(const struct saving *saving) {
    const struct file_target *target = &saving->target;
    if (target->exists && !may_replace(target))
        return cannot_write(saving,
                            ": it is read-only: make it writable, or save under another name");

    char temporary[PATH_MAX + 64];
    name_temporary(temporary, sizeof temporary, target->path);
    /* Nobody else may open it before it has the old file's permissions. */
    const mode_t mode = target->exists ? S_IRUSR | S_IWUSR : 0666; /* less the umask */
    const int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return cannot_write(saving, errno == EACCES ? ": its folder must be writable" : "");

    weft_status status = fill_temporary(saving, file);
    if (status == WEFT_OK && rename(temporary, target->path) != 0)
        status = cannot_write(saving, "");
    if (status == WEFT_OK)
        flush_folder_of(temporary);
    else
        unlink(temporary);
    return status;
}

weft_status weft__file_replace(const char *path, weft_status (*write)(FILE *file, void *context),
                               void *context) {
    if (!path || !*path)
        return error_set(WEFT_INVALID, "the path is %s: name the file to write",
                         path ? "empty" : "NULL");
    struct saving saving = {.path = path, .write = write, .context = context};
    const struct file_target *target = &saving.target;
    if (!weft__file_target_find(&saving.target, path)) return cannot_write(&saving, "");
    /* A rename would replace a device or pipe itself, and leave a descriptor with the old file. */
    const bool in_place =
        target->is_open_file || (target->exists && !S_ISREG(target->facts.st_mode));
    return in_place ? write_in_place(&saving) : write_and_rename(&saving);
}

void weft__file_push(FILE *file) {
#ifdef __linux__
    sync_file_range(fileno(file), 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)file;
#endif
}

FILE *weft__file_open(const char *path, size_t *size) {
    FILE *file = fopen(path, "rbe");
    struct stat facts;
    const bool regular = file && fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode);
    *size = regular ? (size_t)facts.st_size : SIZE_MAX;
    return file;
}

static const char *map_descriptor(int file, size_t *size) {
    struct stat facts;
    if (fstat(file, &facts) != 0) return NULL;
    if (!S_ISREG(facts.st_mode)) {
        errno = S_ISDIR(facts.st_mode) ? EISDIR : ESPIPE;
        return NULL;
    }
    *size = (size_t)facts.st_size;
    const char *bytes = *size ? mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    return bytes == MAP_FAILED ? NULL : bytes;
}

const char *weft__file_map(const char *path, size_t *size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return NULL;
    const char *bytes = map_descriptor(file, size);
    const int cause = errno;
    close(file);
    errno = cause;
    return bytes;
}

void weft__file_unmap(const char *bytes, size_t size) {
    if (bytes && size) munmap((void *)(uintptr_t)bytes, size);
}

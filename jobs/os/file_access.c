#include "jobs/os/file_access.h"

#include <unistd.h>

#ifdef __linux__

#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

struct attributes {
    char names[XATTR_LIST_MAX]; /* each with its terminator */
    char value[XATTR_SIZE_MAX];
};

/* Access lists are the attributes named "system.*". Others may need privileges, and are copied
 * where that is allowed. */
static bool copy_attribute(int file, const char *old_path, const char *name, char *value) {
    const ssize_t size = getxattr(old_path, name, value, XATTR_SIZE_MAX);
    if (size >= 0 && fsetxattr(file, name, value, (size_t)size, 0) == 0) return true;
    return strncmp(name, "system.", strlen("system.")) != 0;
}

static bool copy_attributes(int file, const char *old_path) {
    fremovexattr(file, "system.posix_acl_access"); /* the default that its folder gave it */
    if (listxattr(old_path, NULL, 0) <= 0) return true;
    struct attributes *old = malloc(sizeof *old);
    if (!old) return false;
    const ssize_t size = listxattr(old_path, old->names, sizeof old->names);
    bool copied = size >= 0;
    for (const char *name = old->names; copied && name < old->names + size;
         name += strlen(name) + 1)
        copied = copy_attribute(file, old_path, name, old->value);
    free(old);
    return copied;
}

#else

static bool copy_attributes(int file, const char *old_path) {
    (void)file, (void)old_path;
    return true;
}

#endif

/* Only what differs is set, since some file systems give all files one owner and mode, and refuse
 * the calls. The mode is last, as a change of owner clears some of it. */
bool weft__file_copy_access(int file, const char *old_path, const struct stat *old) {
    struct stat now;
    if (fstat(file, &now) != 0) return false;
    const bool same_owner = now.st_uid == old->st_uid && now.st_gid == old->st_gid;
    if (!same_owner && fchown(file, old->st_uid, old->st_gid) != 0) return false;
    if (!copy_attributes(file, old_path)) return false;
    return now.st_mode == old->st_mode || fchmod(file, old->st_mode & ~(mode_t)S_IFMT) == 0;
}

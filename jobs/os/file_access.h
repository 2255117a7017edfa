/* Who may use a file. Replacing one makes a new file, which must be given all of this again. */
#ifndef WEFT_JOBS_OS_FILE_ACCESS_H
#define WEFT_JOBS_OS_FILE_ACCESS_H

#include <stdbool.h>
#include <sys/stat.h>

/* Gives an open file the owner, group, mode, access list and extended attributes of the file at
 * `old_path`. False, with errno, if any of the first four cannot be given. */
bool weft__file_copy_access(int file, const char *old_path, const struct stat *old);

#endif

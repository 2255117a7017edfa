/* Reading a file, and writing one so that it is never seen half written. */
#ifndef WEFT_JOBS_OS_FILE_H
#define WEFT_JOBS_OS_FILE_H

#include <weft/status.h>

#include <stdio.h>

WEFT_BEGIN_ /* exported for optional libraries, such as weft::json */

/* Writes a new file beside `path`, flushes it to the disk, and renames it over `path`. If
 * `write` or the disk fails, the old file stays. So it does if it is read-only, or if the new one
 * cannot be given its owner and permissions. A device, a pipe, or a descriptor such as /dev/stdout
 * is written in place. Sets the last error and logs nothing. */
weft_status weft__file_replace(const char *path, weft_status (*write)(FILE *file, void *context),
                               void *context);

/* Has the disk begin on what is written so far, and does not wait. A writer that computes much for
 * each byte then does so while the disk works, and not before. */
void weft__file_push(FILE *file);

/* Opens a file to read, or gives NULL with errno set. `*size` is SIZE_MAX unless it is a regular
 * file. */
FILE *weft__file_open(const char *path, size_t *size);

/* All of a regular file, to read. NULL, with errno set, on failure. */
const char *weft__file_map(const char *path, size_t *size);
void weft__file_unmap(const char *bytes, size_t size);

WEFT_END_

#endif

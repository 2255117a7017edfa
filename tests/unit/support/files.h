/* A folder for each test's files. */
#ifndef WEFT_UNIT_FILES_H
#define WEFT_UNIT_FILES_H

#include <stddef.h>

/* A path in the folder. It is good until the test ends, as is what read_file gives. */
const char *test_path(const char *name);
size_t test_file_count(void);
void remove_test_files(void);

struct bytes {
    char *data; /* with a terminator after it */
    size_t size;
};

struct bytes read_file(const char *path);
void check_file_holds(const char *path, struct bytes expected);
/* Makes the folders on the way. */
void write_file(const char *path, const void *data, size_t size);
/* From now on, writing past this offset in any file fails, as it does on a full disk. */
void fill_disk_at(size_t size);

#endif

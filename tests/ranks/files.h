/* Files that all ranks of a test name. */
#ifndef WEFT_RANKS_FILES_H
#define WEFT_RANKS_FILES_H

#include <stdint.h>

struct path {
    char text[128];
};

/* In a folder of this process's own, which must be made before the ranks start. */
struct path path_of(const char *name);
void files_begin(void);
/* Removes the folder. */
void files_end(void);
uint64_t file_digest(const char *path);
void file_write(const char *path, const char *text);

#endif

#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) fail("out of memory: ask for fewer --units or --threads");
    return memory;
}

void *enlarge(void *array, size_t *room, size_t count, size_t size) {
    *room = count + count / 2;
    void *memory = reallocarray(array, *room, size);
    if (!memory) fail("out of memory: ask for fewer --units or --threads");
    return memory;
}

FILE *output_open(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

void output_close(FILE *file, const char *path) {
    const int failed_earlier = ferror(file);
    if (fclose(file) != 0 || failed_earlier) fail("cannot write %s: %s", path, strerror(errno));
}

#include "harness/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static char context[256];

void check_context(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void check_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, *context ? "\n  in %s\n" : "%s\n", context);
    va_end(arguments);
    _Exit(EXIT_FAILURE); /* workers may still be running */
}

void *checked_calloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    CHECK(memory, "the test ran out of memory");
    return memory;
}

void *checked_realloc(void *memory, size_t size) {
    void *moved = realloc(memory, size);
    CHECK(moved, "the test ran out of memory");
    return moved;
}

/* Failure and memory. A benchmark that cannot go on says why and exits. */
#ifndef WEFT_BENCH_SUPPORT_H
#define WEFT_BENCH_SUPPORT_H

#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
/* Zeroed. */
void *allocate(size_t count, size_t size);
/* Gives the array, with room for half as many again as `count` items. What it held is kept. */
void *enlarge(void *array, size_t *room, size_t count, size_t size);
FILE *output_open(const char *path);
void output_close(FILE *file, const char *path);

/* Gives the array, with room for more than `count` items. */
static inline void *reserve(void *array, size_t *room, size_t count, size_t size) {
    return count < *room ? array : enlarge(array, room, count + 1, size);
}

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif

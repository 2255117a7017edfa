/* Checks that end the program, from any thread. */
#ifndef WEFT_HARNESS_CHECK_H
#define WEFT_HARNESS_CHECK_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The arguments after the condition are printf's, and say what went wrong. */
#define CHECK(condition, ...) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_OK(call) CHECK((call) == WEFT_OK, "%s: %s", #call, weft_last_error())

_Noreturn void check_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Says what the program is doing, for the message of a check that fails. */
void check_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like calloc and realloc, but they do not fail. */
void *checked_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *checked_realloc(void *memory, size_t size) __attribute__((returns_nonnull));

#endif

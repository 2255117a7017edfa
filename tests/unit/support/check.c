#include "check.h"

#include "threads.h"

#include <weft/jobs.h>

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool tearing_down;

void begin_teardown(void) {
    tearing_down = true;
}

void fail_at(const char *place, const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cr_expect_fail("%s: %s", place, message);
    /* This is a jump, which other threads cannot make. */
    if (on_test_thread() && !tearing_down) criterion_abort_test();
    abort();
}

void equal_at(const char *place, int64_t actual, int64_t expected) {
    if (actual != expected) fail_at(place, "got %" PRId64 ", not %" PRId64, actual, expected);
}

void within_at(const char *place, double actual, double low, double high) {
    if (!(actual >= low && actual <= high))
        fail_at(place, "%.17g is outside [%.17g, %.17g]", actual, low, high);
}

void text_at(const char *place, const char *actual, const char *expected) {
    if (!actual) fail_at(place, "got NULL, not \"%s\"", expected);
    if (strcmp(actual, expected) != 0) fail_at(place, "got \"%s\", not \"%s\"", actual, expected);
}

void mentions_at(const char *place, const char *text, const char *const *words) {
    for (; *words; words++)
        if (!strstr(text, *words)) fail_at(place, "\"%s\" is missing from: %s", *words, text);
}

void ok_at(const char *place, weft_status status) {
    if (status != WEFT_OK) fail_at(place, "%s: %s", weft_status_name(status), weft_last_error());
}

static _Thread_local char forgotten[256];

/* Success does not clear the last error, so a known failure takes its place. */
void forget_last_error(void) {
    weft_pool_threads(NULL);
    snprintf(forgotten, sizeof forgotten, "%s", weft_last_error());
}

void failure_at(const char *place, uintptr_t result, uintptr_t expected, weft_status status,
                const char *const *words) {
    if (strcmp(weft_last_error(), forgotten) == 0) fail_at(place, "the call left no error");
    if (weft_last_status() != status)
        fail_at(place, "got %s, not %s: %s", weft_status_name(weft_last_status()),
                weft_status_name(status), weft_last_error());
    equal_at(place, (int64_t)result, (int64_t)expected);
    mentions_at(place, weft_last_error(), words);
}

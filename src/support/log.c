#include "support/log.h"

#include <stdio.h>
#include <string.h>

/* Failures of the listener's own calls go to stderr, or it would call itself without end. */
static void tell(const struct log *log, weft_status status, const char *message) {
    static _Thread_local bool listening;
    if (!log || !log->listener || listening) {
        fprintf(stderr, "weft: %s\n", message);
        return;
    }
    listening = true;
    log->listener(status, message, log->context);
    listening = false;
}

weft_status weft__log_failure(const struct log *log) {
    /* The listener may make a call that fails in its turn. */
    const weft_status status = weft_last_status();
    char message[ERROR_CAPACITY];
    snprintf(message, sizeof message, "%s", weft_last_error());
    tell(log, status, message);
    return error_set(status, "%s", message);
}

void weft__log_notice(const struct log *log, const char *format, ...) {
    char message[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tell(log, WEFT_OK, message);
}

weft_status weft__check_name(const char *name, const char *what) {
    if (!name || !*name)
        return error_set(WEFT_INVALID, "the name of %s is %s: give it a name", what,
                         name ? "empty" : "NULL");
    if (strnlen(name, WEFT_MAX_NAME + 1) > WEFT_MAX_NAME)
        return error_set(WEFT_LIMIT,
                         "the name of %s, \"%.40s...\", is too long: the limit is %d bytes", what,
                         name, WEFT_MAX_NAME);
    return WEFT_OK;
}

#include "jobs/error.h"

#include <stdio.h>
#include <string.h>

static _Thread_local weft_status last_status;
static _Thread_local char last_message[ERROR_CAPACITY];

void weft__error_format(weft_status status, const char *format, ...) {
    char message[ERROR_CAPACITY]; /* an argument may be the last message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_message, message, strlen(message) + 1);
    last_status = status;
}

void weft__error_explain(const char *format, ...) {
    char context[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    weft__error_format(last_status, "%s: %s", context, last_message);
}

weft_status weft_last_status(void) {
    return last_status;
}

const char *weft_last_error(void) {
    return last_message;
}

const char *weft_status_name(weft_status status) {
    switch (status) {
    case WEFT_OK: return "WEFT_OK";
    case WEFT_INVALID: return "WEFT_INVALID";
    case WEFT_NOT_FOUND: return "WEFT_NOT_FOUND";
    case WEFT_DUPLICATE: return "WEFT_DUPLICATE";
    case WEFT_BUSY: return "WEFT_BUSY";
    case WEFT_UNDECLARED: return "WEFT_UNDECLARED";
    case WEFT_FAILED: return "WEFT_FAILED";
    case WEFT_EMPTY: return "WEFT_EMPTY";
    case WEFT_LIMIT: return "WEFT_LIMIT";
    case WEFT_NO_MEMORY: return "WEFT_NO_MEMORY";
    case WEFT_IO: return "WEFT_IO";
    case WEFT_CORRUPT: return "WEFT_CORRUPT";
    }
    return "not a weft_status";
}

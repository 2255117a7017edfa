/* Where failures are reported. */
#ifndef WEFT_SUPPORT_LOG_H
#define WEFT_SUPPORT_LOG_H

#include "jobs/error.h"

/* Zeroed: stderr. */
struct log {
    void (*listener)(weft_status status, const char *message, void *context);
    void *context;
};

/* Reports the calling thread's last error, and gives its status. `log` may be NULL. */
weft_status weft__log_failure(const struct log *log) __attribute__((cold));
/* Something that the user should know, though no call failed. */
void weft__log_notice(const struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets and gives WEFT_INVALID for an argument that is NULL. */
#define error_null(call, what) \
    error_set(WEFT_INVALID, "%s: %s is NULL: check the call that should have given it", call, what)
/* Checks that `name` is there, not empty and within the limit. `what` is like "a system". */
weft_status weft__check_name(const char *name, const char *what);

#endif

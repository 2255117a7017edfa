/* The calling thread's last error. The code that finds a fault sets it; the public call logs it. */
#ifndef WEFT_JOBS_ERROR_H
#define WEFT_JOBS_ERROR_H

#include "jobs/basics.h"

#include <weft/status.h>

#include <stdarg.h>

enum { ERROR_CAPACITY = 1280 }; /* room for four names of the greatest length */

void weft__error_format(weft_status status, const char *format, ...) __attribute__((cold))
PRINTF_LIKE(2, 3);
/* Puts "context: " before the message of the last error. */
void weft__error_explain(const char *format, ...) __attribute__((cold)) PRINTF_LIKE(1, 2);

/* Sets the last error and gives `status`, in a way that compilers and analysers can follow. */
#define error_set(status, ...) (weft__error_format(status, __VA_ARGS__), (weft_status)(status))

/* For a quoted name in a message: it cuts one that is past the limit. */
#define NAME "\"%.255s\""

#endif

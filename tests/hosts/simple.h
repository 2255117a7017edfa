/* Hosts with no job system behind them. */
#ifndef WEFT_HOSTS_SIMPLE_H
#define WEFT_HOSTS_SIMPLE_H

#include <weft/jobs.h>

extern const weft_host inline_host;     /* runs a task within `enqueue` */
extern const weft_host late_host;       /* runs it within `finish` */
extern const weft_host threaded_host;   /* starts a thread for it */
extern const weft_host one_by_one_host; /* does that if it has no thread, and is otherwise late */

#endif

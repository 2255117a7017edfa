/* What a pool must do on any host. */
#ifndef WEFT_HOSTS_CHECKS_H
#define WEFT_HOSTS_CHECKS_H

#include <weft/jobs.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HOST_THREADS = 4 };

/* A `parallel` host can run HOST_THREADS - 1 tasks at once, beside the calling thread. */
void check_host(weft_host host, bool parallel);

#ifdef __cplusplus
}
#endif

#endif

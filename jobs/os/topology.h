/* Which CPUs share a core or a socket. `root` stands for "/", so tests can supply the files. */
#ifndef WEFT_JOBS_OS_TOPOLOGY_H
#define WEFT_JOBS_OS_TOPOLOGY_H

#include "jobs/basics.h"

enum { MOST_CPUS = 8192 }; /* the most that Linux takes */

/* Puts the CPUs in order of socket and core, and chooses one for each thread at even steps. False
 * if there are none. */
bool weft__topology_spread(const uint16_t *cpus, size_t count, uint16_t *chosen, size_t threads,
                           const char *root);

#endif

/* The one door to Concurrency Kit. */
#ifndef WEFT_JOBS_ATOMICS_H
#define WEFT_JOBS_ATOMICS_H

#include <time.h> /* ck_ec.h needs it first */

#include <ck_ec.h>
#include <ck_pr.h>

#endif

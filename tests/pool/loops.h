/* Loops of random shapes, each checked against what the pool promises. */
#ifndef WEFT_POOL_LOOPS_H
#define WEFT_POOL_LOOPS_H

#include "harness/dice.h"

#include <weft/jobs.h>

void run_each_range_once(weft_pool *pool, struct dice *dice);
void nest_past_the_last_slot(weft_pool *pool, struct dice *dice);
void call_from_many_threads(weft_pool *pool, struct dice *dice);
void keep_threads_apart(weft_pool *pool, struct dice *dice);
void run_stages(weft_pool *pool, struct dice *dice);
void run_bound_jobs(weft_pool *pool, struct dice *dice);

#endif

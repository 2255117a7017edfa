/* Work and shutdown that arrive just as the workers fall asleep. A lost wake-up hangs these. */
#ifndef WEFT_POOL_DROWSY_H
#define WEFT_POOL_DROWSY_H

#include "harness/dice.h"

#include <weft/jobs.h>

/* Runs a loop that ends only if every worker takes part. */
void gather_all_threads(weft_pool *pool);

void offer_to_drowsy_workers(struct dice *dice, unsigned threads, size_t loops);
void shut_down_drowsy_workers(struct dice *dice, unsigned threads, size_t pools);

#endif

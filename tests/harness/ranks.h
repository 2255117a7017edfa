/* Ranks that are threads of one process, so that every sanitizer sees all of them. They sleep while
 * they wait. If all wait for each other, the program ends and says what each was waiting for. */
#ifndef WEFT_HARNESS_RANKS_H
#define WEFT_HARNESS_RANKS_H

#include <weft/world.h>

enum { NO_TRANSPORT = 0, MOST_TEST_RANKS = 64 };

struct rank {
    uint32_t index, count;
    void *context;
    uint64_t rounds, bytes_sent; /* by its worlds, so far */
};

/* Calls `run` on each of `count` ranks, and returns when all have. Rank 0 is the calling thread.
 * NO_TRANSPORT is one rank whose worlds come from weft_world_create. */
void on_ranks(uint32_t count, void (*run)(struct rank *rank), void *context);

/* All ranks make each of these calls together. */

/* NULL if it failed. `desc` may be NULL. */
weft_world *rank_world(struct rank *rank, const weft_world_desc *desc);
uint64_t rank_sum(struct rank *rank, uint64_t number);
/* Checks that all ranks give the same number. */
void rank_check_same(struct rank *rank, uint64_t number, const char *what);
/* Checks that all ranks give the same status and, if it is a failure, have the same last error. */
weft_status rank_same_status(struct rank *rank, weft_status status);

static inline void rank_meet(struct rank *rank) {
    rank_sum(rank, 0);
}

#endif

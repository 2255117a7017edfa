/* An allocator that keeps count, checks how it is called, and fails on request. Its counters are
 * relaxed, so that it makes no ordering that would hide a race from ThreadSanitizer. */
#ifndef WEFT_HARNESS_LEDGER_H
#define WEFT_HARNESS_LEDGER_H

#include <weft/jobs.h>

#include <stdatomic.h>

/* Zeroed, it refuses nothing. */
struct ledger {
    atomic_size_t requests, refusals, bytes;
    size_t fail_from, fail_until; /* the requests to refuse, counted from 0 */
    size_t cap;                   /* on the bytes held. 0: none */
};

weft_allocator ledger_allocator(struct ledger *ledger);
/* Lets `spared` more requests through, and refuses the `refused` after them. */
void ledger_fail(struct ledger *ledger, size_t spared, size_t refused);
void ledger_check_empty(const struct ledger *ledger);

/* Gives the count as it was. */
static inline size_t count_up(atomic_size_t *counter, size_t amount) {
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static inline size_t count_down(atomic_size_t *counter, size_t amount) {
    return atomic_fetch_sub_explicit(counter, amount, memory_order_relaxed);
}

static inline size_t count_of(const atomic_size_t *counter) {
    return atomic_load_explicit(counter, memory_order_relaxed);
}

#endif

/* The pool's own stress. */
#include "drowsy.h"
#include "loops.h"

#include "harness/check.h"
#include "harness/ledger.h"
#include "harness/seeds.h"

static void stress_pool(struct dice *dice, unsigned threads, uint64_t chaos) {
    check_context("a pool of %u threads, %s chaos", threads, chaos ? "with" : "without");
    struct ledger ledger = {0};
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){
        .threads = threads, .allocator = ledger_allocator(&ledger), .chaos = chaos});
    CHECK(pool, "%s", weft_last_error());
    run_each_range_once(pool, dice);
    nest_past_the_last_slot(pool, dice);
    call_from_many_threads(pool, dice);
    keep_threads_apart(pool, dice);
    run_stages(pool, dice);
    run_bound_jobs(pool, dice);
    if (!chaos) gather_all_threads(pool); /* chaos keeps several jobs for the caller */
    weft_pool_destroy(pool);
    ledger_check_empty(&ledger);
}

static void stress(uint64_t seed) {
    static const unsigned thread_counts[] = {1, 2, 3, 8, 33};
    struct dice dice = {seed};
    const unsigned threads = thread_counts[seed % COUNT_OF(thread_counts)];
    stress_pool(&dice, threads, 0);
    stress_pool(&dice, threads, roll(&dice) | 1);

    check_context("a drowsy pool");
    offer_to_drowsy_workers(&dice, 2 + roll_below(&dice, 3), 1100);
    shut_down_drowsy_workers(&dice, 2 + roll_below(&dice, 3), 30);
}

int main(int argc, char **argv) {
    return seeds_main(argc, argv, stress);
}

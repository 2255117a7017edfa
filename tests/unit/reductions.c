/* Reductions. */
#include "support/fixture.h"

#include <math.h>
#include <string.h>

WORLD_SUITE(reductions);

static void sum_counts(weft_chunk *chunk) {
    const Count *counts = weft_read(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) *weft_partial(chunk, Count) += counts[i];
}

static const weft_node summer = WEFT_NODE(WEFT_READS(Count), WEFT_REDUCES(Count));

Test(reductions, the_result_replaces_the_resource_each_frame) {
    spawn_counted(10000);
    check_ok(weft_resource_set(world, WEFT_VALUE(Count, 77)));
    add_system(.name = "sum", .node = summer, .run = sum_counts);
    step(2);
    check_eq(resource_of(Count), 9999 * 10000 / 2);
}

/* The rows [begin, end). Joining two is associative but not commutative. */
typedef struct Span {
    int64_t begin, end;
} Span;

static void join_spans(void *total, const void *part) {
    Span *left = total;
    const Span *right = part;
    if (right->begin < 0) return;
    if (left->begin < 0)
        left->begin = right->begin;
    else
        check_eq(left->end, right->begin);
    left->end = right->end;
}

WEFT_STATIC_MODULE(Span, .initial = &(const Span){-1, -1}, .combine = join_spans);

static void give_span(weft_chunk *chunk) {
    Span *span = weft_partial(chunk, Span);
    check_eq(span->begin, -1);
    *span = (Span){(int64_t)chunk->first, (int64_t)(chunk->first + chunk->count)};
    ++*weft_partial(chunk, Count);
}

Test(reductions, shares_start_as_the_default_and_are_combined_in_nodelist_order) {
    spawn_counted(20001);
    for (size_t i = 0; i < 50; i++)
        weft_spawn_many(world, 1 + i, WEFT_DEFAULT(Count), {numbered_module(i, 0), NULL});
    for (size_t grain = 0; grain < 2; grain++) {
        check_ok(
            run_once(.run = give_span, .grain = grain,
                     .node = WEFT_NODE(WEFT_WITH(Count), WEFT_REDUCES(Span), WEFT_REDUCES(Count))));
        check_eq(resource_of(Span).begin, 0);
        check_eq(resource_of(Span).end, stats().units);
    }
    check_eq(resource_of(Count), stats().units);
}

Test(reductions, no_units_or_no_shares_give_the_default) {
    for (int units = 0; units < 2; units++) {
        check_ok(weft_resource_set(world, WEFT_VALUE(Span, {1, 2})));
        check_ok(
            run_once(.node = WEFT_NODE(WEFT_WITH(Count), WEFT_REDUCES(Span)), .run = do_nothing));
        check_eq(resource_of(Span).begin, -1);
        spawn_counted(1000);
    }
}

Test(reductions, a_system_that_selects_no_units_has_one_share) {
    check_ok(
        run_once(.node = WEFT_NODE(WEFT_REDUCES(Span), WEFT_REDUCES(Count)), .run = give_span));
    check_eq(resource_of(Count), 1);
}

static void note_sum(weft_chunk *chunk) {
    if (chunk->first == 0) note("%d", (int)*weft_read_resource(chunk, Count));
}

Test(reductions, earlier_systems_read_the_old_result_and_later_ones_the_new) {
    weft_spawn_many(world, 5000, WEFT_DEFAULT(Count));
    const weft_node reader = WEFT_NODE(WEFT_READS(Count), WEFT_READS_RESOURCE(Count));
    add_system(.name = "before", .node = reader, .run = note_sum);
    add_system(.name = "tick", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = increment_counts);
    add_system(.name = "sum", .node = summer, .run = sum_counts, .every = 2);
    add_system(.name = "after", .node = reader, .run = note_sum);
    step(3);
    check_trail("0 5000 5000 5000 5000 15000");
}

static void sum_x(weft_chunk *chunk) {
    const Position *at = weft_read(chunk, Position);
    Total *total = weft_partial(chunk, Total);
    for (size_t i = 0; i < chunk->count; i++) *total += at[i].x;
}

static uint32_t bits_of_sum(unsigned threads, uint64_t chaos) {
    open_chaotic_world(threads, chaos);
    const weft_unit first = weft_spawn_many(world, 100000, WEFT_DEFAULT(Position));
    weft_rng rng = weft_rng_seeded(1, 0);
    double exact = 0;
    for (size_t i = 0; i < 100000; i++) {
        const int exponent = (int)weft_rng_below(&rng, 40) - 20;
        exact += weft_get(world, first + i, Position)->x =
            ldexpf((float)weft_rng_uniform(&rng) - 0.4F, exponent);
    }
    check_ok(run_once(.node = WEFT_NODE(WEFT_READS(Position), WEFT_REDUCES(Total)), .run = sum_x));
    check_near(resource_of(Total) / exact, 1, 1e-4);
    uint32_t bits;
    memcpy(&bits, &resource_of(Total), sizeof bits);
    close_world();
    return bits;
}

Test(reductions, floats_of_mixed_size_sum_to_the_same_bits_at_every_thread_count) {
    const uint32_t expected = bits_of_sum(1, 0);
    check_eq(bits_of_sum(2, 0), expected);
    check_eq(bits_of_sum(3, 1), expected);
    check_eq(bits_of_sum(8, 0), expected);
    check_eq(bits_of_sum(33, 2), expected);
}

typedef struct Histogram {
    _Alignas(256) uint32_t bins[1024];
} Histogram;

static void add_histograms(void *total, const void *part) {
    for (size_t i = 0; i < 1024; i++)
        ((Histogram *)total)->bins[i] += ((const Histogram *)part)->bins[i];
}

WEFT_STATIC_MODULE(Histogram, .combine = add_histograms);

static void bin_counts(weft_chunk *chunk) {
    Histogram *histogram = weft_partial(chunk, Histogram);
    check_eq((uintptr_t)histogram % 256, 0);
    for (size_t i = 0; i < chunk->count; i++) histogram->bins[weft_read(chunk, Count)[i] % 1024]++;
}

Test(reductions, a_share_may_be_large_and_over_aligned) {
    spawn_counted(20480);
    check_ok(
        run_once(.node = WEFT_NODE(WEFT_READS(Count), WEFT_REDUCES(Histogram)), .run = bin_counts));
    for (size_t i = 0; i < 1024; i++) check_eq(resource_of(Histogram).bins[i], 20);
}

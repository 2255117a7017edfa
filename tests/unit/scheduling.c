/* A frame gives the result of running its systems one after another, however it runs them. */
#include "support/fixture.h"
#include "support/threads.h"

WORLD_SUITE(scheduling);

enum { RING = 6000 };

static weft_unit spawn_ring(void) {
    const weft_unit first = spawn_counted(RING);
    for (size_t i = 0; i < RING; i++) {
        check_ok(weft_add(world, first + i, WEFT_VALUE(Link, {first + (i + RING / 2) % RING})));
        check_ok(weft_add(world, first + i, WEFT_DEFAULT(Score)));
        if (i % 3 == 0) check_ok(weft_add(world, first + i, WEFT_DEFAULT(Red)));
    }
    return first;
}

static void append_digit(weft_chunk *chunk) {
    Score *scores = weft_write(chunk, Score);
    for (size_t i = 0; i < chunk->count; i++)
        scores[i] = scores[i] * 10 + *(const char *)chunk->context - '0';
}

#define add_digit(digit, rows, ...)                                                   \
    add_system(.name = digit, .context = digit, .run = append_digit, .grain = (rows), \
               .node = WEFT_NODE(__VA_ARGS__))

Test(scheduling, writers_of_a_row_keep_their_order_across_grains_and_families) {
    const weft_unit first = spawn_ring();
    add_digit("1", 0, WEFT_WRITES(Score));
    add_digit("2", 8, WEFT_WRITES(Score), WEFT_WITH(Red));
    add_digit("3", 4096, WEFT_MAY_WRITE(Score));
    add_digit("4", 1, WEFT_WRITES(Score), WEFT_WITHOUT(Red));
    add_digit("5", 0, WEFT_WRITES(Score), WEFT_WRITES_RESOURCE(Health));
    add_digit("6", 128, WEFT_WRITES(Score));
    step(2);
    for (size_t i = 0; i < RING; i++)
        check_eq(value_of(first + i, Score), i % 3 ? 1345613456 : 1235612356);
}

static void copy_linked_count(weft_chunk *chunk) {
    const Link *links = weft_read(chunk, Link);
    Score *scores = weft_write(chunk, Score);
    for (size_t i = 0; i < chunk->count; i++) scores[i] = *weft_look_up(chunk, links[i].to, Count);
}

Test(scheduling, a_look_up_sees_all_earlier_writes_and_no_later_one) {
    const weft_unit first = spawn_ring();
    add_system(.name = "before", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = increment_counts);
    add_system(.name = "look", .run = copy_linked_count,
               .node = WEFT_NODE(WEFT_READS(Link), WEFT_WRITES(Score), WEFT_LOOKS_UP(Count)));
    add_system(.name = "after", .node = WEFT_NODE(WEFT_MAY_WRITE(Count)), .run = increment_counts);
    for (size_t frame = 0; frame < 3; frame++) {
        step(1);
        for (size_t i = 0; i < RING; i++)
            check_eq(value_of(first + i, Score), (i + RING / 2) % RING + 2 * frame + 1);
    }
}

static void add_predecessor(weft_chunk *chunk) {
    Count *counts = weft_write(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) {
        const Count *before = weft_look_up(chunk, chunk->units[i] - 1, Count);
        counts[i] += before ? *before : 0;
    }
}

Test(scheduling, a_serial_system_may_look_up_what_it_writes) {
    const weft_unit first = spawn_counted(5000);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WRITES(Count), WEFT_LOOKS_UP(Count)),
                      .run = add_predecessor, .serial = true));
    check_eq(value_of(first + 4999, Count), 4999 * 5000 / 2);
}

static void note_at_the_ends(weft_chunk *chunk) {
    if (chunk->first == 0 || chunk->first + chunk->count == 50000) note_context(chunk);
}

Test(scheduling, own_row_systems_are_fused_into_one_pass) {
    open_world(.threads = 1);
    spawn_counted(50000);
    add_system(.name = "a", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = note_at_the_ends,
               .context = "a");
    add_system(.name = "b", .node = WEFT_NODE(WEFT_READS(Count)), .run = note_at_the_ends,
               .context = "b");
    step(1);
    check_trail("a b a b");
}

static void meet_one_other(weft_chunk *chunk) {
    if (chunk->first == 0) meet(2);
}

Test(scheduling, independent_passes_run_at_the_same_time) {
    spawn_ring();
    add_system(.name = "a", .run = meet_one_other,
               .node = WEFT_NODE(WEFT_WRITES(Count), WEFT_WRITES_RESOURCE(Count)));
    add_system(.name = "b", .run = meet_one_other,
               .node = WEFT_NODE(WEFT_WRITES(Score), WEFT_WRITES_RESOURCE(Score)));
    step(1);
}

Test(scheduling, a_serial_system_runs_beside_a_parallel_one) {
    spawn_ring();
    add_system(.name = "a", .run = meet_one_other, .node = WEFT_NODE(WEFT_WRITES(Count)),
               .serial = true);
    add_system(.name = "b", .run = meet_one_other, .node = WEFT_NODE(WEFT_WRITES(Score)));
    step(1);
}

static void meet_and_count(weft_chunk *chunk) {
    meet(2);
    increment_counts(chunk);
}

Test(scheduling, a_few_hundred_rows_are_shared_out_with_no_grain_given) {
    spawn_counted(512);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WRITES(Count)), .run = meet_and_count));
}

Test(scheduling, one_big_table_and_a_thousand_small_ones_are_shared_out) {
    const weft_unit first = weft_spawn_many(world, 50000, WEFT_DEFAULT(Count));
    for (size_t i = 0; i < 1000; i++)
        weft_spawn_many(world, 3, WEFT_DEFAULT(Count), {numbered_module(i, 0), NULL});
    check_ok(run_once(.node = WEFT_NODE(WEFT_WRITES(Count)), .run = meet_and_count));
    for (size_t i = 0; i < 53000; i++) check_eq(value_of(first + i, Count), 1);
}

static void add_red(weft_chunk *chunk) {
    weft_cmd_add(chunk, chunk->units[0], WEFT_DEFAULT(Red));
}

Test(scheduling, commands_show_in_the_next_phase_and_not_in_their_own) {
    spawn_counted(1);
    add_system(.name = "add", .node = WEFT_NODE(WEFT_WITH(Count)), .run = add_red);
    add_system(.name = "same", .node = WEFT_NODE(WEFT_WITH(Red)), .run = note_context,
               .context = "same", .priority = 1);
    add_system(.name = "next", .node = WEFT_NODE(WEFT_WITH(Red)), .run = note_context,
               .context = "next", .phase = 1);
    step(1);
    check_trail("next");
}

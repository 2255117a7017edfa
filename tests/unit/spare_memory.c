/* Memory that is kept only to save time: it follows use, and never makes anything fail. */
#include "support/fixture.h"

WORLD_SUITE(spare_memory);

static size_t burst;

static void send_burst(weft_chunk *chunk) {
    for (size_t i = 0; i < burst; i++) weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Score));
}

Test(spare_memory, idle_frames_succeed_after_a_busy_one_at_any_distance_from_the_cap) {
    enum { CAP = 2 << 20 };
    size_t failed = 0;
    for (size_t size = 50000; size < 70000; size += 2500) {
        open_world(.threads = 2);
        ledger.limit = ledger.bytes + CAP;
        add_system(.name = "send", .run = send_burst);
        burst = size;
        failed += weft_step(world) == WEFT_NO_MEMORY;
        burst = 0;
        step(3);
        check(weft_spawn_many(world, CAP / 64, WEFT_DEFAULT(Count)));
        ledger.limit = SIZE_MAX;
        close_world();
    }
    check(failed > 0 && failed < 8);
}

static void add_red(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Red));
}

Test(spare_memory, all_that_a_sync_point_kept_is_given_back_before_a_call_fails) {
    enum { UNITS = 40000 };
    spawn_counted(UNITS);
    observe(family_of(WEFT_WITH(Red)), .entered = do_nothing);
    const size_t before = stats().bytes;
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = add_red));
    ledger.limit = ledger.bytes;
    check_fails(weft_spawn_many(world, 1 << 24, WEFT_DEFAULT(Count)), WEFT_NO_MEMORY, "memory");
    ledger.limit = SIZE_MAX;
    /* What is left is the new table, of 16 bytes a row, which may have doubled. */
    check_at_most(stats().bytes - before, 30 * UNITS);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = destroy_rows));
}

static void take_scratch(weft_chunk *chunk) {
    check(weft_scratch(chunk, 600000));
    weft_cmd_destroy(chunk, 12345);
}

Test(spare_memory, pages_follow_use_and_not_the_threads) {
    open_world(.threads = 32);
    add_system(.name = "one chunk", .run = take_scratch);
    const size_t before = stats().bytes;
    step(5);
    check_at_most(stats().bytes - before, 2.25 * (1 << 20));
}

static void run_under_many_names(void) {
    for (size_t i = 0; i < 5000; i++)
        check_ok(weft_run(world, SYSTEM(.name = id_text(i), .run = do_nothing)));
}

Test(spare_memory, the_counts_of_a_frame_of_many_runs_go_by_a_trim_or_by_themselves) {
    add_system(.name = "idle", .run = do_nothing);
    step(1);
    const size_t before = stats().bytes;
    run_under_many_names();
    check(stats().bytes > before + 100000);
    step(1);
    check_ok(weft_world_trim(world));
    check_at_most(stats().bytes, before);

    run_under_many_names();
    step(2);
    check_at_most(stats().bytes, before + 10000);
}

static void draw(weft_chunk *chunk) {
    weft_rng rng = weft_rng_for(chunk, 0);
    *(uint64_t *)chunk->context = weft_rng_next(&rng);
}

Test(spare_memory, a_trim_keeps_the_counts_of_this_frame) {
    uint64_t numbers[2];
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        check_ok(run_once(.run = draw, .context = &numbers[i]));
        check_ok(weft_world_trim(world));
    }
    check(numbers[0] != numbers[1]);
}

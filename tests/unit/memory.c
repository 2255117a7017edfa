/* How much memory a world holds, and when it asks for more. */
#include "support/fixture.h"

WORLD_SUITE(memory);

enum { MILLION = 1 << 20, CROWD = 20000 };

static bool is_chosen(const weft_chunk *chunk, size_t row, uint64_t one_in) {
    return ((chunk->units[row] + chunk->frame * 7919) * 0x9E3779B97F4A7C15U >> 40) % one_in == 0;
}

static void toggle(weft_chunk *chunk) {
    const bool has = weft_chunk_has(chunk, WEFT_TYPE(Score));
    for (size_t i = 0; i < chunk->count; i++) {
        if (!is_chosen(chunk, i, 10)) continue;
        if (has)
            weft_cmd_remove(chunk, chunk->units[i], WEFT_TYPE(Score));
        else
            weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Score));
    }
}

static void churn(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        if (!is_chosen(chunk, i, 10)) continue;
        weft_cmd_destroy(chunk, chunk->units[i]);
        weft_cmd_spawn(chunk, WEFT_DEFAULT(Count));
    }
}

static double overhead_a_unit(void) {
    return (double)stats().bytes / (double)stats().units - sizeof(Count);
}

Test(memory, a_million_units_cost_at_most_48_bytes_each_beyond_their_modules) {
    weft_spawn_many(world, MILLION, WEFT_DEFAULT(Count));
    check_at_most(overhead_a_unit(), 48);
    weft_spawn(world, WEFT_DEFAULT(Count)); /* one past a power of two */
    check_at_most(overhead_a_unit(), 48);
}

static void check_warm_frames_allocate_nothing(void) {
    step(60);
    const size_t allocations = ledger.allocations;
    step(30);
    check_eq(ledger.allocations - allocations, 0);
}

Test(memory, warmed_up_toggling_allocates_nothing) {
    weft_spawn_many(world, CROWD / 2, WEFT_DEFAULT(Count));
    weft_spawn_many(world, CROWD / 2, WEFT_DEFAULT(Count), WEFT_DEFAULT(Score));
    add_system(.name = "toggle", .node = WEFT_NODE(WEFT_WITH(Count)), .run = toggle);
    check_warm_frames_allocate_nothing();
    check(stats().commands_applied > CROWD);
}

Test(memory, warmed_up_churn_allocates_nothing) {
    spawn_counted(CROWD);
    add_system(.name = "churn", .node = WEFT_NODE(WEFT_WITH(Count)), .run = churn, .spawns = true);
    check_warm_frames_allocate_nothing();
    check(stats().commands_applied > CROWD);
}

static void gossip(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        weft_inbox(chunk, chunk->units[i], Score, &count);
        *weft_partial(chunk, Count) += (Count)count;
        if (is_chosen(chunk, i, 4)) weft_send(chunk, chunk->units[i] / 2, WEFT_DEFAULT(Score));
    }
}

Test(memory, warmed_up_messages_and_reductions_allocate_nothing) {
    spawn_counted(CROWD);
    add_system(.name = "gossip", .run = gossip,
               .node = WEFT_NODE(WEFT_WITH(Count), WEFT_RECEIVES(Score), WEFT_REDUCES(Count)));
    check_warm_frames_allocate_nothing();
    check(resource_of(Count) > CROWD / 5);
}

WEFT_STATIC_TAG(Near);

static void drift_and_search(weft_chunk *chunk) {
    Position *at = weft_write(chunk, Position);
    check(weft_scratch(chunk, 1000));
    for (size_t i = 0; i < chunk->count; i++) {
        if (is_chosen(chunk, i, 16)) check(weft_near(chunk, WEFT_TYPE(Near), &at[i], 1, 0).count);
        at[i].x += (float)(chunk->units[i] % 7) * 0.1F;
    }
}

static void run_the_group(weft_world *own, void *context) {
    check_ok(weft_run_group(own, context, 0));
}

Test(memory, a_warmed_up_grid_scratch_and_group_allocate_nothing) {
    weft_rng rng = weft_rng_seeded(1, 0);
    for (int i = 0; i < CROWD / 4; i++) {
        const float x = (float)weft_rng_uniform(&rng) * 50, y = (float)weft_rng_uniform(&rng) * 50;
        weft_spawn(world, WEFT_VALUE(Position, {x, y}));
    }
    check_ok(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Near),
                                                    .position = WEFT_TYPE(Position),
                                                    .kind = WEFT_KIND_F32,
                                                    .dimensions = 2,
                                                    .radius = 1,
                                                    .period = {50, 50}}));
    add_system(.name = "drive", .exclusive = run_the_group, .context = "g");
    add_system(.name = "drift", .node = WEFT_NODE(WEFT_WRITES(Position), WEFT_NEAR(Near)),
               .run = drift_and_search, .group = "g");
    check_warm_frames_allocate_nothing();
}

Test(memory, it_levels_off_as_a_million_units_come_and_go_and_trim_returns_it) {
    const size_t empty = stats().bytes;
    size_t level = 0;
    for (int round = 0; round < 4; round++) {
        weft_spawn_many(world, MILLION, WEFT_DEFAULT(Count));
        if (round == 0) level = stats().bytes;
        check_at_most(stats().bytes, level);
        check_ok(weft_destroy_all(world));
    }
    check_ok(weft_world_trim(world));
    check_at_most(stats().bytes, empty + 65536);
}

Test(memory, trim_returns_what_commands_and_departed_units_held) {
    const size_t empty = stats().bytes;
    const weft_unit survivor = spawn_counted(200000);
    check_ok(weft_add(world, survivor, WEFT_DEFAULT(Red)));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITHOUT(Red)), .run = destroy_rows));
    check_ok(weft_world_trim(world));
    check_at_most(stats().bytes, empty + 65536);
    check_eq(value_of(survivor, Count), 0);
}

Test(memory, four_thousand_emptied_tables_get_no_chunk_and_trim_returns_them) {
    const weft_unit unit = spawn_counted(1);
    add_system(.name = "visit", .node = WEFT_NODE(WEFT_READS(Count)), .run = note_context,
               .context = "chunk");
    step(1);
    const size_t before = stats().bytes;
    for (unsigned set = 1; set < 4096; set++) { /* a Gray code: one tag changes at a time */
        const weft_module *tag = numbered_module((size_t)__builtin_ctz(set), 0);
        check_ok(weft_has(world, unit, tag) ? weft_remove(world, unit, tag)
                                            : weft_add(world, unit, (weft_value){tag, NULL}));
    }
    const size_t held = stats().bytes - before;
    check_at_most(held, 4096 * 2048);
    step(1);
    check_trail("chunk chunk");
    check_ok(weft_world_trim(world));
    check_at_most(stats().bytes - before, (double)held / 10);
    step(1);
    check_trail("chunk");
}

Test(memory, trim_shrinks_a_table_that_is_still_in_use) {
    const size_t empty = stats().bytes;
    const weft_unit first = spawn_counted(100000);
    for (size_t kept = 100000; kept > 10;) {
        for (const size_t fewer = kept / 10; kept > fewer;)
            check_ok(weft_destroy(world, first + --kept));
        check_ok(weft_world_trim(world));
        check_at_most(stats().bytes - empty, 4096 + 250 * kept);
        for (size_t i = 0; i < kept; i++) check_eq(value_of(first + i, Count), i);
    }
}

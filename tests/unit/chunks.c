/* What a callback sees of its chunk. */
#include "support/fixture.h"

#include <string.h>

WORLD_SUITE(chunks);

enum { MOST_ROWS = 40000 };

/* The size of the chunk that begins at each row of a NodeList. */
static size_t chunk_sizes[MOST_ROWS];

static void record_size(weft_chunk *chunk) {
    check(chunk->count > 0 && chunk_sizes[chunk->first] == 0);
    chunk_sizes[chunk->first] = chunk->count;
    for (size_t i = 0; i < chunk->count; i++)
        check_eq(weft_read(chunk, Count)[i], chunk->first + i);
}

/* Checks that the chunks cover the rows of one table, and returns the size of all but the last. */
static size_t check_tiling(size_t rows) {
    const size_t size = chunk_sizes[0];
    check(size == rows || (size & (size - 1)) == 0);
    for (size_t row = 0; row < rows; row += size)
        check_eq(chunk_sizes[row], rows - row < size ? rows - row : size);
    memset(chunk_sizes, 0, sizeof chunk_sizes);
    return size;
}

Test(chunks, they_cover_the_rows_in_a_power_of_two_within_the_grain) {
    spawn_counted(3001);
    const size_t grains[] = {1, 3, 64, 100, 1000, SIZE_MAX};
    for (size_t i = 0; i < LENGTH(grains); i++) {
        check_ok(
            run_once(.node = WEFT_NODE(WEFT_READS(Count)), .run = record_size, .grain = grains[i]));
        check(check_tiling(3001) <= grains[i]);
    }
}

Test(chunks, their_size_depends_neither_on_threads_nor_on_history_nor_on_other_systems) {
    const size_t counts[] = {512, MOST_ROWS};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        open_world(.threads = 1);
        spawn_counted(counts[i]);
        check_ok(run_once(.node = WEFT_NODE(WEFT_READS(Count)), .run = record_size));
        const size_t alone = check_tiling(counts[i]);
        check(alone < counts[i]);

        open_world(.threads = 8);
        weft_spawn_many(world, 200000, WEFT_DEFAULT(Count));
        check_ok(weft_destroy_all(world));
        spawn_counted(counts[i]);
        add_system(.name = "fine", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = do_nothing,
                   .grain = 4);
        add_system(.name = "record", .node = WEFT_NODE(WEFT_READS(Count)), .run = record_size);
        add_system(.name = "coarse", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = do_nothing,
                   .grain = 8192);
        step(1);
        check_eq(check_tiling(counts[i]), alone);
    }
}

static void check_columns(weft_chunk *chunk) {
    const char *bytes = weft_read_raw(chunk, numbered_module(0, 1));
    const char *counts = (const char *)weft_write(chunk, Count);
    check((uintptr_t)bytes % 64 == 0 && (uintptr_t)counts % 64 == 0);
    check(bytes + chunk->count <= counts || counts + chunk->count * sizeof(Count) <= bytes);
    *(atomic_size_t *)chunk->context += chunk->count;
}

Test(chunks, columns_are_aligned_to_64_bytes_and_do_not_overlap) {
    const weft_module *byte = numbered_module(0, 1);
    for (size_t added = 1; added < 50000; added *= 3) {
        weft_spawn_many(world, added, {byte, NULL}, WEFT_DEFAULT(Count));
        atomic_size_t rows = 0;
        check_ok(run_once(.node = WEFT_NODE({byte, WEFT_ACCESS_READ}, WEFT_WRITES(Count)),
                          .run = check_columns, .context = &rows));
        check_eq(rows, stats().units);
    }
}

static void score_from_health(weft_chunk *chunk) {
    const Health *health = weft_read(chunk, Health);
    Score *scores = weft_write(chunk, Score);
    check_eq(health != NULL, weft_chunk_has(chunk, WEFT_TYPE(Health)));
    check_eq(scores != NULL, weft_chunk_has(chunk, WEFT_TYPE(Score)));
    check(weft_read(chunk, Score) == scores);
    for (size_t i = 0; scores && i < chunk->count; i++) scores[i] = health ? health[i] : -1;
}

Test(chunks, an_optional_column_is_null_where_it_is_absent) {
    const weft_unit both = weft_spawn(world, WEFT_DEFAULT(Score), WEFT_DEFAULT(Health));
    const weft_unit one = weft_spawn(world, WEFT_DEFAULT(Score));
    weft_unit_create(world, NULL);
    check_ok(run_once(.node = WEFT_NODE(WEFT_MAY_READ(Health), WEFT_MAY_WRITE(Score)),
                      .run = score_from_health));
    check(value_of(both, Score) == 100 && value_of(one, Score) == -1);
}

static void note_linked_score(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const Score *score = weft_look_up(chunk, weft_read(chunk, Link)[i].to, Score);
        note("%d", score ? (int)*score : -1);
    }
}

Test(chunks, a_look_up_gives_null_for_a_unit_that_is_gone_unborn_or_without_the_module) {
    const weft_unit scored = weft_spawn_many(world, 2, WEFT_VALUE(Score, 5));
    check_ok(weft_destroy(world, scored + 1));
    const weft_unit targets[] = {scored,       scored + 1, spawn_counted(1),
                                 WEFT_NO_UNIT, 9999,       WEFT_EVERYONE};
    for (size_t i = 0; i < LENGTH(targets); i++) weft_spawn(world, WEFT_VALUE(Link, {targets[i]}));
    check_ok(run_once(.node = WEFT_NODE(WEFT_READS(Link), WEFT_LOOKS_UP(Score)),
                      .run = note_linked_score, .serial = true));
    check_trail("5 -1 -1 -1 -1 -1");
    check_eq(heard.count, 0);
}

static void change_everything(weft_chunk *chunk) {
    weft_cmd_rename(chunk, chunk->units[0], "new");
    weft_cmd_remove(chunk, chunk->units[0], WEFT_TYPE(Red));
    weft_cmd_destroy(chunk, chunk->units[0]);
}

static void ask_about_it(weft_chunk *chunk) {
    check(weft_exists(chunk, chunk->units[0]) && !weft_exists(chunk, chunk->units[0] + 1));
    check(weft_chunk_has(chunk, WEFT_TYPE(Red)) && !weft_chunk_has(chunk, WEFT_TYPE(Blue)));
    check(!weft_name_of(chunk, chunk->units[0] + 1));
    note("%s", weft_name_of(chunk, chunk->units[0]));
}

Test(chunks, questions_need_no_declaration_and_answer_as_of_the_last_sync_point) {
    check_ok(weft_rename(world, weft_spawn(world, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red)), "old"));
    add_system(.name = "change", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = change_everything);
    add_system(.name = "ask", .node = WEFT_NODE(WEFT_READS(Count)), .run = ask_about_it);
    step(2);
    check_trail("old");
}

static void use_scratch(weft_chunk *chunk) {
    const size_t sizes[] = {1, 100, 70000, 3, 300000};
    unsigned char *pieces[LENGTH(sizes)];
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        pieces[i] = weft_scratch(chunk, sizes[i]);
        check(pieces[i] && (uintptr_t)pieces[i] % 64 == 0);
        memset(pieces[i], (int)((chunk->first / 64 + i) % 256), sizes[i]);
    }
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        check_eq(pieces[i][0], (chunk->first / 64 + i) % 256);
        check_eq(pieces[i][sizes[i] - 1], pieces[i][0]);
    }
}

Test(chunks, scratch_is_aligned_private_and_reused_after_the_callback) {
    spawn_counted(20000);
    const size_t bytes = stats().bytes;
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = use_scratch, .grain = 64));
    check_at_most(stats().bytes - bytes, 8 << 20);
}

static void add_one(size_t begin, size_t end, void *context) {
    for (size_t i = begin; i < end; i++) ((Count *)context)[i]++;
}

static void loop_over_rows(weft_chunk *chunk) {
    check_ok(weft_parallel_for(weft_world_pool(world), chunk->count, 8, add_one,
                               weft_write(chunk, Count)));
    weft_cmd_add(chunk, chunk->units[0], WEFT_DEFAULT(Red));
}

Test(chunks, a_callback_may_run_a_loop_on_the_worlds_pool) {
    const weft_unit first = spawn_counted(6400);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WRITES(Count)), .run = loop_over_rows, .grain = 64));
    for (size_t i = 0; i < 6400; i++) check_eq(value_of(first + i, Count), i + 1);
    check_eq(count_of(WEFT_WITH(Red)), 100);
}

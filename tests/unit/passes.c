/* Fusing systems into passes, and waves of many passes. */
#include "support/fixture.h"
#include "support/threads.h"

#include <string.h>

WORLD_SUITE(passes);

static size_t count_passes(void) {
    size_t count = 0;
    for (const char *at = printed_schedule(); (at = strstr(at, "  pass ")); at++) count++;
    return count;
}

static void add_pair(size_t writer_grain, size_t reader_grain, void (*write)(weft_chunk *chunk)) {
    add_system(.name = "write", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = write,
               .grain = writer_grain);
    add_system(.name = "read", .node = WEFT_NODE(WEFT_READS(Count)), .run = do_nothing,
               .grain = reader_grain);
}

Test(passes, only_systems_that_cut_their_rows_alike_are_fused) {
    const size_t cases[][3] = {{0, 0, 1}, {4, 4, 1}, {4, 7, 1}, {1, 0, 2}, {0, 1, 2}, {1, 1024, 2}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        open_world(.threads = 2);
        add_pair(cases[i][0], cases[i][1], do_nothing);
        check_eq(count_passes(), cases[i][2]);
    }
}

static void meet_the_other_row(weft_chunk *chunk) {
    check_eq(chunk->count, 1);
    meet(2);
}

Test(passes, a_reader_does_not_put_a_fine_grain_on_one_thread) {
    spawn_counted(2);
    add_pair(1, 0, meet_the_other_row);
    step(1);
}

Test(passes, a_system_that_reduces_is_fused_only_while_that_leaves_a_chunk_for_each_thread) {
    for (unsigned threads = 8; threads <= 9; threads++) {
        open_world(.threads = threads);
        add_system(.name = "write", .node = WEFT_NODE(WEFT_WRITES(Score)), .run = do_nothing);
        add_system(.name = "sum", .node = WEFT_NODE(WEFT_READS(Score), WEFT_REDUCES(Count)),
                   .run = do_nothing);
        check_eq(count_passes(), threads - 7);
    }
}

enum { KINDS = 300 };

static size_t rows_of(size_t kind) {
    return kind % 50 == 0 ? 3000 : kind % 7 == 0 ? 0 : kind;
}

/* Each adds to its own module, and tells the one receiver of its every hundredth row. */
static void count_and_tell(weft_chunk *chunk) {
    const size_t kind = (uintptr_t)chunk->context;
    Count *counts = weft_write_raw(chunk, numbered_module(kind, sizeof(Count)));
    for (size_t i = 0; i < chunk->count; i++) {
        counts[i]++;
        if ((chunk->first + i) % 100 == 0)
            weft_send(chunk, WEFT_EVERYONE,
                      WEFT_VALUE(Score, (Score)(kind << 32 | (chunk->first + i))));
    }
}

static void check_order_of_messages(weft_chunk *chunk) {
    size_t count;
    const Score *scores = weft_inbox(chunk, WEFT_EVERYONE, Score, &count);
    check_eq(count, *(const size_t *)chunk->context);
    for (size_t i = 1; i < count; i++) check(scores[i - 1] < scores[i]);
}

static void add_receiver(size_t *expected) {
    add_system(.name = "receive", .node = WEFT_NODE(WEFT_RECEIVES(Score)),
               .run = check_order_of_messages, .context = expected, .phase = 1);
}

Test(passes, many_of_all_sizes_run_each_row_once_and_record_in_order) {
    const unsigned threads[] = {1, 2, 5, 5};
    for (size_t t = 0; t < LENGTH(threads); t++) {
        open_chaotic_world(threads[t], t == 3);
        size_t messages = 0;
        for (size_t kind = 0; kind < KINDS; kind++) {
            const weft_module *module = numbered_module(kind, sizeof(Count));
            if (rows_of(kind)) weft_spawn_many(world, rows_of(kind), {module, NULL});
            add_system(.name = module->name, .node = {{{module, WEFT_ACCESS_WRITE}}},
                       .run = count_and_tell, .context = (void *)kind, .grain = kind % 3 * 8);
            messages += (rows_of(kind) + 99) / 100;
        }
        add_receiver(&messages);
        step(3);
        for (weft_unit unit = 1; unit <= stats().units; unit++) {
            const weft_module *module;
            check_eq(weft_modules(world, unit, &module, 1), 1);
            check_eq(*(const Count *)weft_peek_raw(world, unit, module), 3);
        }
    }
}

static void meet_once(weft_chunk *chunk) {
    if (chunk->context) meet(2);
}

Test(passes, many_small_ones_are_shared_among_the_threads) {
    for (size_t i = 0; i < 100; i++)
        add_system(.name = id_text(i), .run = meet_once, .context = i % 99 ? NULL : world);
    step(1);
}

/* Each system of a pass keeps a journal open, in a place that it may share with others. */
static void set_and_tell(weft_chunk *chunk) {
    const Score system = (Score)(uintptr_t)chunk->context;
    for (size_t i = 0; i < chunk->count; i++) {
        const Score row = (Score)(chunk->first + i);
        weft_send(chunk, WEFT_EVERYONE, WEFT_VALUE(Score, system << 32 | row));
        if (system <= row % 40) weft_cmd_set(chunk, chunk->units[i], WEFT_VALUE(Health, system));
    }
}

Test(passes, forty_systems_of_one_pass_record_in_order) {
    size_t messages = (size_t)40 * 300;
    for (unsigned threads = 1; threads <= 3; threads += 2) {
        open_chaotic_world(threads, 1);
        const weft_unit first = spawn_counted(300);
        for (size_t i = 0; i < 40; i++)
            add_system(.name = id_text(i), .node = WEFT_NODE(WEFT_WRITES(Count)),
                       .run = set_and_tell, .context = (void *)i, .grain = 16);
        check_eq(count_passes(), 1);
        add_receiver(&messages);
        step(1);
        for (weft_unit row = 0; row < 300; row++) check_eq(value_of(first + row, Health), row % 40);
    }
}

static size_t bytes_for_systems(unsigned threads) {
    open_world(.threads = threads);
    const size_t before = stats().bytes;
    spawn_counted(64);
    for (size_t i = 0; i < 1000; i++)
        add_system(.name = id_text(i), .node = WEFT_NODE(WEFT_WITH(Count)), .run = do_nothing);
    step(2);
    return stats().bytes - before;
}

Test(passes, their_memory_does_not_grow_with_the_threads) {
    check_at_most(bytes_for_systems(16), 1.1 * (double)bytes_for_systems(1));
}

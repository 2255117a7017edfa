/* The calls that do many things at once, beside those that do one. */
#include "support/fixture.h"

WORLD_SUITE(batches);

enum { MOST = 20000 }; /* over two blocks of a table */

/* What `spawn_litter` does. */
static struct litter {
    size_t copies;
    bool by_rows, aims_at_some;
    Count counts[MOST];
    Position positions[MOST];
    weft_unit units[MOST];
} litter;

static void spawn_litter(weft_chunk *chunk) {
    const weft_value columns[] = {{WEFT_TYPE(Position), litter.positions},
                                  WEFT_DEFAULT(Health),
                                  {WEFT_TYPE(Count), litter.counts},
                                  WEFT_DEFAULT(Red)};
    weft_cmd_spawn(chunk, WEFT_VALUE(Position, {0}), columns[1], WEFT_VALUE(Count, -1), columns[3]);
    if (litter.by_rows)
        weft_cmd_spawn_rows(chunk, litter.copies, columns, LENGTH(columns), litter.units);
    for (size_t i = 0; !litter.by_rows && i < litter.copies; i++)
        litter.units[i] =
            weft_cmd_spawn(chunk, WEFT_VALUE(Position, litter.positions[i]), columns[1],
                           WEFT_VALUE(Count, litter.counts[i]), columns[3]);
    weft_cmd_spawn(chunk, WEFT_VALUE(Position, {0}), columns[1], WEFT_VALUE(Count, -2), columns[3]);
    for (size_t i = 0; litter.aims_at_some && i + 1 < litter.copies; i += 7) {
        weft_cmd_destroy(chunk, litter.units[i]);
        weft_cmd_add(chunk, litter.units[i + 1], WEFT_VALUE(Score, 5));
    }
}

static void destroy_a_third(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i += 3) weft_cmd_destroy(chunk, chunk->units[i]);
}

static void count_rows(weft_chunk *chunk) {
    *(size_t *)chunk->context += chunk->count;
}

struct ending {
    uint64_t hash, applied, skipped;
    weft_unit last;
    size_t entered;
};

static struct ending run_litters(bool by_rows, bool observed) {
    static size_t entered;
    entered = 0;
    litter.by_rows = by_rows;
    open_world(.threads = by_rows ? 3 : 1);
    if (observed) observe(family_of(WEFT_WITH(Red)), .entered = count_rows, .context = &entered);
    add_system(.name = "cull", .node = WEFT_NODE(WEFT_WITH(Red)), .run = destroy_a_third);
    add_system(.name = "breed", .run = spawn_litter, .spawns = true);
    step(3);
    return (struct ending){weft_world_hash(world), stats().commands_applied,
                           stats().commands_skipped, litter.units[litter.copies - 1], entered};
}

Test(batches, rows_give_the_same_world_as_single_spawns) {
    static const size_t sizes[] = {1, 16, 17, 1024, 1025, 1041, MOST};
    for (size_t i = 0; i < MOST; i++) {
        litter.counts[i] = (Count)i;
        litter.positions[i] = (Position){(float)i, 1};
    }
    for (size_t i = 0; i < 3 * LENGTH(sizes); i++) {
        litter.copies = sizes[i / 3];
        litter.aims_at_some = i % 3 == 1;
        const struct ending singly = run_litters(false, i % 3 == 2);
        close_world();
        const struct ending by_rows = run_litters(true, i % 3 == 2);
        check(memcmp(&singly, &by_rows, sizeof singly) == 0);
        if (!litter.aims_at_some) check_eq(value_of(by_rows.last, Count), litter.copies - 1);
        close_world();
    }
}

static void spawn_in_each_chunk(weft_chunk *chunk) {
    const weft_value column = {WEFT_TYPE(Score), weft_read(chunk, Count)};
    weft_cmd_spawn_rows(chunk, chunk->count, &column, 1, litter.units + chunk->first);
}

Test(batches, each_chunk_gets_ids_of_its_own) {
    spawn_counted(MOST);
    check_ok(
        run_once(.node = WEFT_NODE(WEFT_READS(Count)), .run = spawn_in_each_chunk, .spawns = true));
    for (size_t i = 0; i < MOST; i++) check_eq(value_of(litter.units[i], Score), i);
}

static void spawn_boxes(weft_chunk *chunk) {
    Box boxes[40];
    for (size_t i = 0; i < LENGTH(boxes); i++) boxes[i] = box((int64_t)i);
    weft_cmd_spawn_rows(chunk, LENGTH(boxes), &(weft_value){WEFT_TYPE(Box), boxes}, 1,
                        litter.units);
}

Test(batches, rows_take_their_values_even_if_they_fail) {
    check_ok(run_once(.run = spawn_boxes, .spawns = true));
    check_eq(*value_of(litter.units[39], Box).number, 39);
    check_fails(run_once(.run = spawn_boxes), WEFT_UNDECLARED, "weft_cmd_spawn_rows", ".spawns");
    check_eq(litter.units[39], WEFT_NO_UNIT);
    check_eq(boxes_alive, 40);
}

static void spawn_columns(weft_chunk *chunk) {
    weft_cmd_spawn_rows(chunk, litter.copies, chunk->context, 2, NULL);
}

static weft_status spawn_from(size_t copies, weft_value *columns) {
    litter.copies = copies;
    return run_once(.run = spawn_columns, .spawns = true, .context = columns);
}

Test(batches, rows_that_cannot_be_spawned_fail_the_frame) {
    weft_value sound[] = {WEFT_DEFAULT(Count), WEFT_DEFAULT(Red)};
    weft_value twice[] = {WEFT_DEFAULT(Count), WEFT_DEFAULT(Count)};
    weft_value blank[] = {WEFT_DEFAULT(Count), {NULL, &litter}};
    check_ok(spawn_from(0, sound));
    check_fails(spawn_from(SIZE_MAX, sound), WEFT_LIMIT, "too many");
    check_fails(spawn_from(100, twice), WEFT_DUPLICATE, "Count", "twice");
    check_fails(spawn_from(100, blank), WEFT_INVALID, "NULL");
    check_fails(spawn_from(100, NULL), WEFT_INVALID, "weft_cmd_spawn_rows", "NULL");
    check_eq(stats().units, 0);
}

static void look_up_both_ways(weft_chunk *chunk) {
    static const void *values[MOST];
    weft_look_up_many(chunk, litter.units, MOST, WEFT_TYPE(Count), values);
    for (size_t i = 0; i < MOST; i++) {
        check(values[i] == weft_look_up(chunk, litter.units[i], Count));
        *(size_t *)chunk->context += values[i] != NULL;
    }
}

Test(batches, many_look_ups_give_what_single_ones_do) {
    const weft_unit first = spawn_counted(MOST / 2);
    for (weft_unit unit = first; unit < first + MOST / 2; unit += 10) {
        check_ok(weft_destroy(world, unit));
        check_ok(weft_remove(world, unit + 1, WEFT_TYPE(Count)));
        check_ok(weft_add(world, unit + 2, WEFT_DEFAULT(Position)));
    }
    for (size_t i = 0; i < MOST; i++) litter.units[i] = i * 7919 % MOST;
    size_t found = 0;
    check_ok(run_once(.node = WEFT_NODE(WEFT_LOOKS_UP(Count)), .run = look_up_both_ways,
                      .context = &found));
    check_eq(found, MOST / 2 * 8 / 10);
}

static void look_up_one(weft_chunk *chunk) {
    weft_look_up_many(chunk, litter.units, 1, WEFT_TYPE(Count), chunk->context);
}

Test(batches, many_look_ups_need_a_declaration_and_room_for_the_results) {
    litter.units[0] = spawn_counted(1);
    const void *value = &litter;
    check_fails(run_once(.run = look_up_one, .context = &value), WEFT_UNDECLARED,
                "WEFT_LOOKS_UP(Count)");
    check(!value);
    check_fails(run_once(.node = WEFT_NODE(WEFT_LOOKS_UP(Count)), .run = look_up_one), WEFT_INVALID,
                "weft_look_up_many", "NULL");
}

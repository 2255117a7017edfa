/* Commands, and what a sync point makes of them. */
#include "support/fixture.h"

WORLD_SUITE(commands);

static weft_unit target, other;

/* Runs a callback once, after making `target`, with Score 1 and Red, and `other`, with nothing. */
static void record(void (*commands)(weft_chunk *chunk)) {
    target = weft_spawn(world, WEFT_VALUE(Score, 1), WEFT_DEFAULT(Red));
    other = weft_unit_create(world, NULL);
    check_ok(run_once(.run = commands, .spawns = true));
    check_eq(heard.count, 0);
}

#define check_tally(applied, skipped) \
    (check_eq(stats().commands_applied, applied), check_eq(stats().commands_skipped, skipped))

static void remove_then_add(weft_chunk *chunk) {
    weft_cmd_remove(chunk, target, WEFT_TYPE(Score));
    weft_cmd_add(chunk, target, WEFT_VALUE(Score, 2));
}

Test(commands, remove_then_add_keeps_the_new_value) {
    record(remove_then_add);
    check_eq(value_of(target, Score), 2);
    check_tally(2, 0);
}

static void add_then_remove(weft_chunk *chunk) {
    weft_cmd_add(chunk, target, WEFT_VALUE(Count, 2));
    weft_cmd_remove(chunk, target, WEFT_TYPE(Count));
}

Test(commands, add_then_remove_leaves_nothing) {
    record(add_then_remove);
    check(!weft_has(world, target, WEFT_TYPE(Count)));
    check_tally(2, 0);
}

static void add_one_and_remove_another(weft_chunk *chunk) {
    weft_cmd_add(chunk, target, WEFT_DEFAULT(Health));
    weft_cmd_remove(chunk, target, WEFT_TYPE(Red));
}

Test(commands, an_add_and_the_removal_of_a_tag_both_happen) {
    record(add_one_and_remove_another);
    check(value_of(target, Health) == 100 && value_of(target, Score) == 1);
    check(!weft_has(world, target, WEFT_TYPE(Red)));
}

static void set_twice_and_add_twice(weft_chunk *chunk) {
    for (Count value = 70; value <= 71; value++) {
        weft_cmd_set(chunk, target, WEFT_VALUE(Count, value));
        weft_cmd_add(chunk, other, WEFT_VALUE(Count, value));
    }
}

Test(commands, the_last_set_and_the_first_add_win) {
    record(set_twice_and_add_twice);
    check(value_of(target, Count) == 71 && value_of(other, Count) == 70);
    check_tally(3, 1);
}

static void attempt_the_impossible(weft_chunk *chunk) {
    weft_cmd_add(chunk, target, WEFT_VALUE(Score, 2));
    weft_cmd_remove(chunk, target, WEFT_TYPE(Blue));
    weft_cmd_remove(chunk, other, WEFT_TYPE(Score));
    const weft_unit absent[] = {WEFT_NO_UNIT, other + 1, other + 100000, UINT64_MAX};
    for (size_t i = 0; i < LENGTH(absent); i++) {
        weft_cmd_set(chunk, absent[i], WEFT_DEFAULT(Score));
        weft_cmd_rename(chunk, absent[i], "ghost");
        weft_cmd_destroy(chunk, absent[i]);
    }
}

Test(commands, those_that_would_fail_are_skipped_and_counted_but_not_logged) {
    record(attempt_the_impossible);
    check(value_of(target, Score) == 1 && stats().units == 2 && !weft_find(world, "ghost"));
    check_tally(0, 15);
}

static void add_a_handle(weft_chunk *chunk) {
    weft_cmd_add(chunk, chunk->units[0], WEFT_VALUE(Handle, box(1)));
}

Test(commands, an_add_to_a_unit_that_an_earlier_system_destroyed_is_skipped) {
    spawn_counted(1);
    add_system(.name = "destroy", .node = WEFT_NODE(WEFT_WITH(Count)), .run = destroy_rows);
    add_system(.name = "add", .node = WEFT_NODE(WEFT_WITH(Count)), .run = add_a_handle);
    step(1);
    check(stats().units == 0 && boxes_alive == 0);
    check_tally(1, 1);
}

static void launch(weft_chunk *chunk) {
    Link *links = weft_write(chunk, Link);
    for (size_t i = 0; i < chunk->count; i++) {
        links[i].to = weft_cmd_spawn(chunk, WEFT_VALUE(Link, {chunk->units[i]}));
        weft_cmd_add(chunk, links[i].to, WEFT_VALUE(Score, 9));
        check(!weft_exists(chunk, links[i].to) && !weft_look_up(chunk, links[i].to, Score));
    }
}

Test(commands, a_launcher_and_its_missile_may_store_each_others_ids_at_once) {
    const weft_unit first = weft_spawn_many(world, 2000, WEFT_DEFAULT(Link));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WRITES(Link), WEFT_LOOKS_UP(Score)), .run = launch,
                      .spawns = true));
    for (weft_unit launcher = first; launcher < first + 2000; launcher++) {
        const weft_unit missile = value_of(launcher, Link).to;
        check(value_of(missile, Link).to == launcher && value_of(missile, Score) == 9);
    }
}

static void spawn_twenty(weft_chunk *chunk) {
    for (weft_unit k = 0; k < 20; k++)
        check_eq(weft_cmd_spawn(chunk, WEFT_DEFAULT(Red)),
                 other + 1 + k / 8 * 8 * 5 + 8 * (chunk->first / 2) + k % 8);
}

Test(commands, spawned_ids_follow_the_chunk_and_not_the_timing) {
    other = spawn_counted(8) + 7;
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = spawn_twenty, .grain = 2,
                      .spawns = true));
    check_eq(stats().units, 88);
    check(weft_unit_create(world, NULL) > other + 1 + 80 + 24 + 3);
}

static void compete(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const Score bid = *(const Score *)chunk->context + (Score)(chunk->first + i);
        weft_cmd_set(chunk, target, WEFT_VALUE(Score, bid));
        weft_cmd_add(chunk, target, WEFT_VALUE(Health, bid));
        weft_cmd_rename(chunk, chunk->units[i], "winner");
    }
}

Test(commands, the_order_is_system_then_chunk_then_recording) {
    const weft_unit first = spawn_counted(5000);
    target = weft_unit_create(world, NULL);
    const weft_node node = WEFT_NODE(WEFT_READS(Count));
    add_system(.name = "late", .node = node, .run = compete, .context = &(Score){20000},
               .priority = 1);
    add_system(.name = "early", .node = node, .run = compete, .context = &(Score){10000},
               .grain = 8);
    step(1);
    check(value_of(target, Score) == 24999 && value_of(target, Health) == 10000);
    check_eq(weft_find(world, "winner"), first);
    check_tally(10000 + 1 + 2, 9999 + 9998);
}

static void pass_a_name_on(weft_chunk *chunk) {
    char name[] = "crown";
    weft_cmd_rename(chunk, target, name);
    weft_cmd_rename(chunk, other, name); /* taken */
    weft_cmd_destroy(chunk, target);
    const weft_unit heir = weft_cmd_spawn(chunk, WEFT_DEFAULT(Blue));
    weft_cmd_rename(chunk, heir, name);
    weft_cmd_rename(chunk, other, name); /* taken */
    weft_cmd_rename(chunk, heir, NULL);
    weft_cmd_rename(chunk, other, name);
    weft_cmd_rename(chunk, heir, "exile");
    name[0] = '?';
}

Test(commands, a_name_is_free_from_the_command_that_gives_it_up) {
    record(pass_a_name_on);
    check_eq(weft_find(world, "crown"), other);
    check(weft_has(world, weft_find(world, "exile"), WEFT_TYPE(Blue)));
    check_tally(7, 2);
}

static void spawn_child(weft_chunk *chunk) {
    const Count *counts = weft_read(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_spawn(chunk, WEFT_VALUE(Score, counts[i]));
}

static uint64_t hash_with_children(unsigned threads) {
    open_chaotic_world(threads, threads > 2);
    spawn_counted(10000);
    check_ok(run_once(.node = WEFT_NODE(WEFT_READS(Count)), .run = spawn_child, .spawns = true));
    weft_family *children = family_of(WEFT_READS(Score));
    check_eq(weft_family_count(children), 10000);
    for (weft_chunk chunk = {0}; weft_family_next(children, &chunk);)
        for (size_t i = 0; i < chunk.count; i++)
            check_eq(weft_read(&chunk, Score)[i], chunk.first + i);
    return weft_world_hash(world);
}

Test(commands, ten_thousand_children_get_the_same_ids_order_and_values_at_any_thread_count) {
    const uint64_t expected = hash_with_children(1);
    check_eq(hash_with_children(2), expected);
    check_eq(hash_with_children(7), expected);
    check_eq(hash_with_children(16), expected);
}

static void sort_into_tables(weft_chunk *chunk) {
    const Count *counts = weft_read(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        if (counts[i] % 2) weft_cmd_add(chunk, unit, WEFT_VALUE(Score, -counts[i]));
        if (counts[i] % 3) weft_cmd_remove(chunk, unit, WEFT_TYPE(Red));
        if (counts[i] % 3 == 0) weft_cmd_add(chunk, unit, WEFT_DEFAULT(Red));
        if (counts[i] % 7 == 0) weft_cmd_destroy(chunk, unit);
    }
}

Test(commands, rows_that_cross_between_tables_keep_their_values) {
    const weft_unit first = spawn_counted(60000);
    for (size_t i = 0; i < 60000; i += 5) check_ok(weft_add(world, first + i, WEFT_DEFAULT(Red)));
    check_ok(run_once(.node = WEFT_NODE(WEFT_READS(Count)), .run = sort_into_tables));
    for (size_t i = 0; i < 60000; i++) {
        check_eq(weft_alive(world, first + i), i % 7 != 0);
        if (i % 7 == 0) continue;
        check_eq(value_of(first + i, Count), i);
        check_eq(weft_has(world, first + i, WEFT_TYPE(Red)), i % 3 == 0);
        if (i % 2) check_eq(value_of(first + i, Score), -(Score)i);
    }
}

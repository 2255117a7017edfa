/* Families and their NodeLists. */
#include "support/fixture.h"

WORLD_SUITE(families);

/* Notes each member's Count, in NodeList order. */
static void note_members(weft_family *family) {
    size_t rows = 0;
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk); rows += chunk.count) {
        check(chunk.count > 0 && chunk.first == rows);
        for (size_t i = 0; i < chunk.count; i++) note("%d", (int)weft_read(&chunk, Count)[i]);
    }
    check_eq(rows, weft_family_count(family));
}

Test(families, terms_select_units) {
    weft_unit_create(world, NULL);
    weft_spawn_many(world, 2, WEFT_DEFAULT(Count));
    weft_spawn_many(world, 4, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red));
    weft_spawn_many(world, 8, WEFT_DEFAULT(Score), WEFT_DEFAULT(Red));
    check_eq(weft_family_count(weft_family_get(world, NULL)), 15);
    check_eq(count_of(WEFT_READS(Count)), 6);
    check_eq(count_of(WEFT_WRITES(Count), WEFT_WITH(Red)), 4);
    check_eq(count_of(WEFT_READS(Count), WEFT_WITHOUT(Red)), 2);
    check_eq(count_of(WEFT_WITHOUT(Red)), 3);
    check_eq(count_of(WEFT_WITH(Red), WEFT_MAY_READ(Count), WEFT_MAY_WRITE(Score)), 12);
    check_eq(count_of(WEFT_WITH(Blue)), 0);
}

Test(families, node_types_that_select_the_same_units_share_one) {
    weft_family *family = family_of(WEFT_READS(Count), WEFT_WITH(Red));
    check(family == family_of(WEFT_WITH(Red), WEFT_WRITES(Count), WEFT_MAY_READ(Score)));
    check(family == family_of(WEFT_WITH(Count), WEFT_WITH(Red), WEFT_LOOKS_UP(Score)));
    check(family != family_of(WEFT_READS(Count), WEFT_WITHOUT(Red)));
    check(weft_family_get(world, NULL) == family_of(WEFT_MAY_READ(Count)));
}

Test(families, membership_and_the_version_follow_changes) {
    weft_family *family = family_of(WEFT_READS(Count), WEFT_WITHOUT(Red));
    const weft_unit first = spawn_counted(3);
    uint64_t version = weft_family_version(family);
    *weft_get(world, first, Count) = 9;
    weft_spawn(world, WEFT_DEFAULT(Score));
    step(1);
    check_eq(weft_family_version(family), version);

    check_ok(weft_add(world, first, WEFT_DEFAULT(Blue))); /* the same members, in another order */
    check(weft_family_count(family) == 3 && weft_family_version(family) != version);
    version = weft_family_version(family);
    check_ok(weft_add(world, first + 1, WEFT_DEFAULT(Red)));
    check(weft_family_count(family) == 2 && weft_family_version(family) != version);
    version = weft_family_version(family);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Blue)), .run = destroy_rows));
    check(weft_family_count(family) == 1 && weft_family_version(family) != version);
}

Test(families, tables_are_listed_by_their_module_names_and_rows_as_they_came) {
    weft_family *family = family_of(WEFT_READS(Count));
    weft_spawn(world, WEFT_VALUE(Count, 6), WEFT_DEFAULT(Score));
    weft_spawn(world, WEFT_VALUE(Count, 4), WEFT_DEFAULT(Red));
    weft_spawn(world, WEFT_VALUE(Count, 2));
    weft_spawn(world, WEFT_VALUE(Count, 5), WEFT_DEFAULT(Red));
    weft_spawn(world, WEFT_VALUE(Count, 1), WEFT_DEFAULT(Red), WEFT_DEFAULT(Blue));
    weft_spawn(world, WEFT_VALUE(Count, 3));
    note_members(family);
    check_trail("1 2 3 4 5 6");
    check_ok(weft_world_trim(world));
    note_members(family);
    check_trail("1 2 3 4 5 6");
}

Test(families, a_loop_may_write_any_column_of_a_large_family) {
    const weft_unit first = weft_spawn_many(world, 100000, WEFT_DEFAULT(Red), WEFT_DEFAULT(Score));
    weft_family *family = family_of(WEFT_WITH(Red));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        check(weft_chunk_has(&chunk, WEFT_TYPE(Score)) && !weft_read(&chunk, Count));
        Score *scores = weft_write(&chunk, Score);
        for (size_t i = 0; i < chunk.count; i++) scores[i] = (Score)(chunk.first + i);
    }
    for (size_t i = 0; i < 100000; i++) check_eq(value_of(first + i, Score), i);
    check_eq(heard.count, 0);
}

Test(families, loops_nest_and_allow_changes_of_value) {
    const weft_unit first = spawn_counted(2);
    weft_spawn(world, WEFT_VALUE(Count, 2), WEFT_DEFAULT(Red));
    weft_family *family = family_of(WEFT_READS(Count));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        note_members(family);
        check_ok(weft_set(world, first, WEFT_VALUE(Count, 7)));
    }
    check_trail("0 1 2 7 1 2");
    check_eq(heard.count, 0);
}

Test(families, a_structural_change_ends_a_loop) {
    spawn_counted(2);
    weft_spawn(world, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red));
    weft_family *family = family_of(WEFT_READS(Count));
    weft_chunk chunk = {0};
    check(weft_family_next(family, &chunk));
    check_ok(weft_destroy(world, chunk.units[0]));
    check_refused(weft_read(&chunk, Count), WEFT_BUSY, "structural");
    check_refused(weft_family_next(family, &chunk), WEFT_BUSY, "weft_run");
}

Test(families, a_loop_takes_no_commands) {
    const weft_unit unit = spawn_counted(1);
    weft_chunk chunk = {0};
    check(weft_family_next(family_of(WEFT_READS(Count)), &chunk));
    weft_cmd_destroy(&chunk, unit);
    weft_cmd_add(&chunk, unit, WEFT_VALUE(Handle, box(1)));
    weft_send(&chunk, unit, WEFT_DEFAULT(Score));
    check(!weft_cmd_spawn(&chunk, WEFT_DEFAULT(Red)));
    check_mentions(heard.text, "weft_run");
    check(!weft_scratch(&chunk, 8));
    check(heard.count == 5 && boxes_alive == 0);
    step(1);
    check(weft_alive(world, unit) && stats().units == 1);
}

Test(families, contradictory_and_malformed_terms_are_refused) {
    check_refused(family_of(WEFT_WITH(Red), WEFT_WITHOUT(Red)), WEFT_INVALID, "Red");
    check_refused(family_of(WEFT_WITHOUT(Score), WEFT_WRITES(Score)), WEFT_INVALID, "Score");
    check_refused(family_of(WEFT_MAY_READ(Score), WEFT_WITHOUT(Score)), WEFT_INVALID, "Score");
    check_refused(family_of({NULL, WEFT_ACCESS_READ}), WEFT_INVALID, "term 0", "module");
    check_refused(family_of({WEFT_TYPE(Score), (weft_access)99}), WEFT_INVALID, "term 0", "access");
}

Test(families, a_node_type_may_use_every_term) {
    weft_node node;
    weft_value values[WEFT_MAX_TERMS];
    for (size_t i = 0; i < WEFT_MAX_TERMS; i++) {
        values[i] = (weft_value){numbered_module(i, 4), NULL};
        node.terms[i] = (weft_term){values[i].module, WEFT_ACCESS_WRITE};
    }
    weft_spawn_values(world, 1, values, WEFT_MAX_TERMS);
    weft_spawn_values(world, 1, values, WEFT_MAX_TERMS - 1);
    check_eq(weft_family_count(weft_family_get(world, &node)), 1);
    check_ok(run_once(.node = node, .run = note_context, .context = "ran"));
    check_trail("ran");
}

Test(families, a_chunk_from_another_worlds_loop_is_refused) {
    spawn_counted(1);
    weft_chunk chunk = {0};
    check(weft_family_next(weft_family_get(world, NULL), &chunk));
    open_world(.threads = 1);
    check_refused(weft_family_next(weft_family_get(world, NULL), &chunk), WEFT_INVALID, "{0}");
}

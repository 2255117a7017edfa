/* Immediate calls on units. */
#include "support/fixture.h"

WORLD_SUITE(units);

Test(units, a_created_unit_is_alive_and_has_nothing) {
    const weft_unit unit = weft_unit_create(world, NULL);
    check(weft_alive(world, unit));
    check(!weft_alive(world, WEFT_NO_UNIT) && !weft_alive(world, unit + 1));
    check(!weft_alive(world, WEFT_EVERYONE));
    check_eq(weft_modules(world, unit, NULL, 0), 0);
}

Test(units, spawning_copies_values_and_defaults) {
    Position at = {1, 2};
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Position, at), WEFT_DEFAULT(Health),
                                      WEFT_DEFAULT(Score), WEFT_DEFAULT(Red));
    check(value_of(unit, Position).x == 1 && value_of(unit, Position).y == 2);
    check_eq(value_of(unit, Health), 100);
    check_eq(value_of(unit, Score), 0);
    check(weft_has(world, unit, WEFT_TYPE(Red)) && !weft_has(world, unit, WEFT_TYPE(Blue)));
}

Test(units, many_are_spawned_with_consecutive_ids) {
    const weft_unit first = weft_spawn_many(world, 100000, WEFT_VALUE(Score, 7));
    for (weft_unit unit = first; unit < first + 100000; unit++) check_eq(value_of(unit, Score), 7);
    check_eq(weft_unit_create(world, NULL), first + 100000);
}

Test(units, clones_have_the_values_but_not_the_name) {
    const weft_unit original = weft_spawn(world, WEFT_VALUE(Score, 7), WEFT_DEFAULT(Red));
    check_ok(weft_rename(world, original, "original"));
    const weft_unit first = weft_clone(world, original, 50000);
    for (weft_unit unit = first; unit < first + 50000; unit++) check_eq(value_of(unit, Score), 7);
    check(!weft_name(world, first));
    check_eq(count_of(WEFT_WITH(Red)), 50001);
}

Test(units, a_value_may_be_copied_from_the_table_that_it_goes_into) {
    const weft_unit model = weft_spawn(world, WEFT_VALUE(Score, 7));
    for (int i = 0; i < 300; i++) {
        const weft_value score = {WEFT_TYPE(Score), weft_peek(world, model, Score)};
        const weft_unit copy = i % 2 ? weft_spawn(world, score) : weft_unit_create(world, NULL);
        if (i % 2 == 0) check_ok(weft_add(world, copy, score));
        check_eq(value_of(copy, Score), 7);
    }
}

Test(units, a_value_may_be_copied_from_the_unit_that_gains_it) {
    const weft_unit first = spawn_counted(300);
    for (weft_unit unit = first; unit < first + 300; unit++) {
        check_ok(weft_add(world, unit, (weft_value){WEFT_TYPE(Score), &value_of(unit, Count)}));
        check_ok(weft_set(world, unit, (weft_value){WEFT_TYPE(Score), &value_of(unit, Score)}));
        check_eq(value_of(unit, Score), unit - first);
    }
}

Test(units, ids_are_never_reused) {
    const weft_unit first = weft_unit_create(world, NULL);
    check_ok(weft_destroy(world, first));
    const weft_unit second = weft_unit_create(world, NULL);
    check_ok(weft_destroy_all(world));
    check_ok(weft_world_trim(world));
    check(first < second && second < weft_unit_create(world, NULL));
    check(!weft_alive(world, first) && !weft_alive(world, second));
}

Test(units, old_units_are_still_found_after_many_have_come_and_gone) {
    weft_unit kept[200];
    for (size_t round = 0; round < LENGTH(kept); round++) {
        kept[round] = weft_spawn_many(world, 256, WEFT_VALUE(Score, (Score)round));
        for (size_t i = 1; i < 256; i++) check_ok(weft_destroy(world, kept[round] + i));
    }
    for (size_t round = 0; round < LENGTH(kept); round++) {
        check_eq(value_of(kept[round], Score), round);
        check(!weft_alive(world, kept[round] + 1));
    }
}

Test(units, adding_and_removing_keep_every_other_value) {
    const weft_unit first = spawn_counted(1000);
    for (size_t i = 0; i < 1000; i += 2) check_ok(weft_add(world, first + i, WEFT_DEFAULT(Health)));
    for (size_t i = 0; i < 1000; i += 6) check_ok(weft_remove(world, first + i, WEFT_TYPE(Health)));
    for (size_t i = 0; i < 1000; i += 5) check_ok(weft_destroy(world, first + i));
    for (size_t i = 0; i < 1000; i++) {
        check_eq(weft_alive(world, first + i), i % 5 != 0);
        check_eq(weft_has(world, first + i, WEFT_TYPE(Health)), i % 5 && i % 2 == 0 && i % 6);
        if (i % 5) check_eq(value_of(first + i, Count), i);
    }
}

Test(units, set_adds_or_replaces) {
    const weft_unit unit = weft_unit_create(world, NULL);
    check_ok(weft_set(world, unit, WEFT_VALUE(Health, 1)));
    check_eq(value_of(unit, Health), 1);
    check_ok(weft_set(world, unit, WEFT_DEFAULT(Health)));
    check_eq(value_of(unit, Health), 100);
    *weft_get(world, unit, Health) = 3;
    check_eq(value_of(unit, Health), 3);
}

Test(units, a_unit_lists_its_modules_by_name) {
    const weft_unit unit =
        weft_spawn(world, WEFT_DEFAULT(Score), WEFT_DEFAULT(Blue), WEFT_DEFAULT(Health));
    const weft_module *held[3] = {0};
    check_eq(weft_modules(world, unit, held, 2), 3);
    check(held[0] == WEFT_TYPE(Blue) && held[1] == WEFT_TYPE(Health) && !held[2]);
}

Test(units, destroy_all_leaves_systems_and_resources) {
    spawn_counted(100);
    weft_unit_create(world, "named");
    check_ok(weft_resource_set(world, WEFT_VALUE(Score, 4)));
    add_system(.name = "s", .run = note_context, .context = "ran");
    check_ok(weft_destroy_all(world));
    check(stats().units == 0 && count_of(WEFT_WITH(Count)) == 0 && !weft_find(world, "named"));
    check_eq(resource_of(Score), 4);
    step(1);
    check_trail("ran");
}

Test(units, a_second_add_and_an_absent_module_are_refused) {
    const weft_unit unit = spawn_counted(50) + 41;
    check_ok(weft_add(world, unit, WEFT_VALUE(Score, 1)));
    check_refused(weft_add(world, unit, WEFT_VALUE(Score, 2)), WEFT_DUPLICATE, "unit 42", "Score",
                  "weft_set");
    check_refused(weft_remove(world, unit, WEFT_TYPE(Red)), WEFT_NOT_FOUND, "unit 42", "Red");
    check_refused(weft_spawn(world, WEFT_DEFAULT(Score), WEFT_DEFAULT(Red), WEFT_DEFAULT(Score)),
                  WEFT_DUPLICATE, "Score");
}

Test(units, dead_and_unborn_units_are_refused) {
    const weft_unit dead = spawn_counted(50) + 42;
    check_ok(weft_destroy(world, dead));
    const weft_unit absent[] = {dead, WEFT_NO_UNIT, 777, dead + (UINT64_C(1) << 32), UINT64_MAX};
    for (size_t i = 0; i < LENGTH(absent); i++) {
        const weft_unit unit = absent[i];
        const char *id = unit ? id_text(unit) : "WEFT_NO_UNIT";
        check_refused(weft_destroy(world, unit), WEFT_NOT_FOUND, id);
        check_refused(weft_add(world, unit, WEFT_DEFAULT(Red)), WEFT_NOT_FOUND, id);
        check_refused(weft_set(world, unit, WEFT_DEFAULT(Count)), WEFT_NOT_FOUND, id);
        check_refused(weft_remove(world, unit, WEFT_TYPE(Count)), WEFT_NOT_FOUND, id);
        check_refused(weft_rename(world, unit, "x"), WEFT_NOT_FOUND, id);
        check_refused(weft_clone(world, unit, 1), WEFT_NOT_FOUND, id);
        check(!weft_get(world, unit, Count) && !weft_name(world, unit));
        check_eq(weft_modules(world, unit, NULL, 0), 0);
    }
}

Test(units, missing_arguments_are_refused) {
    const weft_unit unit = spawn_counted(1);
    const weft_value nothing = {0};
    check_refused(weft_spawn(world, nothing), WEFT_INVALID, "module", "NULL");
    check_refused(weft_spawn_values(world, 1, NULL, 2), WEFT_INVALID, "values", "NULL");
    check_refused(weft_add(world, unit, nothing), WEFT_INVALID, "module", "NULL");
    check_refused(weft_set(world, unit, nothing), WEFT_INVALID, "module", "NULL");
    check_refused(weft_remove(world, unit, NULL), WEFT_INVALID, "module", "NULL");
    check_refused(weft_get_raw(world, unit, NULL), WEFT_INVALID, "module", "NULL");
    check_refused(weft_has(world, unit, NULL), WEFT_INVALID, "module", "NULL");

    check_refused(weft_spawn_many(world, 0, WEFT_DEFAULT(Red)), WEFT_INVALID, "copies");
    check_refused(weft_clone(world, unit, 0), WEFT_INVALID, "copies");
}

static void swap_red_for_blue(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        weft_cmd_remove(chunk, chunk->units[i], WEFT_TYPE(Red));
        weft_cmd_add(chunk, weft_cmd_spawn_values(chunk, NULL, 0), WEFT_DEFAULT(Blue));
        weft_cmd_spawn_values(chunk, NULL, 0);
    }
}

/* The fixture's allocator fails a test that asks it for zero bytes. */
Test(units, those_with_only_tags_or_nothing_take_every_path) {
    const weft_unit bare = weft_spawn_values(world, 100, NULL, 0);
    check(weft_clone(world, bare, 100));
    check(weft_clone(world, weft_spawn_many(world, 99, WEFT_DEFAULT(Red)), 1));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Red)), .run = swap_red_for_blue, .spawns = true));
    weft_snapshot *snapshot = weft_snapshot_take(world);
    check_ok(weft_destroy_all(world));
    check_ok(weft_world_trim(world));
    check_ok(weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
    check_eq(count_of(WEFT_WITH(Blue)), 100);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITHOUT(Blue)), .run = destroy_rows));
    check_eq(stats().units, 100);
}

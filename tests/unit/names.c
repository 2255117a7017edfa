/* Units' names. */
#include "support/fixture.h"

WORLD_SUITE(names);

Test(names, a_name_is_copied_and_follows_its_unit_between_tables) {
    char name[] = "u1";
    const weft_unit unit = weft_unit_create(world, name);
    name[1] = '2';
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Score)));
    check_eq(weft_find(world, "u1"), unit);
    check_text(weft_name(world, unit), "u1");
    check(!weft_find(world, "u2") && !weft_find(world, "U1") && !weft_find(world, "u"));
}

Test(names, renaming_clearing_and_destroying_free_the_name) {
    const weft_unit unit = weft_unit_create(world, "a");
    check_ok(weft_rename(world, unit, "b"));
    check(weft_unit_create(world, "a"));
    check_ok(weft_rename(world, unit, NULL));
    check(!weft_name(world, unit));
    check_ok(weft_rename(world, unit, NULL));
    check_ok(weft_destroy(world, weft_unit_create(world, "b")));
    check(!weft_find(world, "b") && weft_unit_create(world, "b"));
}

Test(names, a_unit_may_take_its_own_name_or_a_part_of_it) {
    const weft_unit unit = weft_unit_create(world, "old hero");
    check_ok(weft_rename(world, unit, weft_name(world, unit)));
    check_ok(weft_rename(world, unit, weft_name(world, unit) + 4));
    check_eq(weft_find(world, "hero"), unit);
}

Test(names, taken_empty_and_overlong_names_are_refused) {
    weft_unit_create(world, "taken");
    const weft_unit unit = weft_unit_create(world, name_of_length(WEFT_MAX_NAME));
    check_eq(weft_find(world, name_of_length(WEFT_MAX_NAME)), unit);
    check_refused(weft_unit_create(world, "taken"), WEFT_DUPLICATE, "taken");
    check_refused(weft_rename(world, unit, "taken"), WEFT_DUPLICATE, "taken");
    check_refused(weft_unit_create(world, ""), WEFT_INVALID, "empty");
    check_refused(weft_rename(world, unit, ""), WEFT_INVALID, "empty");
    check_refused(weft_unit_create(world, name_of_length(256)), WEFT_LIMIT, "255");
    check_refused(weft_rename(world, unit, name_of_length(4000)), WEFT_LIMIT, "255");
    check_refused(weft_find(world, NULL), WEFT_INVALID, "NULL");
}

Test(names, thousands_are_found_after_others_are_destroyed) {
    const weft_unit first = spawn_counted(20000), end = first + 20000;
    for (weft_unit unit = first; unit < end; unit++)
        check_ok(weft_rename(world, unit, id_text(unit)));
    const char *held = weft_name(world, first + 1);
    for (weft_unit unit = first; unit < end; unit += 3) check_ok(weft_destroy(world, unit));
    check_ok(weft_world_trim(world));
    for (weft_unit unit = first; unit < end; unit++)
        check_eq(weft_find(world, id_text(unit)), (unit - first) % 3 ? unit : WEFT_NO_UNIT);
    check_text(held, id_text(first + 1));
}

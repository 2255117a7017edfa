/* Observers of units that join and leave a family. */
#include "support/fixture.h"
#include "support/threads.h"

WORLD_SUITE(observers);

static void note_counts(const weft_chunk *chunk, char sign) {
    check(on_test_thread());
    const char *who = chunk->context ? chunk->context : "";
    for (size_t i = 0; i < chunk->count; i++)
        note("%s%c%d", who, sign, (int)weft_read(chunk, Count)[i]);
}

static void note_entered(weft_chunk *chunk) {
    note_counts(chunk, '+');
}

static void note_left(weft_chunk *chunk) {
    note_counts(chunk, '-');
}

static weft_observer *watch(weft_family *family, char *who) {
    return observe(family, .entered = note_entered, .left = note_left, .context = who);
}

Test(observers, they_hear_of_each_immediate_change_of_membership) {
    watch(family_of(WEFT_WITH(Count), WEFT_WITHOUT(Red)), NULL);
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Count, 1));
    check_trail("+1");
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Blue)));
    check_ok(weft_set(world, unit, WEFT_VALUE(Count, 2)));
    check_trail("");
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Red)));
    check_ok(weft_remove(world, unit, WEFT_TYPE(Red)));
    check_trail("-2 +2");
    const weft_unit clone = weft_clone(world, unit, 3);
    check_trail("+2 +2 +2");
    check_ok(weft_remove(world, unit, WEFT_TYPE(Count)));
    check_ok(weft_destroy(world, clone));
    check_trail("-2 -2");
    check_ok(weft_destroy_all(world));
    check_trail("-2 -2");
}

Test(observers, members_enter_when_one_is_added_and_leave_with_the_world) {
    spawn_counted(3);
    watch(family_of(WEFT_WITH(Count)), NULL);
    check_trail("+0 +1 +2");
    close_world();
    check_trail("-0 -1 -2");
}

Test(observers, they_run_in_order_of_addition_until_removed) {
    watch(family_of(WEFT_WITH(Count), WEFT_WITH(Red)), "a");
    weft_observer *second = watch(family_of(WEFT_WITH(Count)), "b");
    watch(family_of(WEFT_WITH(Count), WEFT_WITH(Red)), "c");
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Count, 1), WEFT_DEFAULT(Red));
    check_trail("a+1 b+1 c+1");
    check_ok(weft_observer_remove(second));
    check_ok(weft_destroy(world, unit));
    check_trail("a-1 c-1");
}

static void come_and_go(weft_chunk *chunk) {
    const weft_unit first = chunk->units[0];
    weft_cmd_destroy(chunk, weft_cmd_spawn(chunk, WEFT_VALUE(Count, 50)));
    weft_cmd_remove(chunk, first, WEFT_TYPE(Count));
    weft_cmd_add(chunk, first, WEFT_VALUE(Count, 60));
    weft_cmd_set(chunk, first + 1, WEFT_VALUE(Count, 70));
    weft_cmd_destroy(chunk, first + 1);
    weft_cmd_set(chunk, weft_cmd_spawn(chunk, WEFT_VALUE(Count, 80)), WEFT_VALUE(Count, 81));
}

Test(observers, they_hear_only_the_net_change_of_a_sync_point) {
    spawn_counted(2);
    watch(family_of(WEFT_WITH(Count)), NULL);
    check_trail("+0 +1");
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = come_and_go, .spawns = true,
                      .grain = 64));
    check_trail("-1 +81");
}

static void destroy_twice_and_spawn_two(weft_chunk *chunk) {
    destroy_rows(chunk);
    destroy_rows(chunk);
    weft_unit *born = chunk->context;
    for (int i = 0; i < 2; i++) born[i] = weft_cmd_spawn(chunk, WEFT_VALUE(Count, 8 + i));
}

Test(observers, a_unit_that_is_destroyed_twice_leaves_once) {
    const weft_unit old = weft_spawn(world, WEFT_VALUE(Count, 1), WEFT_VALUE(Handle, box(1)));
    watch(family_of(WEFT_WITH(Count)), NULL);
    weft_unit born[2];
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = destroy_twice_and_spawn_two,
                      .context = born, .spawns = true));
    check_trail("+1 -1 +8 +9");
    check(boxes_alive == 0 && !weft_alive(world, old) && stats().units == 2);
    check(born[0] != born[1] && born[0] != old && born[1] != old);
}

static void spawn_blue(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_spawn(chunk, WEFT_DEFAULT(Blue));
}

static void spawn_red(weft_chunk *chunk) {
    weft_cmd_spawn(chunk, WEFT_DEFAULT(Red));
}

Test(observers, what_they_spawn_is_there_before_the_next_phase) {
    observe(family_of(WEFT_WITH(Red)), .entered = spawn_blue);
    add_system(.name = "spawn", .run = spawn_red, .spawns = true);
    add_system(.name = "see", .node = WEFT_NODE(WEFT_WITH(Blue)), .run = note_context,
               .context = "blue", .phase = 1);
    step(1);
    check_trail("blue");
    const weft_unit first = weft_spawn_many(world, 500, WEFT_DEFAULT(Red));
    check(weft_has(world, first + 499, WEFT_TYPE(Red)));
    check_eq(count_of(WEFT_WITH(Blue)), 501);
}

Test(observers, one_may_destroy_the_unit_that_entered) {
    observe(family_of(WEFT_WITH(Count)), .entered = destroy_rows, .left = note_left);
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Count, 1));
    check(unit != WEFT_NO_UNIT && !weft_alive(world, unit));
    check_trail("-1");
}

Test(observers, one_that_triggers_itself_for_ever_meets_the_limit_and_earlier_rounds_stand) {
    weft_observer *echo = observe(family_of(WEFT_WITH(Red)), .name = "echo", .entered = spawn_red);
    check_fails(run_once(.run = spawn_red, .spawns = true), WEFT_LIMIT, "echo", "64");
    check_near(count_of(WEFT_WITH(Red)), WEFT_MAX_ROUNDS + 0.5, 0.5);
    check_ok(weft_observer_remove(echo));
    step(1);
}

static void strip_the_dying(weft_chunk *chunk) {
    note_left(chunk);
    check(weft_exists(chunk, chunk->units[0]));
    check_text(weft_name_of(chunk, chunk->units[0]), "doomed");
    check_eq(*weft_read(chunk, Handle)->number, 5);
    weft_cmd_remove(chunk, chunk->units[0], WEFT_TYPE(Handle));
}

Test(observers, removing_a_module_from_a_dying_unit_does_not_revive_it) {
    observe(family_of(WEFT_WITH(Count)), .left = strip_the_dying);
    for (int by_command = 0; by_command < 2; by_command++) {
        const weft_unit unit = weft_spawn(world, WEFT_VALUE(Count, 4), WEFT_VALUE(Handle, box(5)));
        check_ok(weft_rename(world, unit, "doomed"));
        check_ok(by_command ? run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = destroy_rows)
                            : weft_destroy(world, unit));
        check_trail("-4");
        check(!weft_alive(world, unit) && boxes_alive == 0);
        check_eq(weft_family_count(weft_family_get(world, NULL)), 0);
    }
}

static void use_the_resource(weft_chunk *chunk) {
    note("%d", (int)++*weft_write_resource(chunk, Box)->number);
    check(weft_look_up(chunk, chunk->units[0], Count));
    weft_cmd_spawn(chunk, WEFT_DEFAULT(Count), WEFT_VALUE(Handle, box(0)));
}

Test(observers, resources_are_still_there_while_the_world_is_destroyed) {
    check_ok(weft_resource_set(world, WEFT_VALUE(Box, box(6))));
    spawn_counted(1);
    observe(family_of(WEFT_WITH(Count)), .left = use_the_resource);
    close_world();
    check_trail("7");
}

Test(observers, one_whose_present_members_fail_to_enter_is_not_added) {
    const weft_unit unit = spawn_counted(1);
    check_refused(observe(family_of(WEFT_WITH(Count)), .name = "picky", .entered = fail_on_purpose,
                          .left = note_left),
                  WEFT_FAILED, "picky", "on purpose");
    check_ok(weft_destroy(world, unit));
    check_trail("");
    check_refused(weft_observer_add(family_of(WEFT_WITH(Count)), NULL), WEFT_INVALID, "NULL");
    check_refused(observe(family_of(WEFT_WITH(Count)), .name = "deaf"), WEFT_INVALID, "entered");
}

Test(observers, a_failure_is_returned_but_the_change_stands) {
    const weft_unit unit = spawn_counted(1);
    observe(family_of(WEFT_WITH(Red)), .entered = fail_on_purpose);
    check_fails(weft_add(world, unit, WEFT_DEFAULT(Red)), WEFT_FAILED, "on purpose");
    check(weft_has(world, unit, WEFT_TYPE(Red)));
    check(weft_spawn(world, WEFT_DEFAULT(Red), WEFT_VALUE(Handle, box(1)))); /* it took the value */
    check_eq(heard.count, 2);
}

static void digest_units(weft_chunk *chunk) {
    uint64_t *digest = chunk->context;
    for (size_t i = 0; i < chunk->count; i++) {
        check_eq(weft_read(chunk, Count)[i], *weft_look_up(chunk, chunk->units[i], Count));
        *digest = *digest * 31 + chunk->units[i] + chunk->count;
    }
}

static void toggle_red(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        if ((chunk->units[i] + chunk->frame) % 3 == 0)
            weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Red));
        else
            weft_cmd_remove(chunk, chunk->units[i], WEFT_TYPE(Red));
    }
}

Test(observers, they_hear_the_same_chunks_at_any_thread_count) {
    static uint64_t digests[3];
    for (unsigned i = 0; i < 3; i++) {
        open_chaotic_world(1 + 2 * i, i / 2);
        spawn_counted(10000);
        observe(family_of(WEFT_WITH(Red)), .entered = digest_units, .left = digest_units,
                .context = &digests[i]);
        add_system(.name = "toggle", .node = WEFT_NODE(WEFT_WITH(Count)), .run = toggle_red);
        step(3);
        check(digests[i] != 0 && digests[i] == digests[0]);
    }
}

/* Adding systems, and when they run. */
#include "support/fixture.h"
#include "support/threads.h"

#include <limits.h>

WORLD_SUITE(systems);

#define add_noting(word, ...) \
    add_system(.name = word, .run = note_context, .context = word, .serial = true, __VA_ARGS__)

Test(systems, the_order_is_phase_then_priority_then_addition) {
    add_noting("f", .phase = INT_MAX, .priority = INT_MIN);
    add_noting("e", .priority = INT_MAX);
    add_noting("z", .priority = 0);
    add_noting("y", .priority = 0);
    add_noting("b", .priority = INT_MIN);
    add_noting("a", .phase = INT_MIN, .priority = INT_MAX);
    step(1);
    check_trail("a b z y e f");
}

Test(systems, the_order_holds_when_a_family_is_empty_until_frame_ten) {
    add_noting("first", .node = WEFT_NODE(WEFT_WITH(Red)));
    add_noting("second", .node = WEFT_NODE(WEFT_WITH(Count)));
    add_noting("third", .node = WEFT_NODE(WEFT_WITH(Red)));
    spawn_counted(1);
    for (int frame = 0; frame < 10; frame++) {
        step(1);
        check_trail("second");
    }
    weft_spawn(world, WEFT_DEFAULT(Red));
    step(1);
    check_trail("first second third");
}

static void note_clock(weft_chunk *chunk) {
    note("%d:%g:%g:%zu", (int)chunk->frame, chunk->time, chunk->dt, chunk->count);
}

Test(systems, one_that_selects_no_units_is_called_once_with_none) {
    open_world(.dt = 0.5);
    spawn_counted(1000);
    add_system(.name = "clock", .node = WEFT_NODE(WEFT_LOOKS_UP(Count)), .run = note_clock);
    step(2);
    check_trail("0:0:0.5:0 1:0.5:0.5:0");
}

Test(systems, every_skips_frames_and_does_not_scale_dt) {
    open_world(.dt = 0.5);
    step(1);
    add_system(.name = "clock", .run = note_clock, .every = 3);
    step(6);
    check_trail("3:1.5:0.5:0 6:3:0.5:0");
}

Test(systems, a_disabled_one_keeps_its_place_and_a_removed_one_loses_it) {
    add_noting("a", .release = note_release);
    add_noting("b", .phase = 0);
    check_ok(weft_system_enable(world, "a", false));
    step(1);
    check_trail("b");
    check_ok(weft_system_enable(world, "a", true));
    step(1);
    check_trail("a b");
    check_ok(weft_system_remove(world, "a"));
    check_trail("a");
    add_noting("a", .phase = 0);
    step(1);
    check_trail("b a");
}

Test(systems, the_description_and_its_strings_are_copied) {
    char name[] = "tick", group[] = "inner";
    weft_system_desc desc = {.name = name, .group = group, .run = note_context, .context = "ran"};
    check_ok(weft_system_add(world, &desc));
    name[0] = group[0] = '?';
    desc.run = NULL;
    check_ok(weft_run_group(world, "inner", 0));
    check_trail("ran");
    check_ok(weft_system_remove(world, "tick"));
}

static void follow_on(weft_chunk *chunk) {
    size_t *rows = chunk->context;
    check(on_test_thread());
    check_eq(chunk->first, *rows % 3000);
    *rows += chunk->count;
}

Test(systems, serial_chunks_run_in_order_on_the_stepping_thread) {
    open_chaotic_world(4, 1);
    spawn_counted(2000);
    weft_spawn_many(world, 1000, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red));
    size_t rows = 0;
    add_system(.name = "a", .node = WEFT_NODE(WEFT_READS(Count)), .run = follow_on,
               .context = &rows, .serial = true);
    add_system(.name = "between", .node = WEFT_NODE(WEFT_WITH(Count)), .run = do_nothing);
    add_system(.name = "b", .node = WEFT_NODE(WEFT_READS(Count)), .run = follow_on,
               .context = &rows, .serial = true);
    step(2);
    check_eq(rows, 4 * 3000);
}

#define check_bad_system(status, word, ...)                                             \
    check_refused(weft_system_add(world, SYSTEM(.name = "bad", .release = note_release, \
                                                .context = "released", __VA_ARGS__)),   \
                  status, "bad", word)

Test(systems, a_bad_description_is_refused_and_not_released) {
    check_bad_system(WEFT_INVALID, "run", .phase = 0);
    check_bad_system(WEFT_INVALID, "exclusive", .run = do_nothing, .exclusive = note_exclusive);
    check_bad_system(WEFT_INVALID, "exclusive", .node = WEFT_NODE(WEFT_READS(Score)),
                     .exclusive = note_exclusive);
    check_bad_system(WEFT_INVALID, "group", .run = do_nothing, .group = "");
    check_bad_system(WEFT_INVALID, "Red", .run = do_nothing,
                     .node =
                         WEFT_NODE(WEFT_READS_RESOURCE(Health), WEFT_WITH(Red), WEFT_WITHOUT(Red)));
    check_bad_system(WEFT_INVALID, "combine", .run = do_nothing,
                     .node = WEFT_NODE(WEFT_READS_RESOURCE(Health), WEFT_REDUCES(Score)));
    check_bad_system(WEFT_INVALID, "Count", .run = do_nothing,
                     .node = WEFT_NODE(WEFT_REDUCES(Count), WEFT_WRITES_RESOURCE(Count)));
    check_bad_system(WEFT_INVALID, "Score", .run = do_nothing, .node = WEFT_NODE(WEFT_NEAR(Score)));
    close_world();
    check_trail("");
}

Test(systems, writing_and_looking_up_one_module_is_refused_with_the_cure) {
    check_bad_system(WEFT_INVALID, "Score", .run = do_nothing,
                     .node = WEFT_NODE(WEFT_WRITES(Score), WEFT_LOOKS_UP(Score)));
    check_mentions(weft_last_error(), "serial", "grid");
    check_bad_system(WEFT_INVALID, "Score", .run = do_nothing,
                     .node = WEFT_NODE(WEFT_LOOKS_UP(Score), WEFT_MAY_WRITE(Score)));
}

Test(systems, names_are_required_unique_and_known) {
    add_system(.name = "taken", .run = do_nothing, .group = "other");
    check_refused(weft_system_add(world, NULL), WEFT_INVALID, "NULL");
    check_refused(weft_system_add(world, SYSTEM(.run = do_nothing)), WEFT_INVALID, "name");
    check_refused(weft_system_add(world, SYSTEM(.name = "", .run = do_nothing)), WEFT_INVALID,
                  "name");
    check_refused(weft_system_add(world, SYSTEM(.name = name_of_length(256), .run = do_nothing)),
                  WEFT_LIMIT, "255");
    check_refused(weft_system_add(world, SYSTEM(.name = "taken", .run = do_nothing)),
                  WEFT_DUPLICATE, "taken");
    check_refused(weft_system_remove(world, "ghost"), WEFT_NOT_FOUND, "ghost");
    check_refused(weft_system_enable(world, "ghost", true), WEFT_NOT_FOUND, "ghost");
    check_refused(weft_system_remove(world, NULL), WEFT_INVALID, "NULL");
    check_refused(weft_system_enable(world, NULL, true), WEFT_INVALID, "NULL");
}

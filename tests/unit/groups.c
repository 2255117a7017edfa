/* Exclusive systems, groups and weft_run. */
#include "support/fixture.h"
#include "support/threads.h"

#include <math.h>

WORLD_SUITE(groups);

static void spawn_red(weft_chunk *chunk) {
    weft_cmd_spawn(chunk, WEFT_DEFAULT(Red));
}

static void count_red_and_spawn_blue(weft_world *own, void *context) {
    (void)context;
    check(on_test_thread());
    note("%zu", count_of(WEFT_WITH(Red)));
    check(weft_spawn(own, WEFT_DEFAULT(Blue)));
}

Test(groups, an_exclusive_system_follows_a_sync_point_and_makes_immediate_calls) {
    add_system(.name = "spawn", .run = spawn_red, .spawns = true);
    add_system(.name = "alone", .exclusive = count_red_and_spawn_blue);
    add_system(.name = "see", .node = WEFT_NODE(WEFT_WITH(Blue)), .run = note_context,
               .context = "blue");
    step(1);
    check_trail("1 blue");
}

static void rearrange_systems(weft_world *own, void *context) {
    note_exclusive(own, context);
    check_ok(weft_system_remove(own, "rearrange"));
    check_ok(weft_system_remove(own, "removed"));
    check_ok(weft_system_enable(own, "disabled", false));
    check_ok(weft_system_enable(own, "enabled", true));
    add_system(.name = "added", .exclusive = note_exclusive, .context = "added", .phase = 9);
}

static void note_released(void *context) {
    note("released:%s", (const char *)context);
}

Test(groups, changes_to_systems_leave_the_running_frame_as_it_is) {
    add_system(.name = "rearrange", .exclusive = rearrange_systems, .context = "rearrange");
    add_system(.name = "disabled", .run = note_context, .context = "disabled", .phase = 1);
    add_system(.name = "enabled", .run = note_context, .context = "enabled", .phase = 2);
    add_system(.name = "removed", .run = note_context, .context = "removed", .phase = 3,
               .release = note_released);
    check_ok(weft_system_enable(world, "enabled", false));
    step(1);
    check_trail("rearrange disabled removed released:removed");
    step(1);
    check_trail("enabled added");
}

static void note_clock(weft_chunk *chunk) {
    note("%d:%g:%g", (int)chunk->frame, chunk->time, chunk->dt);
}

Test(groups, a_group_runs_only_when_asked_and_time_stands_still) {
    open_world(.dt = 2);
    add_system(.name = "clock", .run = note_clock, .group = "solver");
    add_system(.name = "other", .run = note_context, .context = "other", .group = "drawing");
    step(3);
    check_trail("");
    check_ok(weft_run_group(world, "solver", 0));
    check_ok(weft_run_group(world, "solver", 0.25));
    check_trail("3:6:2 3:6:0.25");
    check_eq(stats().frames, 3);
    check_ok(weft_system_enable(world, "clock", false));
    check_ok(weft_run_group(world, "solver", 0));
    check_trail("");
}

Test(groups, a_group_has_phases_and_applies_its_commands) {
    add_system(.name = "see", .node = WEFT_NODE(WEFT_WITH(Red)), .run = note_context,
               .context = "red", .group = "g", .phase = 1);
    add_system(.name = "spawn", .run = spawn_red, .spawns = true, .group = "g");
    add_system(.name = "again", .run = spawn_red, .spawns = true, .group = "g", .phase = 2);
    check_ok(weft_run_group(world, "g", 0));
    check_trail("red");
    check_eq(stats().units, 2);
}

static void run_substeps(weft_world *own, void *context) {
    for (int i = 0; i < 2; i++) check_ok(weft_run_group(own, context, 0.5));
}

Test(groups, exclusive_systems_run_groups_within_groups) {
    open_world(.dt = 2);
    add_system(.name = "outer", .exclusive = run_substeps, .context = "middle");
    add_system(.name = "middle", .exclusive = run_substeps, .context = "inner", .group = "middle");
    add_system(.name = "inner", .run = note_clock, .group = "inner");
    add_system(.name = "after", .run = note_clock);
    step(1);
    check_trail("0:0:0.5 0:0:0.5 0:0:0.5 0:0:0.5 0:0:2");
}

static void add_to_own_group(weft_world *own, void *context) {
    (void)context;
    check_ok(weft_system_remove(own, "grow"));
    add_system(.name = "new", .run = note_context, .context = "new", .group = "g", .phase = 2);
}

Test(groups, changes_to_systems_leave_the_running_group_as_it_is) {
    add_system(.name = "grow", .exclusive = add_to_own_group, .group = "g");
    add_system(.name = "old", .run = note_context, .context = "old", .group = "g", .phase = 1);
    add_system(.name = "drive", .exclusive = run_substeps, .context = "g");
    step(1);
    check_trail("old old new");
}

static void run_own_group(weft_world *own, void *context) {
    check_fails(weft_run_group(own, "loop", 0), WEFT_BUSY, "loop");
    note_exclusive(own, context);
}

Test(groups, a_group_may_not_run_itself) {
    add_system(.name = "again", .exclusive = run_own_group, .context = "refused", .group = "loop");
    weft_run_group(world, "loop", 0);
    check_trail("refused");
}

Test(groups, unknown_groups_and_bad_dt_are_refused) {
    add_system(.name = "s", .run = note_context, .context = "ran", .group = "g");
    check_refused(weft_run_group(world, "ghost", 0), WEFT_NOT_FOUND, "ghost");
    check_refused(weft_run_group(world, NULL, 0), WEFT_INVALID, "NULL");
    const double steps[] = {-1, NAN, INFINITY};
    for (size_t i = 0; i < LENGTH(steps); i++)
        check_refused(weft_run_group(world, "g", steps[i]), WEFT_INVALID, "dt");
    check_trail("");
}

Test(groups, weft_run_runs_a_system_once_without_adding_it) {
    add_system(.name = "once", .run = do_nothing);
    step(1);
    check_ok(run_once(.run = note_context, .context = "ran", .release = note_released, .group = "g",
                      .every = 7));
    check_ok(run_once(.exclusive = note_exclusive, .context = "alone"));
    check_eq(stats().frames, 1);
    step(1);
    check_refused(weft_run(world, NULL), WEFT_INVALID, "NULL");
    check_refused(run_once(.phase = 0), WEFT_INVALID, "once", "run");
    close_world();
    check_trail("ran alone");
}

static void give_up(weft_world *own, void *context) {
    check_eq(weft_run_group(own, "ghost", 0), WEFT_NOT_FOUND);
    if (context) weft_world_fail(own, context);
}

Test(groups, an_exclusive_system_fails_its_frame_only_by_saying_so) {
    check_ok(run_once(.exclusive = give_up));
    add_system(.name = "quitter", .exclusive = give_up, .context = "no way");
    add_system(.name = "later", .run = note_context, .context = "later", .phase = 1);
    check_fails(weft_step(world), WEFT_FAILED, "quitter", "no way");
    check_eq(stats().frames, 0);
    check_trail("");
    check_ok(weft_system_remove(world, "quitter"));
    check_refused((weft_world_fail(world, "between frames"), 0), WEFT_INVALID, "exclusive");
    step(1);
}

static void note_red_count(weft_chunk *chunk) {
    note("%zu", weft_family_count(chunk->context));
}

Test(groups, an_exclusive_system_that_is_not_due_makes_no_sync_point) {
    add_system(.name = "spawn", .run = spawn_red, .spawns = true);
    add_system(.name = "alone", .exclusive = note_exclusive, .context = "alone", .every = 2);
    add_system(.name = "count", .run = note_red_count, .context = family_of(WEFT_WITH(Red)));
    step(3);
    check_trail("alone 1 1 alone 3");
}

/* Snapshots in memory, for rollback. */
#include "support/fixture.h"
#include "support/village.h"

#include <limits.h>

static weft_snapshot *snapshot;

static void end_snapshot_test(void) {
    weft_snapshot_destroy(snapshot);
    end_test();
}

TestSuite(snapshots, .init = begin_test, .fini = end_snapshot_test);

static void take(void) {
    weft_snapshot_destroy(snapshot);
    snapshot = weft_snapshot_take(world);
    present_at(HERE, snapshot);
}

static uint64_t hash_after(unsigned frames) {
    step(frames);
    return weft_world_hash(world);
}

Test(snapshots, a_world_that_is_rolled_back_repeats_its_future_any_number_of_times) {
    check(village_add_rules(world) && village_populate(world, 1000));
    const uint64_t then = hash_after(5); /* with letters waiting, and a grid that is out of date */
    take();
    const uint64_t later = hash_after(6);
    for (int i = 0; i < 2; i++) {
        check_ok(weft_snapshot_restore(world, snapshot));
        check_ok(weft_world_validate(world));
        check(weft_world_hash(world) == then && stats().frames == 5);
        check_eq(hash_after(6), later);
        check_ok(weft_world_trim(world));
    }
}

Test(snapshots, one_outlives_its_world_and_brings_dt_and_the_seed_to_another) {
    open_world(.dt = 0.05, .seed = 9, .threads = 1);
    check(village_add_rules(world) && village_populate(world, 1000));
    step(5);
    take();
    const uint64_t later = hash_after(6);
    close_world();

    open_chaotic_world(4, 1);
    weft_spawn(world, WEFT_VALUE(Box, box(1)), WEFT_DEFAULT(Blue), WEFT_DEFAULT(Score));
    check(village_add_rules(world));
    check_ok(weft_snapshot_restore(world, snapshot));
    check(weft_world_dt(world) == 0.05);
    check_eq(hash_after(6), later);
}

Test(snapshots, restoring_keeps_resource_addresses_and_families_and_calls_no_observer) {
    check_ok(weft_resource_set(world, WEFT_VALUE(Score, 1)));
    const weft_unit kept = spawn_counted(1);
    check_ok(weft_rename(world, kept, "kept"));
    take();
    check_ok(weft_resource_set(world, WEFT_VALUE(Score, 2)));
    check_ok(weft_resource_set(world, WEFT_VALUE(Health, 3)));
    const Score *score = weft_resource(world, Score);
    const Health *health = weft_resource(world, Health);
    check_ok(weft_destroy(world, kept));
    const weft_unit later = spawn_counted(2);
    weft_family *family = family_of(WEFT_WITH(Count));
    observe(family, .entered = note_context, .left = note_context, .context = "heard");
    const uint64_t version = weft_family_version(family);

    check_ok(weft_snapshot_restore(world, snapshot));
    check_trail("heard"); /* from when it was added */
    check(weft_resource(world, Score) == score && *score == 1);
    check(!weft_resource(world, Health) && *health == 100);
    check_ok(weft_resource_set(world, WEFT_DEFAULT(Health)));
    check(weft_resource(world, Health) == health);
    check(weft_family_count(family) == 1 && weft_family_version(family) != version);
    check(weft_find(world, "kept") == kept && !weft_alive(world, later));
    check_eq(weft_unit_create(world, NULL), later);
}

Test(snapshots, enabled_systems_and_the_worlds_state_come_back) {
    add_system(.name = "a", .run = note_context, .context = "a");
    add_system(.name = "b", .run = note_context, .context = "b");
    check_ok(weft_world_state_add(world, "first", WORDS("a"), 1));
    check_ok(weft_world_state_add(world, "second", WORDS("b"), 1));
    check_ok(weft_world_state_set(world, "first"));
    take();
    check_ok(weft_world_state_set(world, "second"));
    step(1);
    check_ok(weft_snapshot_restore(world, snapshot));
    check_text(weft_world_state(world), "first");
    step(1);
    check_trail("b a");
}

static void draw(weft_chunk *chunk) {
    weft_rng rng = weft_rng_for(chunk, 0);
    *(uint64_t *)chunk->context = weft_rng_next(&rng);
}

Test(snapshots, random_streams_resume_between_two_runs_in_one_frame) {
    uint64_t first, second, again;
    check_ok(run_once(.run = draw, .context = &first));
    take();
    check_ok(run_once(.run = draw, .context = &second));
    check_ok(weft_snapshot_restore(world, snapshot));
    check_ok(run_once(.run = draw, .context = &again));
    check(again == second && again != first);
}

static void roll_back_once(weft_world *own, void *context) {
    const uint64_t frames = weft_world_stats(own).frames;
    note("%d", (int)frames);
    if (frames == 1) take();
    if (frames == 3 && !(*(int *)context)++) check_ok(weft_snapshot_restore(own, snapshot));
}

Test(snapshots, after_frame_may_roll_back) {
    spawn_counted(1);
    check_ok(weft_play(world, &(weft_play_desc){.frames = 6,
                                                .unpaced = true,
                                                .after_frame = roll_back_once,
                                                .context = &(int){0}}));
    check_trail("1 2 3 2 3 4");
}

Test(snapshots, values_that_own_memory_are_copied_in_and_out) {
    const weft_unit first = weft_spawn_many(world, 10, WEFT_VALUE(Box, box(1)));
    check_ok(weft_resource_set(world, WEFT_VALUE(Box, box(2))));
    take();
    check_eq(boxes_alive, 22);
    *weft_get(world, first, Box)->number = *weft_resource(world, Box)->number = 0;
    for (long copies = 0; copies < 11; copies += 5) {
        box_copies_left = copies;
        check_refused(weft_snapshot_restore(world, snapshot), WEFT_NO_MEMORY, "Box");
        box_copies_left = copies;
        check_refused(weft_snapshot_take(world), WEFT_NO_MEMORY, "Box");
    }
    box_copies_left = LONG_MAX;
    check_ok(weft_snapshot_restore(world, snapshot));
    check(*value_of(first, Box).number == 1 && *resource_of(Box).number == 2 && boxes_alive == 22);
}

Test(snapshots, a_value_that_cannot_be_copied_is_refused_by_name) {
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Handle, box(1)));
    check_refused(weft_snapshot_take(world), WEFT_INVALID, "Handle", "copy");
    check_ok(weft_destroy(world, unit));
    take();
}

Test(snapshots, a_world_that_lacks_a_system_or_state_or_has_a_clashing_type_is_refused) {
    add_system(.name = "postman", .node = WEFT_NODE(WEFT_RECEIVES(Score)), .run = do_nothing);
    check_ok(weft_state_add_values(world, "dozing", NULL, 0));
    const weft_unit unit = spawn_counted(1);
    check_ok(weft_state_set(world, unit, "dozing"));
    check_ok(weft_post(world, unit, WEFT_DEFAULT(Score)));
    take();

    open_world(.threads = 1);
    check_ok(weft_state_add_values(world, "dozing", NULL, 0));
    check_refused(weft_snapshot_restore(world, snapshot), WEFT_NOT_FOUND, "postman");
    open_world(.threads = 1);
    add_system(.name = "postman", .node = WEFT_NODE(WEFT_RECEIVES(Score)), .run = do_nothing);
    check_refused(weft_snapshot_restore(world, snapshot), WEFT_NOT_FOUND, "dozing");
    open_world(.threads = 1);
    add_system(.name = "postman", .node = WEFT_NODE(WEFT_RECEIVES(Score)), .run = do_nothing);
    check_ok(weft_state_add_values(world, "dozing", NULL, 0));
    static const weft_module twin = {.name = "Count"};
    weft_spawn(world, {&twin, NULL});
    check_refused(weft_snapshot_restore(world, snapshot), WEFT_DUPLICATE, "Count");
}

Test(snapshots, its_size_follows_the_worlds) {
    spawn_counted(100000);
    const size_t before = ledger.bytes;
    take();
    check_near(weft_snapshot_bytes(snapshot), (double)(ledger.bytes - before), 4096);
    check_near((double)weft_snapshot_bytes(snapshot) / 100000 - sizeof(Count), 28, 20);
}

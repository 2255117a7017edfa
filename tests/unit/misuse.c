/* Every call, with no world and at the wrong time. */
#include "support/files.h"
#include "support/fixture.h"

#include <criterion/redirect.h>

WORLD_SUITE(misuse);

static weft_unit unit;
static weft_family *family;
static weft_observer *observer;
static weft_snapshot *snapshot;
static const char *path;

/* What each of the calls below should meet. */
static weft_status verdict;
static const char *word;
#define check_denied(call) check_fails(call, verdict, word)

static int equally(const void *a, const void *b, void *context) {
    (void)a, (void)b, (void)context;
    return 0;
}

static void try_unit_calls(weft_world *own) {
    check_denied(weft_unit_create(own, NULL));
    check_denied(weft_spawn(own, WEFT_DEFAULT(Red)));
    check_denied(weft_clone(own, unit, 1));
    check_denied(weft_destroy(own, unit));
    check_denied(weft_destroy_all(own));
    check_denied(weft_alive(own, unit));
    check_denied(weft_rename(own, unit, "new"));
    check_denied(weft_name(own, unit));
    check_denied(weft_find(own, "hero"));
    check_denied(weft_add(own, unit, WEFT_DEFAULT(Red)));
    check_denied(weft_set(own, unit, WEFT_VALUE(Count, 5)));
    check_denied(weft_remove(own, unit, WEFT_TYPE(Count)));
    check_denied(weft_has(own, unit, WEFT_TYPE(Count)));
    check_denied(weft_get(own, unit, Count));
    check_denied(weft_peek(own, unit, Count));
    check_denied(weft_modules(own, unit, NULL, 0));
    check_denied(weft_post(own, unit, WEFT_DEFAULT(Score)));
    check_denied(weft_state_set(own, unit, NULL));
    check_denied(weft_state(own, unit));
}

static void try_world_calls(weft_world *own) {
    check_denied(weft_resource_set(own, WEFT_VALUE(Score, 1)));
    check_denied(weft_resource(own, Score));
    check_denied(weft_resources(own, NULL, 0));
    check_denied(weft_world_learn(own, WEFT_TYPE(Red)));
    check_denied(weft_world_modules(own, NULL, 0));
    check_denied(weft_world_hash(own));
    check_denied(weft_world_validate(own));
    check_denied(weft_schedule_print(own, stdout));
    check_denied(weft_family_get(own, NULL));
    check_denied(weft_system_add(own, SYSTEM(.name = "new", .run = do_nothing)));
    check_denied(weft_system_remove(own, "grouped"));
    check_denied(weft_system_enable(own, "grouped", false));
    check_denied(weft_run(own, SYSTEM(.name = "new", .run = do_nothing)));
    check_denied(weft_run_group(own, "g", 0));
    check_denied(weft_grid_add(own, &(weft_grid_desc){0}));
    check_denied(weft_grid_sort(own, WEFT_TYPE(Red)));
    check_denied(weft_state_add_values(own, "new", NULL, 0));
    check_denied(weft_world_state_add(own, "new", NULL, 0));
    check_denied(weft_world_state_set(own, NULL));
}

static void try_family_calls(void) {
    check_denied(weft_family_next(family, &(weft_chunk){0}));
    check_denied(weft_family_sort(family, WEFT_TYPE(Count), equally, NULL));
    check_denied(observe(family, .entered = do_nothing));
    check_denied(weft_observer_remove(observer));
}

static void try_calls_between_frames(weft_world *own) {
    check_denied(weft_step(own));
    check_denied(weft_advance(own, 1, 0, NULL));
    check_denied(weft_play(own, NULL));
    check_denied(weft_world_trim(own));
    check_denied(weft_save(own, path));
    check_denied(weft_load(own, path, NULL));
    check_denied(weft_snapshot_take(own));
    check_denied(weft_snapshot_restore(own, snapshot));
    check_denied(weft_trace_start(own));
    check_denied(weft_trace_stop(own));
    check_denied(weft_trace_save(own, path));
}

static void try_everything(weft_world *own) {
    try_unit_calls(own);
    try_world_calls(own);
    try_family_calls();
    try_calls_between_frames(own);
}

Test(misuse, null_handles_are_refused, .init = cr_redirect_stderr) {
    verdict = WEFT_INVALID, word = "NULL", path = test_path("unused");
    try_everything(NULL);
    check_denied(weft_world_pool(NULL));
    check_denied(weft_family_count(NULL));
    check_denied(weft_family_version(NULL));
    check_denied(weft_family_next(weft_family_get(world, NULL), NULL));
    check_denied(weft_snapshot_restore(world, NULL));
    check_denied(weft_snapshot_bytes(NULL));
    check_denied(weft_world_state(NULL));
    check_denied(weft_state_exists(NULL, "a"));
    check_denied(weft_world_state_exists(NULL, "a"));
    check_denied(weft_system_times(NULL, NULL, 0));
    check_denied(weft_world_stats(NULL).bytes);
    check_denied(weft_trace_times(NULL).frames);
    check_denied(weft_world_dt(NULL) != 0);
    check_denied(weft_trace_speedup(NULL, 2) != 0);
    check_denied(!weft_world_diff(world, NULL, NULL));
    check_denied((weft_world_name(NULL), 0));
    check_denied(weft_rng_next(NULL));
    check_denied(weft_rng_below(NULL, 3));
    check_denied(weft_state_values(NULL, "a", NULL, 0));
    check_denied((weft_world_fail(NULL, "a"), 0));
    weft_stop(NULL);
}

static void try_chunk_calls(weft_chunk *chunk) {
    size_t count = 1;
    check_denied(weft_read(chunk, Count));
    check_denied(weft_write(chunk, Count));
    check_denied(weft_look_up(chunk, 1, Count));
    check_denied(weft_read_resource(chunk, Count));
    check_denied(weft_write_resource(chunk, Count));
    check_denied(weft_partial(chunk, Count));
    check_denied(weft_chunk_has(chunk, WEFT_TYPE(Count)));
    check_denied(weft_exists(chunk, 1));
    check_denied(weft_name_of(chunk, 1));
    check_denied(weft_state_of(chunk, 1));
    check_denied(weft_scratch(chunk, 1));
    check_denied(weft_inbox(chunk, 1, Count, &count));
    check_eq(count, 0);
    check_denied(weft_near(chunk, WEFT_TYPE(Red), &(Position){0}, 1, 0).count);
    check_denied(weft_cmd_spawn(chunk, WEFT_DEFAULT(Red)));
    check_denied((weft_cmd_add(chunk, 1, WEFT_DEFAULT(Red)), 0));
    check_denied((weft_cmd_set(chunk, 1, WEFT_DEFAULT(Red)), 0));
    check_denied((weft_cmd_remove(chunk, 1, WEFT_TYPE(Red)), 0));
    check_denied((weft_cmd_rename(chunk, 1, "a"), 0));
    check_denied((weft_cmd_state(chunk, 1, "a"), 0));
    check_denied((weft_cmd_destroy(chunk, 1), 0));
    check_denied((weft_send(chunk, 1, WEFT_DEFAULT(Red)), 0));
    check_denied((weft_fail(chunk, "a"), 0));
    check_denied((weft_rng_for(chunk, 1), 0));
}

Test(misuse, null_and_blank_chunks_are_refused, .init = cr_redirect_stderr) {
    verdict = WEFT_INVALID, word = "chunk";
    try_chunk_calls(NULL);
    try_chunk_calls(&(weft_chunk){0});
}

static void prepare_to_be_busy(void) {
    verdict = WEFT_BUSY, word = "weft_", path = test_path("world");
    unit = spawn_counted(1);
    check_ok(weft_rename(world, unit, "hero"));
    family = family_of(WEFT_WITH(Count));
    observer = observe(family, .entered = do_nothing);
    add_system(.name = "grouped", .run = do_nothing, .group = "g");
    check_ok(weft_save(world, path));
    snapshot = weft_snapshot_take(world);
}

static void check_nothing_changed(void) {
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_snapshot_restore(world, snapshot));
    check_eq(weft_world_hash(world), hash);
    weft_snapshot_destroy(snapshot);
    check_trail("tried");
}

static void try_everything_in_a_callback(weft_chunk *chunk) {
    (void)chunk;
    try_everything(world);
    check_denied((weft_world_destroy(world), 0));
    check(weft_family_count(family) == 1 && stats().units == 1 && weft_world_pool(world));
    check_text(weft_world_name(world), "test");
    note("tried");
}

Test(misuse, immediate_calls_are_busy_in_a_system) {
    prepare_to_be_busy();
    run_once(.node = WEFT_NODE(WEFT_WRITES(Count)), .run = try_everything_in_a_callback);
    check_nothing_changed();
}

Test(misuse, immediate_calls_are_busy_in_an_observer) {
    prepare_to_be_busy();
    observe(family, .entered = try_everything_in_a_callback);
    check_nothing_changed();
}

static int try_everything_in_a_comparison(const void *a, const void *b, void *context) {
    try_everything(world);
    note("tried");
    return equally(a, b, context);
}

Test(misuse, immediate_calls_are_busy_in_a_comparison) {
    spawn_counted(1);
    prepare_to_be_busy();
    check_ok(weft_family_sort(family, WEFT_TYPE(Count), try_everything_in_a_comparison, NULL));
    check_nothing_changed();
}

static void try_frames_within_a_frame(weft_world *own, void *context) {
    (void)context;
    try_calls_between_frames(own);
    check_denied((weft_world_destroy(own), 0));
    note("tried");
}

Test(misuse, stepping_saving_and_trimming_are_busy_in_an_exclusive_system) {
    prepare_to_be_busy();
    run_once(.exclusive = try_frames_within_a_frame);
    check_nothing_changed();
}

static void try_to_end_the_world(weft_world *own, void *context) {
    (void)context;
    check_fails(weft_play(own, NULL), WEFT_BUSY, "weft_play");
    check_fails((weft_world_destroy(own), 0), WEFT_BUSY, "weft_world_destroy");
}

Test(misuse, after_frame_may_neither_play_nor_destroy_its_world) {
    spawn_counted(1);
    check_ok(weft_play(
        world,
        &(weft_play_desc){.frames = 2, .unpaced = true, .after_frame = try_to_end_the_world}));
    check_eq(heard.count, 4);
}

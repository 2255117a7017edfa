/* Values that own memory: the destroy and copy hooks. */
#include "support/files.h"
#include "support/fixture.h"
#include "support/threads.h"

WORLD_SUITE(hooks);

Test(hooks, immediate_calls_destroy_each_value_once) {
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Handle, box(1)));
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Red)));
    check(boxes_alive == 1 && *value_of(unit, Handle).number == 1);
    check_ok(weft_set(world, unit, WEFT_VALUE(Handle, box(2))));
    check(boxes_alive == 1 && *value_of(unit, Handle).number == 2);
    check_ok(weft_remove(world, unit, WEFT_TYPE(Handle)));
    check_eq(boxes_alive, 0);
    check_ok(weft_add(world, unit, WEFT_VALUE(Handle, box(3))));
    check_ok(weft_destroy(world, unit));
    check_eq(boxes_alive, 0);
    weft_spawn(world, WEFT_VALUE(Handle, box(4)));
    check_ok(weft_destroy_all(world));
    check_eq(boxes_alive, 0);
    weft_spawn(world, WEFT_VALUE(Handle, box(5)));
    close_world();
    check_eq(boxes_alive, 0);
}

Test(hooks, after_a_failed_call_the_caller_still_owns_the_value) {
    const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Handle));
    Handle mine = box(1);
    check_eq(weft_add(world, unit, WEFT_VALUE(Handle, mine)), WEFT_DUPLICATE);
    check_eq(weft_set(world, unit + 1, WEFT_VALUE(Handle, mine)), WEFT_NOT_FOUND);
    check(!weft_spawn(world, WEFT_VALUE(Handle, mine), WEFT_DEFAULT(Red), WEFT_DEFAULT(Red)));
    check_eq(boxes_alive, 1);
    free_box(&mine);
}

Test(hooks, many_copies_and_clones_each_own_their_value) {
    const weft_unit first = weft_spawn_many(world, 3, WEFT_VALUE(Box, box(7)));
    check_eq(boxes_alive, 3);
    const weft_unit clone = weft_clone(world, first, 2);
    check_eq(boxes_alive, 5);
    *weft_get(world, first, Box)->number = 8;
    check(*value_of(first + 2, Box).number == 7 && *value_of(clone + 1, Box).number == 7);
}

Test(hooks, copying_without_a_copy_hook_is_refused) {
    Handle mine = box(1);
    check_refused(weft_spawn_many(world, 2, WEFT_VALUE(Handle, mine)), WEFT_INVALID, "Handle",
                  "copy");
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Handle, mine));
    check_refused(weft_clone(world, unit, 1), WEFT_INVALID, "Handle", "copy");
    check(weft_spawn_many(world, 2, WEFT_DEFAULT(Handle))); /* a default owns nothing */
}

Test(hooks, a_copy_that_fails_undoes_those_before_it) {
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Box, box(1)));
    Box mine = box(2);
    box_copies_left = 3;
    check_refused(weft_clone(world, unit, 10), WEFT_NO_MEMORY, "Box");
    box_copies_left = 3;
    check_refused(weft_spawn_many(world, 10, WEFT_VALUE(Box, mine)), WEFT_NO_MEMORY, "Box");
    check_eq(boxes_alive, 2);
    free_box(&mine);
}

static void juggle(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        weft_cmd_add(chunk, unit, WEFT_VALUE(Handle, box(-1))); /* a second add */
        weft_cmd_set(chunk, unit, WEFT_VALUE(Handle, box(-2))); /* replaced below */
        weft_cmd_remove(chunk, unit, WEFT_TYPE(Handle));
        weft_cmd_add(chunk, unit, WEFT_VALUE(Handle, box(-3)));
        weft_cmd_set(chunk, unit, WEFT_VALUE(Handle, box((int64_t)unit)));
        if (unit % 2) weft_cmd_add(chunk, unit, WEFT_DEFAULT(Red));
        weft_cmd_set(chunk, WEFT_NO_UNIT, WEFT_VALUE(Handle, box(-4)));
        weft_cmd_destroy(chunk, weft_cmd_spawn(chunk, WEFT_VALUE(Handle, box(-5))));
    }
}

Test(hooks, commands_destroy_each_value_that_they_replace_skip_or_never_store) {
    const weft_unit first = weft_spawn_values(world, 3000, NULL, 0);
    for (weft_unit unit = first; unit < first + 3000; unit++)
        check_ok(weft_add(world, unit, WEFT_VALUE(Handle, box(0))));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Handle)), .run = juggle, .spawns = true));
    check_eq(boxes_alive, 3000);
    for (weft_unit unit = first; unit < first + 3000; unit++)
        check_eq(*value_of(unit, Handle).number, unit);
}

static uint64_t order_of_hooks;

static void record_destruction(void *value) {
    check(on_test_thread());
    order_of_hooks = order_of_hooks * 31 + *(const uint64_t *)value;
}

typedef uint64_t Witness;
WEFT_STATIC_MODULE(Witness, .destroy = record_destruction);

static void replace_or_destroy(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        weft_cmd_set(chunk, chunk->units[i], WEFT_VALUE(Witness, chunk->units[i] + chunk->frame));
        if (chunk->units[i] % 5 == chunk->frame) weft_cmd_destroy(chunk, chunk->units[i] + 500);
    }
}

static uint64_t order_with(unsigned threads, uint64_t chaos) {
    order_of_hooks = 0;
    open_chaotic_world(threads, chaos);
    spawn_counted(5000);
    add_system(.name = "s", .node = WEFT_NODE(WEFT_WITH(Count)), .run = replace_or_destroy);
    step(3);
    close_world();
    return order_of_hooks;
}

Test(hooks, they_run_on_the_stepping_thread_in_a_fixed_order) {
    const uint64_t expected = order_with(1, 0);
    check(expected != 0);
    check_eq(order_with(2, 0), expected);
    check_eq(order_with(7, 1), expected);
}

static bool meddling = true;
static size_t meddlings;

static void meddle(void) {
    if (meddling) check_eq(weft_destroy_all(world), WEFT_BUSY);
    meddlings++;
}

static void destroy_and_meddle(void *value) {
    (void)value;
    meddle();
}

static bool copy_and_meddle(void *to, const void *from) {
    (void)to, (void)from;
    meddle();
    return true;
}

static void save_and_meddle(const void *value, weft_sink *sink) {
    (void)value, (void)sink;
    meddle();
}

static bool load_and_meddle(void *value, const void *bytes, size_t size) {
    (void)size;
    return copy_and_meddle(value, bytes);
}

typedef int Meddler;
WEFT_STATIC_MODULE(Meddler, .destroy = destroy_and_meddle, .copy = copy_and_meddle,
                   .save = save_and_meddle, .load = load_and_meddle);

#define check_meddles(call) (meddlings = 0, (void)(call), check(meddlings > 0))

Test(hooks, an_immediate_call_from_a_hook_is_refused) {
    const weft_unit first = weft_spawn(world, WEFT_DEFAULT(Meddler));
    check_meddles(weft_spawn_many(world, 2, WEFT_VALUE(Meddler, 1)));
    check_meddles(weft_clone(world, first, 1));
    check_meddles(weft_set(world, first, WEFT_VALUE(Meddler, 2)));
    check_meddles(weft_remove(world, first, WEFT_TYPE(Meddler)));
    check_meddles(weft_destroy(world, first + 1));
    check_ok(weft_resource_set(world, WEFT_VALUE(Meddler, 3)));
    check_meddles(weft_resource_set(world, WEFT_VALUE(Meddler, 4)));
    check_meddles(weft_state_add(world, "meddling", WEFT_VALUE(Meddler, 5)));
    check_meddles(weft_world_hash(world));
    check_meddles(weft_world_diff(world, world, NULL));
    check_meddles(weft_save(world, test_path("saved")));
    check_meddles(weft_load(world, test_path("saved"), NULL));
    weft_snapshot *snapshot;
    check_meddles(snapshot = weft_snapshot_take(world));
    check_meddles(weft_snapshot_restore(world, snapshot));
    check_eq(stats().units, 3);
    check_meddles(weft_destroy_all(world));
    check_meddles(close_world());
    meddling = false;
    weft_snapshot_destroy(snapshot);
}

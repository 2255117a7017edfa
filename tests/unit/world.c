/* Making, sharing and destroying worlds. */
#include "support/fixture.h"
#include "support/threads.h"
#include "support/village.h"

#include <criterion/redirect.h>
#include <math.h>
#include <string.h>

WORLD_SUITE(world);

Test(world, no_description_gives_the_defaults) {
    weft_world *plain = weft_world_create(NULL);
    check_text(weft_world_name(plain), "");
    check(weft_world_dt(plain) == 0.016);
    check_eq(weft_pool_threads(weft_world_pool(plain)), weft_cpu_count());
    const weft_stats fresh = weft_world_stats(plain);
    check(fresh.frames == 0 && fresh.time == 0 && fresh.units == 0 && fresh.bytes > 0);
    weft_world_destroy(plain);
    weft_world_destroy(NULL);
}

Test(world, the_description_is_copied) {
    char name[] = "Scene";
    open_world(.name = name, .dt = 0.25, .threads = 5);
    memset(name, 'x', 5);
    check_text(weft_world_name(world), "Scene");
    check(weft_world_dt(world) == 0.25);
    check_eq(weft_pool_threads(weft_world_pool(world)), 5);
}

Test(world, a_bad_description_is_refused, .init = cr_redirect_stderr) {
    const double steps[] = {-0.016, NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < LENGTH(steps); i++)
        check_fails(weft_world_create(&(weft_world_desc){.dt = steps[i]}), WEFT_INVALID, "dt");
    check_fails(weft_world_create(&(weft_world_desc){.threads = 5000}), WEFT_LIMIT, "5000", "1024");
    check_fails(weft_world_create(&(weft_world_desc){.name = name_of_length(256)}), WEFT_LIMIT,
                "255");
    const weft_world_desc both = {.pool = weft_world_pool(world), .threads = 7};
    check_fails(weft_world_create(&both), WEFT_INVALID, "threads", "pool");
    const weft_world_desc half = {.allocator.release = counting_allocator.release};
    check_fails(weft_world_create(&half), WEFT_INVALID, "allocate");
}

Test(world, time_is_frames_times_dt) {
    open_world(.dt = 0.1);
    step(1000);
    check_eq(stats().frames, 1000);
    check(stats().time == 1000 * 0.1);
}

Test(world, the_stats_count_units_and_the_allocators_bytes) {
    const size_t unreported = ledger.bytes - stats().bytes; /* the pool's */
    spawn_counted(10000);
    check_eq(stats().units, 10000);
    check(stats().bytes > 10000 * sizeof(Count));
    check_eq(ledger.bytes - stats().bytes, unreported);
}

static void note_destruction(void *value) {
    note("%s", *(const char **)value);
}

typedef const char *Label;
WEFT_STATIC_MODULE(Label, .destroy = note_destruction);

Test(world, destruction_takes_units_then_systems_then_resources) {
    check_ok(weft_resource_set(world, WEFT_VALUE(Label, "resource")));
    add_system(.name = "s", .run = do_nothing, .context = "system", .release = note_release);
    weft_spawn(world, WEFT_VALUE(Label, "unit"));
    close_world();
    check_trail("unit system resource");
}

Test(world, it_lists_the_types_that_it_knows_by_name) {
    check_ok(weft_world_learn(world, WEFT_TYPE(Score)));
    check_ok(weft_world_learn(world, WEFT_TYPE(Score)));
    weft_spawn(world, WEFT_DEFAULT(Red), WEFT_DEFAULT(Count));
    const weft_module *known[3] = {0};
    check_eq(weft_world_modules(world, known, 2), 3);
    check(known[0] == WEFT_TYPE(Count) && known[1] == WEFT_TYPE(Red) && !known[2]);
}

static weft_pool *shared_pool; /* NULL: each world has its own */
static uint64_t hashes[9];

static void run_a_village(size_t index) {
    weft_world *own =
        weft_world_create(&(weft_world_desc){.pool = shared_pool, .threads = shared_pool ? 0 : 2});
    check(!shared_pool || weft_world_pool(own) == shared_pool);
    check(village_add_rules(own) && village_populate(own, 500));
    check_ok(weft_play(own, &(weft_play_desc){.frames = 8, .unpaced = true}));
    hashes[index] = weft_world_hash(own);
    weft_world_destroy(own);
}

Test(world, eight_worlds_step_on_eight_threads_with_or_without_a_shared_pool) {
    run_a_village(8);
    for (int sharing = 0; sharing < 2; sharing++) {
        if (sharing) shared_pool = weft_pool_create(&(weft_pool_desc){.threads = 3, .chaos = 1});
        on_threads(8, run_a_village);
        for (size_t i = 0; i < 8; i++) check_eq(hashes[i], hashes[8]);
    }
    weft_pool_destroy(shared_pool);
}

static void step_the_inner_world(weft_chunk *chunk) {
    check_ok(weft_step(chunk->context));
}

Test(world, a_system_may_step_another_world_on_the_same_pool) {
    weft_world *inner = world;
    const weft_unit first = spawn_counted(20000);
    add_system(.name = "tick", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = increment_counts);
    open_world(.pool = weft_world_pool(inner));
    add_system(.name = "nest", .run = step_the_inner_world, .context = inner);
    step(3);
    check_eq(*weft_peek(inner, first, Count), 3);
}

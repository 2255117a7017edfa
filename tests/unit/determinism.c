/* The promise: the same result in every frame, however the work is shared out. */
#include "support/fixture.h"
#include "support/village.h"

WORLD_SUITE(determinism);

enum { FRAMES = 10 };

static uint64_t expected[FRAMES];

static void build_village(size_t villagers) {
    check(village_add_rules(world) && village_populate(world, villagers));
}

static void record_hashes(size_t villagers) {
    open_world(.threads = 1);
    build_village(villagers);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        step(1);
        expected[frame] = weft_world_hash(world);
    }
    check(stats().commands_applied > villagers && stats().commands_skipped > 0);
    check(count_of(WEFT_WITH(Green)) > 0 && count_of(WEFT_WITH(Box)) > 0);
}

static void check_frame(size_t frame) {
    step(1);
    check_eq(weft_world_hash(world), expected[frame]);
}

Test(determinism, every_frame_has_one_hash_at_1_2_3_8_and_33_threads_with_and_without_chaos) {
    record_hashes(3000);
    const unsigned threads[] = {1, 2, 3, 8, 33};
    for (size_t i = 0; i < 2 * LENGTH(threads); i++) {
        open_chaotic_world(threads[i / 2], i % 2 * i);
        build_village(3000);
        for (size_t frame = 0; frame < FRAMES; frame++) check_frame(frame);
        close_world();
    }
}

Test(determinism, trimming_changes_no_result) {
    record_hashes(1000);
    open_world(.threads = 2);
    build_village(1000);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        check_ok(weft_world_trim(world));
        check_frame(frame);
    }
}

Test(determinism, tracing_and_systems_that_only_read_change_no_result) {
    record_hashes(1000);
    open_chaotic_world(3, 1);
    add_system(.name = "fine", .node = WEFT_NODE(WEFT_READS(Position)), .run = do_nothing,
               .grain = 1, .phase = 1);
    add_system(.name = "apart", .node = WEFT_NODE(WEFT_READS(Link)), .run = do_nothing,
               .phase = -5);
    build_village(1000);
    add_system(.name = "nosy", .run = do_nothing, .serial = true,
               .node = WEFT_NODE(WEFT_MAY_READ(Score), WEFT_LOOKS_UP(Velocity),
                                 WEFT_READS_RESOURCE(Total), WEFT_READS_RESOURCE(Health)));
    check_ok(weft_trace_start(world));
    for (size_t frame = 0; frame < FRAMES; frame++) check_frame(frame);
}

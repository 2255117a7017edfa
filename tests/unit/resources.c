/* Modules that the world itself holds. */
#include "support/fixture.h"
#include "support/threads.h"

WORLD_SUITE(resources);

Test(resources, the_address_never_changes) {
    check(!weft_resource(world, Health));
    check_ok(weft_resource_set(world, WEFT_VALUE(Health, 1)));
    const Health *health = weft_resource(world, Health);
    for (size_t i = 0; i < 200; i++)
        check_ok(weft_resource_set(world, (weft_value){numbered_module(i, 8), NULL}));
    check_ok(weft_world_trim(world));
    check_ok(weft_resource_set(world, WEFT_DEFAULT(Health)));
    check(weft_resource(world, Health) == health && *health == 100);
}

Test(resources, they_are_listed_by_name_and_are_no_units) {
    check_ok(weft_resource_set(world, WEFT_DEFAULT(Score)));
    check_ok(weft_resource_set(world, WEFT_DEFAULT(Red)));
    check_ok(weft_resource_set(world, WEFT_DEFAULT(Count)));
    const weft_module *held[3] = {0};
    check_eq(weft_resources(world, held, 2), 3);
    check(held[0] == WEFT_TYPE(Count) && held[1] == WEFT_TYPE(Red) && !held[2]);
    check(stats().units == 0 && count_of(WEFT_WITH(Score)) == 0);
    check_refused(weft_resource_set(world, (weft_value){0}), WEFT_INVALID, "NULL");
}

Test(resources, a_system_that_declares_one_creates_it_unless_it_is_there) {
    check_ok(weft_resource_set(world, WEFT_VALUE(Score, 5)));
    add_system(.name = "s", .run = do_nothing,
               .node = WEFT_NODE(WEFT_READS_RESOURCE(Health), WEFT_WRITES_RESOURCE(Score)));
    check(resource_of(Health) == 100 && resource_of(Score) == 5);
}

Test(resources, replacing_one_destroys_the_old_value) {
    check_ok(weft_resource_set(world, WEFT_VALUE(Handle, box(1))));
    check_ok(weft_resource_set(world, WEFT_VALUE(Handle, box(2))));
    check(boxes_alive == 1 && *resource_of(Handle).number == 2);
}

static void advance_cursor(weft_chunk *chunk) {
    Score *cursor = weft_write_resource(chunk, Score);
    check(weft_read_resource(chunk, Score) == cursor);
    check_eq(*cursor, chunk->first);
    *cursor += (Score)chunk->count;
}

Test(resources, the_chunks_of_a_writer_run_in_turn) {
    open_chaotic_world(4, 1);
    spawn_counted(5000);
    weft_spawn_many(world, 500, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count), WEFT_WRITES_RESOURCE(Score)),
                      .run = advance_cursor));
    check_eq(resource_of(Score), 5500);
}

typedef struct Gathered {
    Count counts[4096];
} Gathered;
WEFT_STATIC_MODULE(Gathered);

static void gather(weft_chunk *chunk) {
    meet(2);
    Gathered *gathered = weft_write_resource(chunk, Gathered);
    const Count *counts = weft_read(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) gathered->counts[chunk->first + i] = counts[i];
}

static void mirror(weft_chunk *chunk) {
    const Gathered *gathered = weft_read_resource(chunk, Gathered);
    Count *counts = weft_write(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) counts[i] = gathered->counts[4095 - chunk->first - i];
}

Test(resources, chunks_fill_one_in_parallel_and_a_later_reader_sees_it_whole) {
    open_chaotic_world(4, 1);
    const weft_unit first = spawn_counted(4096);
    add_system(.name = "gather", .run = gather,
               .node = WEFT_NODE(WEFT_READS(Count), WEFT_FILLS_RESOURCE(Gathered)));
    add_system(.name = "mirror", .run = mirror,
               .node = WEFT_NODE(WEFT_WRITES(Count), WEFT_READS_RESOURCE(Gathered)));
    step(3);
    for (size_t i = 0; i < 4096; i++) check_eq(value_of(first + i, Count), 4095 - i);
}

static void note_slowly(weft_chunk *chunk) {
    sleep_for(0.002);
    note_context(chunk);
}

Test(resources, a_tag_orders_systems_that_share_memory_outside_the_world) {
    open_chaotic_world(4, 1);
    add_system(.name = "a", .node = WEFT_NODE(WEFT_WRITES_RESOURCE(Red)), .run = note_slowly,
               .context = "write");
    add_system(.name = "b", .node = WEFT_NODE(WEFT_READS_RESOURCE(Red)), .run = note_slowly,
               .context = "read");
    add_system(.name = "c", .node = WEFT_NODE(WEFT_FILLS_RESOURCE(Red)), .run = note_context,
               .context = "fill");
    for (int frame = 0; frame < 5; frame++) {
        step(1);
        check_trail("write read fill");
    }
}

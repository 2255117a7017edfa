/* Notices: each comes once where it is deserved, and never otherwise. */
#include "support/files.h"
#include "support/fixture.h"

#include <string.h>

WORLD_SUITE(notices);

WEFT_STATIC_TAG(Near);

static const weft_grid_desc near_grid = {WEFT_TYPE(Near), WEFT_TYPE(Position), WEFT_KIND_F32, 2,
                                         .radius = 1,     .period = {10, 10}};

static void search(weft_chunk *chunk) {
    const Position *positions = weft_read(chunk, Position);
    for (size_t i = 0; i < chunk->count; i++)
        weft_near(chunk, WEFT_TYPE(Near), &positions[i], 1, WEFT_NO_UNIT);
}

static void add_searcher(void) {
    add_system(.name = "search", .node = WEFT_NODE(WEFT_READS(Position), WEFT_NEAR(Near)),
               .run = search, .grain = 1);
}

Test(notices, a_grid_that_is_added_again_is_searched_before_it_is_built) {
    weft_spawn_many(world, 20, WEFT_DEFAULT(Position));
    check_ok(weft_grid_add(world, &near_grid));
    add_searcher();
    step(1);
    check_no_notice();
    for (int frame = 0; frame < 3; frame++, step(1)) {
        check_ok(weft_system_remove(world, "Near"));
        check_ok(weft_grid_add(world, &near_grid));
    }
    check_notice("\"search\"", "Near", "never been built", "add the grid before");
}

Test(notices, a_grid_that_was_built_empty_or_was_loaded_counts_as_built) {
    weft_grid_desc seldom = near_grid;
    seldom.every = 100;
    for (int loading = 0; loading < 2; loading++) {
        open_world(.threads = 2);
        check_ok(weft_grid_add(world, &seldom));
        add_searcher();
        if (loading) check_ok(weft_load(world, test_path("built"), NULL));
        step(1);
        check_ok(weft_save(world, test_path("built")));
        check_ok(weft_world_trim(world));
        weft_spawn(world, WEFT_DEFAULT(Position));
        step(1);
    }
    check_no_notice();
}

Test(notices, a_rollback_to_before_its_first_build_leaves_a_grid_unbuilt) {
    weft_grid_desc on_demand = near_grid;
    on_demand.group = "build";
    weft_spawn(world, WEFT_DEFAULT(Position));
    check_ok(weft_grid_add(world, &on_demand));
    add_searcher();
    weft_snapshot *snapshot = weft_snapshot_take(world);
    check_ok(weft_run_group(world, "build", 0));
    step(1);
    check_no_notice();
    check_ok(weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
    step(1);
    check_notice("never been built");
}

static void open_with_grid(double radius, double x_period, double y_period) {
    weft_grid_desc desc = near_grid;
    desc.radius = radius;
    desc.period[0] = x_period;
    desc.period[1] = y_period;
    open_world(.threads = 1);
    check_ok(weft_grid_add(world, &desc));
}

Test(notices, a_checkpoint_has_another_radius_or_period) {
    const char *path = test_path("box");
    open_with_grid(1, 10, 10);
    check_ok(weft_save(world, path));
    check_ok(weft_load(world, path, NULL));
    check_no_notice();
    open_with_grid(2, 10, 10);
    check_ok(weft_load(world, path, NULL));
    check_notice("Near", "radius of 1,", "now has 2,", "add the grid as it was");
    open_with_grid(1, 10, 0);
    check_ok(weft_load(world, path, NULL));
    check_notice("period[1] of 10,", "now has 0,");
    open_with_grid(1, 20, 20);
    check_ok(weft_load(world, path, NULL));
    check_notice("period[0] of 10,", "now has 20,");
}

Test(notices, a_snapshot_has_another_period) {
    open_with_grid(1, 10, 10);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    open_with_grid(1, 20, 10);
    for (int i = 0; i < 3; i++) check_ok(weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
    check_notice("period[0] of 10,");
}

static void count_rows(weft_chunk *chunk) {
    *weft_partial(chunk, Count) += (Count)chunk->count;
}

static void add_counter(const char *name, int phase) {
    add_system(.name = name, .node = WEFT_NODE(WEFT_WITH(Red), WEFT_REDUCES(Count)),
               .run = count_rows, .phase = phase);
}

Test(notices, a_total_is_replaced_before_anything_has_read_it) {
    for (int phase = 0; phase < 2; phase++) {
        open_world(.threads = 2);
        weft_spawn(world, WEFT_DEFAULT(Red));
        add_counter("first", 0);
        step(3);
        check_no_notice();
        add_counter("second", phase);
        step(3);
        check_notice("\"second\"", "total of Count", "reduce into two modules");
    }
}

static void read_total(weft_chunk *chunk) {
    check_eq(*weft_read_resource(chunk, Count), 1);
}

static void read_total_alone(weft_world *own, void *context) {
    (void)context;
    check_eq(*weft_resource(own, Count), 1);
}

static void spawn_blue(weft_chunk *chunk) {
    weft_cmd_spawn(chunk, WEFT_DEFAULT(Blue));
}

Test(notices, a_total_that_a_system_or_an_observer_reads_is_not_lost) {
    const weft_system_desc between[] = {
        {.name = "reads", .node = WEFT_NODE(WEFT_READS_RESOURCE(Count)), .run = read_total},
        {.name = "alone", .exclusive = read_total_alone},
        {.name = "is observed", .run = spawn_blue, .spawns = true}};
    for (size_t i = 0; i < LENGTH(between); i++) {
        open_world(.threads = 2);
        weft_spawn(world, WEFT_DEFAULT(Red));
        observe(family_of(WEFT_WITH(Blue)), .entered = read_total);
        add_counter("first", 0);
        check_ok(weft_system_add(world, &between[i]));
        add_counter("second", 1);
        step(2);
        check_no_notice();
    }
}

static const weft_module twin = {.name = "Score", .size = sizeof(Score), .align = _Alignof(Score)};

static void remove_twin(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_remove(chunk, chunk->units[i], &twin);
}

static void ask_for_twin(weft_chunk *chunk) {
    check(!weft_chunk_has(chunk, &twin));
}

Test(notices, each_way_of_looking_for_a_second_module_of_one_name) {
    const weft_unit unit = weft_spawn_many(world, 3000, WEFT_DEFAULT(Score));
    check_ok(weft_resource_set(world, WEFT_DEFAULT(Score)));
    check(!weft_peek_raw(world, unit, &twin) && !weft_get_raw(world, unit, &twin));
    check_notice("weft_peek", "second module type named Score", "WEFT_DECLARE");
    check(!weft_has(world, unit, &twin) && !weft_has(world, unit + 1, &twin));
    check_notice("weft_has", "Score");
    check(!weft_resource_raw(world, &twin));
    check_notice("weft_resource", "Score");
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Score)), .run = remove_twin));
    check_notice("removal", "Score");
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Score)), .run = ask_for_twin));
    check_notice("chunk", "Score");
    check_eq(count_of(WEFT_WITH(Score)), 3000);
}

Test(notices, a_walk_reads_a_second_module_of_one_name) {
    weft_spawn(world, WEFT_DEFAULT(Score));
    for (weft_chunk chunk = {0}; weft_family_next(family_of(WEFT_WITH(Score)), &chunk);)
        check(!weft_read_raw(&chunk, &twin));
    check_notice("chunk", "Score");
}

Test(notices, a_module_that_is_merely_absent_or_unknown_draws_none) {
    const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Red));
    weft_spawn(world, WEFT_DEFAULT(Count));
    check(!weft_peek(world, unit, Count) && !weft_peek_raw(world, unit, &twin));
    check(!weft_has(world, unit, &twin) && !weft_resource(world, Count));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Red)), .run = remove_twin));
    check_no_notice();
}

Test(notices, the_hash_is_blind_to_a_module) {
    weft_spawn(world, WEFT_VALUE(Box, box(1)));
    weft_world_hash(world);
    check_no_notice();
    weft_spawn(world, WEFT_VALUE(Handle, box(1)));
    check_eq(weft_world_hash(world), weft_world_hash(world));
    check_notice("hash", "Handle", "fields", "save hook");

    open_world(.threads = 1);
    check_ok(weft_resource_set(world, WEFT_VALUE(Handle, box(1))));
    weft_world_hash(world);
    check_notice("Handle");
}

typedef struct Body {
    double mass;
    float x, charge, y, z;
} Body;
WEFT_STATIC_MODULE(Body, .fields = WEFT_FIELDS(WEFT_FIELD(Body, mass), WEFT_FIELD(Body, x),
                                               WEFT_FIELD(Body, y), WEFT_FIELD(Body, z)));

Test(notices, a_checkpoint_loses_a_member_that_is_no_field) {
    const weft_unit first = weft_spawn_many(world, 10000, WEFT_VALUE(Body, {.mass = 1}));
    check_ok(weft_save(world, test_path("bodies")));
    check_no_notice(); /* a load gives the default, so nothing is lost yet */
    weft_get(world, first + 9999, Body)->charge = -1;
    for (int i = 0; i < 2; i++) check_ok(weft_save(world, test_path("bodies")));
    check_notice("Body", "byte 14", "WEFT_FIELDS");

    open_world(.threads = 1);
    check_ok(weft_resource_set(world, WEFT_VALUE(Body, {.charge = 1})));
    check_ok(weft_save(world, test_path("bodies")));
    check_notice("Body");
}

/* Padding comes before `inner.flag`, though that needs none itself. */
typedef struct Nested {
    uint8_t flag;
    Padded inner;
} Nested;
WEFT_STATIC_MODULE(Nested,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Nested, flag), WEFT_FIELD(Nested, inner.flag),
                                         WEFT_FIELD(Nested, inner.number)));

Test(notices, padding_is_not_taken_for_a_member) {
    const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Padded), WEFT_DEFAULT(Nested));
    memset(weft_get(world, unit, Padded), 0x5a, sizeof(Padded));
    memset(weft_get(world, unit, Nested), 0x5a, sizeof(Nested));
    check_ok(weft_save(world, test_path("padded")));
    check_no_notice();
}

Test(notices, a_difference_in_a_module_without_fields_may_be_padding) {
    static const weft_module raw = {"Raw", sizeof(Padded), .align = _Alignof(Padded)};
    weft_world *worlds[2];
    for (int i = 0; i < 2; i++) {
        Padded value;
        pad_with(&value, i);
        open_world(.threads = 1);
        weft_spawn(world, {&raw, &value});
        worlds[i] = world;
    }
    FILE *out = fopen(test_path("diff"), "w");
    check(weft_world_diff(worlds[0], worlds[1], out));
    fclose(out);
    check_mentions(read_file(test_path("diff")).data, "Raw", "byte 1", "padding", "fields");
}

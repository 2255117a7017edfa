/* The neighbour grid: its members, its system and its mistakes. */
#include "support/fixture.h"

#include <math.h>

WORLD_SUITE(grid);

WEFT_STATIC_TAG(Near);

static const weft_grid_desc plane = {.grid = WEFT_TYPE(Near),
                                     .position = WEFT_TYPE(Position),
                                     .kind = WEFT_KIND_F32,
                                     .dimensions = 2,
                                     .radius = 5};

struct search {
    Position point;
    double radius;
};

static void note_neighbours(weft_chunk *chunk) {
    const struct search *search = chunk->context;
    note("%zu", weft_near(chunk, WEFT_TYPE(Near), &search->point, search->radius, 0).count);
}

static weft_status search(float x, float y, double radius) {
    return run_once(.node = WEFT_NODE(WEFT_NEAR(Near)), .run = note_neighbours,
                    .context = &(struct search){{x, y}, radius});
}

static weft_unit spawn_at(float x, float y) {
    return weft_spawn(world, WEFT_VALUE(Position, {x, y}));
}

Test(grid, a_member_at_exactly_the_radius_is_a_neighbour) {
    check_ok(weft_grid_add(world, &plane));
    spawn_at(3, 4), spawn_at(-5, 0), spawn_at(0, 0), spawn_at(0, nextafterf(5, 6));
    step(1);
    check_ok(search(0, 0, 5));
    check_ok(search(0, 0, 0));
    check_ok(search(1e30F, -1e30F, 5));
    check_trail("3 1 0");
}

Test(grid, it_is_a_copy_as_of_its_systems_last_run) {
    weft_grid_desc desc = plane;
    desc.every = 2;
    check_ok(weft_grid_add(world, &desc));
    const weft_unit unit = spawn_at(0, 0);
    check_ok(search(0, 0, 1));
    step(1);
    check_ok(weft_destroy(world, unit));
    step(1);
    check_ok(search(0, 0, 1));
    step(1);
    check_ok(search(0, 0, 1));
    check_trail("0 1 0");
}

Test(grid, its_system_may_belong_to_a_group) {
    weft_grid_desc desc = plane;
    desc.group = "rebuild";
    check_ok(weft_grid_add(world, &desc));
    spawn_at(0, 0);
    step(1);
    check_ok(search(0, 0, 1));
    check_ok(weft_run_group(world, "rebuild", 0));
    check_ok(search(0, 0, 1));
    check_trail("0 1");
}

Test(grid, members_need_the_terms_and_the_carried_module) {
    weft_grid_desc desc = plane;
    desc.carry = WEFT_TYPE(Score);
    desc.members = (weft_node)WEFT_NODE(WEFT_WITH(Red), WEFT_WITHOUT(Blue));
    check_ok(weft_grid_add(world, &desc));
    const weft_value values[] = {WEFT_DEFAULT(Position), WEFT_DEFAULT(Red), WEFT_DEFAULT(Score),
                                 WEFT_DEFAULT(Blue)};
    for (size_t count = 1; count <= 4; count++) weft_spawn_values(world, count, values, count);
    weft_spawn(world, WEFT_DEFAULT(Position), WEFT_DEFAULT(Score));
    step(1);
    check_ok(search(0, 0, 1));
    check_trail("3");
}

static void count_neighbours_and_jump(weft_chunk *chunk) {
    Position *at = weft_write(chunk, Position);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_neighbours near = weft_near(chunk, WEFT_TYPE(Near), &at[i], 1, chunk->units[i]);
        *weft_partial(chunk, Count) += (Count)near.count;
        at[i].y += 100;
    }
}

static void shift(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) weft_write(chunk, Position)[i].x += 50;
}

Test(grid, a_system_searches_the_fresh_grid_while_it_moves_its_own_rows) {
    open_chaotic_world(4, 1);
    for (int row = 0; row < 150; row++)
        for (int column = 0; column < 150; column++) spawn_at((float)column, (float)row);
    weft_grid_desc desc = plane;
    desc.radius = 1;
    desc.priority = -1;
    add_system(.name = "jump", .run = count_neighbours_and_jump,
               .node = WEFT_NODE(WEFT_WRITES(Position), WEFT_NEAR(Near), WEFT_REDUCES(Count)));
    check_ok(weft_grid_add(world, &desc));
    add_system(.name = "shift", .node = WEFT_NODE(WEFT_WRITES(Position)), .run = shift,
               .priority = -2);
    step(2);
    check_eq(resource_of(Count), 4 * 150 * 149);
}

Test(grid, a_position_that_is_not_finite_fails_the_frame_and_names_the_first_unit) {
    check_ok(weft_grid_add(world, &plane));
    const weft_unit first = weft_spawn_many(world, 30000, WEFT_DEFAULT(Position));

    weft_get(world, first + 29000, Position)->x = INFINITY;
    weft_get(world, first + 20000, Position)->y = NAN;
    check_fails(weft_step(world), WEFT_INVALID, "Near", id_text(first + 20000));
    check_ok(weft_destroy(world, first + 20000));
    check_fails(weft_step(world), WEFT_INVALID, "Near", id_text(first + 29000));
    check_ok(weft_destroy(world, first + 29000));
    step(1);
}

Test(grid, a_bad_search_fails_the_frame) {
    check_ok(weft_grid_add(world, &plane));
    spawn_at(0, 0);
    step(1);
    check_refused(search(0, 0, 5.1), WEFT_INVALID, "once", "Near", "radius");
    check_refused(search(0, 0, -1), WEFT_INVALID, "radius");
    check_refused(search(0, 0, NAN), WEFT_INVALID, "radius");
    check_refused(search(NAN, 0, 1), WEFT_INVALID, "point");
    check_refused(run_once(.run = note_neighbours, .context = &(struct search){{0, 0}, 1}),
                  WEFT_UNDECLARED, "once", "WEFT_NEAR(Near)");
    check_trail("0 0 0 0 0");
}

Test(grid, removing_its_system_removes_it) {
    check_ok(weft_grid_add(world, &plane));
    check_refused(weft_grid_add(world, &plane), WEFT_DUPLICATE, "Near");
    check_ok(weft_system_remove(world, "Near"));
    check_refused(search(0, 0, 1), WEFT_NOT_FOUND, "Near", "weft_grid_add");
    check_refused(weft_grid_sort(world, WEFT_TYPE(Near)), WEFT_NOT_FOUND, "Near");
    check_ok(weft_grid_add(world, &plane));
}

#define check_bad_grid(member, value, word)                             \
    do {                                                                \
        weft_grid_desc desc = plane;                                    \
        desc.member = value;                                            \
        check_refused(weft_grid_add(world, &desc), WEFT_INVALID, word); \
    } while (0)

Test(grid, a_bad_description_is_refused) {
    check_refused(weft_grid_add(world, NULL), WEFT_INVALID, "NULL");
    check_bad_grid(grid, NULL, "NULL");
    check_bad_grid(grid, WEFT_TYPE(Score), "WEFT_TAG");
    check_bad_grid(position, NULL, "position");
    check_bad_grid(kind, WEFT_KIND_I32, "kind");
    check_bad_grid(kind, WEFT_KIND_F64, "Position");
    check_bad_grid(dimensions, 1, "dimensions");
    check_bad_grid(dimensions, 4, "dimensions");
    check_bad_grid(dimensions, 3, "Position");
    check_bad_grid(carry, WEFT_TYPE(Box), "Box");
    check_bad_grid(members, (weft_node)WEFT_NODE(WEFT_WRITES(Score)), "WITH");
    check_bad_grid(members, (weft_node)WEFT_NODE(WEFT_WITHOUT(Position)), "Position");
    check_bad_grid(radius, 0, "radius");
    check_bad_grid(radius, NAN, "radius");
    check_bad_grid(radius, INFINITY, "radius");
    check_bad_grid(period[1], 9.9, "period");
    check_bad_grid(period[0], -20, "period");
    check_bad_grid(period[0], NAN, "period");
    check_ok(weft_grid_add(world, &plane));
}

static void digest_offsets(weft_chunk *chunk) {
    const weft_neighbours near = weft_near(chunk, WEFT_TYPE(Near), &(Position){3.5F, 0}, 1, 0);
    for (size_t i = 0; i < near.count; i++)
        *(double *)chunk->context =
            *(double *)chunk->context * 3 + ((const float *)near.offset[0])[i];
}

/* 11 wraps to just under half of this period, and the float nearest to that is just over. */
Test(grid, a_member_on_the_seam_is_restored_as_it_was) {
    weft_grid_desc desc = plane;
    desc.radius = 1;
    desc.period[0] = 22.0 / 3 + 1e-9;
    check_ok(weft_grid_add(world, &desc));
    spawn_at(-3.5F, 0), spawn_at(11, 0), spawn_at(3.5F, 0);
    step(1);
    double digests[2] = {0, 0};
    for (size_t i = 0; i < 2; i++) {
        check_ok(run_once(.node = WEFT_NODE(WEFT_NEAR(Near)), .run = digest_offsets,
                          .context = &digests[i]));
        weft_snapshot *snapshot = weft_snapshot_take(world);
        check_ok(weft_snapshot_restore(world, snapshot));
        weft_snapshot_destroy(snapshot);
    }
    check(digests[0] > 0 && digests[0] == digests[1]);
}

static void replace_the_grid(weft_world *own, void *context) {
    (void)context;
    check_ok(weft_system_remove(own, "replace"));
    check_ok(weft_system_remove(own, "Near"));
    check_ok(weft_grid_add(own, &plane));
}

Test(grid, an_exclusive_system_may_replace_it) {
    add_system(.name = "replace", .exclusive = replace_the_grid);
    check_ok(weft_grid_add(world, &plane));
    spawn_at(0, 0);
    step(2);
    check_ok(search(0, 0, 1));
    check_trail("1");
}

static void search_everywhere(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        check_eq(weft_near(chunk, WEFT_TYPE(Near), &weft_read(chunk, Position)[i], 5, 0).count, 1);
}

/* A search takes scratch memory for each member that it must test. */
Test(grid, members_that_have_flown_very_far_apart_do_not_all_share_a_cell) {
    open_world(.threads = 1);
    check_ok(weft_grid_add(world, &plane));
    for (int i = 1; i <= 20000; i++) spawn_at((float)i * 1e25F, 1e30F);
    step(1);
    const size_t bytes = stats().bytes;
    check_ok(run_once(.node = WEFT_NODE(WEFT_READS(Position), WEFT_NEAR(Near)),
                      .run = search_everywhere));
    check_at_most(stats().bytes - bytes, 100000);
}

Test(grid, a_snapshot_of_another_shape_of_grid_is_refused) {
    weft_grid_desc desc = plane;
    desc.carry = WEFT_TYPE(Position);
    check_ok(weft_grid_add(world, &desc));
    spawn_at(0, 0);
    step(1);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    open_world(.threads = 1);
    check_ok(weft_grid_add(world, &plane));
    check_refused(weft_snapshot_restore(world, snapshot), WEFT_INVALID, "Near", "carried");
    weft_snapshot_destroy(snapshot);
}

static void replace_grid(weft_world *own, void *context) {
    (void)context;
    check_ok(weft_system_remove(own, "Near"));
    check_ok(weft_grid_add(own, &plane));
}

Test(grid, replacing_it_leaves_the_running_frame_as_it_is) {
    for (int priority = -1; priority <= 1; priority += 2) {
        open_world(.threads = 1);
        check_ok(weft_grid_add(world, &plane));
        add_system(.name = "replace", .exclusive = replace_grid, .priority = priority);
        add_system(.name = "search", .node = WEFT_NODE(WEFT_NEAR(Near)), .run = note_neighbours,
                   .context = &(struct search){{0, 0}, 1}, .priority = 2);
        spawn_at(0, 0);
        step(2);
        check_trail("1 1");
    }
}

Test(grid, trimming_returns_its_memory_and_keeps_its_members) {
    check_ok(weft_grid_add(world, &plane));
    weft_spawn_many(world, 100000, WEFT_DEFAULT(Position));
    step(1);
    check_ok(weft_destroy_all(world));
    spawn_at(0, 0), spawn_at(1, 0), spawn_at(50, 0);
    step(1);
    check_ok(weft_destroy_all(world));
    check_ok(weft_world_trim(world));
    check_at_most(stats().bytes, 100000);
    check_ok(search(0, 0, 2));
    check_trail("2");
}

Test(grid, both_ends_of_a_period_are_one_place) {
    weft_grid_desc desc = plane;
    desc.radius = 1;
    desc.period[0] = 1e13;
    check_refused(weft_grid_add(world, &desc), WEFT_LIMIT, "period[0]", "open axis");
    desc.period[0] = 10;
    check_ok(weft_grid_add(world, &desc));
    spawn_at(5, 0), spawn_at(-5, 0);
    step(1);
    check_ok(search(5, 0, 0));
    check_ok(search(-5, 0, 0));
    check_trail("2 2");
}

/* Bad input to the space, pairs, links and meshes. */
#include "support/cloud.h"

#include <math.h>

WORLD_SUITE(space_misuse);

typedef Link Arrow;
typedef struct Bond {
    weft_unit ends[2];
} Bond;

WEFT_STATIC_TAG(Close);
WEFT_STATIC_TAG(Cells);
WEFT_STATIC_MODULE(Arrow, .ends = 1);
WEFT_STATIC_MODULE(Bond, .ends = 2);

#define add_pairs(...) weft_pairs_add(world, &(weft_pairs_desc){__VA_ARGS__})
#define add_mesh(...) weft_mesh_add(world, &(weft_mesh_desc){__VA_ARGS__})
#define set_changed_space(change) (space = cloud.space, space.change, weft_space_set(world, &space))

Test(space_misuse, a_bad_space_is_refused) {
    weft_space space;
    begin_cloud(0, 5);
    check_refused(weft_space_set(world, NULL), WEFT_INVALID, "NULL");
    check_refused(set_changed_space(position = NULL), WEFT_INVALID, "position", "NULL");
    check_refused(set_changed_space(position = WEFT_TYPE(Position)), WEFT_INVALID, "Position");
    check_refused(set_changed_space(kind = WEFT_KIND_I32), WEFT_INVALID, "kind");
    check_refused(set_changed_space(dimensions = 4), WEFT_INVALID, "4 dimensions");
    check_refused(set_changed_space(low[1] = NAN), WEFT_INVALID, "axis 1", "nan");
    check_refused(set_changed_space(high[2] = -9), WEFT_INVALID, "axis 2", "-9");
    add_particles(1);
    check_refused(set_changed_space(regions[0] = 2), WEFT_INVALID, "regions");
    check_refused(set_changed_space(wraps[0] = false), WEFT_INVALID, "only low and high");
    check_fails(weft_space_set(NULL, &cloud.space), WEFT_INVALID, "NULL");
}

Test(space_misuse, what_needs_a_space_says_so) {
    check(!weft_world_space(world).position);
    check_refused(add_pairs(WEFT_TYPE(Close), .range = 1), WEFT_NOT_FOUND, "weft_space_set");
    check_refused(add_mesh(WEFT_TYPE(Total), .nodes = {2, 2}), WEFT_NOT_FOUND, "weft_space_set");
    check_refused(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Cells), .radius = 1}),
                  WEFT_INVALID, "weft_space_set");
    check_refused(run_once(.node = WEFT_NODE(WEFT_DEPOSITS(Total)), .run = do_nothing),
                  WEFT_NOT_FOUND, "weft_space_set");
    check_fails(run_once(.node = WEFT_NODE(WEFT_PAIRS(Close)), .run = do_nothing), WEFT_NOT_FOUND,
                "Close", "weft_pairs_add");
}

Test(space_misuse, bad_pairs_are_refused) {
    const weft_module *close = WEFT_TYPE(Close);
    begin_cloud(0, 5);
    check_refused(weft_pairs_add(world, NULL), WEFT_INVALID, "NULL");
    check_refused(add_pairs(.range = 1), WEFT_INVALID, "NULL");
    check_refused(add_pairs(close, .range = 0), WEFT_INVALID, "Close", "no radius");
    check_refused(add_pairs(close, .range = -1), WEFT_INVALID, "range is -1");
    check_refused(add_pairs(close, .range = NAN), WEFT_INVALID, "range is nan");
    check_refused(add_pairs(close, .range = 2.75), WEFT_INVALID, "2.75", "half", "axis 0");
    check_refused(add_pairs(close, .range = 1, .skin = -2), WEFT_INVALID, "skin is -2");
    check_refused(add_pairs(close, .radius = WEFT_TYPE(Red)), WEFT_INVALID, "radius", "Red");
    check_refused(add_pairs(close, WEFT_NODE(WEFT_READS(Count)), .range = 1), WEFT_INVALID,
                  "Count");
    check_refused(add_pairs(WEFT_TYPE(Box), .range = 1), WEFT_INVALID, "Box", "own nothing");
    check_ok(add_pairs(close, .range = 1));
    check_refused(add_pairs(close, .range = 2), WEFT_DUPLICATE, "Close");
}

Test(space_misuse, doubles_without_fields_are_refused_in_a_space_of_floats) {
    static const weft_module bare = {.name = "Bare", .size = 8, .align = _Alignof(double)};
    begin_cloud(FLOATS | FLAT, 5);
    check_refused(add_mesh(&bare, .nodes = {2, 2}), WEFT_INVALID, "Bare", "float");
    check_refused(add_pairs(WEFT_TYPE(Close), .radius = &bare), WEFT_INVALID, "Bare", "float");
}

static void read_count(weft_chunk *chunk) {
    check(!weft_read(chunk, Count));
}

Test(space_misuse, reading_rows_that_are_pairs_points_to_their_ends) {
    fill_cloud(FLAT, 50);
    check_ok(add_pairs(WEFT_TYPE(Close), .range = 1));
    check_fails(run_once(.node = WEFT_NODE(WEFT_PAIRS(Close)), .run = read_count), WEFT_UNDECLARED,
                "WEFT_READS_ENDS(Count)");
}

Test(space_misuse, a_link_to_no_living_unit_is_lost_in_a_frame_with_no_systems) {
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Bond, {{WEFT_NO_UNIT, 999}}));
    step(1);
    check(weft_alive(world, unit) && !weft_peek(world, unit, Bond));
}

Test(space_misuse, a_bad_mesh_is_refused) {
    begin_cloud(FLAT, 5);
    const weft_module *mesh = cloud.radius;
    check_refused(weft_mesh_add(world, NULL), WEFT_INVALID, "NULL");
    check_refused(add_mesh(.nodes = {2, 2}), WEFT_INVALID, "NULL");
    check_refused(add_mesh(WEFT_TYPE(Red), .nodes = {2, 2}), WEFT_INVALID, "Red", "numbers");
    check_refused(add_mesh(mesh, .nodes = {2, 0}), WEFT_INVALID, "nodes[1] is 0");
    check_refused(add_mesh(mesh, .nodes = {2, 2, 2}), WEFT_INVALID, "nodes[2] is 2");
    check_refused(add_mesh(mesh, {2, 2}, 4), WEFT_INVALID, "width is 4");
    check_refused(add_mesh(mesh, .nodes = {SIZE_MAX, 2}), WEFT_LIMIT, "nodes[0]");
    check_refused(add_mesh(mesh, .nodes = {1 << 20, 1 << 20}), WEFT_NO_MEMORY, "Radius");
    check_refused(weft_mesh_raw(world, mesh), WEFT_NOT_FOUND, "Radius", "weft_mesh_add");
    check_refused(weft_mesh_raw(world, NULL), WEFT_INVALID, "NULL");
    check_ok(add_mesh(mesh, .nodes = {2, 2}));
    check_refused(add_mesh(mesh, .nodes = {2, 2}), WEFT_DUPLICATE, "Radius");
}

Test(space_misuse, a_bad_link_is_refused) {
    static const weft_module many = {"Many", 72, 8, .ends = 9}, small = {"Small", 8, 8, .ends = 2},
                             loose = {"Loose", 8, 8, .cascades = true};
    check_refused(weft_world_learn(world, &many), WEFT_LIMIT, "Many", "9 ends");
    check_refused(weft_world_learn(world, &small), WEFT_INVALID, "Small", "2 ends");
    check_refused(weft_world_learn(world, &loose), WEFT_INVALID, "Loose", "give it ends");
}

#define check_node_refused(word, ...) \
    check_refused(run_once(.node = WEFT_NODE(__VA_ARGS__), .run = do_nothing), WEFT_INVALID, word)

Test(space_misuse, terms_that_cannot_go_together_are_refused) {
    begin_cloud(0, 5);
    check_node_refused(".ends", WEFT_LINKS(Link));
    check_node_refused("WEFT_PAIRS or WEFT_LINKS", WEFT_READS_ENDS(Count));
    check_node_refused("more than one", WEFT_PAIRS(Close), WEFT_LINKS(Bond));
    check_node_refused("WEFT_READS_ENDS", WEFT_PAIRS(Close), WEFT_READS(Count));
    check_node_refused("sample", WEFT_LINKS(Bond), WEFT_SAMPLES(Total));
    check_node_refused("Red", WEFT_LINKS(Bond), WEFT_ADDS_TO_ENDS(Red));
    check_node_refused("Box", WEFT_LINKS(Bond), WEFT_ADDS_TO_ENDS(Box));
}

static void count_pairs(weft_chunk *chunk) {
    *weft_partial(chunk, Count) += (Count)chunk->count;
}

static weft_pairs_desc begin_counting_pairs(unsigned shape) {
    open_world(.threads = 2);
    fill_cloud(shape, 150);
    const weft_pairs_desc desc = {WEFT_TYPE(Close), .range = 0.5, .radius = cloud.radius};
    check_ok(weft_pairs_add(world, &desc));
    add_system(.name = "count", .run = count_pairs,
               .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_REDUCES(Count), WEFT_ADDS_TO_ENDS(Count)));
    step(1);
    return desc;
}

static void check_no_pair_is_lost(const weft_pairs_desc *desc) {
    static struct pair pairs[MOST_PAIRS];
    step(1);
    check_eq(resource_of(Count), list_pairs(desc, pairs));
}

static void check_value_is_named(weft_unit unit, const weft_module *module, double value) {
    const double good = real_of(unit, module, 0);
    set_real_of(unit, module, 0, value);
    check_fails(weft_step(world), WEFT_INVALID, module->name, id_text(unit));
    set_real_of(unit, module, 0, good);
}

Test(space_misuse, a_member_with_an_impossible_value_is_named_and_no_pair_is_lost) {
    static const double values[] = {NAN, INFINITY, -INFINITY, -TICK};
    for (unsigned shape = 0; shape < SHAPES; shape += 5) {
        const weft_pairs_desc desc = begin_counting_pairs(shape);
        for (size_t i = 0; i < 14; i++) {
            const bool is_new = i >= 7;
            if (is_new) add_particles(1);
            check_value_is_named(is_new ? cloud.units[cloud.count - 1] : any_particle(),
                                 i % 7 < 4 ? cloud.radius : cloud.place, values[i % 7 % 4]);
            check_no_pair_is_lost(&desc);
        }
    }
}

Test(space_misuse, pairs_that_come_to_reach_over_half_a_period_fail_the_frame) {
    const weft_pairs_desc desc = begin_counting_pairs(0);
    set_real_of(cloud.units[9], cloud.radius, 0, 3);
    check_fails(weft_step(world), WEFT_INVALID, "half", "axis 0");
    set_real_of(cloud.units[9], cloud.radius, 0, 0);
    check_no_pair_is_lost(&desc);
    widen_box(-100);
    check_fails(weft_step(world), WEFT_INVALID, "half", "axis 0");
    widen_box(100);
    check_no_pair_is_lost(&desc);
}

Test(space_misuse, a_box_too_small_for_a_grid_fails_the_frame) {
    fill_cloud(0, 100);
    check_ok(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Cells), .radius = 2}));
    widen_box(-64);
    check_fails(weft_step(world), WEFT_INVALID, "Cells", "period");
    widen_box(64);
    step(1);
}

enum call {
    END_2,
    OFFSET,
    AXIS_2,
    DISTANCE,
    READ_ENDS,
    ADD_TO_ENDS,
    PUSH,
    LINKED,
    DEPOSIT,
    SAMPLE,
    PAST_THE_MESH,
    NULL_NODES,
    NULL_POINT
};

static void make_call(weft_chunk *chunk) {
    const double amount = 1;
    switch (*(const enum call *)chunk->context) {
    case END_2: check(!weft_end(chunk, 2)); break;
    case OFFSET: weft_offset(chunk, 1, 0); break;
    case AXIS_2: check(!weft_offset(chunk, 1, 2)); break;
    case DISTANCE: check(!weft_distance2(chunk)); break;
    case READ_ENDS: check(!weft_read_ends(chunk, Count)); break;
    case ADD_TO_ENDS: check(!weft_add_to_ends(chunk, Count)); break;
    case PUSH: check(!weft_push(chunk, Count)); break;
    case LINKED: check(!weft_linked(chunk, 1, Count, NULL)); break;
    case DEPOSIT: weft_deposit_raw(chunk, cloud.radius); break;
    case SAMPLE: weft_sample_raw(chunk, cloud.radius); break;
    case PAST_THE_MESH: weft_deposit_at(chunk, cloud.radius, (size_t[]){12}, &amount, 1); break;
    case NULL_NODES: weft_deposit_at(chunk, cloud.radius, NULL, &amount, 1); break;
    case NULL_POINT: check_eq(weft_nearest(chunk, WEFT_TYPE(Cells), NULL, 1, 0).count, 0); break;
    }
}

#define call_in(which, ...) \
    run_once(.node = WEFT_NODE(__VA_ARGS__), .run = make_call, .context = &(enum call){which})

static void add_one_of_everything(void) {
    fill_cloud(FLAT, 100);
    check_ok(add_pairs(WEFT_TYPE(Close), .range = 1));
    check_ok(add_mesh(cloud.radius, .nodes = {3, 4}));
    check_ok(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Cells), .radius = 1}));
    weft_spawn(world, WEFT_VALUE(Bond, {{cloud.units[0], cloud.units[77]}}),
               WEFT_VALUE(Arrow, {cloud.units[0]}));
    step(1);
}

Test(space_misuse, a_bad_call_on_ends_fails_the_run) {
    add_one_of_everything();
    const weft_term sources[] = {WEFT_PAIRS(Close), WEFT_LINKS(Bond)};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        const weft_term rows = sources[i];
        check_fails(call_in(END_2, rows), WEFT_INVALID, "end 2");
        check_fails(call_in(AXIS_2, rows), WEFT_INVALID, "axis 2");
        check_fails(call_in(READ_ENDS, rows), WEFT_UNDECLARED, "WEFT_READS_ENDS(Count)");
        check_fails(call_in(ADD_TO_ENDS, rows), WEFT_UNDECLARED, "WEFT_ADDS_TO_ENDS(Count)");
        check_fails(call_in(PUSH, rows), WEFT_UNDECLARED, "WEFT_ADDS_TO_ENDS(Count)");
        check_fails(call_in(PUSH, rows, WEFT_ADDS_TO_ENDS(Count)), WEFT_INVALID, "pushes Count");
        check_fails(call_in(DEPOSIT, rows, {cloud.radius, WEFT_ACCESS_DEPOSIT}), WEFT_INVALID,
                    "weft_deposit_at");
    }
    check_fails(call_in(DISTANCE, WEFT_LINKS(Arrow)), WEFT_INVALID, "end 1");
    check_fails(call_in(DISTANCE, WEFT_READS(Bond)), WEFT_UNDECLARED, "WEFT_LINKS");
    check_fails(call_in(LINKED, WEFT_READS(Bond)), WEFT_UNDECLARED, "WEFT_LOOKS_UP(Count)");
    check_fails(call_in(LINKED, WEFT_LOOKS_UP(Count)), WEFT_INVALID, "Count", ".ends");
    check_fails(call_in(NULL_POINT, WEFT_NEAR(Cells)), WEFT_INVALID, "NULL");
    check_fails(weft_end(NULL, 0), WEFT_INVALID, "NULL");
    check_fails(weft_push(NULL, Count), WEFT_INVALID, "NULL");
}

Test(space_misuse, a_bad_call_on_a_mesh_fails_the_run) {
    add_one_of_everything();
    const weft_term deposits = {cloud.radius, WEFT_ACCESS_DEPOSIT};
    const uint64_t hash = weft_world_hash(world);
    check_fails(call_in(DEPOSIT, WEFT_READS(Count)), WEFT_UNDECLARED, "WEFT_DEPOSITS(Radius)");
    check_fails(call_in(SAMPLE, deposits), WEFT_UNDECLARED, "WEFT_SAMPLES(Radius)");
    check_fails(call_in(PAST_THE_MESH, deposits), WEFT_INVALID, "node 12", "Radius");
    check_fails(call_in(NULL_NODES, deposits), WEFT_INVALID, "NULL");
    check_fails(call_in(SAMPLE, WEFT_SAMPLES(Total)), WEFT_NOT_FOUND, "Total", "weft_mesh_add");
    check_fails(weft_sample(NULL, Total), WEFT_INVALID, "NULL");
    check_eq(weft_world_hash(world), hash);
}

Test(space_misuse, links_and_meshes_name_a_unit_that_is_nowhere) {
    add_one_of_everything();
    const weft_unit unit = cloud.units[77];
    for (int i = 0; i < 2; i++) {
        set_real_of(unit, cloud.place, 1, i ? INFINITY : NAN);
        check_fails(call_in(OFFSET, WEFT_LINKS(Bond)), WEFT_INVALID, "Place", id_text(unit));
        check_fails(call_in(DEPOSIT, {cloud.radius, WEFT_ACCESS_DEPOSIT}), WEFT_INVALID, "Place",
                    id_text(unit));
        check_fails(call_in(SAMPLE, {cloud.radius, WEFT_ACCESS_SAMPLE}), WEFT_INVALID, "Place",
                    id_text(unit));
    }
}

Test(space_misuse, offsets_of_links_need_a_space) {
    weft_spawn(world, WEFT_DEFAULT(Bond));
    check_fails(call_in(DISTANCE, WEFT_LINKS(Bond)), WEFT_NOT_FOUND, "weft_space_set");
}

/* Meshes, against a serial deposit and sample. */
#include "support/cloud.h"
#include "support/files.h"

#include <math.h>
#include <string.h>

WORLD_SUITE(meshes);

enum { MOST_NUMBERS = 100000, MOST_TOUCHED = 64 };

WEFT_STATIC_TAG(Cells);
WEFT_STATIC_TAG(Close);
typedef Link Arrow;
WEFT_STATIC_MODULE(Arrow, .ends = 1);

static weft_mesh_desc desc;
static const weft_module *sampled;
static size_t components, numbers;
static double expected[MOST_NUMBERS], before[MOST_NUMBERS];

static void add_mesh(unsigned width, size_t side, unsigned component_count) {
    const bool flat = cloud.space.dimensions == 2;
    desc = (weft_mesh_desc){reals_module("Density", component_count),
                            {side, side + 1, flat ? 0 : (side + 1) / 2},
                            width};
    sampled = reals_module("Sampled", component_count);
    components = component_count;
    numbers = components * desc.nodes[0] * desc.nodes[1] * (flat ? 1 : desc.nodes[2]);
    check(numbers <= MOST_NUMBERS);
    check_ok(weft_mesh_add(world, &desc));
}

static double amount_of(weft_unit unit, size_t component) {
    return (double)(fold(unit, component) % 1000) / 999 - 0.25;
}

static void deposit(weft_chunk *chunk) {
    void *amounts = weft_deposit_raw(chunk, desc.mesh);
    for (size_t i = 0; i < chunk->count * components; i++)
        set_real(amounts, i,
                 get_real(amounts, i) + amount_of(chunk->units[i / components], i % components));
}

static void sample(weft_chunk *chunk) {
    memcpy(weft_write_raw(chunk, sampled), weft_sample_raw(chunk, desc.mesh),
           chunk->count * sampled->size);
}

static void deposit_and_sample(weft_chunk *chunk) {
    deposit(chunk);
    sample(chunk);
}

static void add_systems(bool together) {
    const weft_term samples = {desc.mesh, WEFT_ACCESS_SAMPLE}, keeps = {sampled, WEFT_ACCESS_WRITE},
                    deposits = {desc.mesh, WEFT_ACCESS_DEPOSIT};
    for (size_t i = 0; i < cloud.count; i++)
        check_ok(weft_add(world, cloud.units[i], (weft_value){sampled, NULL}));
    if (together) {
        add_system(.name = "both", .node = WEFT_NODE(samples, keeps, deposits),
                   .run = deposit_and_sample);
        return;
    }
    add_system(.name = "sample", .node = WEFT_NODE(samples, keeps), .run = sample);
    add_system(.name = "deposit", .node = WEFT_NODE(deposits), .run = deposit);
}

/* The B-spline of the mesh's width. */
static double spline(double distance) {
    if (desc.width == 1) return distance > -0.5 && distance <= 0.5;
    distance = fabs(distance);
    if (desc.width != 3) return fmax(1 - distance, 0);
    if (distance < 0.5) return 0.75 - distance * distance;
    return distance < 1.5 ? (1.5 - distance) * (1.5 - distance) / 2 : 0;
}

struct touch {
    size_t node;
    double weight;
};

static size_t list_touches(weft_unit unit, struct touch touches[MOST_TOUCHED]) {
    size_t count = 1, stride = 1;
    touches[0] = (struct touch){0, 1};
    for (unsigned axis = 0; axis < cloud.space.dimensions; stride *= desc.nodes[axis++]) {
        const int64_t nodes = (int64_t)desc.nodes[axis];
        const double at = (real_of(unit, cloud.place, axis) - cloud.space.low[axis]) *
                          (double)nodes / (cloud.space.high[axis] - cloud.space.low[axis]);
        struct touch old[MOST_TOUCHED];
        const size_t old_count = count;
        memcpy(old, touches, count * sizeof *old);
        count = 0;
        for (int64_t node = (int64_t)floor(at) - 1; node <= (int64_t)floor(at) + 2; node++) {
            const double weight = spline((double)node - at);
            const int64_t edge = node < 0 ? 0 : node < nodes ? node : nodes - 1;
            const int64_t index = cloud.space.wraps[axis] ? (node % nodes + nodes) % nodes : edge;
            for (size_t i = 0; weight > 0 && i < old_count; i++)
                touches[count++] =
                    (struct touch){old[i].node + (size_t)index * stride, old[i].weight * weight};
        }
    }
    return count;
}

static void check_close(double actual, double wanted) {
    const double margin = cloud.space.kind == WEFT_KIND_F32 ? 1e-4 : 1e-10;
    check_near(actual, wanted, margin * (1 + fabs(wanted)));
}

static void check_nodes(void) {
    const void *nodes = weft_mesh_raw(world, desc.mesh);
    for (size_t i = 0; i < numbers; i++) check_close(get_real(nodes, i), expected[i]);
}

static void check_frame(void) {
    const void *nodes = weft_mesh_raw(world, desc.mesh);
    for (size_t i = 0; i < numbers; i++) expected[i] = before[i] = get_real(nodes, i);
    step(1);
    for (const weft_unit *unit = cloud.units; unit < cloud.units + cloud.count; unit++) {
        struct touch touches[MOST_TOUCHED];
        const size_t count = list_touches(*unit, touches);
        for (size_t c = 0; c < components; c++) {
            double sum = 0;
            for (const struct touch *touch = touches; touch < touches + count; touch++) {
                sum += touch->weight * before[touch->node * components + c];
                expected[touch->node * components + c] += touch->weight * amount_of(*unit, c);
            }
            check_close(real_of(*unit, sampled, c), sum);
        }
    }
    check_nodes();
}

static void sort_particles(void) {
    check_ok(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Cells), .radius = 1}));
    check_ok(weft_grid_sort(world, WEFT_TYPE(Cells)));
    check_ok(weft_system_remove(world, "Cells"));
}

static void stray(void) {
    for (int i = 0; i < 20; i++)
        set_real_of(any_particle(), cloud.place, roll_below(&cloud.dice, cloud.space.dimensions),
                    (roll_fraction() - 0.5) * (i % 2 ? 30 : 3000));
}

static void check_mesh(unsigned shape, size_t particles, unsigned width, size_t side) {
    open_chaotic_world(1 + (shape + width) % 3, width % 2);
    fill_cloud(shape, particles);
    cloud.dice.state += width;
    roughen_cloud();
    add_mesh(width, side, 1 + roll_below(&cloud.dice, 3));
    add_systems(one_in(&cloud.dice, 2));
    check_frame();
    sort_particles();
    check_frame();
    stray();
    widen_box(5);
    check_frame();
    close_world();
}

Test(meshes, match_a_serial_loop_at_every_width_and_shape) {
    static const size_t sides[] = {1, 2, 3, 5, 16};
    for (unsigned i = 0; i < 4 * SHAPES; i++)
        check_mesh(i % SHAPES, 130, i / SHAPES, sides[i % LENGTH(sides)]);
}

Test(meshes, match_a_serial_loop_with_many_particles_or_nodes) {
    check_mesh(FLAT, 5000, 2, 40);
    check_mesh(FLOATS | OPEN_Y, 2000, 3, 6);
    check_mesh(FLAT | FLOATS | OPEN, 2000, 1, 170);
    check_mesh(0, 2000, 2, 36);
}

Test(meshes, take_all_of_a_deposit_from_however_far_away) {
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        open_world(.threads = 1);
        fill_cloud(shape, 100);
        add_mesh(1 + shape % 3, 7, 1);
        add_systems(true);
        double total = 0, wanted = 0;
        for (size_t i = 0; i < cloud.count; i++) {
            set_real_of(cloud.units[i], cloud.place, i % 2, ldexp(i % 3 ? 1.3 : -1.7, (int)i + 20));
            wanted += amount_of(cloud.units[i], 0);
        }
        step(1);
        for (size_t i = 0; i < numbers; i++) total += get_real(weft_mesh_raw(world, desc.mesh), i);
        check_close(total, wanted);
    }
}

static size_t node_of(weft_unit unit) {
    return fold(unit, 9) % numbers;
}

static void tally(weft_chunk *chunk, weft_unit unit) {
    const double wide = amount_of(unit, 0);
    const float narrow = (float)wide;
    weft_deposit_at(chunk, desc.mesh, (size_t[]){node_of(unit)},
                    cloud.space.kind == WEFT_KIND_F32 ? (const void *)&narrow : &wide, 1);
}

static void tally_rows(weft_chunk *chunk) {
    for (size_t k = 0; k < chunk->count; k++) tally(chunk, chunk->units[k]);
}

static void tally_pairs(weft_chunk *chunk) {
    const weft_unit *units = weft_end_units(chunk);
    for (size_t k = 0; k < chunk->count; k++)
        tally(chunk, units[weft_end(chunk, 0)[k]] * units[weft_end(chunk, 1)[k]]);
}

static void expect_tally(weft_unit unit) {
    expected[node_of(unit)] += amount_of(unit, 0);
}

static uint64_t tally_everything(unsigned shape) {
    static struct pair pairs[MOST_PAIRS];
    const weft_pairs_desc close = {WEFT_TYPE(Close), .range = 1};
    fill_cloud(shape, 400);
    add_mesh(2, shape & FLAT ? 100 : 3, 1);
    check_ok(weft_pairs_add(world, &close));
    memset(expected, 0, numbers * sizeof *expected);
    for (size_t i = 0; i < cloud.count; i++) {
        expect_tally(cloud.units[i]);
        expect_tally(weft_spawn(world, WEFT_VALUE(Arrow, {cloud.units[i]})));
    }
    for (size_t i = list_pairs(&close, pairs); i--;)
        expect_tally(pairs[i].ends[0] * pairs[i].ends[1]);

    const weft_term deposits = {desc.mesh, WEFT_ACCESS_DEPOSIT};
    add_system(.name = "units", .node = WEFT_NODE(deposits), .run = tally_rows, .grain = 8);
    add_system(.name = "links", .node = WEFT_NODE(deposits, WEFT_LINKS(Arrow)), .run = tally_rows,
               .grain = 32);
    add_system(.name = "pairs", .node = WEFT_NODE(deposits, WEFT_PAIRS(Close)), .run = tally_pairs);
    step(1);
    check_nodes();
    return weft_world_hash(world);
}

Test(meshes, take_deposits_at_nodes_from_units_pairs_and_links) {
    check_same_everywhere(tally_everything, FLOATS);
    check_same_everywhere(tally_everything, FLAT);
}

static uint64_t deposit_unsorted_and_sorted(unsigned shape) {
    fill_cloud(shape, 2500);
    roughen_cloud();
    add_mesh(1 + shape % 3, shape & FLAT ? 50 : 9, 1 + shape % 2);
    add_systems(shape == FLOATS);
    step(1);
    sort_particles();
    step(1);
    return weft_world_hash(world);
}

Test(meshes, give_the_same_bits_everywhere) {
    static const unsigned shapes[] = {OPEN_Y, FLOATS, FLAT, FLOATS | FLAT | OPEN};
    for (size_t i = 0; i < LENGTH(shapes); i++)
        check_same_everywhere(deposit_unsorted_and_sorted, shapes[i]);
}

static const weft_module *second_mesh;

static void deposit_on_both(weft_chunk *chunk) {
    void *amounts = weft_deposit_raw(chunk, second_mesh);
    deposit(chunk);
    for (size_t i = 0; i < chunk->count; i++) set_real(amounts, i, 1);
    tally_rows(chunk);
}

static uint64_t deposit_in_three_ways(unsigned shape) {
    fill_cloud(shape, 1500);
    roughen_cloud();
    for (size_t i = 0; i < cloud.count; i += 7)
        check_ok(weft_add(world, cloud.units[i], WEFT_DEFAULT(Blue)));
    add_mesh(3, shape & FLOATS ? 12 : 3, 1);
    second_mesh = reals_module("Crowd", 1);
    check_ok(weft_mesh_add(world, &(weft_mesh_desc){second_mesh, {1, 1, 1}, 1}));
    check_ok(run_once(.run = deposit_on_both, .grain = 32,
                      .node = WEFT_NODE({desc.mesh, WEFT_ACCESS_DEPOSIT},
                                        {second_mesh, WEFT_ACCESS_DEPOSIT})));
    memset(expected, 0, numbers * sizeof *expected);
    for (const weft_unit *unit = cloud.units; unit < cloud.units + cloud.count; unit++) {
        struct touch touches[MOST_TOUCHED];
        for (size_t i = list_touches(*unit, touches); i--;)
            expected[touches[i].node] += touches[i].weight * amount_of(*unit, 0);
        expect_tally(*unit);
    }
    check_nodes();
    check_near(get_real(weft_mesh_raw(world, second_mesh), 0), 1500, 0);
    return weft_world_hash(world);
}

Test(meshes, take_both_kinds_of_deposit_from_a_system_with_two_of_them) {
    check_same_everywhere(deposit_in_three_ways, FLAT | FLOATS);
    check_same_everywhere(deposit_in_three_ways, FLAT);
}

Test(meshes, are_restored_in_place_with_their_box) {
    deposit_unsorted_and_sorted(FLAT);
    const void *nodes = weft_mesh_raw(world, desc.mesh);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    check_ok(weft_save(world, test_path("mesh")));
    step(1);
    const uint64_t hash = weft_world_hash(world);
    for (int by_file = 0; by_file < 2; by_file++) {
        widen_box(3);
        check_ok(by_file ? weft_load(world, test_path("mesh"), NULL)
                         : weft_snapshot_restore(world, snapshot));
        step(1);
        check_eq(weft_world_hash(world), hash);
    }
    check(weft_mesh_raw(world, desc.mesh) == nodes && (uintptr_t)nodes % 64 == 0);
    weft_snapshot_destroy(snapshot);
}

Test(meshes, allocate_nothing_once_warm) {
    open_world(.threads = 1);
    deposit_unsorted_and_sorted(FLAT);
    step(1);
    const size_t allocations = ledger.allocations;
    step(3);
    check_eq(ledger.allocations, allocations);
}

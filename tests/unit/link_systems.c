/* Systems over links, against a serial loop. */
#include "support/cloud.h"

#include <string.h>

WORLD_SUITE(link_systems);

enum { MOST_BONDS = 1200 };

static weft_module bond;
static weft_unit bonds[MOST_BONDS];
static size_t bond_count;

static double offset_of(const weft_unit *ends, unsigned end, unsigned axis) {
    return nearest_image(
        real_of(ends[end], cloud.place, axis) - real_of(ends[0], cloud.place, axis), axis);
}

/* What each bond should see, by its id. */
static struct geometry { double offsets[WEFT_MAX_ENDS][3], distance2; } geometries[MOST_BONDS];

static void check_geometry(weft_chunk *chunk) {
    const weft_unit *values = weft_read_raw(chunk, &bond), *units = weft_end_units(chunk);
    for (size_t k = 0; k < chunk->count; k++) {
        const struct geometry *geometry = &geometries[chunk->units[k] - bonds[0]];
        if (bond.ends > 1) check_near(get_real(weft_distance2(chunk), k), geometry->distance2, 0);
        for (unsigned end = 0; end < bond.ends; end++) {
            check_eq(units[weft_end(chunk, end)[k]], values[k * bond.ends + end]);
            for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
                check_near(get_real(weft_offset(chunk, end, axis), k), geometry->offsets[end][axis],
                           0);
        }
    }
}

/* Each end gets the next one's Health, and with a context its Count too. */
static void pull(weft_chunk *chunk) {
    const Health *healths = weft_read_ends(chunk, Health);
    const Count *counts = chunk->context ? weft_read_ends(chunk, Count) : NULL;
    Count *sums = weft_add_to_ends(chunk, Count);
    for (unsigned end = 0; end < bond.ends; end++) {
        const uint32_t *own = weft_end(chunk, end), *next = weft_end(chunk, (end + 1) % bond.ends);
        for (size_t k = 0; k < chunk->count; k++)
            sums[own[k]] += healths[next[k]] + (counts ? counts[next[k]] : 0);
    }
    void *push = bond.ends > 1 ? weft_push_raw(chunk, cloud.force) : NULL;
    for (size_t k = 0; push && k < chunk->count; k++) set_real(push, k, -3);
}

static void check_and_pull(weft_chunk *chunk) {
    check_geometry(chunk);
    pull(chunk);
}

static void aim(weft_unit unit) {
    weft_unit *ends = weft_get_raw(world, unit, &bond);
    for (size_t i = 0; ends && i < bond.ends; i++)
        ends[i] = one_in(&cloud.dice, 20) ? WEFT_NO_UNIT : any_particle();
}

static void add_bonds(unsigned ends, size_t count, bool reads_sums, void (*run)(weft_chunk *)) {
    bond = (weft_module){"Bond", ends * sizeof(weft_unit), 8, .ends = ends};
    const weft_unit first = weft_spawn_many(world, count, {&bond, NULL});
    for (bond_count = 0; bond_count < count; bond_count++) {
        bonds[bond_count] = first + bond_count;
        aim(bonds[bond_count]);
    }
    weft_node node = WEFT_NODE({&bond, WEFT_ACCESS_LINKS}, WEFT_READS_ENDS(Health),
                               WEFT_ADDS_TO_ENDS(Count), {cloud.force, WEFT_ACCESS_ADD_TO_ENDS});
    if (reads_sums) node.terms[4] = (weft_term)WEFT_READS_ENDS(Count);
    add_system(.name = "pull", .node = node, .run = run, .context = reads_sums ? &bond : NULL,
               .grain = ends % 2 ? 0 : 16);
}

/* By id. WEFT_NO_UNIT's are not looked at. */
static struct totals {
    double force[3];
    Count count;
} totals[MOST_PARTICLES];

static void expect_of_bond(const weft_unit *ends, struct geometry *geometry, bool reads_sums) {
    *geometry = (struct geometry){0};
    for (unsigned end = 0; end < bond.ends; end++) {
        const weft_unit next = ends[(end + 1) % bond.ends];
        const Health *health = next ? weft_peek(world, next, Health) : NULL;
        const Count *count = next && reads_sums ? weft_peek(world, next, Count) : NULL;
        check(ends[end] < MOST_PARTICLES);
        totals[ends[end]].count += (health ? *health : 100) + (count ? *count : 0);
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            geometry->offsets[end][axis] = offset_of(ends, end, axis);
    }
    for (unsigned axis = 0; bond.ends > 1 && axis < 3; axis++) {
        const double offset = geometry->offsets[1][axis];
        geometry->distance2 += offset * offset;
        totals[ends[0]].force[axis] += 3 * offset;
        totals[ends[1]].force[axis] -= 3 * offset;
    }
}

static void check_frame(bool reads_sums) {
    for (const weft_unit *unit = cloud.units; unit < cloud.units + cloud.count; unit++) {
        check(*unit < MOST_PARTICLES);
        totals[*unit].count = roll_below(&cloud.dice, 100);
        if (weft_has(world, *unit, WEFT_TYPE(Count)))
            *weft_get(world, *unit, Count) = totals[*unit].count;
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            totals[*unit].force[axis] = real_of(*unit, cloud.force, axis);
    }
    for (size_t i = 0; i < bond_count; i++)
        if (weft_has(world, bonds[i], &bond))
            expect_of_bond(weft_peek_raw(world, bonds[i], &bond), &geometries[i], reads_sums);
    step(1);
    for (const weft_unit *unit = cloud.units; unit < cloud.units + cloud.count; unit++) {
        if (weft_has(world, *unit, WEFT_TYPE(Count)))
            check_eq(value_of(*unit, Count), totals[*unit].count);
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            if (weft_has(world, *unit, cloud.force))
                check_near(real_of(*unit, cloud.force, axis), totals[*unit].force[axis], 0);
    }
}

static int by_count(const void *a, const void *b, void *context) {
    (void)context;
    return (*(const Count *)a > *(const Count *)b) - (*(const Count *)a < *(const Count *)b);
}

static void disturb_bonds(void) {
    const unsigned way = roll_below(&cloud.dice, 5);
    const weft_unit unit = bonds[roll_below(&cloud.dice, bond_count)];
    if (way == 0)
        aim(unit);
    else if (way == 1)
        check_ok(weft_family_sort(family_of(WEFT_WITH(Count)), WEFT_TYPE(Count), by_count, NULL));
    else if (way == 2)
        check_ok(weft_set(world, unit, WEFT_DEFAULT(Green)));
    else
        disturb_cloud();
}

Test(link_systems, see_their_ends_and_add_to_them_whatever_happens) {
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        open_chaotic_world(1 + shape % 3, shape % 2);
        fill_cloud(shape, 100);
        add_bonds(1 + shape % WEFT_MAX_ENDS, 100, shape % 5 < 2, check_and_pull);
        for (int frame = 0; frame < 12; frame++) {
            check_frame(shape % 5 < 2);
            disturb_bonds();
        }
        close_world();
    }
}

Test(link_systems, find_their_ends_again_after_a_restore) {
    fill_cloud(FLAT, 100);
    add_bonds(2, 100, false, check_and_pull);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    for (int round = 0; round < 3; round++) {
        check_frame(false);
        aim(bonds[round]);
        check_ok(weft_family_sort(family_of(WEFT_WITH(Count)), WEFT_TYPE(Count), by_count, NULL));
        check_frame(false);
        check_ok(weft_snapshot_restore(world, snapshot));
    }
    weft_snapshot_destroy(snapshot);
}

Test(link_systems, follow_their_ends_as_pairs_reorder_the_rows) {
    fill_cloud(FLAT, 4300);
    add_bonds(4, MOST_BONDS, true, check_and_pull);
    check_ok(weft_pairs_add(world, &(weft_pairs_desc){WEFT_TYPE(Blue), .range = 0.25}));
    add_system(.name = "near", .node = WEFT_NODE(WEFT_PAIRS(Blue), WEFT_ADDS_TO_ENDS(Count)),
               .run = do_nothing);
    check_frame(true);
    check_frame(true);
}

static uint64_t pull_rough_cloud(unsigned shape) {
    fill_cloud(shape, 2100);
    roughen_cloud();
    add_bonds(2 + shape, MOST_BONDS, false, pull);
    step(2);
    return weft_world_hash(world);
}

Test(link_systems, give_the_same_bits_everywhere) {
    for (unsigned shape = 0; shape < OPEN; shape++) check_same_everywhere(pull_rough_cloud, shape);
}

Test(link_systems, allocate_nothing_once_warm) {
    open_world(.threads = 1);
    pull_rough_cloud(0);
    const size_t allocations = ledger.allocations;
    step(3);
    check_eq(ledger.allocations, allocations);
}

static void chase(weft_chunk *chunk) {
    const Health *theirs = weft_read_ends(chunk, Health);
    Health *own = weft_write(chunk, Health);
    void *places = weft_write_raw(chunk, cloud.place);
    for (size_t k = 0; k < chunk->count; k++) set_real(places, 2 * k, 0);
    for (size_t k = 0; k < chunk->count; k++) {
        own[k] = theirs[weft_end(chunk, 1)[k]];
        set_real(places, 2 * k + 1, get_real(weft_offset(chunk, 1, 0), k));
    }
}

Test(link_systems, that_write_their_own_ends_read_them_as_they_began) {
    enum { RING = 300 };
    double offsets[RING];
    fill_cloud(FLAT, RING);
    bond = (weft_module){"Bond", 2 * sizeof(weft_unit), 8, .ends = 2};
    for (size_t i = 0; i < RING; i++) {
        const weft_unit ends[] = {cloud.units[i], cloud.units[(i + RING - 1) % RING]};
        check_ok(weft_add(world, ends[0], (weft_value){&bond, ends}));
        offsets[i] = offset_of(ends, 1, 0);
    }
    check_ok(run_once(.run = chase, .grain = 16,
                      .node = WEFT_NODE({&bond, WEFT_ACCESS_LINKS}, WEFT_READS_ENDS(Health),
                                        WEFT_WRITES(Health), {cloud.place, WEFT_ACCESS_WRITE})));
    for (size_t i = 0; i < RING; i++) {
        check_eq(value_of(cloud.units[i], Health), cloud.units[(i + RING - 1) % RING]);
        check_near(real_of(cloud.units[i], cloud.place, 1), offsets[i], 0);
    }
}

/* Pairs, and all that a system is told of them, against a double loop. */
#include "support/cloud.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

WORLD_SUITE(pairs);

typedef struct Least {
    int64_t id;
} Least;
typedef uint64_t Mixed;

static void mix(void *total, const void *part) {
    *(Mixed *)total ^= *(const Mixed *)part;
}

WEFT_STATIC_TAG(Close);
WEFT_STATIC_MODULE(Least, .fields = WEFT_FIELDS(WEFT_FIELD(Least, id)), .reduction = WEFT_MIN);
WEFT_STATIC_MODULE(Mixed, .combine = mix);

static weft_pairs_desc desc;
static struct pair seen[MOST_PAIRS], expected[MOST_PAIRS];
static atomic_size_t seen_count;

static void record(weft_chunk *chunk) {
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const weft_unit *units = weft_end_units(chunk);
    const size_t first = atomic_fetch_add(&seen_count, chunk->count);
    check(!chunk->units && first + chunk->count <= MOST_PAIRS);
    for (size_t k = 0; k < chunk->count; k++) {
        const bool swapped = units[a[k]] > units[b[k]];
        struct pair *pair = &seen[first + k];
        *pair = (struct pair){.distance2 = get_real(weft_distance2(chunk), k)};
        const double root = sqrt(pair->distance2);
        check_near(get_real(weft_distance(chunk), k),
                   cloud.space.kind == WEFT_KIND_F32 ? (float)root : root, 0);
        pair->ends[swapped] = units[a[k]];
        pair->ends[!swapped] = units[b[k]];
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            pair->offset[axis] = get_real(weft_offset(chunk, 1, axis), k) * (swapped ? -1 : 1);
    }
}

/* Count is read as well as added to, so its sums must wait for the system to end. */
static void interact(weft_chunk *chunk) {
    record(chunk);
    const uint32_t *ends[] = {weft_end(chunk, 0), weft_end(chunk, 1)};
    const weft_unit *units = weft_end_units(chunk);
    const Health *healths = weft_read_ends(chunk, Health);
    const Count *counts = weft_read_ends(chunk, Count);
    Count *sums = weft_add_to_ends(chunk, Count);
    Least *least = weft_add_to_ends(chunk, Least);
    Mixed *mixed = weft_add_to_ends(chunk, Mixed);
    void *push = weft_push_raw(chunk, cloud.force);
    for (size_t k = 0; k < chunk->count; k++) {
        set_real(push, k, get_real(push, k) + 2);
        for (size_t end = 0; end < 2; end++) {
            const uint32_t own = ends[end][k], other = ends[!end][k];
            sums[own] += healths[other] + counts[other];
            mixed[own] ^= fold(0, units[other]);
            if ((int64_t)units[other] < least[own].id) least[own].id = (int64_t)units[other];
        }
    }
}

static struct totals {
    double force[3];
    Count count;
    Mixed mixed;
    int64_t least;
} totals[MOST_PARTICLES];

static struct totals *totals_of(weft_unit unit) {
    check(unit - cloud.units[0] < MOST_PARTICLES);
    return &totals[unit - cloud.units[0]];
}

static void reset_totals(void) {
    for (size_t i = 0; i < cloud.count; i++) {
        const weft_unit unit = cloud.units[i];
        *totals_of(unit) = (struct totals){{1, 1, 1}, 3, 5, INT32_MAX};
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            set_real_of(unit, cloud.force, axis, 1);
        if (weft_has(world, unit, WEFT_TYPE(Count))) *weft_get(world, unit, Count) = 3;
        check_ok(weft_set(world, unit, WEFT_VALUE(Mixed, 5)));
        check_ok(weft_set(world, unit, WEFT_VALUE(Least, {INT32_MAX})));
    }
}

static void add_to_totals(const struct pair *pair, size_t end) {
    struct totals *own = totals_of(pair->ends[end]);
    const weft_unit other = pair->ends[!end];
    const Health *health = weft_peek(world, other, Health);
    for (size_t axis = 0; axis < 3; axis++) own->force[axis] += pair->offset[axis] * (end ? 2 : -2);
    own->count += (health ? *health : 100) + (weft_has(world, other, WEFT_TYPE(Count)) ? 3 : 0);
    own->mixed ^= fold(0, other);
    if ((int64_t)other < own->least) own->least = (int64_t)other;
}

static void check_totals(weft_unit unit) {
    const struct totals *own = totals_of(unit);
    for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
        if (weft_has(world, unit, cloud.force))
            check_near(real_of(unit, cloud.force, axis), own->force[axis], 0);
    if (weft_has(world, unit, WEFT_TYPE(Count))) check_eq(value_of(unit, Count), own->count);
    check_eq(value_of(unit, Mixed), own->mixed);
    check_eq(value_of(unit, Least).id, own->least);
}

static void check_seen(size_t count) {
    check_eq(atomic_exchange(&seen_count, 0), count);
    qsort(seen, count, sizeof *seen, compare_ends);
    for (size_t i = 0; i < count; i++) {
        check_eq(compare_ends(&seen[i], &expected[i]), 0);
        check_near(seen[i].distance2, expected[i].distance2, 0);
        for (size_t axis = 0; axis < 3; axis++)
            check_near(seen[i].offset[axis], expected[i].offset[axis], 0);
    }
}

static size_t check_frame(void) {
    const size_t count = list_pairs(&desc, expected);
    if (one_in(&cloud.dice, 3)) {
        check_ok(run_once(.node = WEFT_NODE(WEFT_PAIRS(Close)), .run = record));
        check_seen(count);
    }
    reset_totals();
    step(1);
    check_seen(count);
    for (size_t i = 0; i < 2 * count; i++) add_to_totals(&expected[i / 2], i % 2);
    for (size_t i = 0; i < cloud.count; i++) check_totals(cloud.units[i]);
    return count;
}

static void add_pairs(double range, bool radii, double skin) {
    desc = (weft_pairs_desc){WEFT_TYPE(Close), WEFT_NODE(WEFT_WITHOUT(Red)), range,
                             radii ? cloud.radius : NULL, skin};
    check_ok(weft_pairs_add(world, &desc));
    add_system(.name = "interact", .run = interact,
               .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_READS_ENDS(Health), WEFT_READS_ENDS(Count),
                                 WEFT_ADDS_TO_ENDS(Count), WEFT_ADDS_TO_ENDS(Least),
                                 WEFT_ADDS_TO_ENDS(Mixed), {cloud.force, WEFT_ACCESS_ADD_TO_ENDS}));
}

static void check_every_shape(double range, bool radii) {
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        open_chaotic_world(1 + shape % 3, shape % 2);
        fill_cloud(shape, 170);
        cloud.dice.state += (uint64_t)(range / TICK) * SHAPES;
        add_pairs(range, radii, shape % 3 ? 0 : 0.5);
        for (int frame = 0; frame < 14; frame++) {
            check(check_frame() > 0);
            disturb_cloud();
        }
        close_world();
    }
}

Test(pairs, are_those_within_the_range_whatever_happens) {
    check_every_shape(1, false);
}

Test(pairs, are_those_whose_radii_overlap_whatever_happens) {
    check_every_shape(0, true);
}

Test(pairs, reach_as_far_as_the_range_plus_both_radii) {
    check_every_shape(0.25, true);
}

Test(pairs, stay_exact_as_the_rows_of_many_members_are_reordered) {
    fill_cloud(FLAT | FLOATS, 4300);
    add_pairs(0.5, false, 0);
    for (int frame = 0; frame < 3; frame++) {
        check_frame();
        add_particles(150);
        destroy_particle(any_particle());
    }
    weft_chunk rows = {0};
    check(weft_family_next(family_of(WEFT_WITH(Least)), &rows));
    size_t descents = 0;
    for (size_t i = 1; i < rows.count; i++) descents += rows.units[i] < rows.units[i - 1];
    check(descents > rows.count / 8);
}

static void squeeze_axis(unsigned axis, double by) {
    const double low = cloud.space.low[axis], side = cloud.space.high[axis] - low;
    for (size_t i = 0; i < cloud.count; i++) {
        const double at = (real_of(cloud.units[i], cloud.place, axis) - low) * (side - by) / side;
        set_real_of(cloud.units[i], cloud.place, axis, low + TICK * round(at / TICK));
    }
    cloud.space.high[axis] -= by;
    check_ok(weft_space_set(world, &cloud.space));
}

Test(pairs, are_found_as_a_shrinking_box_carries_the_members_together) {
    for (unsigned radii = 0; radii < 2; radii++) {
        open_world(.threads = 2);
        begin_cloud(FLAT | radii, 20);
        add_particles(200);
        add_pairs(0.5, radii, 0.25);
        for (unsigned frame = 0; frame < 14; frame++) {
            check_frame();
            squeeze_axis(radii, 0.75);
            if (frame % 4 == 0) add_particles(2);
        }
    }
}

Test(pairs, are_found_as_the_members_fly_across_the_skin) {
    fill_cloud(FLAT, 300);
    add_pairs(0.75, false, 0.5);
    for (int frame = 0; frame < 20; frame++) {
        check_frame();
        for (const weft_unit *unit = cloud.units; unit < cloud.units + cloud.count; unit++)
            set_real_of(*unit, cloud.place, 0,
                        real_of(*unit, cloud.place, 0) + (*unit % 2 ? 3 : -3) * TICK);
    }
}

Test(pairs, may_reach_over_exactly_half_of_a_period) {
    for (unsigned shape = 0; shape < OPEN; shape++) {
        open_world(.threads = 2);
        begin_cloud(shape, 4);
        add_particles(40);
        add_pairs(2 + TICK / 2, false, 0);
        for (int frame = 0; frame < 4; frame++) {
            check(check_frame() > 40);
            add_particles(1);
        }
    }
}

Test(pairs, are_found_among_members_at_one_point_and_among_none) {
    fill_cloud(0, 150);
    add_pairs(1, false, 0);
    for (size_t i = 0; i < cloud.count; i++)
        memset(weft_get_raw(world, cloud.units[i], cloud.place), 0, cloud.place->size);
    check_eq(check_frame(), 150 * 149 / 2);
    while (cloud.count) destroy_particle(cloud.units[0]);
    check_eq(check_frame(), 0);
    add_particles(100);
    check(check_frame() > 0);
}

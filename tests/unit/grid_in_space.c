/* A grid that follows the world's space: weft_nearest and weft_near against brute force. */
#include "support/cloud.h"

#include <stdlib.h>
#include <string.h>

WORLD_SUITE(grid_in_space);

enum { MOST_MEMBERS = 400 };

WEFT_STATIC_TAG(Cells);

static struct member {
    weft_unit unit;
    uint32_t index;
    Health health;
    double at[3], offset[3], distance2;
} members[MOST_MEMBERS];
static size_t member_count;

static void add_grid(void) {
    check_ok(weft_grid_add(
        world, &(weft_grid_desc){WEFT_TYPE(Cells), .carry = WEFT_TYPE(Health), .radius = 1.5}));
}

static void list_members(weft_chunk *chunk) {
    const void *places = weft_read_raw(chunk, cloud.place);
    check(chunk->first + chunk->count <= MOST_MEMBERS);
    for (size_t row = 0; row < chunk->count; row++) {
        struct member *member = &members[chunk->first + row];
        *member = (struct member){chunk->units[row], (uint32_t)(chunk->first + row),
                                  .health = weft_read(chunk, Health)[row]};
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            member->at[axis] = get_real(places, row * cloud.space.dimensions + axis);
    }
    member_count = chunk->first + chunk->count;
}

static int nearer_first(const void *a, const void *b) {
    const struct member *first = a, *second = b;
    if (first->distance2 != second->distance2) return first->distance2 < second->distance2 ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

static size_t rank_members(const void *point, weft_unit except, struct member *ranked) {
    size_t count = 0;
    for (size_t i = 0; i < member_count; i++) {
        struct member member = members[i];
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++) {
            member.offset[axis] = nearest_image(member.at[axis] - get_real(point, axis), axis);
            member.distance2 += member.offset[axis] * member.offset[axis];
        }
        if (member.unit != except) ranked[count++] = member;
    }
    qsort(ranked, count, sizeof *ranked, nearer_first);
    return count;
}

static void check_neighbour(const weft_neighbours *found, size_t i, const struct member *member) {
    check_eq(found->units[i], member->unit);
    check_eq(found->index[i], member->index);
    check_eq(((const Health *)found->carried)[i], member->health);
    check_near(get_real(found->distance2, i), member->distance2, 0);
    for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
        check_near(get_real(found->offset[axis], i), member->offset[axis], 0);
}

static void check_searches_from(weft_chunk *chunk, const void *point, weft_unit except) {
    static const size_t counts[] = {0, 1, 2, 7, 40, SIZE_MAX};
    static struct member ranked[MOST_MEMBERS];
    const size_t count = rank_members(point, except, ranked);
    const size_t wanted = ROLL_AMONG(&cloud.dice, counts);
    weft_neighbours found = weft_nearest(chunk, WEFT_TYPE(Cells), point, wanted, except);
    check_eq(found.count, wanted < count ? wanted : count);
    for (size_t i = 0; i < found.count; i++) check_neighbour(&found, i, &ranked[i]);

    const double radius = 1.5 - TICK / 2;
    found = weft_near(chunk, WEFT_TYPE(Cells), point, radius, except);
    size_t within = 0;
    for (; within < count && ranked[within].distance2 < radius * radius; within++) {
        size_t i = 0;
        while (i < found.count && found.units[i] != ranked[within].unit) i++;
        check(i < found.count);
        check_neighbour(&found, i, &ranked[within]);
    }
    check_eq(found.count, within);
}

static void check_searches(weft_chunk *chunk) {
    void *point = weft_scratch(chunk, 3 * sizeof(double));
    for (int i = 0; i < 8; i++) {
        const struct member *member =
            &members[roll_below(&cloud.dice, member_count + !member_count)];
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            set_real(point, axis, i % 2 ? member->at[axis] : roll_ticks(-15, 15));
        check_searches_from(chunk, point, i % 3 ? member->unit : WEFT_NO_UNIT);
    }
}

static void add_checks(void) {
    add_grid();
    add_system(.name = "list", .run = list_members, .serial = true,
               .node = WEFT_NODE({cloud.place, WEFT_ACCESS_READ}, WEFT_READS(Health)));
    add_system(.name = "search", .node = WEFT_NODE(WEFT_NEAR(Cells)), .run = check_searches,
               .serial = true);
}

Test(grid_in_space, searches_match_brute_force_whatever_happens) {
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        open_world(.threads = 1 + shape % 3);
        fill_cloud(shape, 150);
        add_checks();
        for (int frame = 0; frame < 6; frame++) {
            step(1);
            disturb_cloud();
            if (frame % 2) widen_box(frame == 3 ? -20 : 30);
        }
        close_world();
    }
}

Test(grid_in_space, equally_near_members_come_in_nodelist_order) {
    fill_cloud(FLAT, 200);
    for (size_t i = 0; i < 2 * cloud.count; i++)
        set_real_of(cloud.units[i / 2], cloud.place, i % 2, roll_below(&cloud.dice, 4));
    add_checks();
    step(4);
}

Test(grid_in_space, an_empty_grid_has_no_nearest) {
    begin_cloud(0, 5);
    add_checks();
    step(2);
}

static void digest_searches(weft_chunk *chunk) {
    const char *places = weft_read_raw(chunk, cloud.place);
    Count *digests = weft_write(chunk, Count);
    for (size_t i = 0; i < 2 * chunk->count; i++) {
        const void *point = places + i / 2 * cloud.place->size;
        const weft_unit unit = chunk->units[i / 2];
        const weft_neighbours found = i % 2 ? weft_near(chunk, WEFT_TYPE(Cells), point, 1.5, unit)
                                            : weft_nearest(chunk, WEFT_TYPE(Cells), point, 3, unit);
        for (size_t k = 0; k < found.count; k++) {
            const double reals[] = {get_real(found.distance2, k), get_real(found.offset[0], k)};
            uint64_t bits[2];
            memcpy(bits, reals, sizeof bits);
            digests[i / 2] =
                (Count)fold(fold((uint64_t)digests[i / 2], bits[0]), bits[1] + found.units[k]);
        }
    }
}

static uint64_t search_rough_cloud(unsigned shape) {
    fill_cloud(shape, 200);
    roughen_cloud();
    add_grid();
    add_system(.name = "search", .run = digest_searches, .grain = 16,
               .node = WEFT_NODE(WEFT_NEAR(Cells), {cloud.place, WEFT_ACCESS_READ},
                                 WEFT_WRITES(Count)));
    step(1);
    check(value_of(cloud.units[0], Count) != 0);
    return weft_world_hash(world);
}

Test(grid_in_space, searches_give_the_same_bits_everywhere) {
    for (unsigned shape = 0; shape < OPEN_Y; shape++)
        check_same_everywhere(search_rough_cloud, shape);
}

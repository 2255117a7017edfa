/* Sorting a family, by a module or by space. */
#include "support/fixture.h"

#include <math.h>

WORLD_SUITE(sorting);

static int by_remainder(const void *a, const void *b, void *context) {
    const Count modulus = *(const Count *)context;
    return (int)(*(const Count *)a % modulus - *(const Count *)b % modulus);
}

static weft_status sort_by_remainder(weft_family *family, Count modulus) {
    return weft_family_sort(family, WEFT_TYPE(Count), by_remainder, &modulus);
}

static void check_sorted_stably(weft_family *family, weft_unit first) {
    Count last = -1;
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        for (size_t i = 0; i < chunk.count; i++) {
            const Count count = weft_read(&chunk, Count)[i], key = count % 97 * 1000000 + count;
            check(key > last && chunk.units[i] == first + (weft_unit)count);
            last = key;
        }
    }
}

Test(sorting, each_table_is_sorted_stably_and_units_keep_their_values) {
    const weft_unit first = spawn_counted(50000);
    for (size_t i = 0; i < 50000; i++)
        check_ok(weft_add(world, first + i,
                          i % 10 ? WEFT_DEFAULT(Red) : WEFT_VALUE(Handle, box((int64_t)i))));
    check_ok(weft_rename(world, first + 5, "fifth"));
    weft_family *family = family_of(WEFT_READS(Count));
    const uint64_t version = weft_family_version(family_of(WEFT_WITH(Red)));
    observe(family, .left = note_context, .context = "left");

    check_ok(sort_by_remainder(family, 97));
    check_sorted_stably(family_of(WEFT_WITH(Red)), first);
    check_sorted_stably(family_of(WEFT_WITH(Handle)), first);
    for (size_t i = 0; i < 50000; i += 10) check_eq(*value_of(first + i, Handle).number, i);
    check_eq(value_of(weft_find(world, "fifth"), Count), 5);
    check(weft_family_version(family_of(WEFT_WITH(Red))) != version);
    check_trail("");
}

Test(sorting, empty_families_equal_keys_and_other_tables_are_left_as_they_are) {
    spawn_counted(100);
    weft_spawn(world, WEFT_DEFAULT(Count), WEFT_DEFAULT(Blue));
    const uint64_t hash = weft_world_hash(world);
    check_ok(sort_by_remainder(family_of(WEFT_WITH(Count), WEFT_WITH(Red)), 7));
    check_ok(sort_by_remainder(family_of(WEFT_WITH(Count), WEFT_WITH(Blue)), 7));
    check_ok(sort_by_remainder(family_of(WEFT_WITH(Count)), 1));
    check_eq(weft_world_hash(world), hash);
}

/* As with floats of which some are NaN, this is no ordering. */
static int inconsistently(const void *a, const void *b, void *context) {
    (void)context;
    return (int)((*(const Count *)a * 7 + *(const Count *)b * 13) % 3) - 1;
}

Test(sorting, an_inconsistent_comparison_loses_no_row_and_gives_one_order_at_any_thread_count) {
    uint64_t hashes[2];
    for (unsigned i = 0; i < 2; i++) {
        open_chaotic_world(1 + 4 * i, i);
        const weft_unit first = spawn_counted(40000);
        check_ok(
            weft_family_sort(family_of(WEFT_WITH(Count)), WEFT_TYPE(Count), inconsistently, NULL));
        for (size_t row = 0; row < 40000; row++) check_eq(value_of(first + row, Count), row);
        hashes[i] = weft_world_hash(world);
    }
    check_eq(hashes[0], hashes[1]);
}

Test(sorting, the_module_must_be_one_that_the_family_requires) {
    spawn_counted(10);
    check_refused(sort_by_remainder(family_of(WEFT_MAY_READ(Count)), 3), WEFT_INVALID, "Count");
    weft_family *family = family_of(WEFT_READS(Count));
    check_refused(weft_family_sort(family, NULL, by_remainder, NULL), WEFT_INVALID, "NULL");
    check_refused(weft_family_sort(family, WEFT_TYPE(Count), NULL, NULL), WEFT_INVALID, "compare");
}

WEFT_STATIC_TAG(Near);

static double mean_hop_between_rows(void) {
    weft_family *family = family_of(WEFT_READS(Position));
    double length = 0;
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const Position *at = weft_read(&chunk, Position);
        for (size_t i = 1; i < chunk.count; i++)
            length += hypotf(at[i].x - at[i - 1].x, at[i].y - at[i - 1].y);
    }
    return length / (double)weft_family_count(family);
}

static uint64_t hash_after_sorting_by_space(unsigned threads, double period, size_t tables) {
    open_chaotic_world(threads, threads > 1);
    check_ok(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Near),
                                                    .position = WEFT_TYPE(Position),
                                                    .kind = WEFT_KIND_F32,
                                                    .dimensions = 2,
                                                    .radius = 2,
                                                    .period = {period, period}}));
    weft_rng rng = weft_rng_seeded(1, 1);
    for (int i = 0; i < 20000; i++) {
        const float x = (float)weft_rng_below(&rng, 200), y = (float)weft_rng_below(&rng, 200);
        weft_spawn(world, WEFT_VALUE(Position, {x, y}),
                   {numbered_module((size_t)i % tables, 0), NULL});
    }
    check(mean_hop_between_rows() > 90);
    check_ok(weft_grid_sort(world, WEFT_TYPE(Near)));
    check_at_most(mean_hop_between_rows(), 8);
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_grid_sort(world, WEFT_TYPE(Near)));
    check_eq(weft_world_hash(world), hash);
    return hash;
}

Test(sorting, by_space_puts_near_members_in_near_rows_at_any_thread_count) {
    check_eq(hash_after_sorting_by_space(4, 0, 1), hash_after_sorting_by_space(1, 0, 1));
    check_eq(hash_after_sorting_by_space(4, 200, 2), hash_after_sorting_by_space(1, 200, 2));
    weft_spawn(world, WEFT_VALUE(Position, {NAN, 0}));
    check_refused(weft_grid_sort(world, WEFT_TYPE(Near)), WEFT_INVALID, "20001");
    check_refused(weft_grid_sort(world, NULL), WEFT_INVALID, "NULL");
}

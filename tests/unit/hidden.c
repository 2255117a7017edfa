/* Hidden columns, through the private interface that gives them. */
#include "world/world.h" /* first, since the fixture has a global named `world` */

#include "support/fixture.h"

WORLD_SUITE(hidden);

static const weft_module *marks;

static uint32_t *mark_of(weft_unit unit) {
    uint32_t *mark = store_value(&world->store, unit, marks);
    check(mark);
    return mark;
}

static weft_unit spawn_marked(size_t count) {
    const weft_unit first = spawn_counted(count);
    marks = weft__store_add_hidden(&world->store, WEFT_TYPE(Count), sizeof(uint32_t));
    for (weft_unit unit = first; unit < first + count; unit++) {
        check_eq(*mark_of(unit), 0);
        *mark_of(unit) = (uint32_t)unit;
    }
    return first;
}

static void stir(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        if (chunk->units[i] % 3 == 0) weft_cmd_destroy(chunk, chunk->units[i]);
        if (chunk->units[i] % 3 == 1) weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Red));
    }
}

static int descending(const void *a, const void *b, void *context) {
    (void)context;
    return COMPARE(*(const Count *)b, *(const Count *)a);
}

Test(hidden, values_follow_their_rows_through_every_move) {
    enum { UNITS = 20000 };
    spawn_marked(UNITS);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = stir));
    check_ok(weft_add(world, 2, WEFT_DEFAULT(Blue)));
    check_ok(weft_destroy(world, 5));
    check_ok(weft_family_sort(family_of(WEFT_READS(Count)), WEFT_TYPE(Count), descending, NULL));
    check_ok(weft_world_trim(world));
    for (weft_unit unit = 1; unit <= UNITS; unit++)
        if (weft_alive(world, unit)) check_eq(*mark_of(unit), unit);
}

static void spawn_one(weft_chunk *chunk) {
    *(weft_unit *)chunk->context = weft_cmd_spawn(chunk, WEFT_DEFAULT(Count));
}

Test(hidden, a_row_that_is_new_to_the_column_starts_as_zeros) {
    const weft_unit first = spawn_marked(8);
    for (weft_unit unit = first + 1; unit < first + 8; unit++) check_ok(weft_destroy(world, unit));
    weft_unit commanded = WEFT_NO_UNIT;
    const weft_unit grown = weft_unit_create(world, NULL);
    check_ok(weft_add(world, grown, WEFT_DEFAULT(Count)));
    check_ok(run_once(.run = spawn_one, .context = &commanded, .spawns = true));
    check_eq(*mark_of(grown) + *mark_of(commanded), 0);
    check_eq(*mark_of(weft_clone(world, first, 2)), 0);
    check_eq(*mark_of(spawn_counted(1)), 0);

    weft_snapshot *snapshot = weft_snapshot_take(world);
    check_ok(weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
    check_eq(*mark_of(first), 0);
}

Test(hidden, users_see_nothing_of_it) {
    spawn_counted(100);
    const uint64_t hash = weft_world_hash(world);
    open_world(.threads = 1);
    check_eq(weft_modules(world, spawn_marked(100), NULL, 0), 1);
    check_eq(weft_world_hash(world), hash);
}

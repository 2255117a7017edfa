/* The values of pairs, against a list of who was in range at the last frame. */
#include "support/cloud.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

WORLD_SUITE(pair_history);

typedef struct Contact {
    int64_t age;
} Contact;
typedef Contact Touch;

WEFT_STATIC_MODULE(Contact, .initial = &(const Contact){7});
WEFT_STATIC_MODULE(Touch, .fields = WEFT_FIELDS(WEFT_FIELD(Touch, age)));

struct aged {
    weft_unit ends[2];
    int64_t age;
};

static weft_pairs_desc desc;
static struct aged seen[MOST_PAIRS], before[MOST_PAIRS];
static atomic_size_t seen_count;
static size_t before_count;

static void record(weft_chunk *chunk) {
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const weft_unit *units = weft_end_units(chunk);
    const Contact *contacts = weft_read_raw(chunk, desc.pairs);
    const size_t first = atomic_fetch_add(&seen_count, chunk->count);
    check(first + chunk->count <= MOST_PAIRS);
    for (size_t k = 0; k < chunk->count; k++)
        seen[first + k] = (struct aged){{units[a[k]], units[b[k]]}, contacts[k].age};
}

static void grow_older(weft_chunk *chunk) {
    Contact *contacts = weft_write_raw(chunk, desc.pairs);
    for (size_t k = 0; k < chunk->count; k++) contacts[k].age++;
    record(chunk);
}

static void add_history(const weft_module *module, bool radii) {
    desc = (weft_pairs_desc){module, WEFT_NODE(WEFT_WITHOUT(Red)), .range = radii ? 0.25 : 1,
                             .radius = radii ? cloud.radius : NULL};
    check_ok(weft_pairs_add(world, &desc));
    add_system(.name = "age", .node = WEFT_NODE({module, WEFT_ACCESS_PAIRS}), .run = grow_older);
}

static void check_ages(const struct pair *pairs, size_t count, int64_t added) {
    check_eq(atomic_exchange(&seen_count, 0), count);
    qsort(seen, count, sizeof *seen, compare_ends);
    for (size_t i = 0; i < count; i++) {
        const struct aged *old =
            bsearch(&pairs[i], before, before_count, sizeof *old, compare_ends);
        check_eq(compare_ends(&seen[i], &pairs[i]), 0);
        check_eq(seen[i].age, added + (old ? old->age : desc.pairs->initial ? 7 : 0));
    }
}

static void check_frame(void) {
    static struct pair pairs[MOST_PAIRS];
    const size_t count = list_pairs(&desc, pairs);
    if (one_in(&cloud.dice, 3)) {
        check_ok(run_once(.node = WEFT_NODE({desc.pairs, WEFT_ACCESS_PAIRS}), .run = record));
        check_ages(pairs, count, 0);
    }
    step(1);
    check_ages(pairs, count, 1);
    memcpy(before, seen, count * sizeof *seen);
    before_count = count;
}

static void move_to_a_new_world(bool by_file) {
    weft_snapshot *snapshot = weft_snapshot_take(world);
    const char *path = test_path("history");
    if (by_file) check_ok(weft_save(world, path));
    close_world();
    open_world(.threads = 2);
    check_ok(weft_space_set(world, &cloud.space));
    add_history(desc.pairs, desc.radius != NULL);
    const weft_module *const modules[] = {cloud.force, cloud.radius, WEFT_TYPE(Count),
                                          WEFT_TYPE(Health), WEFT_TYPE(Blue)};
    check_ok(by_file ? weft_load(world, path, &(weft_load_desc){modules, LENGTH(modules)})
                     : weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
}

Test(pair_history, lasts_while_in_range_and_starts_afresh_after_parting) {
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        open_chaotic_world(1 + shape % 3, shape % 2);
        fill_cloud(shape, 170);
        add_history(shape % 3 ? WEFT_TYPE(Contact) : WEFT_TYPE(Touch), shape % 5 < 2);
        before_count = 0;
        for (int frame = 1; frame < 24; frame++) {
            check_frame();
            disturb_cloud();
            if (frame % 8 == 0) move_to_a_new_world(frame == 8);
        }
        close_world();
    }
}

static void add_two_in_a_wide_skin(void) {
    begin_cloud(FLAT, 10);
    add_particles(2);
    for (size_t i = 0; i < 2; i++) set_real_of(cloud.units[i], cloud.place, 1, 0);
    set_real_of(cloud.units[0], cloud.place, 0, 0);
    desc = (weft_pairs_desc){WEFT_TYPE(Touch), .range = 1, .skin = 1};
    check_ok(weft_pairs_add(world, &desc));
}

/* 0 if they are no pair. */
static int64_t age_at(double distance, const char *system) {
    set_real_of(cloud.units[1], cloud.place, 0, distance);
    check_ok(weft_run(
        world, SYSTEM(.name = system, .node = WEFT_NODE(WEFT_PAIRS(Touch)), .run = grow_older)));
    return atomic_exchange(&seen_count, 0) ? seen[0].age : 0;
}

Test(pair_history, is_lost_by_parting_within_the_skin) {
    add_two_in_a_wide_skin();
    check_eq(age_at(1 - TICK, "age"), 1);
    check_eq(age_at(1 - TICK, "age"), 2);
    check_eq(age_at(1, "age"), 0);
    check_eq(age_at(1 - TICK, "age"), 1);
}

Test(pair_history, is_lost_by_parting_in_the_first_run_of_another_writer) {
    add_two_in_a_wide_skin();
    add_particles(2);
    for (size_t i = 0; i < 4; i++) set_real_of(cloud.units[2 + i / 2], cloud.place, i % 2, 4);
    age_at(1 - TICK, "first");
    age_at(1, "second");
    age_at(1 - TICK, "first");
    qsort(seen, 2, sizeof *seen, compare_ends);
    check_eq(seen[0].age, 1);
    check_eq(seen[1].age, 3);
}

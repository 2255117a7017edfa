/* What is written, and that it reads back the same. */
#include "fixture.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static weft_world *world, *copy;

static void begin(void) {
    world = new_world();
}

static void end(void) {
    weft_world_destroy(world);
    weft_world_destroy(copy);
    cr_expect_eq(live_notes, 0);
}

TestSuite(round_trip, .init = begin, .fini = end);

Test(round_trip, the_text_has_a_unit_a_line) {
    const weft_unit named = weft_unit_create(world, "a");
    const weft_unit plain = weft_spawn(world, WEFT_VALUE(Spot, {0.1F, 33.4F}));
    weft_add(world, named, WEFT_VALUE(Spring, {{named, plain}}));
    weft_resource_set(world, WEFT_VALUE(Raw, {{1, 0xab, 0}}));
    expect_in(scene_of(world), "{\n  'version': 1,\n  'resources': {\n    'Raw': '01ab00'\n  },\n"
                               "  'units': [\n"
                               "    {'id': 1, 'modules': {'Spot': {'x': 0.1, 'y': 33.4}}},\n"
                               "    {'name': 'a', 'modules': {'Spring': {'ends': ['a', 1]}}}\n"
                               "  ]\n}\n");
    copy = reloaded(world);
    cr_expect_eq(weft_resource(copy, Raw)->bytes[1], 0xab);
}

Test(round_trip, an_empty_world) {
    copy = reloaded(world);
    cr_expect_eq(weft_world_hash(copy), weft_world_hash(world));
}

static void spawn_bits(uint64_t bits, uint32_t float_bits) {
    Numbers numbers = {.flag = bits & 1};
    for (const weft_field *field = WEFT_TYPE(Numbers)->fields; field->kind != WEFT_KIND_BOOL;
         field++)
        memcpy((char *)&numbers + field->offset, &bits, field->size);
    memcpy(&numbers.f32, &float_bits, sizeof float_bits);
    weft_spawn(world, WEFT_VALUE(Numbers, numbers));
}

Test(round_trip, every_number_keeps_its_bits) {
    weft_spawn(world, WEFT_VALUE(Numbers, {DBL_MAX,
                                           INT64_MAX,
                                           UINT64_MAX,
                                           FLT_MAX,
                                           INT32_MAX,
                                           UINT32_MAX,
                                           {INT16_MIN, INT16_MAX},
                                           UINT16_MAX,
                                           INT8_MAX,
                                           UINT8_MAX,
                                           true}));
    weft_spawn(
        world,
        WEFT_VALUE(
            Numbers,
            {.f64 = NAN, .i64 = INT64_MIN, .f32 = -INFINITY, .i32 = INT32_MIN, .i8 = INT8_MIN}));
    spawn_bits(0x7ff0000000000001, 0xff800001); /* signalling NaNs */
    expect_in(scene_of(world), "'u64': '18446744073709551615'");
    expect_in(scene_of(world),
              "'f64': 'nan', 'i64': '-9223372036854775808', 'u64': 0, 'f32': '-inf'");
    expect_in(scene_of(world), "'f32': 'bits:ff800001'");

    for (unsigned bit = 0; bit < 64; bit++) {
        spawn_bits(UINT64_C(1) << bit, UINT32_C(1) << bit % 32);
        spawn_bits(UINT64_MAX << bit, UINT32_MAX << bit % 32);
        spawn_bits(UINT64_MAX >> bit, UINT32_MAX >> bit % 32);
    }
    weft_rng rng = weft_rng_seeded(1, 0);
    for (int i = 0; i < 5000; i++) {
        const uint64_t bits = weft_rng_next(&rng);
        spawn_bits(bits, (uint32_t)bits);
    }
    copy = reloaded(world);
    cr_expect_eq(weft_world_hash(copy), weft_world_hash(world));
}

Test(round_trip, references_survive_new_ids) {
    const weft_unit dead = weft_spawn_many(world, 100, WEFT_DEFAULT(Spring));
    weft_destroy_all(world);
    const weft_unit first = weft_spawn_many(world, 300, WEFT_DEFAULT(Spring), WEFT_DEFAULT(Spot));
    for (weft_unit i = 0; i < 300; i++) {
        *weft_get(world, first + i, Spring) = (Spring){{first + (i * 7 + 1) % 300, dead}};
        weft_get(world, first + i, Spot)->x = (float)i;
    }
    weft_rename(world, first + 8, "1");
    weft_resource_set(world, WEFT_VALUE(Spring, {{first + 5, first + 8}}));

    copy = reloaded(world);
    size_t seen = 0;
    for (weft_chunk chunk = {0}; weft_family_next(weft_family_get(copy, NULL), &chunk);) {
        for (size_t i = 0; i < chunk.count; i++, seen++) {
            const weft_unit *ends = weft_read(&chunk, Spring)[i].ends;
            const int index = (int)weft_read(&chunk, Spot)[i].x;
            cr_assert(ends[1] == WEFT_NO_UNIT &&
                      (int)weft_peek(copy, ends[0], Spot)->x == (index * 7 + 1) % 300);
        }
    }
    const weft_unit *ends = weft_resource(copy, Spring)->ends;
    cr_expect(seen == 300 && weft_peek(copy, ends[0], Spot)->x == 5 &&
              ends[1] == weft_find(copy, "1"));
}

Test(round_trip, text_stays_text) {
    const char *name = "\"}, %s \\ \n\t\xc3\xa9";
    const Label labels[] = {{"\"%n\\\n"}, {"\xff\x01"}, {{'n', 'o', ' ', 'z', 'e', 'r', 'o', '!'}}};
    for (size_t i = 0; i < 3; i++)
        weft_rename(world, weft_spawn(world, WEFT_VALUE(Label, labels[i])), name + i);
    copy = reloaded(world);
    cr_expect_eq(weft_world_hash(copy), weft_world_hash(world));
}

Test(round_trip, states_keep_their_changes) {
    const weft_unit unit = weft_unit_create(world, "a");
    weft_state_set(world, unit, "resting");
    weft_get(world, unit, Spot)->x = 9;
    weft_remove(world, unit, WEFT_TYPE(Asleep));
    weft_world_state_set(world, "paused");
    copy = reloaded(world);
    cr_expect_str_eq(weft_state(copy, weft_find(copy, "a")), "resting");
    cr_expect_eq(weft_world_hash(copy), weft_world_hash(world));
}

Test(round_trip, hooks_carry_what_a_value_owns) {
    weft_rename(world, weft_spawn(world, WEFT_VALUE(Note, note_of(3, "hi"))), "a");
    weft_resource_set(world, WEFT_VALUE(Note, note_of(4, "ho")));
    expect_in(scene_of(world), "'Note': {'rank': 3, '@saved': '686900'}");
    copy = reloaded(world);
    cr_expect_str_eq(weft_peek(copy, weft_find(copy, "a"), Note)->text, "hi");
    cr_expect_str_eq(weft_resource(copy, Note)->text, "ho");
    cr_expect_eq(live_notes, 4);
}

Test(round_trip, a_failed_save_leaves_the_old_file) {
    char path[] = "scene-XXXXXX";
    close(mkstemp(path));
    const weft_unit unit = weft_unit_create(world, "kept");
    cr_assert_eq(weft_json_save(world, path), WEFT_OK);

    weft_rename(world, unit, "caf\xe9");
    cr_expect_eq(weft_json_save(world, path), WEFT_INVALID);
    expect_in(weft_last_error(), "is not UTF-8");
    weft_add(world, unit, WEFT_VALUE(Opaque, note_of(0, "mine")));
    cr_expect_eq(weft_json_save(world, path), WEFT_INVALID);
    expect_in(weft_last_error(), "module 'Opaque' owns memory");
    cr_expect_eq(failures_logged, 2);

    copy = new_world();
    cr_expect(weft_json_load(copy, path, NULL) == WEFT_OK && weft_find(copy, "kept"));
    unlink(path);
}

Test(round_trip, a_full_disk_is_reported) {
    FILE *full = fopen("/dev/full", "w");
    cr_expect_eq(weft_json_print(world, full), WEFT_IO);
    expect_in(weft_last_error(), "No space left");
    fclose(full);
}

Test(round_trip, numbers_have_a_point_in_every_locale) {
    setenv("LOCPATH", LOCALE_FOLDER, 1);
    cr_assert(setlocale(LC_NUMERIC, "wide_point"));
    cr_assert_eq(strlen(localeconv()->decimal_point), 2);
    cr_assert_eq(add_scene(world, "{'units': [{'name': 'a', 'modules': {'Spot': {'x': 1.5}}}]}"),
                 WEFT_OK);
    expect_spot(world, "a", 1.5F, 7);
    expect_in(scene_of(world), "1.5");
}

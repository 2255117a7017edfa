/* Scenes as people type them. */
#include "fixture.h"

#include <math.h>

static weft_world *world;

static void begin(void) {
    world = new_world();
}

static void end(void) {
    weft_world_destroy(world);
    cr_expect_eq(live_notes, 0);
}

TestSuite(load, .init = begin, .fini = end);

static void add(const char *scene) {
    cr_assert_eq(add_scene(world, scene), WEFT_OK, "%s", weft_last_error());
}

static void overlay(const char *scene) {
    cr_assert_eq(overlay_scene(world, scene), WEFT_OK, "%s", weft_last_error());
}

Test(load, fields_may_be_left_out) {
    add("{'units': [{}, {'name': 'a', 'modules': {'Spot': {'x': 1}, 'Asleep': {}, 'Raw': {}}}]}");
    expect_spot(world, "a", 1, 7);
    cr_expect(weft_has(world, weft_find(world, "a"), WEFT_TYPE(Asleep)));
    cr_expect_eq(weft_world_stats(world).units, 2);
}

Test(load, numbers_may_be_spelled_in_any_way) {
    add("{'resources': {'Numbers': {'f64': 1, 'f32': '-Infinity', 'i32': -3.0, 'u32': 1e6, 'u64': "
        "'12', 'u8': [4]}}}");
    const Numbers *numbers = weft_resource(world, Numbers);
    cr_expect(numbers->f64 == 1 && numbers->f32 == -INFINITY && numbers->i32 == -3);
    cr_expect(numbers->u32 == 1000000 && numbers->u64 == 12 && numbers->u8 == 4);
}

Test(load, line_ends_a_byte_order_mark_and_letter_case_do_not_matter) {
    add("\xef\xbb\xbf\r\n{'Comment': 'mine',\r\n\r\n\t'UNITS': [{'Name': 'a', 'modules': {'spot': "
        "{'X': 2}}}]}\r\n");
    expect_spot(world, "a", 2, 7);
}

Test(load, a_reference_may_point_down_the_file_or_into_the_world) {
    const weft_unit old = weft_unit_create(world, "old");
    add("{'units': [{'name': 'a', 'modules': {'Spring': {'ends': ['old', -5]}}}, {'name': 'b', "
        "'id': -5}]}");
    const Spring *spring = weft_peek(world, weft_find(world, "a"), Spring);
    cr_expect(spring->ends[0] == old && spring->ends[1] == weft_find(world, "b"));
}

Test(load, an_id_may_be_in_quotes_unless_that_is_a_name) {
    add("{'units': [{'name': 'a', 'modules': {'Spring': {'ends': ['18446744073709551615', '7']}}},"
        " {'name': 'b', 'id': '18446744073709551615'}, {'name': '7'}, {'id': 7}]}");
    const Spring *spring = weft_peek(world, weft_find(world, "a"), Spring);
    cr_expect(spring->ends[0] == weft_find(world, "b") && spring->ends[1] == weft_find(world, "7"));
}

Test(load, a_new_unit_may_differ_from_its_state_and_refer_to_others) {
    add("{'units': ["
        "{'name': 'a', 'state': 'resting', 'modules': {'Raw': {}, 'Spring': {'ends': ['b', 'a']},"
        " 'Note': {'@saved': '7800'}, 'Asleep': null}},"
        "{'modules': {'Asleep': null, 'Note': {}, 'Spot': {'x': 5}, 'Spring': {}, 'Raw': {}},"
        " 'state': 'resting', 'name': 'b'}]}");
    expect_spot(world, "a", 1, 2);
    expect_spot(world, "b", 5, 2);
    const weft_unit a = weft_find(world, "a");
    cr_expect_str_eq(weft_state(world, a), "resting");
    cr_expect_eq(weft_peek(world, a, Spring)->ends[0], weft_find(world, "b"));
    cr_expect_eq(weft_world_validate(world), WEFT_OK);
}

Test(load, a_new_unit_gets_its_own_copy_of_what_its_state_owns) {
    Note note = note_of(1, "text");
    cr_assert_eq(weft_state_add(world, "reading", WEFT_VALUE(Note, note)), WEFT_OK);
    WEFT_TYPE(Note)->destroy(&note);
    add("{'units': [{'name': 'a', 'state': 'reading'}]}");
    cr_expect_str_eq(weft_peek(world, weft_find(world, "a"), Note)->text, "text");
    cr_expect_eq(live_notes, 2);
}

Test(load, a_scene_that_version_one_wrote_still_loads) {
    const weft_json_desc desc = all_modules(false);
    cr_assert_eq(weft_json_load(world, DATA_FOLDER "/version-1.json", &desc), WEFT_OK, "%s",
                 weft_last_error());
    const weft_unit unit = weft_find(world, "caf\xc3\xa9");
    const Numbers *numbers = weft_resource(world, Numbers);
    const weft_unit *ends = weft_peek(world, unit, Spring)->ends;
    cr_expect(numbers->f64 == 1.3271244e20 && numbers->u64 == UINT64_MAX && isnan(numbers->f32));
    cr_expect(numbers->i64 == INT64_MIN && numbers->i16[1] == -2 && numbers->flag);
    cr_expect(ends[0] == unit && weft_peek(world, ends[1], Raw)->bytes[1] == 0xab);
    cr_expect_str_eq(weft_peek(world, ends[1], Note)->text, "hi");
    cr_expect_str_eq(weft_peek(world, ends[1], Label)->text, "a\"\n");
    cr_expect_str_eq(weft_state(world, unit), "resting");
    cr_expect_str_eq(weft_world_state(world), "paused");
    cr_expect(!weft_has(world, unit, WEFT_TYPE(Asleep)));
    expect_spot(world, "caf\xc3\xa9", 0.1F, 2);
}

Test(load, an_overlay_changes_only_what_it_gives) {
    add("{'resources': {'Spot': {'x': 5, 'y': 6}}, 'units': [{'name': 'a', 'modules':"
        " {'Spot': {'x': 1, 'y': 2}, 'Label': {'text': 'kept'}, 'Asleep': {}}}]}");
    const weft_unit unit = weft_find(world, "a");
    const Spot *resource = weft_resource(world, Spot);
    overlay("{'resources': {'Spot': {'x': 8}}, 'units': [{'name': 'b'},"
            " {'name': 'a', 'modules': {'Spot': {'y': 3}, 'Asleep': null, 'Raw': '0102FF'}}]}");
    expect_spot(world, "a", 1, 3);
    cr_expect_str_eq(weft_peek(world, unit, Label)->text, "kept");
    cr_expect(!weft_has(world, unit, WEFT_TYPE(Asleep)) &&
              weft_peek(world, unit, Raw)->bytes[2] == 255);
    cr_expect(resource->x == 8 && resource->y == 6 && weft_world_stats(world).units == 2);

    add("{'resources': {'Spot': {'x': 9}}}");
    cr_expect(resource->x == 9 && resource->y == 7);
}

Test(load, an_overlay_keeps_what_a_value_owns) {
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Note, note_of(1, "kept")));
    weft_rename(world, unit, "a");
    overlay("{'units': [{'name': 'a', 'modules': {'Note': {'rank': 2}}}]}");
    cr_expect_str_eq(weft_peek(world, unit, Note)->text, "kept");
    overlay("{'units': [{'name': 'a', 'modules': {'Note': {'@saved': '7800'}}}]}");
    cr_expect_str_eq(weft_peek(world, unit, Note)->text, "x");
    cr_expect(weft_peek(world, unit, Note)->rank == 2 && live_notes == 1);
}

Test(load, fields_start_from_what_the_change_of_state_leaves) {
    add("{'units': [{'name': 'a', 'state': 'resting', 'modules': {'Spot': {'x': 9}}}]}");
    expect_spot(world, "a", 9, 2);
    overlay("{'units': [{'name': 'a', 'state': 'dozing', 'modules': {'Spot': {'y': 8}}}]}");
    expect_spot(world, "a", 9, 8);
    cr_expect(!weft_has(world, weft_find(world, "a"), WEFT_TYPE(Asleep)));
    overlay("{'units': [{'name': 'a', 'state': 'running', 'modules': {'Spot': {'y': 5}}}]}");
    expect_spot(world, "a", 3, 5);
    overlay("{'units': [{'name': 'a', 'modules': {'Spot': {'x': 6}}}]}");
    cr_expect_str_eq(weft_state(world, weft_find(world, "a")), "running");
    overlay("{'units': [{'name': 'a', 'state': null, 'modules': {'Spot': {'x': 1}}}]}");
    expect_spot(world, "a", 1, 7);
    cr_expect_null(weft_state(world, weft_find(world, "a")));
}

Test(load, states_that_own_equal_values_share_them) {
    Note note = note_of(1, "text");
    cr_assert_eq(weft_state_add(world, "reading", WEFT_VALUE(Note, note)), WEFT_OK);
    cr_assert_eq(weft_state_add(world, "writing", WEFT_VALUE(Note, note)), WEFT_OK);
    WEFT_TYPE(Note)->destroy(&note);
    add("{'units': [{'name': 'a', 'state': 'reading', 'modules': {'Note': {'rank': 9}}}]}");
    overlay("{'units': [{'name': 'a', 'state': 'writing', 'modules': {'Note': {}}}]}");
    cr_expect_eq(weft_peek(world, weft_find(world, "a"), Note)->rank, 9);
}

static void keep(void *value) {
    (void)value;
}

static bool copy_only_what_is_owned(void *to, const void *from) {
    (void)to, (void)from;
    return true;
}

typedef Spot Owner;
WEFT_STATIC_MODULE(Owner, .fields = WEFT_FIELDS(WEFT_FIELD(Owner, x), WEFT_FIELD(Owner, y)),
                   .destroy = keep, .copy = copy_only_what_is_owned);

Test(load, a_copy_hook_starts_from_the_bytes_of_the_original) {
    const weft_unit unit = weft_unit_create(world, "a");
    cr_assert_eq(weft_add(world, unit, WEFT_VALUE(Owner, {1, 2})), WEFT_OK);
    overlay("{'units': [{'name': 'a', 'modules': {'Owner': {'x': 5}}}]}");
    cr_expect(weft_peek(world, unit, Owner)->x == 5 && weft_peek(world, unit, Owner)->y == 2);
}

static void rest(weft_chunk *chunk) {
    (void)chunk;
}

Test(load, a_start_system_that_is_refused_uses_no_id) {
    static const weft_module clash = {.name = "Clash", .start = rest};
    cr_assert_eq(weft_system_add(world, &(weft_system_desc){.name = "Clash", .run = rest}),
                 WEFT_OK);
    const uint64_t hash = weft_world_hash(world);
    static const char scene[] = "{\"units\": [{\"modules\": {\"Clash\": {}}}]}";
    const weft_json_desc desc = {.modules = (const weft_module *[]){&clash}, .count = 1};
    cr_expect_eq(weft_json_parse(world, scene, sizeof scene - 1, &desc), WEFT_DUPLICATE);
    cr_expect_eq(weft_world_hash(world), hash);
}

static void add_up_and_fail(weft_chunk *chunk) {
    *(float *)chunk->context += weft_read(chunk, Spot)->x + weft_read_resource(chunk, Spot)->x;
    weft_fail(chunk, "the observer objects");
}

Test(load, an_observer_sees_the_whole_scene_and_cannot_undo_it) {
    float sum = 0;
    weft_observer_add(weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Spot))),
                      &(weft_observer_desc){.entered = add_up_and_fail, .context = &sum});
    cr_expect_eq(add_scene(world, "{'state': 'paused', 'resources': {'Spot': {'x': 10}},"
                                  " 'units': [{'name': 'a', 'modules': {'Spot': {'x': 1}}}]}"),
                 WEFT_FAILED);
    expect_spot(world, "a", 1, 7);
    cr_expect(sum == 11 && weft_resource(world, Spot)->x == 10 && weft_world_state(world));
}

/* Hierarchies, prefabs and lists in scenes. */
#include "fixture.h"

typedef struct Stop {
    weft_unit at;
    uint8_t wait;
} Stop;

WEFT_LIST(Route, Stop,
          .fields = WEFT_FIELDS(WEFT_FIELD_AS(Stop, at, WEFT_KIND_UNIT), WEFT_FIELD(Stop, wait)));
WEFT_LIST(Bytes, uint8_t);

static weft_world *world, *copy;

static void begin(void) {
    weft_world **both[] = {&world, &copy};
    for (size_t i = 0; i < 2; i++) {
        *both[i] = new_world();
        weft_world_learn(*both[i], WEFT_TYPE(Route));
        weft_world_learn(*both[i], WEFT_TYPE(Bytes));
    }
}

static void end(void) {
    weft_world_destroy(world);
    weft_world_destroy(copy);
}

TestSuite(trees, .init = begin, .fini = end);

static const char *parent_of(const weft_world *own, const char *name) {
    const weft_parent *parent = weft_peek(own, weft_find(own, name), weft_parent);
    return parent && parent->unit ? weft_name(own, parent->unit) : "";
}

static void expect(bool condition) {
    cr_assert(condition, "the last error: %s", weft_last_error());
}

static void expect_refusal(const char *scene, weft_status status, const char *words) {
    const uint64_t hash = weft_world_hash(world);
    expect(overlay_scene(world, scene) == status);
    expect_in(weft_last_error(), words);
    expect(weft_world_hash(world) == hash);
}

#define FAMILY                                                                                 \
    "{'units': [{'name': 'c', 'modules': {'weft_parent': {'unit': 'b'}}},"                     \
    "{'name': 'b', 'modules': {'weft_parent': {'unit': 'a'}, 'weft_disabled': {}}}, {'name': " \
    "'a'}]}"

Test(trees, come_back_with_their_disabled_units) {
    expect(add_scene(world, FAMILY) == WEFT_OK);
    expect(add_scene(copy, scene_of(world)) == WEFT_OK);
    expect_in(parent_of(copy, "c"), "b");
    expect(weft_has(copy, weft_find(copy, "b"), WEFT_TYPE(weft_disabled)));
    expect(weft_clone(copy, weft_find(copy, "b"), 1) && weft_world_stats(copy).units == 5);
    expect(weft_destroy(copy, weft_find(copy, "a")) == WEFT_OK && !weft_world_stats(copy).units);
}

Test(trees, an_overlay_turns_one_over_and_makes_no_cycle) {
    expect(add_scene(world, FAMILY) == WEFT_OK);
    expect_refusal("{'units': [{'name': 'a', 'modules': {'weft_parent': {'unit': 'c'}}}]}",
                   WEFT_INVALID, "units[0]: the unit would be its own ancestor");
    expect_refusal("{'units': [{'id': 1, 'modules': {'weft_parent': {'unit': 2}}},"
                   "{'id': 2, 'modules': {'weft_parent': {'unit': 1}}}]}",
                   WEFT_INVALID, "its own ancestor");
    expect(overlay_scene(world,
                         "{'units': [{'name': 'a', 'modules': {'weft_parent': {'unit': 'b'}}},"
                         "{'name': 'b', 'modules': {'weft_parent': {'unit': 'c'}}},"
                         "{'name': 'c', 'modules': {'weft_parent': null}}]}") == WEFT_OK);
    expect_in(parent_of(world, "a"), "b");
    expect_in(parent_of(world, "b"), "c");
    expect(!*parent_of(world, "c") && !weft_world_stats(world).commands_skipped);
}

/* Climbing the chain for each of them would take minutes. */
Test(trees, many_units_join_a_long_chain) {
    enum { LONG = 50000, MANY = 10000 };
    static char scene[MANY * 50];
    weft_unit tip = weft_unit_create(world, "root");
    for (size_t i = 0; i < LONG; i++) tip = weft_spawn(world, WEFT_VALUE(weft_parent, {tip}));
    weft_rename(world, tip, "tip");
    char *end = scene + sprintf(scene, "{\"units\": [{}");
    for (size_t i = 0; i < MANY; i++)
        end += sprintf(end, ",{\"modules\": {\"weft_parent\": {\"unit\": \"tip\"}}}");
    end += sprintf(end, "]}");
    expect(weft_json_parse(world, scene, (size_t)(end - scene), NULL) == WEFT_OK);
    expect(weft_world_stats(world).units == LONG + MANY + 2);
    expect_refusal("{'units': [{'modules': {'weft_parent': {'unit': 'tip'}}}, "
                   "{'name': 'root', 'modules': {'weft_parent': {'unit': 'tip'}}}]}",
                   WEFT_INVALID, "units[1]: the unit would be its own ancestor");
}

Test(trees, lists_come_back_with_the_units_that_their_items_name) {
    const weft_unit port = weft_spawn(world, WEFT_VALUE(Spot, {5, 6}));
    const weft_unit ship = weft_unit_create(world, "ship");
    Stop stops[] = {{port, 3}, {ship, 4}};
    weft_add(world, ship, WEFT_VALUE(Route, {stops, 2}));
    weft_add(world, ship, WEFT_VALUE(Bytes, {(uint8_t[]){1, 255}, 2}));
    weft_add(world, port, WEFT_DEFAULT(Route));
    weft_resource_set(world, WEFT_VALUE(Route, {stops, 1}));
    expect_in(scene_of(world), "\"Bytes\": [\"01\", \"ff\"]");
    expect_in(scene_of(world), "\"Route\": []");
    weft_destroy(copy, weft_spawn_many(copy, 3, WEFT_DEFAULT(Spot)));
    expect(add_scene(copy, scene_of(world)) == WEFT_OK && weft_world_trim(copy) == WEFT_OK);

    const Route *route = weft_peek(copy, weft_find(copy, "ship"), Route);
    expect(route->count == 2 && route->items[1].wait == 4);
    expect(weft_peek(copy, route->items[0].at, Spot)->x == 5);
    expect(route->items[1].at == weft_find(copy, "ship"));
    expect(weft_resource(copy, Route)->items[0].at == route->items[0].at);
    expect(weft_peek(copy, weft_find(copy, "ship"), Bytes)->items[1] == 255);
}

Test(trees, an_overlay_replaces_a_list_whole_and_a_state_gives_one) {
    weft_state_add(world, "laden", WEFT_VALUE(Bytes, {(uint8_t[]){9}, 1}));
    expect(
        add_scene(world,
                  "{'resources': {'Bytes': ['01', '02']}, 'units': [{'name': 'a', "
                  "'modules': {'Route': [{'wait': 1}, {}]}}, {'name': 'b', 'state': 'laden'}]}") ==
        WEFT_OK);
    expect(overlay_scene(world,
                         "{'resources': {'Bytes': ['03']}, 'units': [{'name': 'a', "
                         "'state': 'laden', 'modules': {'Route': [{'at': 'b'}]}}]}") == WEFT_OK);
    expect_in(scene_of(world), "\"Bytes\": [\"03\"]");
    expect_in(scene_of(world), "\"Route\": [{\"at\": \"b\", \"wait\": 0}]");
    expect(weft_peek(world, weft_find(world, "a"), Bytes)->items[0] == 9);
    expect(weft_peek(world, weft_find(world, "b"), Bytes)->items[0] == 9);
    expect_refusal("{'units': [{'modules': {'Route': 3}}]}", WEFT_INVALID, "an array");
    expect_refusal("{'units': [{'modules': {'Route': [{}, {'wiat': 1}]}}]}", WEFT_NOT_FOUND,
                   "Route[1]");
    expect_refusal("{'units': [{'modules': {'Route_item': {}}}]}", WEFT_NOT_FOUND, "Route_item");
}

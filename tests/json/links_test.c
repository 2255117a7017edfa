/* Links in scenes, whose ends get other ids when they are loaded. */
#include "fixture.h"

#include <stdio.h>

typedef Spring Bond;
typedef Spring Bare;
typedef Spring Numbered;

WEFT_STATIC_MODULE(Bond, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Bond, ends, WEFT_KIND_UNIT)),
                   .ends = 2, .cascades = true);
WEFT_STATIC_MODULE(Bare, .ends = 2);
WEFT_STATIC_MODULE(Numbered, .fields = WEFT_FIELDS(WEFT_FIELD(Numbered, ends)), .ends = 2);

static weft_world *world, *copy;

static void begin(void) {
    world = new_world();
    copy = new_world();
    weft_world_learn(world, WEFT_TYPE(Bond));
    weft_world_learn(copy, WEFT_TYPE(Bond));
}

static void end(void) {
    weft_world_destroy(world);
    weft_world_destroy(copy);
}

TestSuite(links, .init = begin, .fini = end);

Test(links, come_back_with_the_same_ends_and_follow_their_deaths) {
    const weft_unit bond = weft_unit_create(world, "bond"), named = weft_unit_create(world, "a");
    const weft_unit plain = weft_spawn(world, WEFT_VALUE(Spot, {5, 6}));
    weft_add(world, bond, WEFT_VALUE(Bond, {{plain, named}}));
    weft_destroy(copy, weft_spawn_many(copy, 10, WEFT_DEFAULT(Spot)));
    cr_assert_eq(add_scene(copy, scene_of(world)), WEFT_OK);

    const Bond loaded = *weft_peek(copy, weft_find(copy, "bond"), Bond);
    cr_expect_eq(weft_peek(copy, loaded.ends[0], Spot)->x, 5);
    cr_expect_eq(loaded.ends[1], weft_find(copy, "a"));
    weft_destroy(copy, loaded.ends[0]);
    cr_expect_eq(weft_find(copy, "bond"), WEFT_NO_UNIT);
}

Test(links, are_re_aimed_by_an_overlay) {
    cr_assert_eq(add_scene(world, "{'version': 1, 'units': [{'name': 'a'}, {'name': 'b'}, "
                                  "{'name': 'bond', 'modules': {'Bond': {'ends': ['a', null]}}}]}"),
                 WEFT_OK);
    weft_destroy(world, weft_unit_create(world, NULL));
    cr_assert_eq(overlay_scene(world, "{'version': 1, 'units': [{'name': 'bond', "
                                      "'modules': {'Bond': {'ends': [null, 'b']}}}]}"),
                 WEFT_OK);
    weft_destroy(world, weft_find(world, "a"));
    cr_expect_neq(weft_find(world, "bond"), WEFT_NO_UNIT);
    weft_destroy(world, weft_find(world, "b"));
    cr_expect_eq(weft_find(world, "bond"), WEFT_NO_UNIT);
}

static void expect_refusal(weft_world *holder, const weft_module *link) {
    weft_spawn(holder, {link, &(Spring){{weft_unit_create(holder, NULL)}}});
    FILE *out = tmpfile();
    cr_expect_eq(weft_json_print(holder, out), WEFT_INVALID);
    expect_in(weft_last_error(), link->name);
    expect_in(weft_last_error(), "WEFT_FIELD_AS and WEFT_KIND_UNIT");
    cr_expect_eq(ftell(out), 0);
    fclose(out);
}

Test(links, whose_ends_are_not_unit_fields_are_refused) {
    expect_refusal(world, WEFT_TYPE(Bare));
    expect_refusal(copy, WEFT_TYPE(Numbered));
}

/* A scene makes no tables on the way to a unit's own. They would show in the world's memory. */
#include "fixture.h"

#include <stdlib.h>

enum { TAGS = 300, UNITS = 40 };

static weft_world *world;
static weft_module tags[TAGS];
static weft_value all_tags[TAGS];

static void begin(void) {
    static char names[TAGS][16];
    world = new_world();
    for (int i = 0; i < TAGS; i++) {
        snprintf(names[i], sizeof names[i], "T%d", i);
        tags[i].name = names[i];
        all_tags[i].module = &tags[i];
        cr_assert_eq(weft_world_learn(world, &tags[i]), WEFT_OK);
    }
}

static void end(void) {
    weft_world_destroy(world);
}

TestSuite(tables, .init = begin, .fini = end);

enum variety { ALIKE, OTHER_ORDER, OTHER_ORDER_AND_TAGS };

/* Overlays units that each have `count` tags. Gives the memory that the world has grown by. */
static size_t load_units(const char *prefix, const char *state, int count, enum variety variety) {
    char *scene;
    size_t size;
    FILE *out = open_memstream(&scene, &size);
    fputs("{'units': [", out);
    for (int unit = 0; unit < UNITS; unit++) {
        fprintf(out, "%s{'name': '%s%d', 'state': %s, 'modules': {", unit ? "," : "", prefix, unit,
                state);
        const int first = variety == OTHER_ORDER_AND_TAGS ? unit : 0;
        const int turn = variety == ALIKE ? 0 : unit;
        for (int i = 0; i < count; i++)
            fprintf(out, "%s'T%d': {}", i ? "," : "", first + (i + turn) % count);
        fputs("}}", out);
    }
    fputs("]}", out);
    fclose(out);
    const size_t before = weft_world_stats(world).bytes;
    cr_assert_eq(overlay_scene(world, scene), WEFT_OK, "%s", weft_last_error());
    free(scene);
    const size_t after = weft_world_stats(world).bytes;
    return after > before ? after - before : 0;
}

/* Of one unit with `count` tags. */
static size_t cost_of_a_table(size_t count) {
    weft_spawn_values(world, 1, all_tags, 1); /* the world's first unit costs more */
    const size_t before = weft_world_stats(world).bytes;
    cr_assert(weft_spawn_values(world, 1, all_tags, count));
    return weft_world_stats(world).bytes - before;
}

Test(tables, a_new_unit_makes_one_whatever_its_state_and_order_of_keys) {
    const size_t table = cost_of_a_table(TAGS - UNITS);
    /* This gives the commands and the names their memory. */
    load_units("a", "'dozing'", TAGS - UNITS, ALIKE);
    weft_destroy_all(world);
    const size_t growth = load_units("a", "'resting'", TAGS - UNITS, OTHER_ORDER_AND_TAGS);
    cr_expect_lt(growth, UNITS * table * 3 / 2, "%zu bytes, where a table has %zu", growth, table);
}

Test(tables, the_order_of_an_overlays_keys_makes_none) {
    const size_t table = cost_of_a_table(30);
    load_units("a", "null", 0, ALIKE);
    load_units("b", "null", 0, ALIKE);
    load_units("a", "null", 30, ALIKE);
    const size_t growth = load_units("b", "null", 30, OTHER_ORDER);
    cr_expect_lt(growth, UNITS * table, "%zu bytes, where a table has %zu", growth, table);
}

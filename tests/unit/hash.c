/* The state hash, the difference between two worlds, and the validator. */
#include "support/fixture.h"

#include <stdlib.h>

WORLD_SUITE(hash);

static weft_unit hero;

static void open_small_world(void) {
    open_world(.threads = 1);
    add_system(.name = "read", .node = WEFT_NODE(WEFT_RECEIVES(Score)), .run = do_nothing,
               .group = "never run");
    check_ok(weft_state_add_values(world, "idle", NULL, 0));
    check_ok(weft_world_state_add(world, "open", NULL, 0));
    check_ok(weft_resource_set(world, WEFT_VALUE(Health, 5)));
    hero = weft_spawn(world, WEFT_VALUE(Position, {0, 2}), WEFT_VALUE(Box, box(3)),
                      WEFT_VALUE(Score, 4));
    check_ok(weft_rename(world, hero, "hero"));
    spawn_counted(5);
    check_ok(weft_post(world, hero, WEFT_VALUE(Score, 1)));
}

static int descending(const void *a, const void *b, void *context) {
    (void)context;
    return (int)(*(const Count *)b - *(const Count *)a);
}

/* Makes one small change, and returns a word that weft_world_diff should say about it. */
static const char *change(int which) {
    switch (which) {
    case 0: return weft_get(world, hero, Position)->y = 3, "Position, field y";
    case 1: return weft_get(world, hero, Position)->x = -0.0F, "hero";
    case 2: return *weft_get(world, hero, Score) += 1 << 24, "byte 3";
    case 3: return ++*weft_get(world, hero, Box)->number, "Box";
    case 4: return weft_add(world, hero + 5, WEFT_DEFAULT(Red)), "unit 6";
    case 5: return weft_rename(world, hero, "villain"), "villain";
    case 6: return weft_rename(world, hero + 1, "extra"), "extra";
    case 7: return weft_destroy(world, hero + 5), "unit 6";
    case 8: return weft_destroy(world, weft_unit_create(world, NULL)), "next";
    case 9: return ++*weft_resource(world, Health), "Health";
    case 10: return weft_resource_set(world, WEFT_VALUE(Total, 1)), "Total";
    case 11: return weft_post(world, hero, WEFT_VALUE(Score, 1)), "messages";
    case 12: return weft_step(world), "frame";
    case 13: return weft_state_set(world, hero, "idle"), "hero";
    case 14: return weft_world_state_set(world, "open"), "open";
    case 15:
        return weft_family_sort(family_of(WEFT_WITH(Count)), WEFT_TYPE(Count), descending, NULL),
               "order";
    default: return NULL;
    }
}

static void check_diff(const weft_world *a, const weft_world *b, const char *word) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    check_eq(weft_world_diff(a, b, out), word != NULL);
    fclose(out);
    if (word)
        check_mentions(text, word);
    else
        check_text(text, "");
    free(text);
    check_eq(weft_world_diff(b, a, NULL), word != NULL);
    check_eq(weft_world_hash(a) != weft_world_hash(b), word != NULL);
}

Test(hash, each_part_of_the_state_changes_the_hash_and_is_named_by_the_diff) {
    open_small_world();
    const weft_world *original = world;
    const char *word = "";
    for (int which = 0; word; which++) {
        open_small_world();
        word = change(which);
        check_diff(original, world, word);
        close_world();
    }
    check_eq(heard.count, 0);
}

Test(hash, the_order_in_which_types_and_tables_were_met_does_not_matter) {
    const weft_module *types[] = {WEFT_TYPE(Count), WEFT_TYPE(Red), WEFT_TYPE(Score)};
    const weft_world *worlds[2];
    for (size_t i = 0; i < 2; i++) {
        open_world(.name = i ? "backwards" : "forwards");
        worlds[i] = world;
        for (size_t k = 0; k < 3; k++) check_ok(weft_world_learn(world, types[i ? 2 - k : k]));
        const weft_unit first = weft_spawn_values(world, 3, NULL, 0);
        for (size_t k = 0; k < 3; k++) {
            const size_t which = i ? 2 - k : k;
            check_ok(weft_add(world, first + which, (weft_value){types[which], NULL}));
            check_ok(weft_resource_set(world, (weft_value){types[which], &(Count){9}}));
            check_ok(weft_rename(world, first + which, types[which]->name));
        }
    }
    check_diff(worlds[0], worlds[1], NULL);
}

Test(hash, families_empty_tables_idle_systems_and_default_resources_do_not_matter) {
    const weft_world *plain = world;
    spawn_counted(1);
    open_world(.threads = 1);
    const weft_unit unit = spawn_counted(1);
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Red)));
    check_ok(weft_remove(world, unit, WEFT_TYPE(Red)));
    check(family_of(WEFT_WITH(Blue)));
    add_system(.name = "idle", .run = do_nothing,
               .node = WEFT_NODE(WEFT_READS_RESOURCE(Health), WEFT_RECEIVES(Score)));
    check_diff(plain, world, NULL);
}

Test(hash, padding_outside_the_fields_does_not_matter) {
    const weft_world *worlds[2];
    for (int i = 0; i < 2; i++) {
        open_world(.threads = 1);
        worlds[i] = world;
        add_system(.name = "read", .node = WEFT_NODE(WEFT_RECEIVES(Padded)), .run = do_nothing);
        Padded padded;
        pad_with(&padded, i ? 0xEE : 0x11);
        const weft_value value = {WEFT_TYPE(Padded), &padded};
        check_ok(weft_post(world, weft_spawn_many(world, 100, value), value));
        check_ok(weft_resource_set(world, value));
    }
    check_diff(worlds[0], worlds[1], NULL);
}

Test(hash, the_same_bytes_under_another_module_differ) {
    const weft_world *first = world;
    weft_spawn(world, WEFT_VALUE(Count, 1));
    open_world(.threads = 1);
    weft_spawn(world, WEFT_VALUE(Score, 1));
    check_diff(first, world, "Count");
}

Test(hash, the_diff_finds_one_value_among_many_rows) {
    const weft_world *first = world;
    spawn_counted(100000);
    open_world(.threads = 1);
    const weft_unit odd = spawn_counted(100000) + 87654;
    check_diff(first, world, NULL);
    *weft_get(world, odd, Count) = *weft_get(world, odd + 9999, Count) = 0;
    check_diff(first, world, id_text(odd));
}

Test(hash, the_validator_finds_a_stray_write) {
    spawn_counted(10);
    weft_chunk chunk = {0};
    check(weft_family_next(weft_family_get(world, NULL), &chunk));
    weft_unit *ids = (weft_unit *)chunk.units;
    const weft_unit kept = ids[3], strays[] = {ids[4], 777, WEFT_NO_UNIT};
    for (size_t i = 0; i < LENGTH(strays); i++) {
        ids[3] = strays[i];
        check_fails(weft_world_validate(world), WEFT_CORRUPT, "unit");
    }
    ids[3] = kept;
}

typedef struct Gauge {
    int16_t offsets[3];
    uint64_t serial;
    double level;
} Gauge;
WEFT_STATIC_MODULE(Gauge,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Gauge, offsets), WEFT_FIELD(Gauge, serial),
                                         WEFT_FIELD(Gauge, level)));

Test(hash, the_diff_prints_a_fields_values_exactly_in_its_kind) {
    const weft_world *zeros = world;
    weft_spawn(world, WEFT_DEFAULT(Gauge));
    open_world(.threads = 1);
    Gauge *gauge = weft_get(world, weft_spawn(world, WEFT_VALUE(Gauge, {.level = 0.1})), Gauge);
    check_diff(zeros, world, "level: 0 against 0.10000000000000001");
    gauge->serial = UINT64_MAX;
    check_diff(zeros, world, "serial: 0 against 18446744073709551615");
    gauge->offsets[2] = -5;
    check_diff(zeros, world, "offsets[2]: 0 against -5");
}

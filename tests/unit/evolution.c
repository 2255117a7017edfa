/* Loading a checkpoint whose modules have changed since it was saved. */
#include "support/files.h"
#include "support/fixture.h"

typedef struct Old {
    int32_t level;
    float mass;
    uint16_t slots[2];
} Old;

#define VERSION(T, ...)                     \
    static const weft_module T##_module = { \
        .name = "Thing", .size = sizeof(T), .align = _Alignof(T), __VA_ARGS__}

VERSION(Old, .fields = WEFT_FIELDS(WEFT_FIELD(Old, level), WEFT_FIELD(Old, mass),
                                   WEFT_FIELD(Old, slots)));

static const char *path;
static weft_unit first;

static void add_reader(const weft_module *type, void (*run)(weft_chunk *chunk)) {
    add_system(.name = "read", .node = WEFT_NODE({type, WEFT_ACCESS_RECEIVE}), .run = run);
}

/* Saves a value on a thousand units, as a resource and as a message, and opens an empty world. */
static void save_everywhere(weft_value value) {
    open_world(.threads = 1);
    add_reader(value.module, do_nothing);
    first = weft_spawn_many(world, 1000, value, WEFT_VALUE(Score, 9));
    check_ok(weft_resource_set(world, value));
    check_ok(weft_post(world, WEFT_EVERYONE, value));
    check_ok(weft_save(world, path = test_path("old")));
    open_world(.threads = 2);
    check_ok(weft_world_learn(world, WEFT_TYPE(Score)));
}

static void begin_with_old_file(void) {
    save_everywhere(WEFT_VALUE(Old, {3, 2.5F, {7, 8}}));
}

TestSuite(evolution, .init = begin_with_old_file, .fini = end_test);

typedef struct Grown {
    uint16_t slots[2];
    double charge;
    float mass;
    int32_t level;
} Grown;

VERSION(Grown, .initial = &(const Grown){.charge = -1, .mass = 99},
        .fields = WEFT_FIELDS(WEFT_FIELD(Grown, slots), WEFT_FIELD(Grown, charge),
                              WEFT_FIELD(Grown, mass), WEFT_FIELD(Grown, level)));

static void check_grown(const Grown *grown) {
    check(grown && grown->level == 3 && grown->mass == 2.5F && grown->charge == -1);
    check(grown->slots[0] == 7 && grown->slots[1] == 8);
}

static void read_grown(weft_chunk *chunk) {
    size_t count;
    check_grown(weft_inbox(chunk, WEFT_EVERYONE, Grown, &count));
    note("%zu", count);
}

Test(evolution, fields_are_matched_by_name_and_new_ones_take_their_defaults) {
    add_reader(WEFT_TYPE(Grown), read_grown);
    check_ok(weft_load(world, path, NULL));
    for (weft_unit unit = first; unit < first + 1000; unit++) {
        check_grown(weft_peek(world, unit, Grown));
        check_eq(value_of(unit, Score), 9);
    }
    check_grown(weft_resource(world, Grown));
    step(1);
    check_trail("1");
    check_eq(heard.count, 0);
}

typedef struct Shrunk {
    float mass;
} Shrunk;

VERSION(Shrunk, .fields = WEFT_FIELDS(WEFT_FIELD(Shrunk, mass)));

Test(evolution, the_log_hears_once_of_each_dropped_field) {
    add_reader(WEFT_TYPE(Shrunk), do_nothing);
    check_ok(weft_load(world, path, NULL));
    check(value_of(first + 999, Shrunk).mass == 2.5F);
    check_eq(heard.status, WEFT_OK);
    check_mentions(heard.text, "Thing", "level", "slots");
    check_at_most(heard.count, 2);
}

static void check_mismatch(weft_module changed, const char *word) {
    changed.name = "Thing";
    changed.align = 1;
    open_world(.threads = 1);
    add_reader(&changed, do_nothing);
    weft_spawn(world, WEFT_DEFAULT(Score), {&changed, NULL});
    check_refused(weft_load(world, path, NULL), WEFT_INVALID, "Thing", word);
    close_world();
}

Test(evolution, a_field_of_another_kind_or_length_is_refused_by_name) {
    check_mismatch((weft_module){.size = 8, .fields = WEFT_FIELDS({"mass", WEFT_KIND_F64, 0, 8})},
                   "mass");
    check_mismatch((weft_module){.size = 4, .fields = WEFT_FIELDS({"level", WEFT_KIND_U32, 0, 4})},
                   "level");
    check_mismatch((weft_module){.size = 6, .fields = WEFT_FIELDS({"slots", WEFT_KIND_U16, 0, 6})},
                   "slots");
}

Test(evolution, a_module_that_has_lost_its_description_is_refused) {
    check_mismatch((weft_module){.size = sizeof(Old)}, "fields");
    check_mismatch((weft_module){.size = 0}, "Thing");
}

typedef uint64_t Raw;
VERSION(Raw, .fields = NULL);

Test(evolution, a_module_without_fields_must_keep_its_size) {
    save_everywhere(WEFT_VALUE(Raw, 5));
    check_mismatch((weft_module){.size = 12}, "12");
    check_mismatch((weft_module){.size = 4}, "8");
    check_mismatch((weft_module){.size = 0}, "Thing");
}

Test(evolution, raw_bytes_never_load_into_a_module_that_has_come_to_own_memory) {
    weft_spawn(world, WEFT_VALUE(Raw, 5));
    check_ok(weft_save(world, path));
    static weft_module owners[2];
    for (size_t i = 0; i < 2; i++) {
        owners[i] = i ? Box_module : Handle_module;
        owners[i].name = "Thing";
        open_world(.threads = 1);
        check_ok(weft_world_learn(world, &owners[i]));
        check_refused(weft_load(world, path, NULL), WEFT_INVALID, "Thing");
    }
}

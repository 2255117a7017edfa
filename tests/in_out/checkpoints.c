/* The parts of the weft command. tests/examples/command.sh runs the program itself. */
#include "fixture.h"

#include "io/command/command.h"
#include "support/xxh3.h"

#include <stdlib.h>

/* Only its load hook could say what its bytes mean. */
typedef struct Secret {
    int32_t shown, hidden;
} Secret;

static void save_secret(const void *value, weft_sink *sink) {
    sink->write(sink, &((const Secret *)value)->hidden, sizeof(int32_t));
}

static bool load_secret(void *value, const void *bytes, size_t size) {
    return size == sizeof(int32_t) && memcpy(&((Secret *)value)->hidden, bytes, size);
}

WEFT_STATIC_MODULE(Secret, .fields = WEFT_FIELDS(WEFT_FIELD(Secret, shown)), .save = save_secret,
                   .load = load_secret);

typedef struct Stop {
    int32_t minute;
} Stop;
WEFT_LIST(Route, Stop, .fields = WEFT_FIELDS(WEFT_FIELD(Stop, minute)));
WEFT_STATIC_TAG(Alarm);
typedef double Bare;
WEFT_STATIC_MODULE(Bare);
typedef struct Spot {
    double at[2];
} Spot;
WEFT_STATIC_MODULE(Spot, .fields = WEFT_FIELDS(WEFT_FIELD(Spot, at)));

struct file {
    char *bytes;
    size_t size;
};

enum { OUTPUT = 1 << 14 };

static struct file saved(const struct scene *scene) {
    struct file file;
    CHECK_OK(weft_save(scene->world, "saved.weft"));
    file.bytes = read_file("saved.weft", &file.size);
    return file;
}

static void begin_sample(struct scene *scene) {
    scene_begin(scene, 1);
    scene_fill(scene, 4);
    CHECK_OK(weft_step(scene->world));
    CHECK_OK(weft_world_set_dt(scene->world, 2));
    CHECK_OK(weft_step(scene->world));
    CHECK_OK(weft_add(scene->world, 2, WEFT_VALUE(Secret, {1, 2})));
    CHECK_OK(weft_resource_set(scene->world, WEFT_VALUE(Secret, {3, 4})));
    CHECK_OK(weft_rename(scene->world, 1, "first"));
    Stop stops[] = {{10}, {20}};
    for (size_t count = 0; count < 3; count++)
        CHECK(weft_spawn(scene->world, WEFT_VALUE(Route, {stops, 2 - count}),
                         WEFT_VALUE(weft_parent, {1}), WEFT_DEFAULT(weft_disabled)),
              "%s", weft_last_error());
    CHECK_OK(weft_add(scene->world, 3, WEFT_VALUE(Route, {stops, 2})));
    CHECK_OK(weft_resource_set(scene->world, WEFT_VALUE(Route, {stops, 1})));
    CHECK_OK(weft_post_at(scene->world, 9, 1, WEFT_DEFAULT(Alarm)));
}

/* Prints b's info and its differences from a, and exports it, whether or not it is whole. */
static weft_status look_into(struct file a, struct file b, struct ledger *ledger, char *output,
                             const char *export) {
    struct heap heap;
    struct outline first = {.heap = &heap}, second = {.heap = &heap};
    bool differ = false;
    weft__heap_init(&heap, (weft_allocator[]){ledger_allocator(ledger)});
    FILE *out = fmemopen(output, OUTPUT, "w");
    weft_status status = weft__outline_read(&first, &heap, (struct span){a.bytes, a.size});
    if (status == WEFT_OK)
        status = weft__outline_read(&second, &heap, (struct span){b.bytes, b.size});
    if (status == WEFT_OK) weft__command_info(&second, out);
    if (status == WEFT_OK && !second.fault)
        status = weft__command_diff(&first, &second, out, &differ);
    if (status == WEFT_OK && export) status = weft__command_export(&second, export, NULL, 0);
    if (status == WEFT_OK) status = weft__outline_check_whole(&second);
    fputs(differ ? "They differ." : "They agree.", out);
    fclose(out);
    weft__outline_free(&first);
    weft__outline_free(&second);
    ledger_check_empty(ledger);
    return status;
}

/* Gives what the diff must say. NULL after the last. */
static const char *change(weft_world *world, size_t which) {
    switch (which) {
    case 0: return "They agree.";
    case 1: weft_get(world, 3, Place)->at[1] = 1.5; return "unit 3, Place.at.1: 1.0 against 1.5\n";
    case 2: weft_get(world, 1, Every)->name[2] = '\033'; return "\"=1+1\" against \"=1?1\"\n";
    case 3: weft_get(world, 2, Secret)->hidden++; return "unit 2, Secret, in what its save hook";
    case 4: weft_destroy(world, 6); return "unit 6 is only in the first\n";
    case 5: weft_add(world, 1, WEFT_DEFAULT(Marked)); return "unit 1 has Marked only in the second";
    case 6: weft_rename(world, 1, "other"); return "unit 1: name \"first\" against \"other\"\n";
    case 7: weft_resource(world, Secret)->shown = 5; return "resource Secret.shown: 3 against 5\n";
    case 8: weft_mesh(world, Wind)[7].speed = 0; return "node 7, Wind.speed: 1.0 against 0.0\n";
    case 9: weft_step(world); return "frame: 2 against 3\n";
    case 10:
        weft_get(world, 3, Route)->items[1].minute++;
        return "unit 3, Route[1].minute: 20 against 21\n";
    case 11: weft_set(world, 3, WEFT_DEFAULT(Route)); return "unit 3, Route: 2 items against 0\n";
    case 12:
        weft_resource(world, Route)->items->minute = 0;
        return "resource Route[0].minute: 10 against 0\n";
    case 13:
        weft_post_at(world, 9, 2, WEFT_DEFAULT(Alarm));
        return "section \"timed messages\": differs";
    default: return NULL;
    }
}

static void each_difference_is_named(struct file original, char *output) {
    const char *expected = "";
    for (size_t which = 0; expected; which++) {
        struct scene scene;
        begin_sample(&scene);
        expected = change(scene.world, which);
        const struct file changed = saved(&scene);
        CHECK_OK(look_into(original, changed, &(struct ledger){0}, output, NULL));
        if (expected) CHECK_SAYS(output, expected);
        if (expected && which) CHECK_SAYS(output, "They differ.");
        free(changed.bytes);
        scene_end(&scene);
    }
    CHECK_SAYS(output, "frame    2\ntime     2.25\ndt       2.0\n");
    CHECK_SAYS(output, "Route: a list of Route_item\n");
    CHECK_SAYS(output, "Secret: shown i32 (and bytes that only the program can read)");
}

static void an_unknown_section_is_listed_and_compared(struct file original, char *output) {
    static const char section[] = "\5\0\0\0\0\0\0\0later\3\0\0\0\0\0\0\0abc";
    const size_t end = original.size - 2 * sizeof(uint64_t);
    struct file later = {checked_calloc(original.size + sizeof section, 1),
                         original.size + sizeof section - 1};
    memcpy(later.bytes, original.bytes, end);
    memcpy(later.bytes + end, section, sizeof section);
    const uint64_t checksum = XXH3_64bits(later.bytes, later.size - sizeof checksum);
    memcpy(later.bytes + later.size - sizeof checksum, &checksum, sizeof checksum);
    CHECK_OK(look_into(original, later, &(struct ledger){0}, output, "later.csv"));
    CHECK_SAYS(output, "3  later\n");
    CHECK_SAYS(output, "section \"later\" is only in the second");
    free(later.bytes);
}

static void damage_is_survived_and_found(struct file sound, char *output) {
    struct file damaged = {checked_calloc(sound.size, 1), sound.size};
    for (size_t at = 0; at < sound.size; at++) {
        check_context("with byte %zu damaged", at);
        memcpy(damaged.bytes, sound.bytes, sound.size);
        damaged.bytes[at] = (char)(at % 3 ? sound.bytes[at] ^ 1 : ~sound.bytes[at]);
        struct ledger ledger = {.cap = 1 << 20};
        CHECK_FAILS(look_into(sound, damaged, &ledger, output, NULL), WEFT_CORRUPT, "it");
        CHECK_FAILS(look_into(sound, (struct file){sound.bytes, at}, &ledger, output, NULL),
                    WEFT_CORRUPT, "cut short");
    }
    free(damaged.bytes);
}

/* Gives what the diff must say. */
static const char *save_with_regions(struct file *file, int change) {
    static const char *const expected[] = {
        "They agree.", "unit 3, Route[1].minute: 20 against 21\n",
        "unit 3, Spot.at.0: 2.0 against 0.0\n", "unit 2: region 1 against region 0\n",
        "section \"timed messages\" of region"};
    struct scene scene = {.world = weft_world_create(&(weft_world_desc){.threads = 1})};
    CHECK_OK(
        weft_space_set(scene.world, &(weft_space){WEFT_TYPE(Spot), WEFT_KIND_F64, 2, .high = {3, 1},
                                                  .regions = {change == 3 ? 2 : 3, 1}}));
    Stop stops[] = {{10}, {20}};
    CHECK_OK(weft_resource_set(scene.world, WEFT_VALUE(Route, {stops, 1})));
    for (int i = 0; i < 3; i++) {
        stops[1].minute += change == 1 && i == 2;
        const Spot spot = {{change == 2 && i == 2 ? 0 : i, 0}};
        CHECK(
            weft_spawn(scene.world, WEFT_VALUE(Spot, spot), WEFT_VALUE(Route, {stops, (size_t)i})),
            "%s", weft_last_error());
    }
    CHECK_OK(weft_rename(scene.world, 2, "second"));
    CHECK_OK(weft_post_at(scene.world, change == 4 ? 8 : 9, 2, WEFT_DEFAULT(Alarm)));
    CHECK_OK(weft_export(scene.world, NULL, "a.vtp"));
    *file = saved(&scene);
    weft_world_destroy(scene.world);
    return expected[change];
}

static void regions_are_read(char *output) {
    struct file original, changed;
    save_with_regions(&original, 0);
    for (int change = 0; change < 5; change++) {
        const char *expected = save_with_regions(&changed, change);
        CHECK_OK(look_into(original, changed, &(struct ledger){0}, output, "b.vtp"));
        CHECK_SAYS(output, expected);
        CHECK(same_files("a.vtp", "b.vtp"), "the command's export is not the world's");
        free(changed.bytes);
    }
    CHECK_SAYS(output, "units    3\nregions  3\n");
    CHECK_SAYS(output, "Route Spot, in region 2\n");
    CHECK_SAYS(output, "units, in 3 parts\n");
    damage_is_survived_and_found(original, output);
    free(original.bytes);
}

static void what_has_no_columns_is_refused(void) {
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = 1});
    CHECK(weft_spawn(world, WEFT_DEFAULT(Bare), WEFT_DEFAULT(Route), WEFT_DEFAULT(Alarm)), "%s",
          weft_last_error());
    const struct file file = saved(&(struct scene){.world = world});
    weft_world_destroy(world);
    struct heap heap;
    struct ledger ledger = {0};
    struct outline outline = {.heap = &heap};
    weft__heap_init(&heap, (weft_allocator[]){ledger_allocator(&ledger)});
    CHECK_OK(weft__outline_read(&outline, &heap, (struct span){file.bytes, file.size}));
    const char *const names[] = {"Alarm", "Bare", "Route"};
    CHECK_OK(weft__command_export(&outline, "b.csv", names, 1));
    CHECK_FAILS(weft__command_export(&outline, "b.csv", names, 2), WEFT_INVALID,
                "\"Bare\" has no fields to export");
    CHECK_FAILS(weft__command_export(&outline, "b.csv", names + 2, 1), WEFT_INVALID,
                "\"Route\" is a list");
    weft__outline_free(&outline);
    ledger_check_empty(&ledger);
    free(file.bytes);
}

static void other_regions_are_named(void) {
    struct scene plain;
    scene_begin(&plain, 1);
    weft_world *cut = weft_world_create(&(weft_world_desc){.threads = 1});
    CHECK_OK(weft_space_set(
        cut, &(weft_space){WEFT_TYPE(Spot), WEFT_KIND_F64, 2, .high = {3, 1}, .regions = {3, 1}}));
    CHECK_OK(weft_save(plain.world, "plain.weft"));
    CHECK_OK(weft_save(cut, "cut.weft"));
    CHECK_FAILS(weft_load(plain.world, "cut.weft", NULL), WEFT_INVALID,
                "it had 3 by 1 by 1, and the world has none");
    CHECK_FAILS(weft_load(cut, "plain.weft", NULL), WEFT_INVALID,
                "it had none, and the world has 3 by 1 by 1");
    weft_world_destroy(cut);
    scene_end(&plain);
}

void test_checkpoints(void) {
    static const char *const paths[][2] = {
        {"a.csv", "b.csv"}, {"a.vtp", "b.vtp"}, {"a.npy", "b.npy"}};
    static char output[OUTPUT];
    struct scene scene;
    begin_sample(&scene);
    const struct file original = saved(&scene);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        CHECK_OK(weft_export(scene.world, NULL, paths[i][0]));
        CHECK_OK(look_into(original, original, &(struct ledger){0}, output, paths[i][1]));
        CHECK(same_files(paths[i][0], paths[i][1]), "the command's %s is not the world's",
              paths[i][1]);
    }
    scene_end(&scene);
    each_difference_is_named(original, output);
    an_unknown_section_is_listed_and_compared(original, output);
    regions_are_read(output);
    other_regions_are_named();
    what_has_no_columns_is_refused();
    for (size_t spared = 0, refusals = 1; refusals; spared++) {
        struct ledger ledger = {0};
        ledger_fail(&ledger, spared, SIZE_MAX / 2);
        const weft_status status = look_into(original, original, &ledger, output, "b.npy");
        refusals = count_of(&ledger.refusals);
        CHECK(status == (refusals ? WEFT_NO_MEMORY : WEFT_OK), "%s", weft_last_error());
    }

    struct file first, second;
    first.bytes = read_file(DATA_FOLDER "/version-1.checkpoint", &first.size);
    second.bytes = read_file(DATA_FOLDER "/version-2.checkpoint", &second.size);
    CHECK_OK(look_into(second, first, &(struct ledger){0}, output, "first.csv"));
    CHECK_SAYS(output, "whole    yes\nversion  1\n");
    CHECK_OK(look_into(first, second, &(struct ledger){0}, output, "second.csv"));
    CHECK_SAYS(output, "whole    yes\nversion  2\n");
    damage_is_survived_and_found(original, output);
    damage_is_survived_and_found(first, output);
    free(original.bytes);
    free(first.bytes);
    free(second.bytes);
}

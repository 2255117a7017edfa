/* Exports, and imports of them. read_back.py has numpy, pandas and VTK read them. */
#include "fixture.h"

#include "harness/dice.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const weft_node both = WEFT_NODE(WEFT_READS(Place), WEFT_READS(Every));
static const weft_node optional =
    WEFT_NODE(WEFT_READS(Place), WEFT_MAY_READ(Odd), WEFT_MAY_READ(Marked), WEFT_READS(Every));
static const weft_node bonds = WEFT_NODE(WEFT_LINKS(Bond));

static const struct sample {
    const char *path;
    const weft_node *node;
    bool is_mesh;
} samples[] = {
    {"units.npy", &optional, false}, {"units.csv", &optional, false},
    {"units.vtp", &optional, false}, {"bonds.vtp", &bonds, false},
    {"all.vtp", NULL, false},        {"series & co.pvd", &both, false},
    {"wind.npy", NULL, true},        {"wind.vti", NULL, true},
    {"wind.pvd", NULL, true},
};

static weft_status export_sample(weft_world *world, const struct sample *sample, const char *path) {
    return sample->is_mesh ? weft_export_mesh(world, WEFT_TYPE(Wind), path)
                           : weft_export(world, sample->node, path);
}

static void check_file_has(const char *path, const char *part, bool expected) {
    size_t size;
    char *text = read_file(path, &size);
    CHECK(!strstr(text, part) != expected, "%s, in %s: %.600s", part, path, text);
    free(text);
}

/* Each file that read_back.py has had numpy or pandas write is imported, and exported again. */
static void export_what_python_wrote(void) {
    glob_t found;
    if (glob("from-*", 0, NULL, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const weft_node *node =
            strstr(path, "plain") ? &(weft_node)WEFT_NODE(WEFT_READS(Place)) : &both;
        struct scene scene;
        char again[64];
        snprintf(again, sizeof again, "again-%s.npy", path);
        scene_begin(&scene, 1);
        CHECK_OK(weft_import(scene.world, node, path, NULL, NULL));
        CHECK_OK(weft_export(scene.world, node, again));
        scene_end(&scene);
    }
    globfree(&found);
}

void write_samples(void) {
    struct scene scene;
    scene_begin(&scene, 2);
    scene_fill(&scene, 12001);
    for (int frame = 0; frame < 2; frame++) {
        CHECK_OK(weft_step(scene.world));
        for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples); sample++)
            CHECK_OK(export_sample(scene.world, sample, sample->path));
    }
    CHECK_OK(weft_export(scene.world, &(weft_node)WEFT_NODE(WEFT_READS(Place), WEFT_WITH(Wind)),
                         "none.vtp"));
    CHECK_OK(weft_save(scene.world, "sample.weft"));
    scene_end(&scene);
    export_what_python_wrote();
}

/* There are enough rows for an import to share them out. */
void test_threads(void) {
    static const char *const paths[][3] = {{"1.npy", "1.csv", "1.vtp"},
                                           {"3.npy", "3.csv", "3.vtp"}};
    struct scene scenes[2];
    scene_begin(&scenes[0], 1);
    scene_begin(&scenes[1], 3);
    scene_fill(&scenes[0], 9000);
    CHECK_OK(weft_space_set(scenes[1].world, (weft_space[]){weft_world_space(scenes[0].world)}));
    for (size_t from = 0; from < 2; from++) {
        const uint64_t hash = weft_world_hash(scenes[from].world);
        for (size_t i = 0; i < 3; i++)
            CHECK_OK(weft_export(scenes[from].world, &both, paths[from][i]));
        CHECK(weft_world_hash(scenes[from].world) == hash, "an export changed the world");
        if (from == 0) CHECK_OK(weft_import(scenes[1].world, &both, "1.csv", NULL, NULL));
    }
    for (size_t i = 0; i < 3; i++) CHECK(same_files(paths[0][i], paths[1][i]), "%s", paths[1][i]);
    scene_end(&scenes[0]);
    scene_end(&scenes[1]);
}

/* Every byte is random, except that the text is mostly what CSV gives a meaning to. */
static Every random_every(struct dice *dice) {
    Every every;
    for (size_t i = 0; i < sizeof every; i++) ((uint8_t *)&every)[i] = (uint8_t)roll(dice);
    memset(&every.flag, one_in(dice, 2), 1);
    if (one_in(dice, 2)) every.f64 = ldexp((double)(every.i64 >> every.u8 % 64), -(every.u16 % 99));
    if (one_in(dice, 8)) every.f64 = nextafter(pow(10, every.i8 % 20), every.i32);
    if (isnan(every.f32)) every.f32 = NAN;
    if (isnan(every.f64) || one_in(dice, 20)) every.f64 = one_in(dice, 2) ? -0.0 : -INFINITY;
    for (size_t i = 0; i < sizeof every.name; i++)
        every.name[i] = ROLL_AMONG(dice, "\"\"'' ,;|\t\r\n=+-@#(1a\xa0\xc2\032");
    every.name[sizeof every.name - 1] = '\0';
    return every;
}

static void random_values_come_back(void) {
    static const weft_node node = WEFT_NODE(WEFT_READS(Every), WEFT_READS(Odd));
    struct scene scene;
    struct dice dice = {2};
    scene_begin(&scene, 1);
    for (size_t i = 0; i < 3000; i++)
        weft_spawn(scene.world, WEFT_VALUE(Every, random_every(&dice)), WEFT_DEFAULT(Odd));
    CHECK_OK(weft_export(scene.world, &node, "random.npy"));
    CHECK_OK(weft_export(scene.world, &node, "random.CSV"));
    scene_end(&scene);
    for (size_t i = 0; i < 2; i++) {
        scene_begin(&scene, 1);
        CHECK_OK(weft_import(scene.world, &node, i ? "random.npy" : "random.CSV", NULL, NULL));
        CHECK_OK(weft_export(scene.world, &node, "again.npy"));
        CHECK(same_files("random.npy", "again.npy"), "format %zu changed a value", i);
        CHECK_SAYS(scene.log, "the units have new ids");
        scene_end(&scene);
    }
}

/* Long-lived units among many that die end up outside the directory's pages. */
static void sparse_ids_come_in_order_in_little_memory(void) {
    struct scene scene;
    struct dice dice = {3};
    scene_begin(&scene, 1);
    for (int round = 0; round < 40; round++) {
        const weft_unit first = weft_spawn_many(scene.world, 3000, WEFT_DEFAULT(Place));
        for (weft_unit unit = first; unit < first + 3000; unit++) {
            weft_get(scene.world, unit, Place)->at[0] = (double)unit;
            if (round % 2 && !one_in(&dice, 100)) CHECK_OK(weft_destroy(scene.world, unit));
        }
    }
    CHECK_OK(weft_world_trim(scene.world));
    scene.ledger.cap = count_of(&scene.ledger.bytes) + 400000;
    CHECK_OK(weft_export(scene.world, NULL, "sparse.npy"));
    size_t size;
    char *bytes = read_file("sparse.npy", &size);
    struct row {
        weft_unit id;
        Place place;
    } row, last = {0};
    const size_t count = weft_world_stats(scene.world).units;
    CHECK(size == 128 + count * sizeof row, "it has %zu bytes for %zu units", size, count);
    for (size_t i = 0; i < count; i++, last = row) {
        memcpy(&row, bytes + 128 + i * sizeof row, sizeof row);
        CHECK(row.id > last.id && row.place.at[0] == (double)row.id, "row %zu is out of order", i);
    }
    free(bytes);
    scene_end(&scene);
}

static void a_resumed_run_continues_its_series(void) {
    struct scene scene;
    scene_begin(&scene, 1);
    scene_fill(&scene, 4);
    weft_snapshot *halfway = NULL;
    for (int frame = 0; frame < 4; frame++) {
        CHECK_OK(weft_export(scene.world, &both, "run.pvd"));
        if (frame == 2) halfway = weft_snapshot_take(scene.world);
        CHECK_OK(weft_step(scene.world));
    }
    check_file_has("run.pvd", "<DataSet timestep=\"0.75\" part=\"0\" file=\"run_000003.vtp\"/>",
                   true);
    CHECK_OK(weft_snapshot_restore(scene.world, halfway));
    CHECK_OK(weft_export(scene.world, &both, "run.pvd"));
    check_file_has("run.pvd",
                   "run_000001.vtp\"/>\n<DataSet timestep=\"0.5\" part=\"0\" "
                   "file=\"run_000002.vtp\"/>\n</Collection>",
                   true);
    CHECK_FAILS(weft_export_mesh(scene.world, WEFT_TYPE(Wind), "run.pvd"), WEFT_CORRUPT, "line 4");
    weft_snapshot_destroy(halfway);
    scene_end(&scene);
}

static void export_in_a_system(weft_chunk *chunk) {
    CHECK_FAILS(weft_export(chunk->context, NULL, "a.csv"), WEFT_BUSY, "weft_export");
    CHECK_FAILS(weft_import(chunk->context, &both, "a.csv", NULL, NULL), WEFT_BUSY, "weft_import");
}

static void text_stays_text_and_mistakes_are_named(void) {
    static const weft_module raw = {"Raw", .size = 4, .align = 4};
    struct scene scene;
    scene_begin(&scene, 1);
    weft_world *world = scene.world;
    write_file("kept.vtp", "old", 3);
    CHECK_FAILS(weft_export(world, &both, "kept.vtp"), WEFT_INVALID, "weft_space_set");
    check_file_has("kept.vtp", "old", true);
    scene_fill(&scene, 4);
    CHECK_OK(weft_export(world, &optional, "text.csv"));
    check_file_has("text.csv", ",\"'=<Odd> & \"\"co\"\".it's, \\%s \u00e9\",Marked,", true);
    check_file_has("text.csv", "\n1,0.14285714285714285,7.0,-1.0,,false,true,-127,", true);
    check_file_has("text.csv", ",1,\"'=1+1\"\n", true);
    CHECK_OK(weft_export(world, &optional, "text.vtp"));
    check_file_has("text.vtp", "<Odd", false);

    CHECK_FAILS(weft_export(world, &both, "a.txt"), WEFT_INVALID, ".npy, .csv, .vtp or .pvd");
    CHECK_FAILS(weft_export(world, &both, NULL), WEFT_INVALID, "NULL");
    CHECK_FAILS(weft_export(world, &both, "no/such.npy"), WEFT_IO, "no/such.npy");
    CHECK_FAILS(weft_export(world, &(weft_node){{{&raw, WEFT_ACCESS_READ}}}, "a.csv"), WEFT_INVALID,
                "Raw has no fields");
    CHECK_FAILS(weft_export_mesh(world, WEFT_TYPE(Place), "a.vti"), WEFT_NOT_FOUND, "Place");
    CHECK_FAILS(weft_export_mesh(world, WEFT_TYPE(Wind), "a.csv"), WEFT_INVALID, ".vti");
    const size_t failures = scene.failures;
    weft_run(world, &(weft_system_desc){"misuse", .node = both, .run = export_in_a_system,
                                        .context = world, .serial = true});
    CHECK(scene.failures > failures, "the system did not run");
    scene_end(&scene);
}

static void each_allocation_of_an_export_fails(const struct sample *sample) {
    for (size_t spared = 0, refusals = 1; refusals; spared++) {
        struct scene scene;
        check_context("exporting %s, with %zu allocations spared", sample->path, spared);
        scene_begin(&scene, 1);
        scene_fill(&scene, 5);
        write_file(sample->path, "\n", 1);
        write_file("before", "\n", 1);
        ledger_fail(&scene.ledger, spared, SIZE_MAX / 2);
        const weft_status status = export_sample(scene.world, sample, sample->path);
        refusals = count_of(&scene.ledger.refusals);
        CHECK(status == (refusals ? WEFT_NO_MEMORY : WEFT_OK), "%s", weft_last_error());
        CHECK(same_files(sample->path, "before") == (refusals > 0), "the file is wrong");
        scene_end(&scene);
    }
}

static void each_allocation_of_an_import_fails(const char *path) {
    for (size_t spared = 0, refusals = 1; refusals; spared++) {
        struct scene scene;
        size_t count;
        check_context("importing %s, with %zu allocations spared", path, spared);
        scene_begin(&scene, 1);
        const uint64_t hash = weft_world_hash(scene.world);
        ledger_fail(&scene.ledger, spared, 1);
        weft_status status = weft_import(scene.world, &both, path, NULL, &count);
        refusals = count_of(&scene.ledger.refusals);
        if (status != WEFT_OK) {
            CHECK(status == WEFT_NO_MEMORY && refusals && !count, "%s", weft_last_error());
            CHECK(weft_world_hash(scene.world) == hash, "the world changed");
            CHECK_OK(weft_import(scene.world, &both, path, NULL, &count));
        }
        CHECK(count == 5 && weft_peek(scene.world, 5, Place)->at[2] == -5, "it is misread");
        scene_end(&scene);
    }
}

void test_exports(void) {
    random_values_come_back();
    sparse_ids_come_in_order_in_little_memory();
    a_resumed_run_continues_its_series();
    text_stays_text_and_mistakes_are_named();
    for (size_t i = 0; i < COUNT_OF(samples); i++) each_allocation_of_an_export_fails(&samples[i]);
    each_allocation_of_an_import_fails("units.csv");
    each_allocation_of_an_import_fails("units.npy");
}

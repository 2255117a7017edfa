/* Reading tables. tests/examples/files.sh has more, as the examples' users save them. */
#include "fixture.h"

#include "harness/dice.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Star {
    double mass, position[2];
} Star;
WEFT_STATIC_MODULE(Star, .fields = WEFT_FIELDS(WEFT_FIELD(Star, mass), WEFT_FIELD(Star, position)));

typedef struct Cloud {
    float mass;
} Cloud;
WEFT_STATIC_MODULE(Cloud, .fields = WEFT_FIELDS(WEFT_FIELD(Cloud, mass)));

static const weft_node stars = WEFT_NODE(WEFT_WRITES(Star)),
                       everies = WEFT_NODE(WEFT_WRITES(Every));

static weft_status import_text(struct scene *scene, const weft_node *node, const char *text) {
    check_context("importing: %.300s", text);
    write_file("table.txt", text, strlen(text));
    return weft_import(scene->world, node, "table.txt", NULL, NULL);
}

static void check_notice(const struct scene *scene, const char *notice) {
    CHECK(*notice ? strstr(scene->log, notice) != NULL : !*scene->log, "the log has: %s",
          scene->log);
}

static void tables_as_people_save_them(void) {
    static const char *const cases[][2] = {
        {"Star.mass,Star.position.0,Star.position.1\n1.5,2,3\n4,5,6\n", ""},
        {"\ufeff\"Position Y\";\"X position\";MASS (kg)\r\n3;2;1,5\r\n;;\r\n6;5;4", ""},
        {"id\tposition[0]\tposition[1]\tmass\n7\t2\t3\t1.5\n8\t5\t6\t4\n", ""},
        {"# position_x position_y mass\n2 3 1.5D0 # the first\n5\u00a06 +4\n\032", ""},
        {"| mass | position x | position y |\n|---|---|---|\n| 1.5 | 2 | 3 |\n| 4 | 5 | 6 |", ""},
        {"\"mass\" \"position.0\" \"position.1\"\n\"1\" 1.5 2 3\n\"2\" 4 5 6\n", ""},
        {"mass,position.0,position.1\n1.5,2,3\nposition.1,position.0,mass\n6,5,4\n", ""},
        {"Stars\r1.5 2 3\r4 5 6\r", ""},
        {"Mass table\nmass,position.0,position.1\n1.5,2,3\n4,5,6\n", ""},
        {"Results for the years 2020 2021 2022\n1.5 2 3\n4 5 6\n", "line 1, \"Results"},
        {"mass,position.0,position.1\nkg,m,m\n1.5,2,3\n4,5,6\n", "line 2, \"kg,m,m\", was passed"},
        {"1.5 2 3\n#7 8 9\n4 5 6\n", "line 2, \"#7 8 9\", was passed over as a comment"},
        {"#1,1.5,2,3\n#2,4,5,6\n", "line 1 (and 1 more), \"#1,1.5,2,3\", was read as a row"},
        {"Sun 1.5 2 3\nSum 4 5 6\n", "line 2, \"Sum 4 5 6\", was read as a row"},
        {"Star #1 1.5 2 3\nStar #2 4 5 6\n", "has words beside its numbers"},
        {"note,mass,position.0,position.1\n\"a\nb\",1.5,2,3\n5\" c,4,5,6\n", "columns: \"note\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct scene scene;
        scene_begin(&scene, 1);
        CHECK_OK(import_text(&scene, &stars, cases[i][0]));
        CHECK(weft_world_stats(scene.world).units == 2, "a row is lost or added");
        const Star *a = weft_peek(scene.world, 1, Star), *b = weft_peek(scene.world, 2, Star);
        CHECK(a->mass == 1.5 && a->position[0] == 2 && a->position[1] == 3 && b->mass == 4 &&
                  b->position[0] == 5 && b->position[1] == 6,
              "it is misread");
        check_notice(&scene, cases[i][1]);
        scene_end(&scene);
    }
}

static void faults_are_named_and_change_nothing(void) {
    static const weft_node two = WEFT_NODE(WEFT_WRITES(Star), WEFT_WRITES(Cloud));
    static const weft_node tag = WEFT_NODE(WEFT_WITH(Marked));
    static const struct {
        const weft_node *node;
        const char *text;
        weft_status status;
        const char *message;
    } cases[] = {
        {&stars, "1,2,3\n4,five,6\n", WEFT_INVALID,
         "line 2, column 2: Star.position.0 is \"five\""},
        {&stars, "n,mass\n\"a\nb\",1\nc,\n", WEFT_INVALID, "line 4, column 2: Star.mass is empty"},
        {&stars, "1,2,3\n4,5\n", WEFT_INVALID, "line 2: expected 3 numbers"},
        {&stars, "Sun,NA,NA,NA\nB,1,2,3\n", WEFT_INVALID, "line 1, column 2"},
        {&stars, "East,North,Weight\n1,2,3\n", WEFT_NOT_FOUND, "could be a header"},
        {&stars, "east north weight\nm m kg\n1 2 3\n", WEFT_NOT_FOUND, "line 1, \"east"},
        {&stars, "# east north weight\n1 2 3\n", WEFT_NOT_FOUND, "could be a header"},
        {&stars, "a,b\n1,2\n", WEFT_NOT_FOUND,
         "line 1, \"a,b\", seems to be a header, and is not understood"},
        {&stars, "# a b\n1 2\n", WEFT_NOT_FOUND, "line 1, \"# a b\", seems to be a header"},
        {&stars, "Survey\n1,2\n", WEFT_INVALID, "line 2: expected 3 numbers"},
        {&stars, "My stars\n1 2 3\n4 5\n", WEFT_INVALID, "line 3: expected 3 numbers"},
        {&stars, "Mass table\na,b\n1,2\n", WEFT_NOT_FOUND, "line 1 seems to be a header"},
        {&stars, "mass,Mass\n1,2\n", WEFT_INVALID, "two columns for Star.mass"},
        {&stars, "A,1,2,3\nB,1,2,3\nTotal,2,4,6\n", WEFT_INVALID, "line 3: \"Total\" looks like"},
        {&stars, "1,000;2;3\n", WEFT_INVALID, "may group digits"},
        {&stars, "1e309 0 0\n", WEFT_INVALID, "too large for a double"},
        {&stars, "", WEFT_INVALID, "neither a header nor a row"},
        {&two, "mass\n1\n", WEFT_INVALID, "could be Star.mass or Cloud.mass"},
        {&tag, "1\n", WEFT_INVALID, "reads no module that has fields"},
        {&everies, "i8\n127\n-128\n128\n", WEFT_INVALID, "line 4, column 1: Every.i8 is \"128\""},
        {&everies, "u8\n-0\n-1\n", WEFT_INVALID, "line 3"},
        {&everies, "i32\n2.0\n1e3\n2.5\n", WEFT_INVALID, "\"2.5\", which is not a whole number"},
        {&everies, "i64\n-9223372036854775808\n9223372036854775808\n", WEFT_INVALID, "line 3"},
        {&everies, "u64\n18446744073709551615\n18446744073709551616\n", WEFT_INVALID, "line 3"},
        {&everies, "f32\n3.4028235e38\n3.4028236e38\n", WEFT_INVALID, "line 3"},
        {&everies, "flag\nTRUE\nno\n1\n2\n", WEFT_INVALID, "line 5"},
        {&everies, "name\n123456789012345\n1234567890123456\n", WEFT_INVALID, "line 3"},
    };
    struct scene scene;
    scene_begin(&scene, 1);
    const uint64_t hash = weft_world_hash(scene.world);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_FAILS(import_text(&scene, cases[i].node, cases[i].text), cases[i].status,
                    cases[i].message);
        CHECK(weft_world_hash(scene.world) == hash && scene.failures == i + 1 && !*scene.log,
              "the world changed, or the log did not hear of it just once");
    }
    CHECK_FAILS(weft_import(scene.world, &stars, "none.csv", NULL, NULL), WEFT_IO, "none.csv");
    CHECK_FAILS(weft_import(scene.world, NULL, "table.txt", NULL, NULL), WEFT_INVALID, "NULL");
    scene_end(&scene);
}

static void limits_are_reached_and_passed(void) {
    struct scene scene;
    scene_begin(&scene, 1);
    char *text = checked_calloc(WEFT_MAX_DATA_LINE + 8, 1);
    snprintf(text, WEFT_MAX_DATA_LINE + 8, "%*s\n", WEFT_MAX_DATA_LINE, "1 2 3");
    CHECK_OK(import_text(&scene, &stars, text));
    snprintf(text, WEFT_MAX_DATA_LINE + 8, "%*s\n", WEFT_MAX_DATA_LINE + 1, "1 2 3");
    CHECK_FAILS(import_text(&scene, &stars, text), WEFT_LIMIT, "a line is at most");
    memset(text, 0, WEFT_MAX_DATA_LINE);
    memset(stpcpy(text, "1,2,3"), ',', WEFT_MAX_DATA_COLUMNS - 3);
    CHECK_OK(import_text(&scene, &stars, text));
    text[strlen(text)] = ',';
    CHECK_FAILS(import_text(&scene, &stars, text), WEFT_LIMIT, "cells");
    CHECK(truncate("table.txt", WEFT_MAX_DATA_TEXT + 1) == 0, "cannot make a file with a hole");
    CHECK_FAILS(weft_import(scene.world, &stars, "table.txt", NULL, NULL), WEFT_LIMIT, "split it");

    const char header[] = "\x93NUMPY\1\0\x42\0{'descr': '<f8', 'fortran_order': False, "
                          "'shape': (268435457, 3)}\n";
    write_file("huge.npy", header, sizeof header - 1);
    CHECK_FAILS(weft_import(scene.world, &stars, "huge.npy", NULL, NULL), WEFT_LIMIT, "rows");
    free(text);
    scene_end(&scene);
}

static void add_masses(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        *(double *)chunk->context += weft_read(chunk, Star)[i].mass;
}

static void units_get_what_the_node_names(void) {
    static const weft_node node = WEFT_NODE(WEFT_WRITES(Star), WEFT_READS(Every), WEFT_WITH(Marked),
                                            WEFT_MAY_READ(Place), WEFT_WITHOUT(Cloud));
    struct scene scene;
    double seen = 0;
    weft_unit first;
    size_t count;
    scene_begin(&scene, 1);
    weft_unit_create(scene.world, "before");
    weft_observer_add(weft_family_get(scene.world, &stars),
                      &(weft_observer_desc){.entered = add_masses, .context = &seen});
    const char text[] = "mass,name,age\n1,Flat #2,9\n2,'=A1,9\n";
    write_file("table.csv", text, strlen(text));
    CHECK_OK(weft_import(scene.world, &node, "table.csv", &first, &count));
    CHECK(first == 2 && count == 2 && seen == 3, "the ids or the observer's values are wrong");
    CHECK(weft_has(scene.world, 3, WEFT_TYPE(Marked)) && weft_modules(scene.world, 3, NULL, 0) == 3,
          "it has other modules");
    CHECK(weft_peek(scene.world, 2, Every)->i32 == 7, "a field without a column lost its default");
    CHECK(strcmp(weft_peek(scene.world, 2, Every)->name, "Flat #2") == 0 &&
              strcmp(weft_peek(scene.world, 3, Every)->name, "=A1") == 0,
          "a text changed");
    check_notice(&scene, "no field takes these columns: \"age\"");
    check_notice(&scene, "keep their defaults: \"Star.position.0\"");
    scene_end(&scene);
}

static void write_numeral(struct dice *dice, char text[64]) {
    const double real =
        ldexp((double)(roll(dice) >> roll_below(dice, 64)), -(int)roll_below(dice, 99));
    const unsigned long long halfway = ((roll(dice) >> 10 | 1ULL << 53) >> 29 * one_in(dice, 2) | 1)
                                       << roll_below(dice, 11);
    switch (roll_below(dice, 4)) {
    case 0: snprintf(text, 64, "%.*g", 1 + (int)roll_below(dice, 21), real); break;
    case 1: snprintf(text, 64, "-%.*f", (int)roll_below(dice, 30), real); break;
    case 2: snprintf(text, 64, "%llu", halfway + roll_below(dice, 3) - 1); break;
    default: snprintf(text, 64, "%llu0e%d", halfway / 16, (int)roll_below(dice, 60) - 42);
    }
}

/* In any rounding mode. */
static void numbers_round_as_strtod_does(void) {
    enum { COUNT = 30000 };
    struct scene scene;
    struct dice dice = {1};
    char text[64];
    FILE *file = fopen("numbers.csv", "w");
    CHECK(file && fputs("f32,f64\n", file) >= 0, "cannot write");
    for (size_t i = 0; i < COUNT; i++) {
        write_numeral(&dice, text);
        fprintf(file, "%s,%s\n", text, text);
    }
    fclose(file);
    scene_begin(&scene, 1);
    fesetround(FE_UPWARD);
    CHECK_OK(weft_import(scene.world, &everies, "numbers.csv", NULL, NULL));
    CHECK(fegetround() == FE_UPWARD && fesetround(FE_TONEAREST) == 0, "the mode was not put back");
    dice.state = 1;
    for (weft_unit unit = 1; unit <= COUNT; unit++) {
        const Every *every = weft_peek(scene.world, unit, Every);
        write_numeral(&dice, text);
        CHECK(every->f32 == strtof(text, NULL) && every->f64 == strtod(text, NULL) &&
                  !signbit(every->f64) == (*text != '-'),
              "%s is read as %a and %a", text, every->f32, every->f64);
    }
    scene_end(&scene);
}

static void rows_need_no_world_and_may_be_several_tables(void) {
    const weft_rows_desc count_row = {WEFT_FIELDS({"count|n", WEFT_KIND_I32, 0, 4}), 0, false,
                                      true};
    const weft_rows_desc star_row = {
        WEFT_FIELDS(WEFT_FIELD(Star, position), WEFT_FIELD(Star, mass)), .optional = 1};
    const char text[] = "N\n2\nmass,position x,position y\n,1,2\n-inf,3,4\n";
    write_file("table.txt", text, strlen(text));
    weft_rows *rows = weft_rows_open(NULL, "table.txt");
    int32_t count = 0;
    Star star = {.mass = 9};
    CHECK(weft_rows_next(rows, &count_row, &count) && count == 2, "the count is misread");
    CHECK(weft_rows_next(rows, &star_row, &star) && star.mass == 9 && star.position[1] == 2,
          "a blank cell did not keep its value");
    CHECK(weft_rows_next(rows, &star_row, &star) && star.mass == -INFINITY, "it is misread");
    CHECK(!weft_rows_next(rows, &star_row, &star), "there is a third star");
    CHECK_OK(weft_rows_close(rows));
}

void test_imports(void) {
    tables_as_people_save_them();
    faults_are_named_and_change_nothing();
    limits_are_reached_and_passed();
    units_get_what_the_node_names();
    numbers_round_as_strtod_does();
    rows_need_no_world_and_may_be_several_tables();
}

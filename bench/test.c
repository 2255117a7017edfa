/* The benchmark's own machinery, on contestants and results that are made up. */
#include "measure/race.h"
#include "measure/targets.h"
#include "report/report.h"

#include <criterion/criterion.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct outcome outcome;

static void race_against(const char *scene, enter *rival) {
    const struct adapter field[CONTESTANT_COUNT] = {
        [WEFT] = adapters[WEFT], [FLAT] = {"rival", rival, NULL}};
    /* In a small town, most frames of an epidemic have no work to skip. */
    race_run(&(struct race){.scene = scene_find(scene),
                            .units = strcmp(scene, "epidemic") ? 200 : 400000,
                            .adapters = field,
                            .threads = (const unsigned[]){1},
                            .thread_counts = 1,
                            .cpus = 1},
             &outcome);
}

static void (*honest_frame)(void *state);
static unsigned frames_played;

static void skip_one_frame(void *state) {
    if (++frames_played != 7) honest_frame(state);
}

static void skip_every_frame(void *state) {
    (void)state;
}

static struct entry enter_cheat(const struct scene *scene) {
    struct entry entry = enter_flat(scene);
    honest_frame = entry.frame;
    frames_played = 0;
    entry.frame = entry.prepare ? skip_every_frame : skip_one_frame;
    return entry;
}

Test(race, checksums_expose_a_contestant_that_skips_work) {
    for (size_t i = 0; i < scene_count; i++) {
        if (!(scenes[i].peers & BIT(FLAT))) continue;
        race_against(scenes[i].name, enter_flat);
        cr_expect_null(outcome_dissenter(&outcome), "%s", scenes[i].name);
        race_against(scenes[i].name, enter_cheat);
        cr_expect_eq(outcome_dissenter(&outcome), &outcome.results[1], "%s", scenes[i].name);
    }
}

Test(readings, may_differ_by_rounding_alone) {
    const struct result expected = {.readings = {1e6, -1e-9, 0}};
    struct result other = {.readings = {1e6 + 1e-6, -1e-9 - 1e-21, 0}};
    cr_assert_eq(result_differing_reading(&expected, &other), MOST_READINGS);
    other.readings[2] = NAN;
    cr_assert_eq(result_differing_reading(&expected, &other), 2);
    other.readings[1] = -1.0001e-9;
    cr_assert_eq(result_differing_reading(&expected, &other), 1);
}

Test(samples, an_outlier_shows_in_the_range_and_not_in_the_median) {
    const struct samples samples = {{9, 1000, 10, 11, 8}, 5};
    cr_assert_float_eq(samples_median(&samples), 10, 1e-12);
    const struct figure ratio = samples_ratio(&samples, &(struct samples){{3, 4, 5, 5, 8}, 5});
    cr_assert(ratio.median == 2 && ratio.least == 1 && ratio.most == 250);
    cr_assert(isnan(samples_median(&(struct samples){0})));
}

static void add_result(enum contestant contestant, unsigned threads, double seconds) {
    outcome.results[outcome.count] = result_blank(contestant, threads);
    outcome.results[outcome.count++].seconds = seconds;
}

static void expect_in_targets(const char *wanted) {
    char *text;
    size_t size;
    const struct page page = {open_memstream(&text, &size), MARKDOWN};
    report_targets(&page, &(struct run){2, &outcome, 1});
    fclose(page.file);
    cr_expect(strstr(text, wanted), "no \"%s\" in:%s", wanted, text);
    free(text);
}

Test(targets, a_peer_counts_at_the_better_of_one_and_two_threads) {
    outcome = (struct outcome){.scene = scene_find("move")};
    add_result(WEFT, 2, 10);
    add_result(FLAT, 2, 12);
    add_result(FLAT, 4, 1);
    expect_in_targets("1.20x | met");
    add_result(FLAT, 1, 9);
    expect_in_targets("0.90x | MISSED");
}

Test(targets, one_that_was_not_measured_is_not_met) {
    outcome = (struct outcome){.scene = scene_find("heavy")};
    add_result(WEFT, 2, 10);
    expect_in_targets("not measured");
    expect_in_targets("0 of 0 met");
    add_result(WEFT, 1, 19.5);
    add_result(WEFT, 8, 13);
    expect_in_targets("1.95x | met");
    expect_in_targets("1.30x | MISSED");
    expect_in_targets("1 of 2 met");
}

/* The table of targets. */
#include "contestants/contestant.h"
#include "measure/targets.h"
#include "report/report.h"

#include <limits.h>
#include <math.h>

struct verdicts {
    struct table table;
    size_t met, judged;
};

static const struct {
    double scale;
    int decimals;
    const char *suffix;
} units[] = {[TIMES] = {1, 2, "x"},
             [SHARE] = {100, 1, "%"},
             [BYTES] = {1, 1, ""},
             [ALLOCATIONS] = {1, 2, ""}};

static const struct adapter *missing_peer(const struct target *target,
                                          const struct outcome *outcome) {
    for (unsigned peer = 0; peer < CONTESTANT_COUNT; peer++)
        if (target->peers & BIT(peer) && isnan(outcome_best(outcome, BIT(peer), UINT_MAX).seconds))
            return &adapters[peer];
    return NULL;
}

static void add_verdict(struct verdicts *verdicts, const struct target *target, const char *scene,
                        double measured, const struct adapter *missing) {
    struct table *table = &verdicts->table;
    const double scale = units[target->unit].scale;
    const char *suffix = units[target->unit].suffix;
    const bool met = target_is_met(target, measured);
    table_add(table, "%s", scene);
    table_add(table, "%s", target->what);
    table_add(table, "%s %g%s", target->at_least > 0 ? "at least" : "at most",
              scale * (target->at_least + target->at_most), suffix);
    table_add_number(table, scale * measured, units[target->unit].decimals, suffix);

    if (missing && (met || isnan(measured))) { /* the absent peer might have been the best */
        table_add(table, "%s not %s", missing->name, missing->entry_for ? "run" : "installed");
    } else if (isnan(measured)) {
        table_add_all(table, "not measured");
    } else {
        table_add_all(table, met ? "met" : "MISSED");
        verdicts->met += met;
        verdicts->judged++;
    }
}

/* A row for each scene that misses it, and one for the rest, with the scene that comes closest. */
static void judge_everywhere(struct verdicts *verdicts, const struct target *target,
                             const struct run *run) {
    const char *closest_scene = NULL, *rest = "all";
    double closest = -INFINITY;
    for (size_t i = 0; i < run->count; i++) {
        const char *scene = run->outcomes[i].scene->name;
        const double measured = target->measure(target, &run->outcomes[i], run);
        if (isnan(measured)) continue;
        if (!target_is_met(target, measured)) {
            add_verdict(verdicts, target, scene, measured, NULL);
            rest = "the rest";
        } else if (measured > closest) {
            closest = measured;
            closest_scene = scene;
        }
    }
    if (!closest_scene) return;
    char label[TABLE_CELL_SIZE];
    snprintf(label, sizeof label, "%s (%s)", rest, closest_scene);
    add_verdict(verdicts, target, closest > 0 ? label : rest, closest, NULL);
}

void report_targets(const struct page *page, const struct run *run) {
    struct verdicts verdicts = {.table.alignment = "lllrl"};
    table_add_all(&verdicts.table, "Scene|Figure|Target|Measured|Verdict");
    for (const struct target *target = targets; target < targets + target_count; target++) {
        const struct outcome *outcome = target->scene ? run_find(run, target->scene) : NULL;
        if (outcome)
            add_verdict(&verdicts, target, target->scene, target->measure(target, outcome, run),
                        missing_peer(target, outcome));
        if (!target->scene) judge_everywhere(&verdicts, target, run);
    }
    if (run_find(run, "lj"))
        table_add_all(&verdicts.table,
                      "lj|speed over LAMMPS on 2 ranks|at least 3x||see bench/compare-lammps");
    if (run_find(run, "polymer"))
        table_add_all(
            &verdicts.table,
            "polymer|speed over LAMMPS on 2 ranks|at least 1.5x||see bench/compare-lammps");
    char heading[64];
    snprintf(heading, sizeof heading, "Targets: %zu of %zu met", verdicts.met, verdicts.judged);
    table_finish(&verdicts.table, page, heading,
                 "Weft on 2 threads, beside each peer on whichever of 1 and 2 suits it better.");
}

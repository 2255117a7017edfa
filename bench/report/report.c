/* The tables of times. */
#include "report/report.h"

#include "contestants/contestant.h"
#include "measure/machine.h"

#include <math.h>

void report_setting(const struct page *page, unsigned cpus) {
    char cpu[128];
    machine_cpu_name(cpu, sizeof cpu);
    fprintf(page->file, "%s, %u CPU%s; %s.\n", cpu, cpus, cpus == 1 ? "" : "s", BENCH_COMPILER);
    for (size_t i = 0; i < CONTESTANT_COUNT; i++)
        if (adapters[i].version)
            fprintf(page->file, "%s%s %s", i ? ", " : "", adapters[i].name, adapters[i].version);
    fputs(".\n", page->file);
}

static bool is_missing(const struct outcome *outcome, enum contestant peer) {
    return outcome->scene->peers & BIT(peer) && !adapters[peer].entry_for;
}

static void add_result(struct table *table, const struct outcome *outcome,
                       const struct result *result) {
    const double speed_up = result->threads > 1 ? outcome_speed_up(outcome, result) : NAN;
    table_add(table, "%s", adapters[result->contestant].name);
    table_add(table, "%u", result->threads);
    table_add_seconds(table, result->seconds);
    table_add_seconds(table, result->least);
    table_add_seconds(table, result->most);
    table_add_share(table, result->spread);
    table_add_times(table, speed_up);
    table_add_number(table, 100 * speed_up / result->threads, 0, "%");
    table_add_times(table, outcome_weft_lead(outcome, result));
    table_add_number(table, result->bytes, 0, "");
    table_add_share(table, result->sync_share);
}

void report_scene(const struct page *page, const struct outcome *outcome) {
    struct table table = {.alignment = "lrrrrrrrrrr"};
    table_add_all(&table,
                  "Contestant|Threads|Median|Least|Most|Spread|Speed-up|Efficiency|Weft's lead|"
                  "Bytes a unit|In sync");
    for (size_t i = 0; i < outcome->count; i++) add_result(&table, outcome, &outcome->results[i]);
    for (enum contestant peer = 0; peer < CONTESTANT_COUNT; peer++)
        if (is_missing(outcome, peer) && adapters[peer].version) {
            table_add(&table, "%s", adapters[peer].name);
            table_add_all(&table, "|not installed||||||||");
        }
    char heading[160];
    snprintf(heading, sizeof heading, "%s: %s (%zu units, %zu %s)", outcome->scene->name,
             outcome->scene->summary, outcome->units, outcome->rounds,
             outcome->scene->kind == SCENE_SIMULATION ? "runs" : "rounds");
    table_finish(&table, page, heading, NULL);
}

void report_summary(const struct page *page, const struct run *run) {
    struct table table = {.alignment = "lrrrrrrrrrr"};
    table_add_all(&table, "Scene|Threads|Median|Spread|Speed-up");
    static const enum contestant peers[] = {FLAT, FUSED, TBB, FLECS, ENTT, MEMCPY};
    for (size_t i = 0; i < sizeof peers / sizeof *peers; i++)
        table_add(&table, "%s", adapters[peers[i]].name);

    for (const struct outcome *outcome = run->outcomes; outcome < run->outcomes + run->count;
         outcome++) {
        const struct result *weft = outcome_widest(outcome, run->cpus);
        table_add(&table, "%s", outcome->scene->name);
        table_add(&table, "%u", weft->threads);
        table_add_seconds(&table, weft->seconds);
        table_add_share(&table, weft->spread);
        table_add_times(&table, outcome_speed_up(outcome, weft));
        for (size_t i = 0; i < sizeof peers / sizeof *peers; i++) {
            const unsigned forms = BIT(peers[i]) | (peers[i] == FLECS ? BIT(FLECS_SPARSE) : 0);
            if (is_missing(outcome, peers[i]))
                table_add_all(&table, "not installed");
            else
                table_add_times(&table,
                                outcome_best(outcome, forms, weft->threads) / weft->seconds);
        }
    }
    table_finish(
        &table, page, "Summary",
        "Weft's time a frame, and how many times as fast that is as each peer at its best\n"
        "on as many threads or fewer. Under 1x, the peer wins.");
}

void report_projection(const struct page *page, const struct run *run) {
    struct table table = {.alignment = "lrrrrrr"};
    table_add_all(&table, "Scene|In sync|Serial share");
    for (size_t i = 0; i < PROJECTIONS; i++) table_add(&table, "On %u", projected_threads[i]);
    table_add_all(&table, "Cost of tracing");

    for (size_t scene = 0; scene < run->count; scene++) {
        const struct result *weft = outcome_widest(&run->outcomes[scene], run->cpus);
        if (isnan(weft->serial_share)) continue;
        table_add(&table, "%s", run->outcomes[scene].scene->name);
        table_add_share(&table, weft->sync_share);
        table_add_share(&table, weft->serial_share);
        for (size_t i = 0; i < PROJECTIONS; i++)
            table_add_number(&table, weft->projected[i], 1, "x");
        table_add_share(&table, weft->trace_cost);
    }
    table_finish(
        &table, page, "Projected speed-up on more threads",
        "A projection from traced jobs, not a measurement. It ignores memory bandwidth and\n"
        "the cost of waking threads.");
}

/* The tables of times. */
#include "report/report.h"

#include "contestants/world.h"
#include "measure/machine.h"
#include "support.h"

#include <math.h>

void report_setting(const struct page *page, unsigned cpus) {
    char cpu[128];
    machine_cpu_name(cpu, sizeof cpu);
    fprintf(page->file, "%s, %u CPU%s; %s.\n", cpu, cpus, cpus == 1 ? "" : "s", BENCH_COMPILER);
    for (size_t i = 0; i < CONTESTANT_COUNT; i++)
        if (adapters[i].version)
            fprintf(page->file, "%s%s %s", i ? ", " : "", adapters[i].name, adapters[i].version);
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = 1});
    world_require(world != NULL);
    fprintf(page->file,
            ".\nWeft's pairs, links and meshes use %s. All else is built with no -march.\n",
            weft_world_vectors(world));
    weft_world_destroy(world);
}

static bool is_missing(const struct outcome *outcome, enum contestant peer) {
    return outcome->scene->peers & BIT(peer) && !adapters[peer].entry_for;
}

static void add_result(struct table *table, const struct outcome *outcome,
                       const struct result *result) {
    const double speed_up = result->threads > 1 ? outcome_speed_up(outcome, result) : NAN;
    table_add(table, "%s", adapters[result->contestant].name);
    table_add(table, "%u", result->threads);
    table_add_time(table, samples_figure(&result->runs));
    table_add_times(table, speed_up);
    table_add_number(table, 100 * speed_up / result->threads, 0, "%");
    table_add_times(table, outcome_weft_lead(outcome, result));
    table_add_number(table, result->bytes, 0, "");
    table_add_share(table, result->sync_share);
    table_add_times(table, result->unevenness);
}

void report_scene(const struct page *page, const struct outcome *outcome) {
    struct table table = {.alignment = "lrrrrrrrr"};
    table_add_all(&table, "Contestant|Threads|A frame|Speed-up|Efficiency|Weft's lead|"
                          "Bytes a unit|In sync|Slowest over fastest");
    for (size_t i = 0; i < outcome->count; i++) add_result(&table, outcome, &outcome->results[i]);
    for (enum contestant peer = 0; peer < CONTESTANT_COUNT; peer++)
        if (is_missing(outcome, peer) && adapters[peer].version) {
            table_add(&table, "%s", adapters[peer].name);
            table_add_all(&table, "|not installed||||||");
        }
    char heading[160];
    snprintf(heading, sizeof heading, "%s: %s (%zu units, %zu runs)", outcome->scene->name,
             outcome->scene->summary, outcome->units, outcome->results->runs.count);
    table_finish(&table, page, heading, NULL);
}

static void add_beside_twin(struct table *table, const struct outcome *outcome, unsigned threads) {
    const struct result weft = outcome_result(outcome, WEFT, threads);
    const struct result twin = outcome_result(outcome, FLAT, threads);
    table_add_time(table, samples_figure(&weft.runs));
    table_add_time(table, samples_figure(&twin.runs));
    table_add_ratio(table, samples_ratio(&twin.runs, &weft.runs), 0);
}

void report_simulations(const struct page *page, const struct run *run) {
    unsigned threads = 1;
    for (size_t i = 0; i < run->count; i++)
        threads = (unsigned)larger(threads, outcome_widest(&run->outcomes[i], run->cpus)->threads);
    struct table table = {.alignment = "lrrrrrr"};
    table_add_all(&table, "Scene|Weft, 1 thread|flat C, 1 thread|Weft's lead");
    table_add(&table, "Weft, %u threads", threads);
    table_add(&table, "OpenMP, %u threads", threads);
    table_add_all(&table, "Weft's lead");
    for (size_t i = 0; i < run->count; i++) {
        if (!scene_is_example(run->outcomes[i].scene)) continue;
        table_add(&table, "%s", run->outcomes[i].scene->name);
        add_beside_twin(&table, &run->outcomes[i], 1);
        if (threads > 1)
            add_beside_twin(&table, &run->outcomes[i], threads);
        else
            table_add_all(&table, "||");
    }
    table_finish(&table, page, "Beside flat C",
                 "The time of a frame, and how many times as fast Weft is. Under 1x, flat C wins.");
}

static void add_lead(struct table *table, const struct outcome *outcome, const struct result *weft,
                     enum contestant peer) {
    const unsigned forms = BIT(peer) | (peer == FLECS ? BIT(FLECS_SPARSE) : 0);
    const struct result best = outcome_best(outcome, forms, weft->threads);
    if (is_missing(outcome, peer))
        table_add_all(table, "not installed");
    else
        table_add_ratio(table, samples_ratio(&best.runs, &weft->runs), best.threads);
}

void report_peers(const struct page *page, const struct run *run) {
    static const enum contestant peers[] = {FLECS, ENTT, FLAT, FUSED, TBB, MEMCPY};
    struct table table = {.alignment = "lrrrrrrrrrr"};
    table_add_all(&table, "Scene|Threads|Weft|Speed-up");
    for (size_t i = 0; i < COUNT_OF(peers); i++) table_add(&table, "%s", adapters[peers[i]].name);
    table_add_all(&table, "Slowest over fastest");
    for (const struct outcome *outcome = run->outcomes; outcome < run->outcomes + run->count;
         outcome++) {
        if (scene_is_example(outcome->scene)) continue;
        const struct result *weft = outcome_widest(outcome, run->cpus);
        table_add(&table, "%s", outcome->scene->name);
        table_add(&table, "%u", weft->threads);
        table_add_time(&table, samples_figure(&weft->runs));
        table_add_times(&table, weft->threads > 1 ? outcome_speed_up(outcome, weft) : NAN);
        for (size_t i = 0; i < COUNT_OF(peers); i++) add_lead(&table, outcome, weft, peers[i]);
        table_add_times(&table, weft->unevenness);
    }
    table_finish(&table, page, "Beside other ECS libraries",
                 "Weft's time a frame, and how many times as fast that is as each peer, on the\n"
                 "threads that suit the peer best and are no more than Weft's. Under 1x, it wins.");
}

/* The thread-scaling benchmark. docs/benchmark.md describes its options, scenes and method. */
#include "measure/race.h"
#include "options.h"
#include "report/report.h"
#include "support.h"

#include <weft/jobs.h>

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool interrupted;

static void on_interrupt(int signal_number) {
    (void)signal_number;
    interrupted = true;
}

struct progress {
    const char *scene;
    size_t done, total;
};

static void show_progress(const char *step, double done, void *context) {
    const struct progress *progress = context;
    fprintf(stderr, "\r\033[K%3.0f%%  %s (%zu of %zu): %s%s",
            100 * ((double)progress->done + done) / (double)progress->total, progress->scene,
            progress->done + 1, progress->total, step, interrupted ? ", then stopping" : "");
}

static bool is_chosen(const struct options *options, size_t scene) {
    return options->scenes >> scene & 1;
}

static bool results_agree(const struct outcome *outcome) {
    const struct result *first = outcome->results, *other = outcome_dissenter(outcome);
    const size_t reading = other ? result_differing_reading(first, other) : MOST_READINGS;
    if (reading < MOST_READINGS)
        fprintf(stderr, "bench: %s differs in %s: %.12g from %s on %u, %.12g from %s on %u\n",
                simulation_reading(&outcome->scene->simulation, reading), outcome->scene->name,
                first->readings[reading], adapters[first->contestant].name, first->threads,
                other->readings[reading], adapters[other->contestant].name, other->threads);
    else if (other)
        fprintf(stderr,
                "bench: checksums differ in %s: %016" PRIx64 " from %s on %u, %016" PRIx64
                " from %s on %u\n",
                outcome->scene->name, first->checksum, adapters[first->contestant].name,
                first->threads, other->checksum, adapters[other->contestant].name, other->threads);
    return !other;
}

/* Returns whether all checksums and readings agreed. */
static bool run_scenes(const struct options *options, const struct page *screen, struct run *run) {
    struct progress progress = {0};
    for (size_t i = 0; i < scene_count; i++) progress.total += is_chosen(options, i);
    struct race race = {.adapters = adapters,
                        .left_out = options->left_out,
                        .threads = options->threads,
                        .thread_counts = options->thread_counts,
                        .cpus = run->cpus,
                        .by_default = options->by_default,
                        .seconds = options->seconds,
                        .runs = options->runs,
                        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                        .context = &progress};
    bool agreed = true;
    for (size_t i = 0; i < scene_count && !interrupted; i++) {
        if (!is_chosen(options, i)) continue;
        race.scene = &scenes[i];
        race.units = options->units ? options->units : scenes[i].units;
        progress.scene = scenes[i].name;
        progress.done = run->count;
        struct outcome *outcome = &run->outcomes[run->count++];
        race_run(&race, outcome);

        if (race.progress) fputs("\r\033[K", stderr);
        if (!results_agree(outcome))
            agreed = false;
        else if (options->check)
            printf("%-13s %2zu results agree\n", scenes[i].name, outcome->count);
        else
            report_scene(screen, outcome);
        fflush(stdout);
    }
    return agreed;
}

static void report_run(const struct page *page, const struct run *run) {
    report_simulations(page, run);
    report_peers(page, run);
}

/* Before the run, so that a bad folder costs no time. */
static void enter_folder(const char *path) {
    if ((mkdir(path, 0777) != 0 && errno != EEXIST) || chdir(path) != 0 || access(".", W_OK) != 0)
        fail("cannot write in the folder \"%s\": %s", path, strerror(errno));
}

static void write_file(const char *path, void (*write)(FILE *, const struct run *),
                       const struct run *run) {
    FILE *file = output_open(path);
    write(file, run);
    output_close(file, path);
}

static void write_files(const struct options *options, const struct run *run) {
    write_file("results.csv", report_csv, run);
    write_file("scaling.gp", report_chart, run);

    const struct page markdown = {output_open("results.md"), MARKDOWN};
    report_setting(&markdown, run->cpus);
    report_run(&markdown, run);
    for (size_t i = 0; i < run->count; i++) report_scene(&markdown, &run->outcomes[i]);
    output_close(markdown.file, "results.md");

    remove("scaling.svg"); /* an earlier run's must not pass for this one's */
    const bool drawn = system("gnuplot scaling.gp") == 0;
    printf("\nWrote results.csv, results.md and scaling.%s in %s\n", drawn ? "svg" : "gp",
           options->out);
    if (!drawn) puts("For the chart, install gnuplot and run \"gnuplot scaling.gp\" there.");
}

int main(int count, char **arguments) {
    struct run run = {.cpus = weft_cpu_count()};
    const struct options options = options_parse(count, arguments, run.cpus);
    const bool writes = options.out && !options.check;
    if (writes) enter_folder(options.out);
    const struct sigaction once = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &once, NULL);

    const struct page screen = {stdout, PLAIN};
    report_setting(&screen, run.cpus);
    run.outcomes = allocate(scene_count, sizeof *run.outcomes);
    if (!run_scenes(&options, &screen, &run))
        fail("the contestants did not do the same work, so their times mean nothing");
    if (!options.check) report_run(&screen, &run);
    if (!options.units) report_targets(&screen, &run); /* they are set for the scenes' own sizes */
    if (writes && run.count) write_files(&options, &run);
    free(run.outcomes);
    return interrupted ? 128 + SIGINT : EXIT_SUCCESS;
}

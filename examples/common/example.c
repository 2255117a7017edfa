/* The options that all examples share, and what they print. */
#include "common/model.h"
#include "common/ranks.h"
#include "common/run.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCALING_SECONDS 3

static double frame_rate(const run_result *result) {
    return result->frames_run ? (double)result->frames_run / result->seconds : 0;
}

static bool run_once(const example *program, const run_plan *plan) {
    run_result result;
    if (!run_example(program, plan, &result)) return false;
    printf("%s%" PRIu64 " frames in %.3f s on ", result.interrupted ? "Stopped after " : "",
           result.frames_run, result.seconds);
    if (ranks_count() > 1) printf("%u ranks of ", ranks_count());
    printf("%u thread%s, %.1f a second\n", result.threads, result.threads == 1 ? "" : "s",
           frame_rate(&result));
    printf("%-18s%" PRIu64 "\n", "frame", result.stats.frames);
    for (size_t i = 0; program->readings[i]; i++)
        printf("%-18s%.9g\n", program->readings[i], result.readings[i]);
    printf("%-18s%016" PRIx64 "\n", "hash", result.hash);
    return true;
}

/* Every count up to 8, and then doubling, which keeps it short on a large machine. */
static uint64_t next_threads(uint64_t threads, uint64_t most) {
    const uint64_t next = threads < 8 ? threads + 1 : 2 * threads;
    return threads < most && next > most ? most : next;
}

/* Unless the user chose the frames, one thread runs for a few seconds, and the rest as far. */
static bool run_scaling(const example *program, run_plan plan) {
    const uint64_t most = plan.threads ? plan.threads : weft_cpu_count();
    run_result first = {0}, result;
    bool same = true;
    if (plan.frames == ENDLESS) plan.seconds = SCALING_SECONDS;
    for (plan.threads = 1; plan.threads <= most; plan.threads = next_threads(plan.threads, most)) {
        if (!run_example(program, &plan, &result)) return false;
        if (result.interrupted) {
            puts("Stopped.");
            return same;
        }
        if (plan.threads == 1) {
            first = result;
            plan.frames = result.stats.frames;
            plan.seconds = 0;
            printf("%s, %" PRIu64
                   " frames\nthreads   frames/s   speed-up   %7s left   state hash\n",
                   program->name, result.frames_run, program->readings[0]);
        }
        printf("%7u %10.1f %9.2fx %14.0f   %016" PRIx64 "\n", result.threads, frame_rate(&result),
               result.frames_run ? first.seconds / result.seconds : 1, result.readings[0],
               result.hash);
        fflush(stdout);
        same &= result.hash == first.hash;
    }
    if (!same) warnx("the hashes differ, so the result depends on the thread count");
    return same;
}

static bool options_agree(const run_plan *plan, bool scaling) {
    if (ranks_count() > 1 && !plan->regions)
        warnx("ranks share a world by its regions: add --regions 4, say");
    else if (ranks_count() > 1 && (scaling || plan->realtime || plan->watch))
        warnx("--scaling, --realtime and --watch need a single rank");
    else if (scaling && (plan->realtime || plan->watch || plan->checkpoint))
        warnx("--scaling runs flat out, several times: leave out --realtime, --watch and "
              "--checkpoint");
    else if (plan->watch && !isatty(STDOUT_FILENO))
        warnx("--watch needs a terminal: use --picture to draw into a file");
    else if (plan->export && !is_series(plan->export) && !ends_with(plan->export, ".npy") &&
             !ends_with(plan->export, ".csv") && !ends_with(plan->export, ".vtp"))
        warnx("--export needs a FILE that ends with .npy, .csv, .vtp or .pvd");
    else
        return true;
    return false;
}

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    if (!a || !b) return false;
    if (stat(a, &first) != 0 || stat(b, &second) != 0) return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool is_input(const example *program, const char *path) {
    for (const option_spec *option = program->options; option && option->name; option++)
        if (option->text && same_file(*option->text, path)) return true;
    return program->file && same_file(*program->file, path);
}

/* Only a checkpoint may replace a file that the run uses: the one that it resumes. */
static bool files_differ(const example *program, const run_plan *plan) {
    const char *const outputs[] = {plan->checkpoint, plan->csv, plan->picture, plan->export};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        bool taken =
            is_input(program, outputs[i]) || (i > 0 && same_file(outputs[i], plan->resume));
        for (size_t k = 0; k < i; k++) taken |= same_file(outputs[i], outputs[k]);
        if (!taken) continue;
        warnx("%s is given twice, and would be overwritten: choose another name", outputs[i]);
        return false;
    }
    return true;
}

static int parse_and_run(const example *program, int argc, char **argv) {
    run_plan plan = {
        .frames = program->frames, .seed = 1, .pixels = 1600, .sample = 10, .save_every = 10};
    bool scaling = false, frames_given = false;
    /* clang-format off */
    const option_spec cutting[] = {
        {"regions", "N", "cut each axis into this many, for ranks to share", .count = &plan.regions, .least = 1, .most = 255},
        {0},
    };
    const option_spec shared[] = {
        {"threads", "N", "threads to use (all CPUs)", .count = &plan.threads, .least = 1, .most = WEFT_MAX_THREADS},
        {"frames", "N", "stop at this frame", .count = &plan.frames, .most = 1e18, .flag = &frames_given},
        {"seed", "N", "of the random numbers", .count = &plan.seed, .most = 0x1p64},
        {"realtime", NULL, "keep pace with the clock, until Ctrl-C or --frames", .flag = &plan.realtime},
        {"watch", NULL, "the same, drawing it live in the terminal", .flag = &plan.watch},
        {"scaling", NULL, "time it at each thread count, and compare the hashes", .flag = &scaling},
        {"picture", "FILE.png", "draw the last frame", .text = &plan.picture},
        {"pixels", "N", "the picture's width", .count = &plan.pixels, .least = 2, .most = 16384},
        {"csv", "FILE", "write the readings as it runs", .text = &plan.csv},
        {"export", "FILE", "write the last frame's units as .npy, .csv or .vtp, or a .pvd series", .text = &plan.export},
        {"sample", "N", "frames between the rows of --csv, and the files of a series", .count = &plan.sample, .least = 1, .most = 1e18},
        {"checkpoint", "FILE", "save periodically, on Ctrl-C, and at the end", .text = &plan.checkpoint},
        {"save-every", "SECONDS", "between checkpoints", .number = &plan.save_every, .most = 1e9},
        {"resume", "FILE", "continue from a checkpoint, with the same model options", .text = &plan.resume},
        {0},
    };
    /* clang-format on */
    const command spec = {program->name,
                          program->summary,
                          {program->options, program->set_up ? cutting : NULL, shared},
                          program->file};
    /* The first rank goes first, so that a mistake is told once. */
    parse_result parsed = ranks_is_first() ? options_parse(&spec, argc, argv) : PARSED;
    if (ranks_is_first() && parsed == PARSED &&
        !(options_agree(&plan, scaling) && files_differ(program, &plan)))
        parsed = MISUSED;
    parsed = (parse_result)ranks_follow_first((int)parsed);
    if (parsed != PARSED) return parsed == HELPED ? 0 : 2;
    if (!ranks_all(ranks_is_first() || options_parse(&spec, argc, argv) == PARSED)) return 2;
    if (!frames_given && (scaling || plan.realtime || plan.watch)) plan.frames = ENDLESS;
    plan.prints_picture = !program->draw && !plan.picture && !scaling;
    return (scaling ? run_scaling(program, plan) : run_once(program, &plan)) ? 0 : 1;
}

int example_main(const example *program, int argc, char **argv) {
    ranks_begin();
    const int status = parse_and_run(program, argc, argv);
    ranks_end();
    return status;
}

#include "common/run.h"

#include "common/csv.h"
#include "common/picture.h"
#include "common/ranks.h"

#include <weft/data.h>

#include <err.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTER_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_SCREEN "\033[?25h\033[?1049l"
#define HOME "\033[H"
#define CLEAR_LINE "\r\033[K"

typedef struct run {
    const example *program;
    const run_plan *plan;
    run_result *result;
    weft_world *world;
    FILE *csv; /* the first rank's */
    bool is_first, shows_progress, failed;
    atomic_bool told_of_failure;
    double began, frame_began, last_shown, last_saved;
} run;

/* For the signal handler, which has no other way to them. */
static weft_world *_Atomic playing;
static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number) {
    (void)signal_number;
    interrupted = true;
    weft_stop(playing);
}

/* A second signal ends the program at once. */
static void on_interrupt(void (*handler)(int)) {
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A system that fails does so in each of its chunks, and once is enough to say it. */
static void log_message(weft_status status, const char *message, void *context) {
    run *r = context;
    if (r->is_first && (status != WEFT_FAILED || !atomic_exchange(&r->told_of_failure, true)))
        warnx("%s", message);
}

/* By the pace so far, with the time that files and drawing took. */
static void print_time_left(const run *r, uint64_t frames, FILE *to) {
    const double seconds = (now() - r->began) / (double)r->result->frames_run * (double)frames;
    const uint64_t left = seconds < 1e15 ? (uint64_t)(seconds + 0.5) : (uint64_t)1e15;
    fprintf(to, ", %" PRIu64 ":%02" PRIu64 ":%02" PRIu64 " left", left / 3600, left / 60 % 60,
            left % 60);
}

static void print_progress(const run *r, FILE *to) {
    const uint64_t frame = weft_world_stats(r->world).frames;
    const bool has_end = r->plan->frames != ENDLESS;
    fprintf(to, CLEAR_LINE "frame %" PRIu64, frame);
    if (has_end) fprintf(to, " of %" PRIu64, r->plan->frames);
    fprintf(to, ", %.1f a second", (double)r->result->frames_run / r->result->seconds);
    if (has_end) print_time_left(r, r->plan->frames - frame, to);
    fputs(". Ctrl-C stops.", to);
    fflush(to);
}

static void show(run *r) {
    r->last_shown = now();
    if (r->plan->watch) {
        fputs(HOME, stdout);
        r->failed |= !picture_print(r->program, r->world, 1);
        print_progress(r, stdout);
    } else if (r->shows_progress) {
        print_progress(r, stderr);
    }
}

static bool give_inputs(run *r, bool settle) {
    if (r->program->between_frames && !r->failed)
        r->failed = r->program->between_frames(r->world, settle) != WEFT_OK;
    return !r->failed;
}

static void measure(run *r) {
    if (!give_inputs(r, true)) return;
    r->result->stats = weft_world_stats(r->world);
    r->failed |= r->program->measure(r->world, r->result->readings) != WEFT_OK;
    if (r->csv && !r->failed) csv_write(r->csv, r->program, r->result->stats, r->result->readings);
}

static bool is_sampled(const run *r) {
    return weft_world_stats(r->world).frames % r->plan->sample == 0;
}

static bool export_units(const run *r) {
    return weft_export(r->world, r->program->exported, r->plan->export) == WEFT_OK;
}

static void take_sample(run *r) {
    if (!is_sampled(r)) return;
    if (r->plan->csv) measure(r);
    if (is_series(r->plan->export)) r->failed |= !export_units(r);
}

/* The rows go first, so that the file never lags behind a checkpoint. */
static bool save(run *r) {
    if (r->csv) fflush(r->csv);
    const bool saved = give_inputs(r, true) && weft_save(r->world, r->plan->checkpoint) == WEFT_OK;
    r->last_saved = now();
    return saved;
}

static void after_frame(weft_world *world, void *context) {
    run *r = context;
    give_inputs(r, false);
    const double time = now();
    r->result->seconds += time - r->frame_began;
    r->result->frames_run++;
    take_sample(r);
    /* A checkpoint that fails is logged, and is no reason to lose the run. */
    if (r->plan->checkpoint && ranks_follow_first(time - r->last_saved >= r->plan->save_every))
        save(r);
    if (time - r->last_shown >= (r->plan->watch ? 0.03 : 0.2)) show(r);
    if (r->failed || (r->plan->seconds > 0 && r->result->seconds >= r->plan->seconds))
        weft_stop(world);
    r->frame_began = now();
}

static void play(run *r) {
    const uint64_t first = weft_world_stats(r->world).frames;
    if (first >= r->plan->frames || !give_inputs(r, false)) return;
    const weft_play_desc desc = {.frames = r->plan->frames == ENDLESS ? 0 : r->plan->frames - first,
                                 .unpaced = !r->plan->realtime && !r->plan->watch,
                                 .after_frame = after_frame,
                                 .context = r};
    playing = r->world;
    on_interrupt(interrupt);
    if (r->plan->watch) fputs(ENTER_SCREEN, stdout);
    r->began = r->frame_began = r->last_shown = r->last_saved = now();
    const bool played = weft_play(r->world, &desc) == WEFT_OK;
    on_interrupt(SIG_DFL);
    r->result->interrupted = interrupted;
    r->failed |= !played;
    if (r->plan->watch) {
        fputs(LEAVE_SCREEN, stdout);
        fflush(stdout);
        if (r->failed) warnx("%s", weft_last_error()); /* the first copy went with the screen */
    } else if (r->shows_progress) {
        fputs(CLEAR_LINE, stderr);
    }
}

static bool resume(const run *r) {
    const weft_module *settings = r->program->settings;
    const char *loaded = settings ? weft_resource_raw(r->world, settings) : NULL;
    char wanted[MOST_SETTINGS];
    if (loaded) memcpy(wanted, loaded, settings->size);
    const weft_status status = r->program->load ? r->program->load(r->world, r->plan->resume)
                                                : weft_load(r->world, r->plan->resume, NULL);
    if (status == WEFT_NOT_FOUND)
        warn_once("%s seems to be another program's: resume it with the one that wrote it",
                  r->plan->resume);
    if (status != WEFT_OK) return false;
    for (const weft_field *field = loaded ? settings->fields : NULL; field && field->name; field++)
        if (memcmp(wanted + field->offset, loaded + field->offset, field->size) != 0) {
            warn_once("%s differs in \"%s\": resume with the options that the run began with",
                      r->plan->resume, field->name);
            return false;
        }
    return true;
}

/* Finds a mistyped folder before the run, rather than after it. */
static bool can_write(const char *path) {
    if (!path) return true;
    struct stat about;
    if (path[strlen(path) - 1] == '/' || (stat(path, &about) == 0 && S_ISDIR(about.st_mode))) {
        warnx("cannot write %s: it is a folder, so add a file's name", path);
        return false;
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    if (access(path, W_OK) == 0 || access(dirname(folder), W_OK) == 0) return true;
    warn("cannot write %s", path);
    return false;
}

static bool create_world(run *r) {
    const weft_world_desc desc = {.name = r->program->name,
                                  .seed = r->plan->seed,
                                  .threads = (unsigned)r->plan->threads,
                                  .log = log_message,
                                  .log_context = r};
    r->world = r->program->create ? r->program->create(&desc) : ranks_create_world(&desc);
    return r->world &&
           (r->program->create || r->program->set_up(r->world, (unsigned)r->plan->regions));
}

static bool open_csv(run *r, uint64_t first_frame) {
    r->csv = csv_open(r->program, r->plan->csv, first_frame);
    if (!r->csv) warn("cannot write %s", r->plan->csv);
    return r->csv != NULL;
}

static bool prepare(run *r) {
    const run_plan *plan = r->plan;
    if (!ranks_all(!r->is_first || (can_write(plan->picture) && can_write(plan->checkpoint) &&
                                    can_write(plan->export))))
        return false;
    if (!create_world(r) || (plan->resume && !resume(r))) return false;
    const uint64_t first_frame = weft_world_stats(r->world).frames;
    if (plan->csv && !ranks_all(!r->is_first || open_csv(r, first_frame))) return false;
    take_sample(r);
    return !r->failed;
}

static bool finish(run *r) {
    const run_plan *plan = r->plan;
    bool written = !plan->checkpoint || save(r);
    if (!plan->csv || !is_sampled(r)) measure(r);
    if (plan->export && !(is_series(plan->export) && is_sampled(r))) written &= export_units(r);
    r->result->hash = weft_world_hash(r->world);
    r->result->threads = weft_pool_threads(weft_world_pool(r->world));
    if (plan->picture) written &= picture_save(r->program, r->world, plan->pixels, plan->picture);
    if (plan->prints_picture) written &= picture_print(r->program, r->world, 8);
    return written && !r->failed;
}

bool run_example(const example *program, const run_plan *plan, run_result *result) {
    run r = {.program = program,
             .plan = plan,
             .result = result,
             .is_first = ranks_is_first(),
             .shows_progress = ranks_count() == 1 && isatty(STDERR_FILENO)};
    *result = (run_result){0};
    bool good = prepare(&r);
    if (good) play(&r);
    good = good && !r.failed && finish(&r);
    if (r.csv && (ferror(r.csv) | fclose(r.csv))) {
        warn("cannot write %s", plan->csv);
        good = false;
    }
    weft_world_destroy(r.world);
    return good;
}

#include "measure/race.h"

#include "measure/machine.h"
#include "measure/probe.h"
#include "support.h"

#include <weft/weft.h>

#include <math.h>
#include <stdlib.h>

enum { CHECKED_ROUNDS = 3, ROUNDS_WANTED = 20 };
enum { FEWEST_UNITS_WEIGHED = 10000 }; /* with fewer, bytes a unit are mostly fixed costs */
enum { CHECKED_FRAMES = 40 };          /* of a whole simulation that is not timed */

/* Every runner is always given the same number of frames, or the checksums could not agree. */
struct field {
    const struct race *race;
    struct outcome *outcome;
    struct runner *runners; /* one for each of the outcome's results */
    size_t runs, rounds;    /* how many runs there will be, and how many rounds there have been */
    size_t frames;          /* of a turn. 0: not chosen yet */
    struct samples (*frame_times)[SCENERY_FRAMES]; /* in `scenery`: each runner's, in each run */
};

static void tell(const struct race *race, const char *step, double done) {
    if (race->progress) race->progress(step, done, race->context);
}

static void add_runner(struct field *field, enum contestant contestant, struct entry entry,
                       unsigned threads) {
    const size_t index = field->outcome->count++;
    field->outcome->results[index] = result_blank(contestant, threads);
    field->runners[index] = (struct runner){
        .setup = {.scene = field->race->scene, .units = field->race->units, .threads = threads},
        .entry = entry,
        .result = &field->outcome->results[index]};
}

static void add_runners(struct field *field) {
    const struct race *race = field->race;
    const struct scene *scene = race->scene;
    if (scene->slow && race->by_default) {
        add_runner(field, WEFT, race->adapters[WEFT].entry_for(scene), race->cpus > 1 ? 2 : 1);
        return;
    }
    const bool crowd =
        race->by_default && (scene_steps_kernels(scene) || scene->kind == SCENE_LOOP);
    const unsigned entered = BIT(WEFT) | (scene->peers & ~race->left_out);
    for (enum contestant contestant = 0; contestant < CONTESTANT_COUNT; contestant++) {
        enter *entry_for = race->adapters[contestant].entry_for;
        if (!entry_for || !(entered & BIT(contestant))) continue;
        const struct entry entry = entry_for(scene);
        const bool alone = entry.one_thread || scene->serial;
        for (size_t i = 0; i < (alone ? 1 : race->thread_counts); i++)
            add_runner(field, contestant, entry, alone ? 1 : race->threads[i]);
        if (contestant == WEFT && crowd) add_runner(field, WEFT, entry, CROWDING * race->cpus);
    }
}

/* Better a message now than the kernel's out-of-memory killer later. */
static void check_memory(const struct field *field) {
    const double bytes_a_unit = scene_module_bytes(field->race->scene) + 32;
    const double needed = bytes_a_unit * (double)(field->race->units * field->outcome->count);
    if (needed > (double)machine_memory_bytes())
        fail("%s needs about %.0f GB for its %zu worlds: ask for fewer --units or --threads",
             field->race->scene->name, needed / 1e9, field->outcome->count);
}

static void start_runner(struct runner *runner, size_t warm_up) {
    const double heap_before = (double)machine_heap_bytes();
    runner->state = runner->entry.create(&runner->setup);
    if (warm_up) runner_play(runner, warm_up);
    runner->result->bytes =
        ((double)machine_heap_bytes() - heap_before) / (double)runner->setup.units;
}

/* A different runner goes first in each round. Returns the seconds spent outside of waits. */
static double play_round(struct field *field, size_t frames, bool recorded) {
    const size_t count = field->outcome->count;
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        struct runner *runner = &field->runners[(i + field->rounds) % count];
        runner_lead_in(runner, frames);
        const double start = machine_now();
        const double frame_seconds = runner_play(runner, frames);
        seconds += machine_now() - start;
        if (recorded) samples_add(&runner->turns, frame_seconds);
    }
    field->rounds += recorded;
    return seconds;
}

static size_t choose_frames_a_turn(struct field *field) {
    if (field->race->seconds == 0) return CYCLE / 2;
    if (field->race->scene->period) return field->race->scene->period;
    const double wanted = field->race->seconds / ROUNDS_WANTED;
    size_t frames = 1;
    for (double seconds; (seconds = play_round(field, frames, false)) < wanted / 2;)
        frames = (size_t)((double)frames * fmin(wanted / seconds, 30));
    return frames;
}

static void inspect_world(const struct race *race, const struct runner *runner, size_t frames) {
    const weft_stats stats = weft_world_stats(runner->entry.world(runner->state));
    /* A twin has no units for its links, so there both count the particles. */
    const size_t units = race->scene->kind == SCENE_SIMULATION ? race->units : stats.units;
    runner->result->bytes = (double)stats.bytes / (double)units;
    const bool steps = scene_steps_kernels(race->scene) || scene_is_example(race->scene);
    if (steps && race->seconds > 0) probe_trace(runner, frames);
}

/* Only the last run is checked and traced. */
static void end_run(const struct field *field, const struct runner *runner, double seconds) {
    const struct race *race = field->race;
    struct result *result = runner->result;
    samples_add(&result->runs, seconds);
    result->seconds = samples_median(&result->runs);
    if (result->runs.count == field->runs) {
        if (runner->entry.checksum) result->checksum = runner->entry.checksum(runner->state);
        if (runner->entry.measure) runner->entry.measure(runner->state, result->readings);
        if (runner->entry.world) inspect_world(race, runner, field->frames);
    }
    if (race->scene->kind == SCENE_DESTROY || race->scene->kind == SCENE_FELLING ||
        race->units < FEWEST_UNITS_WEIGHED)
        result->bytes = NAN;
    runner->entry.destroy(runner->state);
}

static void run_in_rounds(struct field *field) {
    const struct race *race = field->race;
    struct runner *const end = field->runners + field->outcome->count;
    for (struct runner *runner = field->runners; runner < end; runner++) {
        runner->turns.count = 0;
        start_runner(runner, scene_warm_up(race->scene));
    }
    if (!field->frames) field->frames = choose_frames_a_turn(field);
    const double deadline = machine_now() + race->seconds / (double)field->runs;
    const size_t fewest = race->seconds > 0 ? 1 : CHECKED_ROUNDS;
    for (size_t i = 0; i < fewest || (i < MAX_SAMPLES && machine_now() < deadline); i++)
        play_round(field, field->frames, true);
    for (struct runner *runner = field->runners; runner < end; runner++)
        end_run(field, runner, samples_median(&runner->turns));
}

/* The frames of a whole simulation differ, so each runner goes through the same ones, alone. */
static void run_simulation(struct field *field, struct runner *runner) {
    const struct simulation *simulation = &field->race->scene->simulation;
    const bool timed = field->race->seconds > 0;
    field->frames = simulation->frames / 10;
    start_runner(runner, timed ? simulation->warm_up : 0);
    end_run(field, runner, runner_play(runner, timed ? simulation->frames : CHECKED_FRAMES));
}

/* Each frame counts at its median over the runs, so that a slow spell of the machine does not. */
static void run_scenery(const struct field *field, struct runner *runner) {
    struct samples *times = field->frame_times[runner - field->runners];
    double total = 0, fastest = INFINITY, slowest = 0;
    start_runner(runner, scene_warm_up(field->race->scene));
    for (size_t frame = 0; frame < SCENERY_FRAMES; frame++) {
        const double seconds = runner_play(runner, 1);
        total += seconds;
        samples_add(&times[frame], seconds);
        fastest = fmin(fastest, samples_median(&times[frame]));
        slowest = fmax(slowest, samples_median(&times[frame]));
    }
    runner->result->unevenness = slowest / fastest;
    end_run(field, runner, total / SCENERY_FRAMES);
}

static void run_once(struct field *field, size_t run) {
    const enum scene_kind kind = field->race->scene->kind;
    if (kind != SCENE_SIMULATION && kind != SCENE_SCENERY) {
        run_in_rounds(field);
        return;
    }
    for (size_t i = 0; i < field->outcome->count; i++) {
        struct runner *runner = &field->runners[(i + run) % field->outcome->count];
        machine_settle();
        if (kind == SCENE_SIMULATION)
            run_simulation(field, runner);
        else
            run_scenery(field, runner);
    }
}

void race_run(const struct race *race, struct outcome *outcome) {
    *outcome = (struct outcome){.scene = race->scene, .units = race->units};
    struct field field = {race, outcome,
                          allocate(COUNT_OF(outcome->results), sizeof *field.runners),
                          .runs = race->seconds > 0 ? race->runs : 1};
    add_runners(&field);
    check_memory(&field);
    field.frame_times = allocate(outcome->count, sizeof *field.frame_times);
    for (size_t run = 0; run < field.runs; run++) {
        tell(race, "timing", (double)run / (double)field.runs);
        run_once(&field, run);
    }
    if (race->seconds > 0 && scene_steps_kernels(race->scene))
        probe_allocations(&field.runners[outcome_widest(outcome, race->cpus) - outcome->results]);
    free(field.frame_times);
    free(field.runners);
}

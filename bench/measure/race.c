#include "measure/race.h"

#include "measure/machine.h"
#include "measure/probe.h"
#include "support.h"

#include <weft/weft.h>

#include <math.h>
#include <stdlib.h>

enum { FEWEST_ROUNDS = 3, ROUNDS_WANTED = 20 };
enum { FEWEST_UNITS_WEIGHED = 10000 }; /* with fewer, bytes a unit are mostly fixed costs */
enum { CHECKED_FRAMES = 40 };          /* of a whole simulation that is not timed */

/* Every runner is always given the same number of frames, or the checksums could not agree. */
struct field {
    const struct race *race;
    struct outcome *outcome;
    struct runner *runners; /* one for each of the outcome's results */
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
        for (size_t i = 0; i < (entry.one_thread ? 1 : race->thread_counts); i++)
            add_runner(field, contestant, entry, entry.one_thread ? 1 : race->threads[i]);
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
static double play_round(const struct field *field, size_t frames, bool recorded) {
    const size_t count = field->outcome->count;
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        struct runner *runner = &field->runners[(i + field->outcome->rounds) % count];
        runner_lead_in(runner, frames);
        const double start = machine_now();
        const double frame_seconds = runner_play(runner, frames);
        seconds += machine_now() - start;
        if (recorded) samples_add(&runner->samples, frame_seconds);
    }
    field->outcome->rounds += recorded;
    return seconds;
}

/* Its rounds also finish the warm-up. */
static size_t choose_frames_a_turn(const struct field *field) {
    if (field->race->seconds == 0) return CYCLE / 2;
    const double wanted = field->race->seconds / ROUNDS_WANTED;
    size_t frames = 1;
    for (double seconds; (seconds = play_round(field, frames, false)) < wanted / 2;)
        frames = (size_t)((double)frames * fmin(wanted / seconds, 30));
    const size_t period = field->race->scene->period;
    return period ? (frames + period - 1) / period * period : frames;
}

static void play_rounds(const struct field *field, size_t frames) {
    const double start = machine_now(), seconds = field->race->seconds;
    for (size_t round = 0; round < MAX_SAMPLES; round++) {
        const double spent = machine_now() - start;
        if (round >= FEWEST_ROUNDS && spent >= seconds) break;
        const double done = fmin(spent / seconds, (double)round / FEWEST_ROUNDS);
        tell(field->race, "timing", 0.2 + 0.6 * done);
        play_round(field, frames, true);
    }
}

static void finish_runner(const struct race *race, const struct runner *runner, size_t frames) {
    struct result *result = runner->result;
    result->seconds = samples_median(&runner->samples);
    result->spread = samples_spread(&runner->samples);
    if (runner->entry.checksum) result->checksum = runner->entry.checksum(runner->state);
    if (runner->entry.measure) runner->entry.measure(runner->state, result->readings);
    if (runner->entry.world) {
        const weft_stats stats = weft_world_stats(runner->entry.world(runner->state));
        /* A twin has no units for its links, so there both count the particles. */
        const size_t units = race->scene->kind == SCENE_SIMULATION ? race->units : stats.units;
        result->bytes = (double)stats.bytes / (double)units;
        const bool steps = scene_steps_kernels(race->scene) || scene_is_example(race->scene);
        if (steps && race->seconds > 0) probe_trace(runner, frames, race->seconds / 20);
    }
    if (race->scene->kind == SCENE_DESTROY || race->scene->kind == SCENE_FELLING ||
        race->units < FEWEST_UNITS_WEIGHED)
        result->bytes = NAN;
    runner->entry.destroy(runner->state);
}

/* One run of a whole simulation, from its start. Only the last is checked and traced. */
static void run_afresh(const struct race *race, struct runner *runner, bool last) {
    const struct simulation *simulation = &race->scene->simulation;
    const bool timed = race->seconds > 0;
    machine_settle();
    start_runner(runner, timed ? simulation->warm_up : 0);
    samples_add(&runner->samples, runner_play(runner, timed ? simulation->frames : CHECKED_FRAMES));
    runner->result->least = samples_quantile(&runner->samples, 0);
    runner->result->most = samples_quantile(&runner->samples, 1);
    if (last)
        finish_runner(race, runner, simulation->frames / 10);
    else
        runner->entry.destroy(runner->state);
}

static void race_in_runs(const struct field *field) {
    const size_t runs = field->race->seconds > 0 ? field->race->runs : 1;
    const size_t count = field->outcome->count;
    for (size_t run = 0; run < runs; run++)
        for (size_t i = 0; i < count; i++) {
            tell(field->race, "timing", (double)(run * count + i) / (double)(runs * count));
            run_afresh(field->race, &field->runners[(i + run) % count], run + 1 == runs);
        }
    field->outcome->rounds = runs;
}

static void race_in_rounds(const struct field *field) {
    const struct race *race = field->race;
    const struct outcome *outcome = field->outcome;
    tell(race, "warming up", 0);
    for (size_t i = 0; i < outcome->count; i++)
        start_runner(&field->runners[i], scene_warm_up(race->scene));
    const size_t frames = choose_frames_a_turn(field);
    play_rounds(field, frames);

    tell(race, "checking", 0.8);
    for (size_t i = 0; i < outcome->count; i++) finish_runner(race, &field->runners[i], frames);
    const struct runner *widest =
        &field->runners[outcome_widest(outcome, race->cpus) - outcome->results];
    if (race->seconds > 0 && widest->entry.world && scene_steps_kernels(race->scene))
        probe_allocations(widest);
}

void race_run(const struct race *race, struct outcome *outcome) {
    *outcome = (struct outcome){.scene = race->scene, .units = race->units};
    struct field field = {race, outcome,
                          allocate(COUNT_OF(outcome->results), sizeof *field.runners)};
    add_runners(&field);
    check_memory(&field);
    if (race->scene->kind == SCENE_SIMULATION)
        race_in_runs(&field);
    else
        race_in_rounds(&field);
    free(field.runners);
}

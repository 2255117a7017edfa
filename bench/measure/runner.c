#include "measure/runner.h"

#include "measure/machine.h"

static double time_frames(const struct runner *runner, size_t frames) {
    const double start = machine_now();
    for (size_t i = 0; i < frames; i++) runner->entry.frame(runner->state);
    return machine_now() - start;
}

double runner_play(const struct runner *runner, size_t frames) {
    if (!runner->entry.prepare) return time_frames(runner, frames) / (double)frames;
    double seconds = 0;
    for (size_t i = 0; i < frames; i++) {
        runner->entry.prepare(runner->state);
        seconds += time_frames(runner, 1);
    }
    return seconds / (double)frames;
}

void runner_lead_in(const struct runner *runner, size_t frames) {
    machine_settle();
    const enum scene_kind kind = runner->setup.scene->kind;
    const bool starts_afresh =
        kind == SCENE_CREATE || kind == SCENE_DESTROY || kind == SCENE_FELLING;
    if (!starts_afresh) runner_play(runner, 1 + frames / 8);
}

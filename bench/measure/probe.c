#include "measure/probe.h"

#include "contestants/world.h"
#include "measure/machine.h"
#include "support.h"

#include <stdatomic.h>
#include <stdlib.h>

struct trace_samples {
    struct samples sync_share, serial_share, cost, projected[PROJECTIONS];
};

static void read_trace(const weft_world *world, unsigned threads, struct trace_samples *samples) {
    const weft_frame_times times = weft_trace_times(world);
    samples_add(&samples->sync_share, times.sync_seconds / times.seconds);
    if (threads == 1) return; /* it makes no jobs */
    samples_add(&samples->serial_share,
                times.serial_seconds / (times.serial_seconds + times.parallel_seconds));
    for (size_t i = 0; i < PROJECTIONS; i++)
        samples_add(&samples->projected[i], weft_trace_speedup(world, projected_threads[i]));
}

static double traced_turn(const struct runner *runner, size_t frames,
                          struct trace_samples *samples) {
    weft_world *world = runner->entry.world(runner->state);
    world_require(weft_trace_start(world) == WEFT_OK);
    runner_lead_in(runner, frames);
    const double seconds = runner_play(runner, frames);
    read_trace(world, runner->setup.threads, samples);
    world_require(weft_trace_stop(world) == WEFT_OK);
    return seconds;
}

void probe_trace(const struct runner *runner, size_t frames, double seconds) {
    enum { FEWEST_PAIRS = 3 };
    const bool frames_are_alike = !scene_is_example(runner->setup.scene);
    const double deadline = machine_now() + seconds;
    struct trace_samples samples = {0};
    do {
        const double traced = traced_turn(runner, frames, &samples);
        if (!frames_are_alike) break;
        runner_lead_in(runner, frames);
        samples_add(&samples.cost, traced / runner_play(runner, frames) - 1);
    } while (samples.cost.count < FEWEST_PAIRS ||
             (samples.cost.count < MAX_SAMPLES && machine_now() < deadline));

    struct result *result = runner->result;
    result->sync_share = samples_median(&samples.sync_share);
    result->serial_share = samples_median(&samples.serial_share);
    result->trace_cost = samples_median(&samples.cost);
    for (size_t i = 0; i < PROJECTIONS; i++)
        result->projected[i] = samples_median(&samples.projected[i]);
}

static void *allocate_and_count(void *context, size_t size, size_t align) {
    atomic_fetch_add((atomic_size_t *)context, 1);
    return aligned_alloc(align, (size + align - 1) / align * align);
}

static void release(void *context, void *memory, size_t size, size_t align) {
    (void)context, (void)size, (void)align;
    free(memory);
}

void probe_allocations(const struct runner *runner) {
    enum { WARM_FRAMES = 2 * CYCLE, COUNTED_FRAMES = 2 * CYCLE };
    atomic_size_t allocations = 0;
    const weft_allocator counter = {allocate_and_count, release, &allocations};
    struct runner counted = {.setup = runner->setup, .entry = runner->entry};
    counted.setup.allocator = &counter;
    counted.state = counted.entry.create(&counted.setup);

    runner_play(&counted, WARM_FRAMES);
    if (atomic_exchange(&allocations, 0) == 0) fail("Weft did not use the counting allocator");
    runner_play(&counted, COUNTED_FRAMES);
    runner->result->allocations = (double)atomic_load(&allocations) / COUNTED_FRAMES;
    counted.entry.destroy(counted.state);
}

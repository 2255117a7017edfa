#include "measure/probe.h"

#include "contestants/world.h"

#include "support.h"

#include <stdatomic.h>
#include <stdlib.h>

void probe_trace(const struct runner *runner, size_t frames) {
    weft_world *world = runner->entry.world(runner->state);
    world_require(weft_trace_start(world) == WEFT_OK);
    runner_lead_in(runner, frames);
    runner_play(runner, frames);
    const weft_frame_times times = weft_trace_times(world);
    world_require(weft_trace_stop(world) == WEFT_OK);
    runner->result->sync_share = times.sync_seconds / times.seconds;
    if (runner->setup.threads > 1) /* one makes no jobs */
        runner->result->serial_share =
            times.serial_seconds / (times.serial_seconds + times.parallel_seconds);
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

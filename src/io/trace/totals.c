/* Starting a trace, and the totals that it gives. */
#include "jobs/os/clock.h"
#include "world/world.h"

#include <weft/trace.h>

weft_status weft_trace_start(weft_world *world) {
    const weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    struct timeline *timeline = weft__timeline_create(&world->heap, world->workers.threads);
    if (!timeline) return weft__world_report(world);
    weft__timeline_destroy(world->workers.timeline);
    world->workers.timeline = timeline;
    return WEFT_OK;
}

weft_status weft_trace_stop(weft_world *world) {
    const weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    weft__timeline_destroy(world->workers.timeline);
    world->workers.timeline = NULL;
    return WEFT_OK;
}

size_t weft_system_times(const weft_world *world, weft_system_time *out, size_t capacity) {
    if (weft__world_admit_between_frames(world, __func__) != WEFT_OK) return 0;
    for (size_t i = 0; out && i < min_size(capacity, world->systems.all.count); i++) {
        const char *name = world->systems.all.items[i]->desc.name;
        const struct label *label = world->workers.timeline
                                        ? weft__timeline_find_label(world->workers.timeline, name)
                                        : NULL;
        out[i] = (weft_system_time){name, label ? clock_seconds(label->nanoseconds) : 0};
    }
    return world->systems.all.count;
}

static struct timeline_totals totals_of(const weft_world *world, const char *call) {
    return weft__world_admit_between_frames(world, call) == WEFT_OK && world->workers.timeline
               ? world->workers.timeline->totals
               : (struct timeline_totals){0};
}

weft_frame_times weft_trace_times(const weft_world *world) {
    const struct timeline_totals totals = totals_of(world, __func__);
    return (weft_frame_times){totals.frames,
                              clock_seconds(totals.wall),
                              clock_seconds(totals.sync),
                              clock_seconds(totals.wall - totals.shared_wall),
                              clock_seconds(totals.shared_work),
                              clock_seconds(totals.communication)};
}

double weft_trace_speedup(const weft_world *world, unsigned threads) {
    const struct timeline_totals totals = totals_of(world, __func__);
    const uint64_t serial = totals.wall - totals.shared_wall,
                   projected =
                       serial + totals.projected[min_size(log2_floor(threads), PROJECTIONS - 1)];
    return projected ? (double)(serial + totals.shared_work) / (double)projected : 0;
}

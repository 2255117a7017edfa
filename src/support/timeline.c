#include "support/timeline.h"

#include "jobs/ck/atomics.h"
#include "jobs/os/clock.h"

#include <string.h>

enum { INTERVALS = (16 << 20) / sizeof(struct interval), MAX_LABELS = 2 * WEFT_MAX_SYSTEMS };

struct timeline *weft__timeline_create(struct heap *heap, unsigned threads) {
    struct timeline *timeline = weft__heap_allocate(heap, sizeof *timeline);
    if (!timeline) return NULL;
    *timeline = (struct timeline){.heap = heap,
                                  .track_count = threads,
                                  .ring_size = INTERVALS / threads,
                                  .others.text = "(other systems)"};
    timeline->tracks = weft__heap_allocate(heap, threads * sizeof *timeline->tracks);
    timeline->rings = weft__heap_allocate(heap, INTERVALS * sizeof *timeline->rings);
    if (!timeline->tracks || !timeline->rings) {
        weft__timeline_destroy(timeline);
        return NULL;
    }
    for (unsigned thread = 0; thread < threads; thread++)
        timeline->tracks[thread].ring = timeline->rings + thread * timeline->ring_size;
    timeline->origin = weft__clock_now();
    return timeline;
}

static void free_label(struct heap *heap, struct label *label) {
    if (label) weft__heap_release_text(heap, label->text);
    weft__heap_release(heap, label, sizeof *label);
}

void weft__timeline_destroy(struct timeline *timeline) {
    if (!timeline) return;
    struct heap *heap = timeline->heap;
    for (size_t i = 0; i < timeline->labels.capacity; i++)
        free_label(heap, (struct label *)timeline->labels.entries[i].value);
    weft__map_free(heap, &timeline->labels);
    weft__heap_release(heap, timeline->rings, INTERVALS * sizeof *timeline->rings);
    weft__heap_release(heap, timeline->tracks, timeline->track_count * sizeof *timeline->tracks);
    weft__heap_release(heap, timeline, sizeof *timeline);
}

struct label *weft__timeline_find_label(const struct timeline *timeline, const char *text) {
    return weft__map_find_named(&timeline->labels, text, offsetof(struct label, text));
}

struct label *weft__timeline_label(struct timeline *timeline, const char *text) {
    struct label *label = weft__timeline_find_label(timeline, text);
    if (label) return label;
    if (timeline->labels.count == MAX_LABELS) return &timeline->others;

    label = weft__heap_allocate(timeline->heap, sizeof *label);
    if (label) label->text = weft__heap_copy_text(timeline->heap, text);
    if (!label || !label->text || !weft__map_reserve(timeline->heap, &timeline->labels, 1)) {
        free_label(timeline->heap, label);
        return NULL;
    }
    weft__map_insert(&timeline->labels, weft__map_text_key(text), (uintptr_t)label);
    return label;
}

/* The track's latest interval, which is all zeros if it has none yet. */
static struct interval *latest(const struct timeline *timeline, const struct track *track) {
    return &track->ring[(track->written + timeline->ring_size - 1) % timeline->ring_size];
}

uint64_t weft__timeline_mark(struct timeline *timeline, unsigned thread, enum activity activity,
                             const char *name, uint64_t begin) {
    struct track *track = &timeline->tracks[thread];
    const uint64_t now = weft__clock_now();
    struct interval *last = latest(timeline, track);
    if (last->end == begin && last->name == name && last->activity == activity)
        last->end = now;
    else
        track->ring[track->written++ % timeline->ring_size] =
            (struct interval){begin, now, name, activity};
    return now;
}

uint64_t weft__timeline_mark_system(struct timeline *timeline, unsigned thread, struct label *label,
                                    uint64_t begin) {
    const uint64_t now = weft__timeline_mark(timeline, thread, ACTIVITY_SYSTEM, label->text, begin);
    atomic_add_64(&label->nanoseconds, now - begin);
    return now;
}

void weft__timeline_mark_job(struct timeline *timeline, unsigned thread, const char *name,
                             uint64_t begin) {
    struct track *track = &timeline->tracks[thread];
    const uint64_t duration =
        weft__timeline_mark(timeline, thread, ACTIVITY_JOB, name, begin) - begin;
    track->busy += duration;
    track->longest_job = max_size(track->longest_job, duration);
}

void weft__timeline_mark_sync(struct timeline *timeline, uint64_t begin) {
    const uint64_t now = weft__timeline_mark(timeline, 0, ACTIVITY_SYNC, "sync point", begin);
    if (timeline->in_frame) timeline->totals.sync += now - begin;
}

uint64_t weft__timeline_mark_round(struct timeline *timeline, const char *name, uint64_t begin) {
    const uint64_t now = weft__timeline_mark(timeline, 0, ACTIVITY_ROUND, name, begin);
    if (timeline->in_frame) timeline->totals.communication += now - begin;
    return now;
}

void weft__timeline_end_loop(struct timeline *timeline, uint64_t begin) {
    weft__timeline_mark(timeline, 0, ACTIVITY_IDLE, "idle",
                        max_size(latest(timeline, timeline->tracks)->end, begin));
    uint64_t work = 0, longest_job = 0;
    for (unsigned thread = 0; thread < timeline->track_count; thread++) {
        struct track *track = &timeline->tracks[thread];
        work += track->busy;
        longest_job = max_size(longest_job, track->longest_job);
        track->busy = track->longest_job = 0;
    }
    if (!timeline->in_frame) return;
    timeline->totals.shared_wall += weft__clock_now() - begin;
    timeline->totals.shared_work += work;
    for (unsigned i = 0; i < PROJECTIONS; i++)
        timeline->totals.projected[i] += max_size(work >> i, longest_job);
}

uint64_t weft__timeline_begin_frame(struct timeline *timeline) {
    timeline->in_frame = true;
    return weft__clock_now();
}

void weft__timeline_end_frame(struct timeline *timeline, uint64_t begin) {
    timeline->totals.wall +=
        weft__timeline_mark(timeline, 0, ACTIVITY_FRAME, "frame", begin) - begin;
    timeline->totals.frames++;
    timeline->in_frame = false;
}

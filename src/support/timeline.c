#include "support/timeline.h"

#include "jobs/atomics.h"
#include "jobs/clock.h"

#include <string.h>

enum { INTERVALS = (16 << 20) / sizeof(struct interval), MAX_LABELS = 2 * WEFT_MAX_SYSTEMS };

struct timeline *timeline_create(struct heap *heap, unsigned lanes) {
    struct timeline *timeline = heap_allocate(heap, sizeof *timeline);
    if (!timeline) return NULL;
    *timeline = (struct timeline){.heap = heap,
                                  .track_count = lanes,
                                  .ring_size = INTERVALS / lanes,
                                  .others.text = "(other systems)"};
    timeline->tracks = heap_allocate(heap, lanes * sizeof *timeline->tracks);
    timeline->rings = heap_allocate(heap, INTERVALS * sizeof *timeline->rings);
    if (!timeline->tracks || !timeline->rings) {
        timeline_destroy(timeline);
        return NULL;
    }
    for (unsigned lane = 0; lane < lanes; lane++)
        timeline->tracks[lane].ring = timeline->rings + lane * timeline->ring_size;
    timeline->origin = clock_now();
    return timeline;
}

static void free_label(struct heap *heap, struct label *label) {
    if (label) heap_release_text(heap, label->text);
    heap_release(heap, label, sizeof *label);
}

void timeline_destroy(struct timeline *timeline) {
    if (!timeline) return;
    struct heap *heap = timeline->heap;
    for (size_t i = 0; i < timeline->labels.capacity; i++)
        free_label(heap, (struct label *)timeline->labels.entries[i].value);
    map_free(heap, &timeline->labels);
    heap_release(heap, timeline->rings, INTERVALS * sizeof *timeline->rings);
    heap_release(heap, timeline->tracks, timeline->track_count * sizeof *timeline->tracks);
    heap_release(heap, timeline, sizeof *timeline);
}

struct label *timeline_find_label(const struct timeline *timeline, const char *text) {
    return map_find_named(&timeline->labels, text, offsetof(struct label, text));
}

struct label *timeline_label(struct timeline *timeline, const char *text) {
    struct label *label = timeline_find_label(timeline, text);
    if (label) return label;
    if (timeline->labels.count == MAX_LABELS) return &timeline->others;

    label = heap_allocate(timeline->heap, sizeof *label);
    if (label) label->text = heap_copy_text(timeline->heap, text);
    if (!label || !label->text || !map_reserve(timeline->heap, &timeline->labels, 1)) {
        free_label(timeline->heap, label);
        return NULL;
    }
    map_insert(&timeline->labels, map_text_key(text), (uintptr_t)label);
    return label;
}

/* Zeroed, if there is none. */
static struct interval *latest(const struct timeline *timeline, const struct track *track) {
    return &track->ring[(track->written + timeline->ring_size - 1) % timeline->ring_size];
}

uint64_t timeline_mark(struct timeline *timeline, unsigned lane, enum activity activity,
                       const char *name, uint64_t begin) {
    struct track *track = &timeline->tracks[lane];
    const uint64_t now = clock_now();
    struct interval *last = latest(timeline, track);
    if (last->end == begin && last->name == name && last->activity == activity)
        last->end = now;
    else
        track->ring[track->written++ % timeline->ring_size] =
            (struct interval){begin, now, name, activity};
    return now;
}

uint64_t timeline_mark_system(struct timeline *timeline, unsigned lane, struct label *label,
                              uint64_t begin) {
    const uint64_t now = timeline_mark(timeline, lane, ACTIVITY_SYSTEM, label->text, begin);
    ck_pr_add_64(&label->nanoseconds, now - begin);
    return now;
}

void timeline_mark_job(struct timeline *timeline, unsigned lane, const char *name, uint64_t begin) {
    struct track *track = &timeline->tracks[lane];
    const uint64_t duration = timeline_mark(timeline, lane, ACTIVITY_JOB, name, begin) - begin;
    track->busy += duration;
    track->longest_job = max_size(track->longest_job, duration);
}

void timeline_mark_sync(struct timeline *timeline, uint64_t begin) {
    const uint64_t now = timeline_mark(timeline, 0, ACTIVITY_SYNC, "sync point", begin);
    if (timeline->in_frame) timeline->totals.sync += now - begin;
}

void timeline_end_loop(struct timeline *timeline, uint64_t begin) {
    timeline_mark(timeline, 0, ACTIVITY_IDLE, "idle",
                  max_size(latest(timeline, timeline->tracks)->end, begin));
    uint64_t work = 0, longest_job = 0;
    for (unsigned lane = 0; lane < timeline->track_count; lane++) {
        struct track *track = &timeline->tracks[lane];
        work += track->busy;
        longest_job = max_size(longest_job, track->longest_job);
        track->busy = track->longest_job = 0;
    }
    if (!timeline->in_frame) return;
    timeline->totals.shared_wall += clock_now() - begin;
    timeline->totals.shared_work += work;
    for (unsigned i = 0; i < PROJECTIONS; i++)
        timeline->totals.projected[i] += max_size(work >> i, longest_job);
}

uint64_t timeline_begin_frame(struct timeline *timeline) {
    timeline->in_frame = true;
    return clock_now();
}

void timeline_end_frame(struct timeline *timeline, uint64_t begin) {
    timeline->totals.wall += timeline_mark(timeline, 0, ACTIVITY_FRAME, "frame", begin) - begin;
    timeline->totals.frames++;
    timeline->in_frame = false;
}

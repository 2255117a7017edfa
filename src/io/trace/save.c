/* Writing a trace as Chrome trace JSON. */
#include "jobs/os/clock.h"
#include "world/world.h"

#include <weft/trace.h>

enum {
    SHORTEST_IDLE = 1000, /* nanoseconds */
    FIRST_TID = 2         /* the pid is 1, and Perfetto takes a tid of 0 for that too */
};

/* The length of the UTF-8 sequence that `text` begins with, or 0 if it is not valid. */
static size_t sequence_length(const unsigned char *text) {
    const unsigned char lead = text[0];
    if (lead < 0x80) return 1;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    const bool overlong = (lead == 0xe0 && text[1] < 0xa0) || (lead == 0xf0 && text[1] < 0x90);
    const bool no_character = (lead == 0xed && text[1] > 0x9f) || (lead == 0xf4 && text[1] > 0x8f);
    return overlong || no_character ? 0 : length;
}

static void write_string(FILE *file, const char *string) {
    fputc('"', file);
    for (const unsigned char *text = (const unsigned char *)string; *text;) {
        const size_t length =
            *text < ' ' || *text == '"' || *text == '\\' ? 0 : sequence_length(text);
        if (length)
            fwrite(text, 1, length, file);
        else
            fprintf(file, "\\u%04x", *text);
        text += max_size(length, 1);
    }
    fputc('"', file);
}

/* Microseconds, from whole numbers so that no locale changes the point. */
static void write_time(FILE *file, const char *key, uint64_t nanoseconds) {
    fprintf(file, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_interval(FILE *file, const struct timeline *timeline, unsigned thread,
                           struct interval interval) {
    static const char *const categories[] = {
        [ACTIVITY_FRAME] = "frame",        [ACTIVITY_SYNC] = "sync",     [ACTIVITY_JOB] = "job",
        [ACTIVITY_PASS] = "pass",          [ACTIVITY_SYSTEM] = "system", [ACTIVITY_IDLE] = "idle",
        [ACTIVITY_ROUND] = "communication"};
    if (interval.activity == ACTIVITY_IDLE && interval.end - interval.begin < SHORTEST_IDLE) return;
    fprintf(file,
            ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%u,\"cat\":\"%s\",\"name\":", FIRST_TID + thread,
            categories[interval.activity]);
    write_string(file, interval.name);
    write_time(file, "ts", interval.begin - timeline->origin);
    write_time(file, "dur", interval.end - interval.begin);
    fputc('}', file);
}

/* A worker is idle whenever it has no job. */
static void write_track(FILE *file, const struct timeline *timeline, unsigned thread,
                        uint64_t end) {
    const struct track *track = &timeline->tracks[thread];
    fprintf(file,
            ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%u,\"name\":\"thread_name\",\"args\":{\"name\":",
            FIRST_TID + thread);
    if (thread)
        fprintf(file, "\"worker %u\"}}", thread);
    else
        fputs("\"stepping thread\"}}", file);

    const uint64_t lost = track->written - min_size(track->written, timeline->ring_size);
    uint64_t idle_since = lost ? 0 : timeline->origin; /* 0: not known */
    for (uint64_t i = lost; i < track->written; i++) {
        const struct interval interval = track->ring[i % timeline->ring_size];
        write_interval(file, timeline, thread, interval);
        if (thread == 0 || interval.activity != ACTIVITY_JOB) continue;
        if (idle_since)
            write_interval(file, timeline, thread,
                           (struct interval){idle_since, interval.begin, "idle", ACTIVITY_IDLE});
        idle_since = interval.end;
    }
    if (thread && idle_since)
        write_interval(file, timeline, thread,
                       (struct interval){idle_since, end, "idle", ACTIVITY_IDLE});
}

static weft_status write_trace(FILE *file, void *context) {
    const weft_world *world = context;
    const uint64_t end = weft__clock_now();
    fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"tid\":0,\"name\":\"process_name\","
          "\"args\":{\"name\":",
          file);
    write_string(file, *world->name ? world->name : "Weft");
    fputs("}}", file);
    for (unsigned thread = 0; thread < world->workers.threads; thread++)
        write_track(file, world->workers.timeline, thread, end);
    fputs("\n]}\n", file);
    return WEFT_OK;
}

weft_status weft_trace_save(weft_world *world, const char *path) {
    const weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    if (!world->workers.timeline)
        return world_result(
            world, error_set(WEFT_INVALID,
                             "weft_trace_save: no trace is on: call weft_trace_start first"));
    return world_result(world, weft__file_replace(path, write_trace, world));
}

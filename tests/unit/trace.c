/* Seeing a frame: the trace and the times. */
#include "support/files.h"
#include "support/fixture.h"
#include "support/threads.h"

#include <jansson.h>
#include <string.h>

static json_t *document;

static void end_trace_test(void) {
    json_decref(document);
    end_test();
}

TestSuite(trace, .init = begin_test, .fini = end_trace_test);

static json_t *saved_events(void) {
    const char *path = test_path("trace.json");
    check_ok(weft_trace_save(world, path));
    json_decref(document);
    json_error_t error;
    document = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!document) fail_at(HERE, "line %d: %s", error.line, error.text);
    json_t *events = json_object_get(document, "traceEvents");
    check(json_is_array(events));
    return events;
}

static bool has_member(const json_t *event, const char *key, const char *value) {
    const char *text = json_string_value(json_object_get(event, key));
    return text && strcmp(text, value) == 0;
}

/* A NULL name stands for any. */
static size_t count_events(const json_t *events, const char *category, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        count += has_member(event, "cat", category) && (!name || has_member(event, "name", name));
    }
    return count;
}

static void meet_and_command(weft_chunk *chunk) {
    meet(3);
    weft_cmd_set(chunk, chunk->units[0], WEFT_DEFAULT(Red));
}

Test(trace, each_thread_has_a_track_with_passes_systems_sync_points_and_idle_time) {
    spawn_counted(20000);
    add_system(.name = "work", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = meet_and_command);
    check_ok(weft_trace_start(world));
    step(3);
    const json_t *events = saved_events();
    const char *const categories[] = {"pass", "system", "sync", "idle"};
    for (size_t i = 0; i < LENGTH(categories); i++)
        check(count_events(events, categories[i], NULL) > 0);

    unsigned tracks = 0, named = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *name, *phase;
        int pid, tid;
        double start = 0, duration = 0;
        check_eq(json_unpack(json_array_get(events, i), "{ss ss si si s?F s?F}", "name", &name,
                             "ph", &phase, "pid", &pid, "tid", &tid, "ts", &start, "dur",
                             &duration),
                 0);
        check(start >= 0 && duration >= 0 && tid >= 0 && tid < 32);
        check(strcmp(name, "process_name") == 0 || (tid != 0 && tid != pid));
        if (strcmp(name, "work") == 0) tracks |= 1U << tid;
        if (strcmp(name, "thread_name") == 0) named |= 1U << tid;
    }
    check(__builtin_popcount(tracks) == 3 && named == tracks);
}

Test(trace, hostile_names_stay_text_even_after_their_systems_are_gone) {
    const char *const names[] = {"quote\"},{\"", "back\\slash\\", "line\n\t\x01\x7f", "%s%n",
                                 "caf\xc3\xa9 \xf0\x9f\x90\x91"};
    open_world(.name = names[0]);
    check_ok(weft_trace_start(world));
    for (size_t i = 0; i < LENGTH(names); i++) add_system(.name = names[i], .run = do_nothing);
    add_system(.name = "not UTF-8: \xff\xc3 \xed\xa0\x80 \xc0\xaf \xf4\x90\x80\x80 \xe2\x82",
               .run = do_nothing);
    step(1);
    check_ok(weft_system_remove(world, names[0]));
    char passing[] = "passing";
    check_ok(weft_run(world, SYSTEM(.name = passing, .run = do_nothing)));
    passing[0] = '?';
    const json_t *events = saved_events();
    for (size_t i = 0; i < LENGTH(names); i++)
        check_eq(count_events(events, "system", names[i]), 1);
    check_eq(count_events(events, "system", "passing"), 1);
}

Test(trace, it_keeps_the_latest_events_in_bounded_memory) {
    open_world(.threads = 64);
    for (size_t i = 0; i < 20; i++)
        add_system(.name = id_text(i), .run = do_nothing, .serial = true);
    step(1);
    const size_t untraced = stats().bytes;
    check_ok(weft_trace_start(world));
    check_ok(run_once(.run = do_nothing));
    step(1500);
    check_ok(weft_run(world, SYSTEM(.name = "last", .run = do_nothing)));
    check_at_most(stats().bytes - untraced, (16 << 20) + 65536);
    const json_t *events = saved_events();
    check(count_events(events, "system", "once") == 0 &&
          count_events(events, "system", "last") == 1);
    check_ok(weft_trace_stop(world));
    check_at_most(stats().bytes, untraced + 65536);
}

Test(trace, saving_lets_it_go_on_and_starting_begins_afresh) {
    add_system(.name = "work", .run = do_nothing);
    check_ok(weft_trace_start(world));
    for (size_t frames = 0; frames < 3; frames++, step(1))
        check_eq(count_events(saved_events(), "system", "work"), frames);
    check_ok(weft_trace_start(world));
    check_eq(count_events(saved_events(), "system", "work"), 0);
    check_eq(weft_trace_times(world).frames, 0);
}

Test(trace, saving_needs_a_trace_and_a_path_that_works) {
    const char *path = test_path("trace.json"), *missing = test_path("no/such/file");
    check_refused(weft_trace_save(world, path), WEFT_INVALID, "weft_trace_start");
    check_ok(weft_trace_start(world));
    check_refused(weft_trace_save(world, NULL), WEFT_INVALID, "path");
    check_refused(weft_trace_save(world, missing), WEFT_IO, missing);
    fill_disk_at(10);
    check_refused(weft_trace_save(world, path), WEFT_IO, path);
}

static void nap(weft_chunk *chunk) {
    (void)chunk;
    sleep_for(0.001);
}

/* A sleep is never shorter than asked, so the lower bounds hold on any machine. */
Test(trace, it_gives_each_systems_time_and_the_frames_totals) {
    spawn_counted(16);
    add_system(.name = "parallel", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = nap, .grain = 1);
    add_system(.name = "first", .run = nap, .serial = true, .phase = -1);
    add_system(.name = "never", .run = nap, .group = "g", .phase = 1);
    const double start = wall_seconds();
    check_ok(weft_trace_start(world));
    step(3);
    const double elapsed = wall_seconds() - start;

    weft_system_time times[3];
    check_eq(weft_system_times(world, NULL, 0), 3);
    check_eq(weft_system_times(world, times, 3), 3);
    check_text(times[0].name, "first");
    check_text(times[1].name, "parallel");
    check(times[0].seconds >= 0.003 && times[0].seconds <= elapsed);
    check(times[1].seconds >= 0.048 && times[1].seconds <= 3 * elapsed && times[2].seconds == 0);

    const weft_frame_times total = weft_trace_times(world);
    check(total.frames == 3 && total.seconds <= elapsed && total.sync_seconds < total.seconds);
    check(total.serial_seconds >= 0.003 && total.serial_seconds < total.seconds);
    check(total.parallel_seconds >= 0.048 && total.parallel_seconds <= 3 * elapsed);
    check_near(weft_trace_speedup(world, 1), 1, 1e-9);
    check(weft_trace_speedup(world, 2) > 1 && weft_trace_speedup(world, 2) <= 2);
    check(weft_trace_speedup(world, 3) == weft_trace_speedup(world, 2));
    check_at_most(weft_trace_speedup(world, 64), 1 + total.parallel_seconds / 0.003);
}

Test(trace, a_thousand_small_tables_share_jobs) {
    open_world(.threads = 2);
    for (size_t i = 0; i < 1000; i++)
        weft_spawn_many(world, 3, WEFT_DEFAULT(Count), {numbered_module(i, 0), NULL});
    weft_spawn_many(world, 50000, WEFT_DEFAULT(Count));
    add_system(.name = "tick", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = increment_counts);
    check_ok(weft_trace_start(world));
    step(1);
    const size_t jobs = count_events(saved_events(), "pass", NULL);
    check(jobs >= 2 && jobs < 1000);
}

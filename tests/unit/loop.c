/* The fixed-step loop, on a clock that the tests control. */
#include "support/fixture.h"
#include "support/threads.h"

#include <math.h>
#include <signal.h>

WORLD_SUITE(loop);

static struct {
    double now;
    double frame_cost;  /* what each frame adds to `now` */
    double oversleep;   /* how late each sleep ends */
    double longest_nap; /* not 0: a sleep ends early, after this long */
    unsigned sleeps;
    double starts[2000]; /* of each frame */
} timer;

static double read_timer(void *context) {
    check(context == &timer);
    return timer.now;
}

static void sleep_on_timer(double deadline, void *context) {
    check(context == &timer);
    timer.sleeps++;
    if (timer.longest_nap > 0) deadline = fmin(deadline, timer.now + timer.longest_nap);
    timer.now = fmax(timer.now, deadline + timer.oversleep);
}

static void take_time(weft_chunk *chunk) {
    check(chunk->dt == weft_world_dt(world));
    timer.starts[chunk->frame] = timer.now;
    timer.now += timer.frame_cost;
}

static void open_timed_world(double dt) {
    open_world(.dt = dt);
    add_system(.name = "work", .run = take_time, .serial = true);
    timer.now = 5000;
}

#define play(...) \
    weft_play(world, &(weft_play_desc){.clock = {read_timer, sleep_on_timer, &timer}, __VA_ARGS__})

static double start_of(size_t frame) {
    return timer.starts[frame] - timer.starts[0];
}

Test(loop, play_ticks_every_unit_in_every_frame) {
    const weft_unit first = spawn_counted(5000);
    add_system(.name = "tick", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = increment_counts);
    check_ok(play(.frames = 7));
    check_ok(play(.frames = 3));
    check_eq(stats().frames, 10);
    for (size_t i = 0; i < 5000; i++) check_eq(value_of(first + i, Count), i + 10);
}

Test(loop, late_wake_ups_and_work_do_not_add_up_to_drift) {
    open_timed_world(0.016);
    timer.frame_cost = 0.005;
    timer.oversleep = 0.003;
    check_ok(play(.frames = 2000));
    for (size_t i = 1; i < 2000; i++) check_near(start_of(i), 0.016 * (double)i + 0.003, 1e-6);
    check_eq(stats().frames_dropped, 0);
}

Test(loop, an_early_wake_up_runs_no_early_frame) {
    open_timed_world(1);
    timer.longest_nap = 0.3;
    check_ok(play(.frames = 5));
    check_near(start_of(4), 4, 1e-6);
}

Test(loop, speed_changes_the_pace_and_not_dt) {
    open_timed_world(1);
    check_ok(play(.frames = 9, .speed = 4));
    check_near(start_of(8), 2, 1e-6);
    check(stats().time == 9);
}

Test(loop, an_unpaced_loop_never_sleeps_or_drops) {
    open_timed_world(1);
    check_ok(play(.frames = 10, .unpaced = true));
    timer.frame_cost = 100;
    check_ok(play(.frames = 10, .unpaced = true));
    check(timer.sleeps == 0 && stats().frames == 20 && stats().frames_dropped == 0);
}

static void stall_once(weft_world *own, void *context) {
    if (weft_world_stats(own).frames == 1) timer.now += *(const double *)context;
}

Test(loop, a_short_stall_is_made_up) {
    open_timed_world(1);
    check_ok(play(.frames = 8, .after_frame = stall_once, .context = &(double){4.5}));
    check_near(start_of(4), 4.5, 1e-6);
    check_near(start_of(7), 7, 1e-6);
    check_eq(stats().frames_dropped, 0);
}

Test(loop, after_an_hours_stall_catch_up_is_capped_and_the_rest_is_counted) {
    for (unsigned cap = 0; cap <= 3; cap += 3) {
        const unsigned burst = cap ? cap : 8;
        open_timed_world(1);
        check_ok(play(.frames = 20, .max_catch_up = cap, .after_frame = stall_once,
                      .context = &(double){3600.5}));
        check_near(start_of(burst), 3600.5, 1e-6);
        check_near(start_of(burst + 1), 3601, 1e-6);
        check_eq(stats().frames_dropped, 3600 - burst);
    }
}

Test(loop, when_every_frame_takes_two_periods_the_lag_stays_bounded) {
    open_timed_world(1);
    timer.frame_cost = 2;
    check_ok(play(.frames = 1000));
    check_near(stats().frames_dropped, 1000, 20);
    check(stats().time == 1000);
}

static void stop_at_three(weft_world *own, void *context) {
    check(context == &timer && weft_spawn(own, WEFT_DEFAULT(Red)));
    if (weft_world_stats(own).frames == 3) weft_stop(own);
}

Test(loop, after_frame_makes_immediate_calls_and_may_stop_the_loop) {
    open_timed_world(1);
    check_ok(play(.after_frame = stop_at_three, .context = &timer));
    check(stats().frames == 3 && stats().units == 3);
    check_ok(play(.frames = 2));
    check_eq(stats().frames, 5);
}

Test(loop, a_stop_before_play_ends_only_the_next_one) {
    open_timed_world(1);
    weft_stop(world);
    step(1);
    check_ok(weft_play(world, NULL));
    check_eq(stats().frames, 1);
    check_ok(play(.frames = 2));
    check_eq(stats().frames, 3);
}

static void stop_the_world(int number) {
    (void)number;
    weft_stop(world);
}

static void raise_signal(weft_chunk *chunk) {
    if (chunk->frame == 2) raise(SIGUSR1);
}

Test(loop, a_signal_handler_stops_the_loop_after_the_running_frame) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stop_the_world}, NULL);
    add_system(.name = "raise", .run = raise_signal, .serial = true);
    add_system(.name = "rest", .run = note_context, .context = "rest", .phase = 1);
    check_ok(play(.frames = 0));
    check_trail("rest rest rest");
}

static void meet_the_stopper(weft_world *own, void *context) {
    (void)own, (void)context;
    meet(2);
}

static void play_or_stop(size_t index) {
    if (index == 0) {
        check_ok(weft_play(world, &(weft_play_desc){.after_frame = meet_the_stopper}));
    } else {
        meet(2);
        sleep_for(0.02);
        weft_stop(world);
    }
}

Test(loop, another_thread_stops_a_loop_that_is_asleep_for_an_hour) {
    open_world(.dt = 3600);
    spawn_counted(1);
    on_threads(2, play_or_stop);
    check_eq(stats().frames, 1);
}

Test(loop, there_must_be_something_to_play) {
    add_system(.name = "tick", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = increment_counts);
    add_system(.name = "grouped", .run = do_nothing, .group = "g");
    add_system(.name = "unitless", .run = do_nothing);
    check_ok(play(.frames = 1));
    check_ok(weft_system_enable(world, "unitless", false));
    check_refused(play(.frames = 1), WEFT_EMPTY, "No units in the scene");
    const weft_unit unit = weft_unit_create(world, "bare");
    check_refused(play(.frames = 1), WEFT_EMPTY, "No units in the scene have modules");
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Red)));
    add_system(.name = "end", .node = WEFT_NODE(WEFT_WITH(Red)), .run = destroy_rows);
    check_ok(play(.frames = 3)); /* it is checked on entry only */
}

static void fail_in_frame_two(weft_chunk *chunk) {
    if (chunk->frame == 2) fail_on_purpose(chunk);
}

Test(loop, a_failed_frame_ends_play_and_advance) {
    add_system(.name = "flaky", .run = fail_in_frame_two);
    check_fails(play(.frames = 10), WEFT_FAILED, "flaky");
    check_fails(weft_advance(world, 0.1, 0, NULL), WEFT_FAILED, "flaky");
    check(stats().frames == 2 && heard.count == 2);
}

Test(loop, advance_banks_time_and_gives_the_part_left) {
    open_timed_world(1);
    double alpha;
    check_ok(weft_advance(world, 0.75, 0, &alpha));
    check(stats().frames == 0 && alpha == 0.75);
    check_ok(weft_advance(world, 2.5, 0, &alpha));
    check(stats().frames == 3 && alpha == 0.25);
    check_ok(weft_advance(world, 0, 0, &alpha));
    check(stats().frames == 3 && alpha == 0.25);
}

Test(loop, advancing_by_dt_runs_one_frame_each_time) {
    const double steps[] = {0.016, 1.0 / 60, 0.1, 1e-12, 86400};
    for (size_t i = 0; i < LENGTH(steps); i++) {
        open_world(.dt = steps[i], .threads = 1);
        for (size_t frame = 1; frame <= 1000; frame++) {
            check_ok(weft_advance(world, steps[i], 0, NULL));
            check_eq(stats().frames, frame);
        }
    }
}

Test(loop, advance_caps_an_hour_that_arrives_at_once) {
    open_timed_world(0.016);
    double alpha;
    check_ok(weft_advance(world, 3600.008, 0, &alpha));
    check(stats().frames == 8 && stats().frames_dropped == 225000 - 8);
    check_near(alpha, 0.5, 1e-6);
    check_ok(weft_advance(world, 0.16, 3, NULL));
    check(stats().frames == 11 && stats().frames_dropped == 225000 - 8 + 7);
    check_ok(weft_advance(world, 1e300, 1, &alpha));
    check(stats().frames == 12 && alpha >= 0 && alpha < 1 && stats().frames_dropped > 225000);
}

Test(loop, thirty_days_of_uneven_times_give_an_exact_frame_count) {
    open_world(.dt = 0.016, .threads = 1);
    const uint64_t month = UINT64_C(30) * 86400 * 1000000 + 8000; /* microseconds */
    weft_rng rng = weft_rng_seeded(3, 0);
    double alpha = 0;
    for (uint64_t left = month, elapsed; left; left -= elapsed) {
        elapsed = weft_rng_below(&rng, 50000000);
        if (elapsed > left) elapsed = left;
        check_ok(weft_advance(world, (double)elapsed / 1e6, 1, &alpha));
    }
    check_eq(stats().frames + stats().frames_dropped, month / 16000);
    check_near(alpha, 0.5, 1e-4);
}

Test(loop, negative_and_non_finite_times_are_refused) {
    open_timed_world(1);
    check_ok(weft_advance(world, 0.5, 0, NULL));
    const double times[] = {-0.001, NAN, INFINITY};
    for (size_t i = 0; i < LENGTH(times); i++) {
        check_refused(weft_advance(world, times[i], 0, NULL), WEFT_INVALID, "elapsed");
        check_refused(play(.frames = 1, .speed = times[i]), WEFT_INVALID, "speed");
    }
    check_refused(weft_play(world, &(weft_play_desc){.frames = 1, .clock.now = read_timer}),
                  WEFT_INVALID, "sleep_until");
    check_ok(weft_advance(world, 0.5, 0, NULL));
    check_eq(stats().frames, 1);
}

/* The fixed-step loop. */
#include "jobs/os/clock.h"
#include "world/world.h"

#include <weft/loop.h>

#include <math.h>

enum { DEFAULT_CATCH_UP = 8 };

/* Of a frame. Times that add up to a whole frame in decimal then do so in binary too. */
#define ROUNDING_SLACK 1e-9
/* Seconds: how long a weft_stop from another thread may go unseen. */
#define LONGEST_SLEEP 0.05

struct pacer {
    weft_clock clock;
    double speed, origin, period;
    double periods; /* since the origin, that were played or dropped */
    unsigned max_catch_up;
    unsigned back_to_back; /* frames since the last sleep */
};

static weft_status begin_frame(weft_world *world) {
    if (ranks_are_many(&world->ranks) && !world->store.regions)
        return error_set(WEFT_INVALID,
                         "a world on %u ranks needs regions to share among them: call "
                         "weft_space_set with .regions",
                         world->ranks.count);
    for (const struct attachment *attachment = world->attachments.items;
         attachment < array_end(&world->attachments); attachment++) {
        const weft_status status = attachment->kind->begin_frame
                                       ? attachment->kind->begin_frame(world, attachment->state)
                                       : WEFT_OK;
        if (status != WEFT_OK) return error_set(status, "out of memory as a frame began");
    }
    return store_is_shared(&world->store) ? weft__balance_ranks(world) : WEFT_OK;
}

/* With how long this rank has worked on it, as against waited. */
static weft_status step_timed(weft_world *world) {
    const uint64_t begin = weft__clock_now() - world->ranks.waited;
    const weft_status status = weft__runner_step(&world->runner);
    weft__balance_note(world, weft__clock_now() - world->ranks.waited - begin);
    return status;
}

static weft_status step(weft_world *world) {
    weft__world_announce_run(world, "weft_step", NULL);
    if (begin_frame(world) != WEFT_OK) return world_conclude(world, weft__world_report(world));
    const double dt = world->runner.now.dt;
    const weft_status status =
        store_is_shared(&world->store) ? step_timed(world) : weft__runner_step(&world->runner);
    if (world->runner.now.dt != dt) world->banked *= dt / world->runner.now.dt;
    return status;
}

weft_status weft_step(weft_world *world) {
    const weft_status status = weft__world_admit_between_frames(world, __func__);
    return status == WEFT_OK ? step(world) : status;
}

weft_status weft_world_set_dt(weft_world *world, double dt) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!isfinite(dt) || dt <= 0)
        return world_result(
            world, error_set(WEFT_INVALID,
                             "weft_world_set_dt: dt is %g: give a positive number of seconds", dt));
    const double before = world->runner.now.dt;
    weft__runner_set_dt(&world->runner, dt);
    world->banked *= before / world->runner.now.dt;
    return WEFT_OK;
}

weft_status weft_world_set_seed(weft_world *world, uint64_t seed) {
    const weft_status status = world_admit(world, __func__);
    if (status == WEFT_OK) world->runner.seed = seed;
    return status;
}

static void drop_frames(weft_world *world, double frames) {
    const uint64_t room = UINT64_MAX - world->frames_dropped;
    world->frames_dropped += frames < 0x1p63 ? min_size((uint64_t)frames, room) : room;
}

weft_status weft_advance(weft_world *world, double elapsed, unsigned max_frames, double *alpha) {
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    const double frames = elapsed / world->runner.now.dt;
    if (!(frames >= 0) || isinf(frames))
        return world_result(world, error_set(WEFT_INVALID,
                                             "weft_advance: elapsed is %g: give the seconds since "
                                             "the last call, finite and not negative",
                                             elapsed));

    world->banked += frames;
    for (unsigned left = max_frames ? max_frames : DEFAULT_CATCH_UP;
         left && status == WEFT_OK && world->banked + ROUNDING_SLACK >= 1; left--) {
        world->banked -= 1;
        status = step(world);
    }
    /* Only a part of a frame stays banked, so rounding errors do not grow with time. */
    const double dropped = fmax(floor(world->banked + ROUNDING_SLACK), 0);
    drop_frames(world, dropped);
    world->banked = isinf(dropped) ? 0 : world->banked - dropped;
    if (alpha) *alpha = fmax(world->banked, 0);
    return status;
}

static double system_now(void *context) {
    (void)context;
    return clock_seconds(weft__clock_now());
}

static void system_sleep_until(double deadline, void *context) {
    const double wake = fmin(deadline, system_now(context) + LONGEST_SLEEP);
    weft__clock_sleep_until((uint64_t)ceil(wake * (double)NANOSECONDS_A_SECOND));
}

static bool has_units_with_modules(const struct store *store) {
    const struct table_list *list = store_occupied(store);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        if (table->column_count > (size_t)(table->state != NULL) + (table->region != NO_REGION))
            return true;
    }
    return false;
}

/* Whether any rank says yes, or they cannot agree. */
static bool on_any_rank(const weft_world *world, bool yes) {
    if (ranks_are_many(&world->ranks)) ranks_any(world->store.ranks, "weft_play", &yes);
    return yes || world->ranks.failure != WEFT_OK;
}

static weft_status check_scene(const weft_world *world) {
    for (size_t i = 0; i < world->systems.all.count; i++) {
        const struct system *system = world->systems.all.items[i];
        if (system->enabled && !system->desc.group && !system->family &&
            !(system->callback.uses.accesses & HAS_ENDS))
            return WEFT_OK;
    }
    if (!weft_world_stats(world).units) return error_set(WEFT_EMPTY, "No units in the scene");
    return on_any_rank(world, has_units_with_modules(&world->store))
               ? WEFT_OK
               : error_set(WEFT_EMPTY, "No units in the scene have modules");
}

static weft_status check_play(const weft_world *world, const weft_play_desc *desc) {
    if (world->playing)
        return error_set(
            WEFT_BUSY,
            "weft_play is not allowed while the world is played: return from after_frame first");
    if (!(desc->speed >= 0) || isinf(desc->speed))
        return error_set(WEFT_INVALID,
                         "weft_play: speed is %g: give a positive number, or 0 for real time",
                         desc->speed);
    if (!desc->clock.now != !desc->clock.sleep_until)
        return error_set(
            WEFT_INVALID,
            "weft_play: the clock has only one of now and sleep_until: give both or neither");
    return check_scene(world);
}

static bool is_stopped(const weft_world *world) {
    return atomic_load_32(&world->stop_requested);
}

/* Deadlines count from the origin, so that late wake-ups do not add up. */
static void await_next_frame(weft_world *world, struct pacer *pacer) {
    const weft_clock clock = pacer->clock;
    const double period = world->runner.now.dt / pacer->speed;
    if (period != pacer->period) { /* at first, or after a load */
        pacer->origin += pacer->periods * pacer->period;
        pacer->periods = 0;
        pacer->period = period;
    }
    pacer->periods++;
    const double deadline = pacer->origin + pacer->periods * pacer->period;
    const double late = clock.now(clock.context) - deadline;
    if (late < 0) {
        pacer->back_to_back = 0;
        do clock.sleep_until(deadline, clock.context);
        while (!is_stopped(world) && clock.now(clock.context) < deadline);
    } else if (++pacer->back_to_back >= pacer->max_catch_up) {
        const double missed = floor(late / pacer->period + ROUNDING_SLACK);
        drop_frames(world, missed);
        pacer->periods += missed;
        pacer->back_to_back = 0;
    }
}

static weft_status play(weft_world *world, const weft_play_desc *desc) {
    struct pacer pacer = {
        .clock = desc->clock.now ? desc->clock : (weft_clock){system_now, system_sleep_until, NULL},
        .speed = desc->speed > 0 ? desc->speed : 1,
        .max_catch_up = desc->max_catch_up ? desc->max_catch_up : DEFAULT_CATCH_UP};
    pacer.origin = pacer.clock.now(pacer.clock.context);
    for (uint64_t played = 0;
         !on_any_rank(world, is_stopped(world)) && (!desc->frames || played < desc->frames);
         played++) {
        const weft_status status = step(world);
        if (status != WEFT_OK) return status;
        if (desc->after_frame) desc->after_frame(world, desc->context);
        if (!desc->unpaced && !is_stopped(world)) await_next_frame(world, &pacer);
    }
    return world_conclude(world, WEFT_OK);
}

weft_status weft_play(weft_world *world, const weft_play_desc *desc) {
    const weft_play_desc given = desc ? *desc : (weft_play_desc){0};
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status == WEFT_OK) status = world_result(world, check_play(world, &given));
    if (status != WEFT_OK) return status;
    world->playing = true;
    status = play(world, &given);
    world->playing = false;
    if (is_stopped(world)) atomic_store_32(&world->stop_requested, 0);
    return status;
}

void weft_stop(weft_world *world) {
    if (world) atomic_store_32(&world->stop_requested, 1);
}

#include "schedule/runner.h"

#include "jobs/clock.h"
#include "schedule/wave.h"

struct exclusive {
    const struct system *system;
    char failure[ERROR_CAPACITY]; /* empty: none */
};

/* Tasks that no sync point parts, and their waves. */
struct stretch {
    struct task *begin, *end;
    size_t first_wave, end_wave;
};

static struct store *store_of(const struct runner *runner) {
    return runner->workshop->store;
}

static weft_status report(const struct runner *runner) {
    return log_failure(runner->workshop->log);
}

/* From `begin` to the end of its phase, or to an exclusive system that is due. */
static struct stretch find_stretch(const struct plan *plan, struct task *begin, uint64_t frame) {
    struct stretch stretch = {begin, begin, begin->wave, begin->wave};
    for (; stretch.end < plan->tasks.items + plan->tasks.count; stretch.end++) {
        struct system *system = stretch.end->system;
        if (system->desc.phase != begin->system->desc.phase) break;
        system->due = system->desc.every <= 1 || frame % system->desc.every == 0;
        if (system->manner != MANNER_EXCLUSIVE)
            stretch.end_wave = max_size(stretch.end_wave, stretch.end->wave + 1);
        else if (system->due)
            break;
    }
    return stretch;
}

static bool prepare_stretch(struct runner *runner, const struct plan *plan,
                            const struct stretch *stretch) {
    struct workshop *workshop = runner->workshop;
    for (size_t i = stretch->first_wave; i < stretch->end_wave; i++)
        if (!wave_prepare(&plan->waves.items[i], workshop->store)) return false;
    return page_stock_top_up(&workshop->stock, 2 * (size_t)workshop->lane_count) &&
           map_reserve(workshop->store->heap, &runner->run_counts,
                       (size_t)(stretch->end - stretch->begin));
}

/* Gives each system its order, its random numbers, and the ids that its chunks may spawn. */
static void brief_actors(struct runner *runner, const struct stretch *stretch) {
    size_t spawning_chunks = 0;
    for (const struct task *task = stretch->begin; task < stretch->end; task++) {
        struct system *system = task->system;
        /* A start system with no units may as well be one that the world has not met. */
        if (!system->due || (system->is_start && !system->chunk_count)) continue;
        system->actor.order = (uint32_t)(task - stretch->begin);
        system->actor.stream = stream_key(runner->seed, runner->tick.frame, system->name_key,
                                          map_count_up(&runner->run_counts, system->name_key));
        system->actor.first_spawn = store_of(runner)->next_unit + SPAWN_RUN * spawning_chunks;
        if (system->actor.spawns) spawning_chunks += system->chunk_count;
    }
    /* An odd number of runs, or one busy chunk's ids would crowd into a few buckets. */
    for (const struct task *task = stretch->begin; spawning_chunks && task < stretch->end; task++)
        task->system->actor.spawn_stride = SPAWN_RUN * (spawning_chunks | 1);
}

static struct journal collect_journals(const struct stretch *stretch) {
    struct journal all = {0};
    for (const struct task *task = stretch->begin; task < stretch->end; task++)
        for (size_t job = 0; job < task->system->journals.count; job++) {
            struct journal **journal = &task->system->journals.items[job];
            if (!*journal) continue;
            journal_join(&all, *journal);
            *journal = NULL;
        }
    return all;
}

static weft_status run_stretch(struct runner *runner, const struct plan *plan,
                               const struct stretch *stretch, const struct tick *tick) {
    struct workshop *workshop = runner->workshop;
    if (stretch->first_wave == stretch->end_wave) return WEFT_OK;
    if (!prepare_stretch(runner, plan, stretch)) return report(runner);
    brief_actors(runner, stretch);

    runner->in_callback = true;
    for (size_t i = stretch->first_wave; i < stretch->end_wave; i++)
        wave_run(&plan->waves.items[i], workshop, tick);
    weft_status status = WEFT_OK;
    if (workshop->used) {
        workshop->store->next_unit =
            max_size(workshop->store->next_unit, workshop_last_spawned(workshop) + 1);
        status = observers_settle(runner->observers, collect_journals(stretch));
    }
    runner->in_callback = false;
    return status;
}

void runner_fail(struct runner *runner, const char *message) {
    struct exclusive *exclusive = runner->exclusive;
    error_format(WEFT_FAILED, "system " NAME ": %s", exclusive->system->desc.name, message);
    if (!*exclusive->failure)
        memcpy(exclusive->failure, weft_last_error(), strlen(weft_last_error()) + 1);
    report(runner);
}

static weft_status run_exclusive(struct runner *runner, const struct system *system) {
    struct timeline *timeline = store_of(runner)->crew->timeline;
    struct label *label = timeline ? timeline_label(timeline, system->desc.name) : NULL;
    if (timeline && !label) return report(runner);
    const uint64_t begin = timeline ? clock_now() : 0;

    struct exclusive exclusive, *outer = runner->exclusive;
    exclusive.system = system;
    *exclusive.failure = '\0';
    runner->exclusive = &exclusive;
    system->desc.exclusive(runner->world, system->desc.context);
    runner->exclusive = outer;

    if (timeline) timeline_mark_system(timeline, 0, label, begin);
    return *exclusive.failure ? error_set(WEFT_FAILED, "%s", exclusive.failure) : WEFT_OK;
}

/* A module type that the world learns during a run brings its start system into the rest of that
 * run, so that results do not depend on whether the type was known before. Drops the tasks before
 * `next`, which ended with the exclusive system `after` or else with the phase of `phase`. */
static bool admit_start_systems(const struct runner *runner, struct group *group, size_t next,
                                uint64_t known, const struct system *after, int phase) {
    struct plan *plan = &group->plan;
    plan->tasks.count -= next;
    memmove(plan->tasks.items, plan->tasks.items + next,
            plan->tasks.count * sizeof *plan->tasks.items);
    group->current = false;
    for (size_t i = 0; i < runner->roster->systems.count; i++) {
        struct system *system = runner->roster->systems.items[i];
        if (!system->is_start || system->number <= known || system->group != group) continue;
        if (after ? system_compare(system, after) < 0 : system->desc.phase <= phase) continue;
        if (!array_make_room(store_of(runner)->heap, &plan->tasks)) return false;
        array_push(&plan->tasks, (struct task){.system = system});
    }
    return plan_arrange(plan, store_of(runner)->heap);
}

static weft_status run_plan(struct runner *runner, struct group *group, const struct tick *tick) {
    const struct plan *plan = &group->plan;
    weft_status status = WEFT_OK;
    for (size_t next = 0; status == WEFT_OK && next < plan->tasks.count;) {
        const uint64_t known = runner->roster->latest_start;
        const struct stretch stretch = find_stretch(plan, plan->tasks.items + next, tick->frame);
        const int phase = stretch.begin->system->desc.phase;
        next = (size_t)(stretch.end - plan->tasks.items);
        const struct system *exclusive =
            next < plan->tasks.count && stretch.end->system->desc.phase == phase
                ? plan->tasks.items[next++].system
                : NULL;

        status = run_stretch(runner, plan, &stretch, tick);
        if (status == WEFT_OK && exclusive) status = run_exclusive(runner, exclusive);
        if (status != WEFT_OK || known == runner->roster->latest_start) continue;
        if (!admit_start_systems(runner, group, next, known, exclusive, phase))
            status = report(runner);
        next = 0;
    }
    return status;
}

static weft_status enter_run(struct runner *runner) {
    if (runner->depth == WEFT_MAX_DEPTH) {
        error_format(WEFT_LIMIT,
                     "system " NAME
                     " starts a run inside %d others, which is the limit: end the recursion",
                     runner->exclusive->system->desc.name, WEFT_MAX_DEPTH);
        return report(runner);
    }
    runner->depth++;
    return WEFT_OK;
}

void runner_release_removed(struct runner *runner) {
    if (runner->depth || !runner->roster->removed) return;
    runner->in_callback = true;
    roster_release_removed(runner->roster);
    runner->in_callback = false;
}

static weft_status leave_run(struct runner *runner, weft_status status) {
    runner->depth--;
    runner_release_removed(runner);
    return status;
}

weft_status runner_run_group(struct runner *runner, struct group *group, double dt) {
    if (!group->current) group->current = roster_plan(runner->roster, group, &group->plan);
    if (!group->current) return report(runner);
    weft_status status = enter_run(runner);
    if (status != WEFT_OK) return status;
    group->running = true;
    status = run_plan(runner, group, &(struct tick){dt, runner->tick.time, runner->tick.frame});
    group->running = false;
    return leave_run(runner, status);
}

/* The plan of one system is always one wave of one pass, so only its details are renewed. */
static bool plan_once(struct runner *runner) {
    struct plan *plan = &runner->once_plan;
    if (!plan->passes.count) {
        if (!array_renew(store_of(runner)->heap, &plan->tasks, 1)) return false;
        plan->tasks.items[0].system = &runner->once;
        return plan_arrange(plan, store_of(runner)->heap);
    }
    struct pass *pass = plan->passes.items;
    pass->manner = runner->once.manner;
    pass->layout = pass->version = plan->waves.items->cost = 0;
    for (size_t manner = 0; manner < MANNERS; manner++)
        plan->waves.items->passes[manner] = pass + (manner > pass->manner);
    return true;
}

static weft_status run_once(struct runner *runner, const weft_system_desc *desc) {
    struct system *system = &runner->once;
    if (system_describe(system, desc, runner->roster->families) != WEFT_OK) return report(runner);
    if (system->manner == MANNER_EXCLUSIVE)
        return run_exclusive(runner,
                             &(struct system){.desc = *desc}); /* it may use `once` itself */
    if (system_reserve_resources(system, &store_of(runner)->types) != WEFT_OK || !plan_once(runner))
        return report(runner);
    system_hold_resources(system, false);
    system->due = true;
    struct task *task = runner->once_plan.tasks.items;
    return run_stretch(runner, &runner->once_plan, &(struct stretch){task, task + 1, 0, 1},
                       &runner->tick);
}

weft_status runner_run_once(struct runner *runner, const weft_system_desc *desc) {
    const weft_status status = enter_run(runner);
    return status == WEFT_OK ? leave_run(runner, run_once(runner, desc)) : status;
}

void runner_set_time(struct runner *runner, uint64_t frame, double dt) {
    runner->tick = (struct tick){.dt = dt, .time = (double)frame * dt, .frame = frame};
}

weft_status runner_step(struct runner *runner) {
    struct timeline *timeline = store_of(runner)->crew->timeline;
    const uint64_t begin = timeline ? timeline_begin_frame(timeline) : 0;
    const weft_status status = runner_run_group(runner, &runner->roster->frame, runner->tick.dt);
    if (timeline) timeline_end_frame(timeline, begin);
    if (status != WEFT_OK) return status;
    runner_set_time(runner, runner->tick.frame + 1, runner->tick.dt);
    map_clear(&runner->run_counts);
    return WEFT_OK;
}

void runner_trim(struct runner *runner) {
    system_trim(&runner->once, store_of(runner)->heap);
    plan_free(&runner->once_plan, store_of(runner)->heap);
}

void runner_free(struct runner *runner) {
    runner_trim(runner);
    map_free(store_of(runner)->heap, &runner->run_counts);
}

#include "schedule/runner.h"

#include "jobs/os/clock.h"
#include "schedule/numbering.h"
#include "schedule/wave.h"
#include "storage/list_space.h"

struct exclusive {
    const struct system *system;
    char failure[ERROR_CAPACITY]; /* empty: none */
};

/* The tasks from one sync point to the next, and their waves. */
struct task_range {
    struct task *begin, *end;
    size_t first_wave, end_wave;
};

static struct store *store_of(const struct runner *runner) {
    return runner->contexts->store;
}

static weft_status report(const struct runner *runner) {
    return weft__log_failure(runner->contexts->log);
}

/* From `begin` to the end of its phase, or to an exclusive system that is due. */
static struct task_range find_tasks(const struct plan *plan, struct task *begin, uint64_t frame) {
    struct task_range tasks = {begin, begin, begin->wave, begin->wave};
    for (; tasks.end < plan->tasks.items + plan->tasks.count; tasks.end++) {
        struct system *system = tasks.end->system;
        if (system->desc.phase != begin->system->desc.phase) break;
        system->due = system->desc.every <= 1 || frame % system->desc.every == 0;
        if (system->mode != RUN_EXCLUSIVE)
            tasks.end_wave = max_size(tasks.end_wave, tasks.end->wave + 1);
        else if (system->due)
            break;
    }
    return tasks;
}

/* For weft_linked. */
static weft_status sort_links(struct links *links, const struct system *system) {
    const struct uses *uses = &system->callback.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++)
        if (use->module->ends && (use->accesses & ACCESS(LOOK_UP)) &&
            weft__links_sort_by_end(links, weft__links_find(links, use->module)) != WEFT_OK)
            return weft_last_status();
    return WEFT_OK;
}

static void touch_written_links(struct links *links, const struct system *system) {
    const struct uses *uses = &system->callback.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++)
        if (use->module->ends && (use->accesses & (WRITES_ROWS | ACCESS(ADD_TO_ENDS))))
            weft__links_touch_type(links, use->module);
}

static weft_status prepare_tasks(struct runner *runner, const struct plan *plan,
                                 const struct task_range *tasks) {
    struct thread_contexts *contexts = runner->contexts;
    struct links *links = runner->sync_point->links;
    if (links->types.count && !weft__links_notice(links)) return WEFT_NO_MEMORY;
    for (size_t i = tasks->first_wave; i < tasks->end_wave; i++)
        if (weft__wave_prepare(&plan->waves.items[i], contexts) != WEFT_OK)
            return weft_last_status();
    for (const struct task *task = tasks->begin; links->types.count && task < tasks->end; task++) {
        if (!task->system->due) continue;
        if (sort_links(links, task->system) != WEFT_OK) return weft_last_status();
        touch_written_links(links, task->system);
    }
    weft__page_pool_top_up(&contexts->pages, 3 * (size_t)contexts->count);
    const size_t count = (size_t)(tasks->end - tasks->begin);
    return weft__map_reserve(contexts->store->heap, &runner->run_counts, count) ? WEFT_OK
                                                                                : WEFT_NO_MEMORY;
}

/* So that no system meets a link whose end is not alive, whatever immediate calls have written. */
static const struct placing everything = {true, true};

static weft_status settle_links(struct runner *runner) {
    return !store_of(runner)->regions && links_are_dirty(runner->sync_point->links)
               ? weft__runner_settle(runner, everything)
               : WEFT_OK;
}

static weft_status settle_regions(struct runner *runner, struct placing wanted) {
    return store_of(runner)->regions ? weft__runner_settle(runner, wanted) : WEFT_OK;
}

static void note_written_positions(const struct store *store, const struct task_range *tasks) {
    for (const struct task *task = tasks->begin; task < tasks->end; task++)
        store->regions->moved |=
            task->system->due && uses_find(&task->system->callback.uses, store->regions->position,
                                           WRITES_ROWS | ACCESS(ADD_TO_ENDS));
}

static weft_status run_tasks(struct runner *runner, const struct plan *plan,
                             const struct task_range *tasks, const struct frame_time *now) {
    struct thread_contexts *contexts = runner->contexts;
    struct store *store = contexts->store;
    if (settle_links(runner) != WEFT_OK) return weft_last_status();
    store_collect_lists(store);
    if (store_agree(store, prepare_tasks(runner, plan, tasks), "run systems") != WEFT_OK)
        return report(runner);
    weft__number_tasks(runner, tasks->begin, tasks->end);
    if (store->regions) note_written_positions(store, tasks);

    *runner->in_callback = true;
    for (size_t i = tasks->first_wave; i < tasks->end_wave; i++)
        weft__wave_run(&plan->waves.items[i], contexts, now);
    weft_status status = WEFT_OK;
    if (sync_point_is_due(runner->sync_point)) {
        if (!store->regions)
            store->next_unit =
                max_size(store->next_unit, weft__contexts_last_spawned(contexts) + 1);
        status = weft__sync_point_run(runner->sync_point, weft__contexts_join_journals(contexts));
    }
    *runner->in_callback = false;
    return status;
}

static weft_status run_phase(struct runner *runner, const struct plan *plan,
                             const struct task_range *tasks, const struct frame_time *now) {
    if (tasks->first_wave == tasks->end_wave) return WEFT_OK;
    const weft_status status = run_tasks(runner, plan, tasks, now);
    return status == WEFT_OK ? settle_regions(runner, everything) : status;
}

void weft__runner_fail(struct runner *runner, const char *message) {
    struct exclusive *exclusive = runner->exclusive;
    ASSERT(exclusive);
    weft__error_format(WEFT_FAILED, "system " NAME ": %s", exclusive->system->desc.name, message);
    if (!*exclusive->failure)
        memcpy(exclusive->failure, weft_last_error(), strlen(weft_last_error()) + 1);
    report(runner);
}

static weft_status run_exclusive(struct runner *runner, const struct system *system) {
    struct timeline *timeline = store_of(runner)->workers->timeline;
    struct label *label = timeline ? weft__timeline_label(timeline, system->desc.name) : NULL;
    /* A rank that has failed must not meet the rounds of the calls that the system makes. */
    if (store_agree(store_of(runner), timeline && !label ? WEFT_NO_MEMORY : WEFT_OK, "exclusive") !=
        WEFT_OK)
        return report(runner);
    const uint64_t begin = timeline ? weft__clock_now() : 0;

    struct exclusive exclusive, *outer = runner->exclusive;
    exclusive.system = system;
    *exclusive.failure = '\0';
    runner->exclusive = &exclusive;
    system->desc.exclusive(runner->contexts->world, system->desc.context);
    runner->exclusive = outer;
    runner->contexts->epoch++;

    if (timeline) weft__timeline_mark_system(timeline, 0, label, begin);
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
    for (size_t i = 0; i < group->members.count; i++) {
        struct system *system = group->members.items[i];
        if (!system->start_of || system->number <= known) continue;
        if (after ? weft__system_compare(system, after) < 0 : system->desc.phase <= phase) continue;
        if (!array_make_room(store_of(runner)->heap, &plan->tasks)) return false;
        array_push(&plan->tasks, (struct task){.system = system});
    }
    return weft__plan_arrange(plan, store_of(runner));
}

static weft_status run_plan(struct runner *runner, struct group *group,
                            const struct frame_time *now) {
    const struct plan *plan = &group->plan;
    weft_status status =
        store_of(runner)->regions ? settle_regions(runner, everything) : settle_links(runner);
    for (size_t next = 0; status == WEFT_OK && next < plan->tasks.count;) {
        const uint64_t known = runner->systems->latest_start;
        const struct task_range tasks = find_tasks(plan, plan->tasks.items + next, now->frame);
        const int phase = tasks.begin->system->desc.phase;
        next = (size_t)(tasks.end - plan->tasks.items);
        const bool ends_at_exclusive =
            next < plan->tasks.count && tasks.end->system->desc.phase == phase;
        const struct system *exclusive = ends_at_exclusive ? tasks.end->system : NULL;
        next += ends_at_exclusive;

        status = run_phase(runner, plan, &tasks, now);
        if (status == WEFT_OK && exclusive) status = run_exclusive(runner, exclusive);
        if (status == WEFT_OK && exclusive) status = settle_regions(runner, everything);
        if (status != WEFT_OK || known == runner->systems->latest_start) continue;
        if (!admit_start_systems(runner, group, next, known, exclusive, phase))
            status = report(runner);
        next = 0;
    }
    return status;
}

static weft_status enter_run(struct runner *runner) {
    if (runner->depth == WEFT_MAX_DEPTH) {
        weft__error_format(WEFT_LIMIT,
                           "system " NAME
                           " starts a run inside %d others, which is the limit: end the recursion",
                           runner->exclusive->system->desc.name, WEFT_MAX_DEPTH);
        return report(runner);
    }
    runner->depth++;
    runner->contexts->epoch++;
    return WEFT_OK;
}

void weft__runner_release_removed(struct runner *runner) {
    if (runner->depth || !runner->systems->removed) return;
    *runner->in_callback = true;
    weft__systems_release_removed(runner->systems);
    *runner->in_callback = false;
}

static weft_status leave_run(struct runner *runner, weft_status status) {
    runner->depth--;
    weft__runner_release_removed(runner);
    return status;
}

weft_status weft__runner_run_group(struct runner *runner, struct group *group, double dt) {
    if (!group->current) group->current = weft__systems_plan(runner->systems, group, &group->plan);
    if (!group->current) return report(runner);
    weft_status status = enter_run(runner);
    if (status != WEFT_OK) return status;
    group->running = true;
    status = run_plan(runner, group, &(struct frame_time){dt, runner->now.time, runner->now.frame});
    group->running = false;
    return leave_run(runner, status);
}

/* The plan of one system is always one wave of one pass, so only its details are renewed. */
static bool plan_once(struct runner *runner) {
    struct plan *plan = &runner->once_plan;
    if (!plan->passes.count) {
        if (!array_renew(store_of(runner)->heap, &plan->tasks, 1)) return false;
        plan->tasks.items[0].system = &runner->once;
        return weft__plan_arrange(plan, store_of(runner));
    }
    struct pass *pass = plan->passes.items;
    pass->mode = runner->once.mode;
    pass->layout = pass->version = plan->waves.items->cost = 0;
    for (size_t mode = 0; mode < RUN_MODES; mode++)
        plan->waves.items->passes[mode] = pass + (mode > pass->mode);
    return true;
}

static weft_status check_measured(const struct system *system) {
    const weft_module *module = system->callback.measured;
    const struct use *use = uses_find(&system->callback.uses, module, ~0U);
    if (!module || (use && (use->accesses & HOLDS_RESOURCE & ~(unsigned)REDUCES) == 0 &&
                    (use->accesses & REDUCES)))
        return WEFT_OK;
    return error_set(WEFT_INVALID,
                     "system " NAME
                     " is to measure %.255s: give it WEFT_REDUCES(%.255s), and no other "
                     "term for that resource",
                     system->desc.name, weft__module_name(module), weft__module_name(module));
}

/* A plain system may be the one that gives dealt units their positions, so they stay until it has
 * run. A measurement moves none, unless it needs whole trees. */
static struct placing placing_before(const struct system *system) {
    const bool looks_around =
        !system->callback.measured && (system->callback.uses.accesses & (ACCESS(NEAR) | HAS_ENDS));
    return (struct placing){looks_around,
                            looks_around || system->desc.parents_first || system->desc.spawns};
}

static weft_status run_once(struct runner *runner, const weft_system_desc *desc,
                            const weft_module *measured, bool only_looks) {
    struct system *system = &runner->once;
    system->driver = NULL;
    system->callback.measured = measured;
    if (weft__system_describe(system, desc, runner->systems->families, runner->contexts->world) !=
            WEFT_OK ||
        check_measured(system) != WEFT_OK)
        return report(runner);
    /* An exclusive system gets a copy, since it may call weft_run and so overwrite `once`. */
    if (system->mode == RUN_EXCLUSIVE)
        return run_exclusive(runner, &(struct system){.desc = *desc});
    if (weft__system_reserve_resources(system, &store_of(runner)->resources) != WEFT_OK ||
        !plan_once(runner))
        return report(runner);
    weft__system_hold_resources(system, false);
    system->due = true;
    struct task *task = runner->once_plan.tasks.items;
    const struct task_range tasks = {task, task + 1, 0, 1};
    if (settle_regions(runner, placing_before(system)) != WEFT_OK) return weft_last_status();
    return (only_looks ? run_tasks : run_phase)(runner, &runner->once_plan, &tasks, &runner->now);
}

weft_status weft__runner_run_once(struct runner *runner, const weft_system_desc *desc,
                                  const weft_module *measured, void *total) {
    weft_status status = enter_run(runner);
    if (status != WEFT_OK) return status;
    status = run_once(runner, desc, measured, measured != NULL);
    if (status == WEFT_OK && measured) {
        const struct callback *callback = &runner->once.callback;
        const struct use *use = uses_find(&callback->uses, measured, REDUCES);
        memcpy(total, callback->shares[use - callback->uses.items].bytes, measured->size);
    }
    return leave_run(runner, status);
}

weft_status weft__runner_look(struct runner *runner, const weft_system_desc *desc) {
    const weft_status status = enter_run(runner);
    return status == WEFT_OK ? leave_run(runner, run_once(runner, desc, NULL, true)) : status;
}

void weft__runner_set_time(struct runner *runner, uint64_t frame, double dt) {
    const struct time_origin origin = runner->origin;
    const double time = origin.time + ((double)(frame - origin.frame) * dt + origin.error);
    runner->now = (struct frame_time){.dt = dt, .time = time, .frame = frame};
}

/* Knuth's two-sum gives what rounding takes from the new origin. */
static void change_dt(struct runner *runner, double dt) {
    struct time_origin *origin = &runner->origin;
    if (dt == runner->now.dt) return;
    const double since =
        (double)(runner->now.frame - origin->frame) * runner->now.dt + origin->error;
    const double time = origin->time + since, part = time - origin->time;
    *origin = (struct time_origin){runner->now.frame, time,
                                   (origin->time - (time - part)) + (since - part)};
    weft__runner_set_time(runner, runner->now.frame, dt);
}

void weft__runner_set_dt(struct runner *runner, double dt) {
    if (runner->next_dt > 0)
        runner->next_dt = dt;
    else
        change_dt(runner, dt);
}

static void end_frame(struct runner *runner) {
    weft__runner_set_time(runner, runner->now.frame + 1, runner->now.dt);
    weft__map_clear_for(store_of(runner)->heap, &runner->run_counts, runner->systems->all.count);
    runner->drawing_walks = 0;
}

static void merge_tallies(void *context, void *earlier, const void *later) {
    (void)context;
    *(struct tally *)earlier = tallies_joined(*(const struct tally *)earlier, later);
}

/* Timed messages and broken cycles are counted outside sync points, so their counts go along. So
 * does the next id, since a rank with no memory may have missed a spawn that all should count. */
enum { SKIPPED = TALLIED - 2, UNMATCHED, NEXT_UNIT = OWN_MAXIMA - 1 };

weft_status weft__runner_conclude(const struct runner *runner, weft_status status,
                                  struct tally *wanted) {
    struct store *store = store_of(runner);
    struct routing *routing = runner->sync_point->routing;
    struct tally own = wanted ? *wanted : (struct tally){{0}, {0}};
    own.sums[SKIPPED] = routing->sync->skipped;
    own.sums[UNMATCHED] = routing->sync->mail.unmatched;
    own.maxima[NEXT_UNIT] = store->next_unit;
    struct tally all = own, spare;
    const weft_status agreed = weft__ranks_conclude(store->ranks, status, &all);
    if (agreed != WEFT_OK) all = own; /* a round that fails gives no tally */
    if (agreed != WEFT_OK && !store->ranks->parted)
        weft__ranks_fold(store->ranks, &all, &spare, sizeof all, merge_tallies, NULL);
    store->next_unit = all.maxima[NEXT_UNIT];
    routing->elsewhere.skipped = all.sums[SKIPPED] - own.sums[SKIPPED];
    routing->elsewhere.unmatched = all.sums[UNMATCHED] - own.sums[UNMATCHED];
    if (wanted) *wanted = all;
    return agreed == WEFT_OK || status != WEFT_OK ? agreed : report(runner);
}

weft_status weft__runner_step(struct runner *runner) {
    struct timeline *timeline = store_of(runner)->workers->timeline;
    const uint64_t begin = timeline ? weft__timeline_begin_frame(timeline) : 0;
    runner->next_dt = runner->now.dt;
    runner->contexts->in_frame = true;
    weft_status status =
        weft__mail_begin_frame(runner->systems->mail, runner->now.frame) == WEFT_OK
            ? weft__runner_run_group(runner, &runner->systems->frame, runner->now.dt)
            : report(runner);
    if (store_of(runner)->regions) status = weft__runner_conclude(runner, status, NULL);
    runner->contexts->in_frame = false;
    if (timeline) weft__timeline_end_frame(timeline, begin);
    if (status == WEFT_OK) end_frame(runner);
    change_dt(runner, runner->next_dt);
    runner->next_dt = 0;
    return status;
}

void weft__runner_trim(struct runner *runner) {
    weft__system_trim(&runner->once, store_of(runner)->heap);
    weft__plan_free(&runner->once_plan, store_of(runner)->heap);
    if (!runner->run_counts.count) weft__map_free(store_of(runner)->heap, &runner->run_counts);
}

void weft__runner_free(struct runner *runner) {
    weft__runner_trim(runner);
    weft__map_free(store_of(runner)->heap, &runner->run_counts);
}

#include "schedule/conflicts.h"

enum conflict { CONFLICT_NONE, CONFLICT_OWN_ROWS, CONFLICT_BARRIER };

/* Of all the tasks so far that use a module in one way, the one in the latest wave. A later task
 * that conflicts with them need wait only for that one. */
struct latest_user {
    unsigned accesses;
    const struct task *task;
};

struct placement {
    struct task *tasks;
    unsigned threads;
    size_t first_wave;         /* since the last sync point */
    const struct task *serial; /* the latest since then */
    ARRAY(struct latest_user) latest_users;
    struct map by_module; /* by module and first wave: 1 + the index of a user */
    struct map writers;   /* by module and wave: 1 + the index of a task that writes its rows */
};

static uint64_t key_of(const weft_module *module, size_t wave) {
    return module_key(module) + wave;
}

/* What `writer` does to a module, against what `other` does. Rows never conflict with resources. */
static enum conflict conflict_of_writer(const struct system *writing, unsigned writer,
                                        unsigned other) {
    const unsigned resource_writes =
        CHANGES_RESOURCE | REDUCES | (system_builds_grid(writing) ? ACCESS(NEAR) : 0);
    if ((writer & resource_writes) && (other & (HOLDS_RESOURCE | ACCESS(NEAR))))
        return CONFLICT_BARRIER;
    if (!(writer & WRITES_ROWS)) return CONFLICT_NONE;
    if (other & ACCESS(LOOK_UP)) return CONFLICT_BARRIER;
    return other & TOUCHES_ROWS ? CONFLICT_OWN_ROWS : CONFLICT_NONE;
}

/* A pass is shared among threads in pieces of its largest chunk. So fusing systems with chunks of
 * different sizes would take parallelism from the finer one. */
static bool run_alike(const struct placement *placement, const struct system *a,
                      const struct system *b) {
    return a->mode == b->mode &&
           weft__system_cut(a, placement->threads) == weft__system_cut(b, placement->threads);
}

static enum conflict conflict_with(const struct placement *placement,
                                   const struct latest_user *user, const struct system *system,
                                   unsigned accesses) {
    const struct system *earlier = user->task->system;
    const enum conflict conflict =
        (enum conflict)max_size(conflict_of_writer(earlier, user->accesses, accesses),
                                conflict_of_writer(system, accesses, user->accesses));
    const bool fusable = system->mode == RUN_PARALLEL && run_alike(placement, earlier, system);
    return conflict == CONFLICT_OWN_ROWS && !fusable ? CONFLICT_BARRIER : conflict;
}

static struct latest_user *next_user(const struct placement *placement, const weft_module *module,
                                     size_t *probes) {
    const size_t found =
        map_next(&placement->by_module, key_of(module, placement->first_wave), probes);
    return found ? &placement->latest_users.items[found - 1] : NULL;
}

static void wait_for(struct task *task, const struct task *earlier, bool barrier,
                     const weft_module *over) {
    if (earlier->wave + barrier > task->wave)
        *task =
            (struct task){task->system, earlier->wave + barrier, task->pass, earlier->system, over};
}

static void choose_wave(struct placement *placement, struct task *task) {
    const struct uses *uses = &task->system->callback.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        const struct latest_user *user;
        for (size_t probes = 0; (user = next_user(placement, use->module, &probes));) {
            const enum conflict conflict =
                conflict_with(placement, user, task->system, use->accesses);
            if (conflict != CONFLICT_NONE)
                wait_for(task, user->task, conflict == CONFLICT_BARRIER, use->module);
        }
    }
    if (task->system->mode != RUN_SERIAL) return;
    if (placement->serial) wait_for(task, placement->serial, false, NULL);
    placement->serial = task;
}

static void note_use(struct placement *placement, const struct task *task, const struct use *use) {
    struct latest_user *user;
    for (size_t probes = 0; (user = next_user(placement, use->module, &probes));) {
        if (user->accesses != use->accesses ||
            !run_alike(placement, user->task->system, task->system))
            continue;
        if (user->task->wave < task->wave) user->task = task;
        return;
    }
    ASSERT(placement->latest_users.items);
    array_push(&placement->latest_users, ((struct latest_user){use->accesses, task}));
    weft__map_insert(&placement->by_module, key_of(use->module, placement->first_wave),
                     placement->latest_users.count);
}

static void note_uses(struct placement *placement, const struct task *task) {
    const struct uses *uses = &task->system->callback.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        note_use(placement, task, use);
        const uint64_t key = key_of(use->module, task->wave);
        if ((use->accesses & WRITES_ROWS) && !map_get(&placement->writers, key))
            weft__map_insert(&placement->writers, key, (uint64_t)(task - placement->tasks) + 1);
    }
}

static size_t choose_waves(struct placement *placement, size_t count) {
    size_t waves = 0;
    for (size_t i = 0; i < count; i++) {
        struct task *task = &placement->tasks[i];
        const bool exclusive = task->system->mode == RUN_EXCLUSIVE;
        const bool follows_break = i && (task->system->desc.phase != task[-1].system->desc.phase ||
                                         system_runs_alone(task[-1].system));
        if (exclusive || system_runs_alone(task->system) || follows_break) {
            placement->first_wave = waves;
            placement->serial = NULL;
        }
        *task = (struct task){.system = task->system, .wave = placement->first_wave, .pass = i};
        choose_wave(placement, task);
        note_uses(placement, task);
        if (!exclusive) waves = max_size(waves, task->wave + 1);
    }
    return waves;
}

/* The tasks' `pass` members make a union-find forest, whose roots are the first tasks of passes. */
static size_t pass_of(struct task *tasks, size_t index) {
    while (tasks[index].pass != index) {
        tasks[index].pass = tasks[tasks[index].pass].pass;
        index = tasks[index].pass;
    }
    return index;
}

/* Within a wave, all that touch the rows of a module that is written there share a pass. */
static void choose_passes(const struct placement *placement, size_t count) {
    struct task *tasks = placement->tasks;
    for (size_t i = 0; i < count; i++) {
        const struct uses *uses = &tasks[i].system->callback.uses;
        for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
            const size_t writer = map_get(&placement->writers, key_of(use->module, tasks[i].wave));
            if (!writer || !(use->accesses & TOUCHES_ROWS)) continue;
            const size_t a = pass_of(tasks, writer - 1), b = pass_of(tasks, i);
            tasks[max_size(a, b)].pass = min_size(a, b);
        }
    }
    for (size_t i = 0; i < count; i++) tasks[i].pass = pass_of(tasks, i);
}

bool weft__conflicts_place(const struct store *store, struct task *tasks, size_t count,
                           size_t *wave_count) {
    struct heap *heap = store->heap;
    size_t uses = 0;
    for (size_t i = 0; i < count; i++) uses += tasks[i].system->callback.uses.count;
    /* Ranks may have different numbers of threads, and must have the same waves. */
    struct placement placement = {
        .tasks = tasks,
        .threads = store->regions || ranks_are_many(store->ranks) ? 1 : store->workers->threads};
    const bool reserved = array_reserve(heap, &placement.latest_users, uses) &&
                          weft__map_reserve(heap, &placement.by_module, uses) &&
                          weft__map_reserve(heap, &placement.writers, uses);
    if (reserved) {
        *wave_count = choose_waves(&placement, count);
        choose_passes(&placement, count);
    }
    array_free(heap, &placement.latest_users);
    weft__map_free(heap, &placement.by_module);
    weft__map_free(heap, &placement.writers);
    return reserved;
}

#include "schedule/conflicts.h"

enum conflict { CONFLICT_NONE, CONFLICT_OWN_ROWS, CONFLICT_BARRIER };

/* Of all the tasks so far that use a module in one way, the one in the latest wave. The others
 * cannot hold a newcomer back any further. */
struct witness {
    unsigned accesses;
    const struct task *task;
};

struct placing {
    struct task *tasks;
    size_t first_wave;         /* since the last sync point */
    const struct task *serial; /* the latest since then */
    ARRAY(struct witness) witnesses;
    struct map by_module; /* by module and first wave: 1 + the index of a witness */
    struct map writers;   /* by module and wave: 1 + the index of a task that writes its rows */
};

static uint64_t key_of(const weft_module *module, size_t wave) {
    return module_key(module) + wave;
}

/* What `writer` does to a module, against what `other` does. Rows and resources are apart. */
static enum conflict clash(const struct system *writing, unsigned writer, unsigned other) {
    const unsigned resource_writes =
        CHANGES_RESOURCE | ACCESS(REDUCE) | (writing->builder ? ACCESS(NEAR) : 0);
    if ((writer & resource_writes) && (other & (HOLDS_RESOURCE | ACCESS(NEAR))))
        return CONFLICT_BARRIER;
    if (!(writer & WRITES_ROWS)) return CONFLICT_NONE;
    if (other & ACCESS(LOOK_UP)) return CONFLICT_BARRIER;
    return other & TOUCHES_ROWS ? CONFLICT_OWN_ROWS : CONFLICT_NONE;
}

static enum conflict conflict_with(const struct witness *witness, const struct system *system,
                                   unsigned accesses) {
    const struct system *earlier = witness->task->system;
    const enum conflict conflict = (enum conflict)max_size(
        clash(earlier, witness->accesses, accesses), clash(system, accesses, witness->accesses));
    const bool fusable = earlier->manner == MANNER_PARALLEL && system->manner == MANNER_PARALLEL;
    return conflict == CONFLICT_OWN_ROWS && !fusable ? CONFLICT_BARRIER : conflict;
}

static struct witness *next_witness(const struct placing *placing, const weft_module *module,
                                    size_t *probes) {
    const size_t found = map_next(&placing->by_module, key_of(module, placing->first_wave), probes);
    return found ? &placing->witnesses.items[found - 1] : NULL;
}

static void wait_for(struct task *task, const struct task *earlier, bool barrier,
                     const weft_module *over) {
    if (earlier->wave + barrier > task->wave)
        *task =
            (struct task){task->system, earlier->wave + barrier, task->pass, earlier->system, over};
}

static void choose_wave(struct placing *placing, struct task *task) {
    const struct uses *uses = &task->system->actor.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        const struct witness *witness;
        for (size_t probes = 0; (witness = next_witness(placing, use->module, &probes));) {
            const enum conflict conflict = conflict_with(witness, task->system, use->accesses);
            if (conflict != CONFLICT_NONE)
                wait_for(task, witness->task, conflict == CONFLICT_BARRIER, use->module);
        }
    }
    if (task->system->manner != MANNER_SERIAL) return;
    if (placing->serial) wait_for(task, placing->serial, false, NULL);
    placing->serial = task;
}

static void note_use(struct placing *placing, const struct task *task, const struct use *use) {
    struct witness *witness;
    for (size_t probes = 0; (witness = next_witness(placing, use->module, &probes));) {
        if (witness->accesses != use->accesses ||
            witness->task->system->manner != task->system->manner)
            continue;
        if (witness->task->wave < task->wave) witness->task = task;
        return;
    }
    if (!placing->witnesses.items) __builtin_unreachable(); /* there is room for every use */
    array_push(&placing->witnesses, ((struct witness){use->accesses, task}));
    map_insert(&placing->by_module, key_of(use->module, placing->first_wave),
               placing->witnesses.count);
}

static void note_uses(struct placing *placing, const struct task *task) {
    const struct uses *uses = &task->system->actor.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        note_use(placing, task, use);
        const uint64_t key = key_of(use->module, task->wave);
        if ((use->accesses & WRITES_ROWS) && !map_get(&placing->writers, key))
            map_insert(&placing->writers, key, (uint64_t)(task - placing->tasks) + 1);
    }
}

static size_t choose_waves(struct placing *placing, size_t count) {
    size_t waves = 0;
    for (size_t i = 0; i < count; i++) {
        struct task *task = &placing->tasks[i];
        const bool exclusive = task->system->manner == MANNER_EXCLUSIVE;
        if (exclusive || (i && task->system->desc.phase != task[-1].system->desc.phase)) {
            placing->first_wave = waves;
            placing->serial = NULL;
        }
        *task = (struct task){.system = task->system, .wave = placing->first_wave, .pass = i};
        choose_wave(placing, task);
        note_uses(placing, task);
        if (!exclusive) waves = max_size(waves, task->wave + 1);
    }
    return waves;
}

static size_t pass_of(struct task *tasks, size_t index) {
    while (tasks[index].pass != index) index = tasks[index].pass = tasks[tasks[index].pass].pass;
    return index;
}

/* Within a wave, all that touch the rows of a module that is written there share a pass. */
static void choose_passes(const struct placing *placing, size_t count) {
    struct task *tasks = placing->tasks;
    for (size_t i = 0; i < count; i++) {
        const struct uses *uses = &tasks[i].system->actor.uses;
        for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
            const size_t writer = map_get(&placing->writers, key_of(use->module, tasks[i].wave));
            if (!writer || !(use->accesses & TOUCHES_ROWS)) continue;
            const size_t a = pass_of(tasks, writer - 1), b = pass_of(tasks, i);
            tasks[max_size(a, b)].pass = min_size(a, b);
        }
    }
    for (size_t i = 0; i < count; i++) tasks[i].pass = pass_of(tasks, i);
}

bool conflicts_place(struct heap *heap, struct task *tasks, size_t count, size_t *wave_count) {
    size_t uses = 0;
    for (size_t i = 0; i < count; i++) uses += tasks[i].system->actor.uses.count;
    struct placing placing = {.tasks = tasks};
    const bool reserved = array_reserve(heap, &placing.witnesses, uses) &&
                          map_reserve(heap, &placing.by_module, uses) &&
                          map_reserve(heap, &placing.writers, uses);
    if (reserved) {
        *wave_count = choose_waves(&placing, count);
        choose_passes(&placing, count);
    }
    array_free(heap, &placing.witnesses);
    map_free(heap, &placing.by_module);
    map_free(heap, &placing.writers);
    return reserved;
}

#include "schedule/plan.h"

#include <stdlib.h>

enum conflict { CONFLICT_NONE, CONFLICT_OWN_ROWS, CONFLICT_BARRIER };

/* What `writer` does to a module, against what `other` does. Rows and resources are apart. */
static enum conflict clash(const struct system *writing, unsigned writer, unsigned other) {
    const unsigned resource_writes =
        CHANGES_RESOURCE | ACCESS(REDUCE) | (writing->build ? ACCESS(NEAR) : 0);
    if ((writer & resource_writes) && (other & (HOLDS_RESOURCE | ACCESS(NEAR))))
        return CONFLICT_BARRIER;
    if (!(writer & WRITES_ROWS)) return CONFLICT_NONE;
    if (other & ACCESS(LOOK_UP)) return CONFLICT_BARRIER;
    return other & TOUCHES_ROWS ? CONFLICT_OWN_ROWS : CONFLICT_NONE;
}

static enum conflict conflict_between(const struct system *a, const struct system *b,
                                      const weft_module **over) {
    enum conflict worst = CONFLICT_NONE;
    if (!((a->written & b->touched) | (b->written & a->touched))) return worst;
    for (const struct use *use = a->actor.uses.items;
         use < a->actor.uses.items + a->actor.uses.count; use++) {
        const struct use *other = uses_find(&b->actor.uses, use->module, ~0U);
        if (!other) continue;
        const enum conflict conflict = (enum conflict)max_size(
            clash(a, use->accesses, other->accesses), clash(b, other->accesses, use->accesses));
        if (conflict <= worst) continue;
        worst = conflict;
        *over = use->module;
    }
    const bool fusable = a->manner == MANNER_PARALLEL && b->manner == MANNER_PARALLEL;
    return worst == CONFLICT_OWN_ROWS && !fusable ? CONFLICT_BARRIER : worst;
}

/* The earliest wave that the tasks from `first` up to it allow. */
static void choose_wave(const struct task *first, struct task *task) {
    for (const struct task *earlier = first; earlier < task; earlier++) {
        const weft_module *over = NULL;
        const enum conflict conflict = conflict_between(earlier->system, task->system, &over);
        const bool both_serial =
            earlier->system->manner == MANNER_SERIAL && task->system->manner == MANNER_SERIAL;
        const size_t wave = earlier->wave + (conflict == CONFLICT_BARRIER);
        if ((conflict == CONFLICT_NONE && !both_serial) || wave <= task->wave) continue;
        *task = (struct task){task->system, wave, task->pass, earlier->system, over};
    }
}

static size_t pass_of(struct task *tasks, size_t index) {
    while (tasks[index].pass != index) index = tasks[index].pass = tasks[tasks[index].pass].pass;
    return index;
}

static void join_passes(struct task *tasks, size_t first, size_t index) {
    for (size_t i = first; i < index; i++) {
        const weft_module *over;
        if (tasks[i].wave != tasks[index].wave) continue;
        const size_t a = pass_of(tasks, i), b = pass_of(tasks, index);
        if (a != b &&
            conflict_between(tasks[i].system, tasks[index].system, &over) == CONFLICT_OWN_ROWS)
            tasks[max_size(a, b)].pass = min_size(a, b);
    }
}

/* Gives the number of waves. None reaches over the end of a phase or an exclusive system. */
static size_t place_tasks(struct task *tasks, size_t count) {
    size_t waves = 0, first = 0, first_wave = 0;
    for (size_t i = 0; i < count; i++) {
        struct system *system = tasks[i].system;
        if (system->manner == MANNER_EXCLUSIVE ||
            system->desc.phase != tasks[first].system->desc.phase ||
            tasks[first].system->manner == MANNER_EXCLUSIVE) {
            first = i;
            first_wave = waves;
        }
        tasks[i] = (struct task){.system = system, .wave = first_wave, .pass = i};
        choose_wave(tasks + first, tasks + i);
        join_passes(tasks, first, i);
        if (system->manner != MANNER_EXCLUSIVE) waves = max_size(waves, tasks[i].wave + 1);
    }
    for (size_t i = 0; i < count; i++) tasks[i].pass = pass_of(tasks, i);
    return waves;
}

static int compare_effect(const void *a, const void *b) {
    return system_compare(((const struct task *)a)->system, ((const struct task *)b)->system);
}

static int compare_pass(const void *left, const void *right) {
    const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
    if (a->wave != b->wave) return COMPARE(a->wave, b->wave);
    if (a->system->manner != b->system->manner)
        return COMPARE(a->system->manner, b->system->manner);
    return a->pass != b->pass ? COMPARE(a->pass, b->pass) : COMPARE(a, b);
}

static void make_passes(struct plan *plan) {
    for (size_t i = 0; i < plan->by_pass.count; i++) {
        const struct task *task = plan->by_pass.items[i],
                          *before = i ? plan->by_pass.items[i - 1] : NULL;
        struct pass *next = plan->passes.items + plan->passes.count;
        if (!before || before->wave != task->wave)
            array_push(&plan->waves, ((struct wave){.passes = {next, next, next, next, next}}));
        if (!before || before->pass != task->pass)
            array_push(&plan->passes, ((struct pass){.members = plan->members.items + i,
                                                     .manner = task->system->manner}));
        for (size_t later = task->system->manner + 1; later < MANNERS; later++)
            plan->waves.items[task->wave].passes[later] = plan->passes.items + plan->passes.count;
        plan->passes.items[plan->passes.count - 1].member_count++;
        array_push(&plan->members, task->system);
    }
}

static void clear_passes(struct plan *plan, struct heap *heap) {
    for (size_t i = 0; i < plan->passes.count; i++) pass_free(&plan->passes.items[i], heap);
    plan->waves.count = plan->passes.count = plan->members.count = plan->by_pass.count = 0;
}

bool plan_arrange(struct plan *plan, struct heap *heap) {
    const size_t count = plan->tasks.count;
    clear_passes(plan, heap);
    if (count == 0) return true;
    qsort(plan->tasks.items, count, sizeof *plan->tasks.items, compare_effect);
    const size_t waves = place_tasks(plan->tasks.items, count);
    if (!array_reserve(heap, &plan->waves, waves) || !array_reserve(heap, &plan->passes, count) ||
        !array_reserve(heap, &plan->members, count) || !array_reserve(heap, &plan->by_pass, count))
        return false;

    for (struct task *task = plan->tasks.items; task < plan->tasks.items + count; task++)
        if (task->system->manner != MANNER_EXCLUSIVE) array_push(&plan->by_pass, task);
    qsort(plan->by_pass.items, plan->by_pass.count, sizeof *plan->by_pass.items, compare_pass);
    make_passes(plan);
    return true;
}

void plan_free(struct plan *plan, struct heap *heap) {
    clear_passes(plan, heap);
    array_free(heap, &plan->tasks);
    array_free(heap, &plan->waves);
    array_free(heap, &plan->passes);
    array_free(heap, &plan->members);
    array_free(heap, &plan->by_pass);
}

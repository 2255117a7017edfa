#include "schedule/plan.h"

#include "schedule/conflicts.h"

#include <stdlib.h>

static int compare_effect(const void *a, const void *b) {
    return weft__system_compare(((const struct task *)a)->system, ((const struct task *)b)->system);
}

static int compare_pass(const void *left, const void *right) {
    const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
    if (a->wave != b->wave) return COMPARE(a->wave, b->wave);
    if (a->system->mode != b->system->mode) return COMPARE(a->system->mode, b->system->mode);
    return a->pass != b->pass ? COMPARE(a->pass, b->pass) : COMPARE(a, b);
}

static void make_passes(struct plan *plan) {
    for (size_t i = 0; i < plan->by_pass.count; i++) {
        const struct task *task = plan->by_pass.items[i],
                          *before = i ? plan->by_pass.items[i - 1] : NULL;
        struct pass *next = plan->passes.items + plan->passes.count;
        if (!before || before->wave != task->wave)
            array_push(&plan->waves,
                       ((struct wave){.passes = {next, next, next, next, next},
                                      .by_size = plan->by_size.items + plan->passes.count}));
        if (!before || before->pass != task->pass)
            array_push(&plan->passes, ((struct pass){.members = plan->members.items + i,
                                                     .mode = task->system->mode}));
        for (size_t later = task->system->mode + 1; later < RUN_MODES; later++)
            plan->waves.items[task->wave].passes[later] = plan->passes.items + plan->passes.count;
        plan->passes.items[plan->passes.count - 1].member_count++;
        array_push(&plan->members, task->system);
    }
}

static void clear_passes(struct plan *plan, struct heap *heap) {
    for (size_t i = 0; i < plan->passes.count; i++) weft__pass_free(&plan->passes.items[i], heap);
    plan->waves.count = plan->passes.count = plan->members.count = plan->by_pass.count = 0;
}

bool weft__plan_arrange(struct plan *plan, const struct store *store) {
    struct heap *heap = store->heap;
    const size_t count = plan->tasks.count;
    clear_passes(plan, heap);
    if (count == 0) return true;
    qsort(plan->tasks.items, count, sizeof *plan->tasks.items, compare_effect);
    size_t waves = 0;
    if (!weft__conflicts_place(store, plan->tasks.items, count, &waves) ||
        !array_reserve(heap, &plan->waves, waves) || !array_reserve(heap, &plan->passes, count) ||
        !array_reserve(heap, &plan->members, count) ||
        !array_reserve(heap, &plan->by_pass, count) || !array_renew(heap, &plan->by_size, count))
        return false;

    for (struct task *task = plan->tasks.items; task < plan->tasks.items + count; task++)
        if (task->system->mode != RUN_EXCLUSIVE) array_push(&plan->by_pass, task);
    qsort(plan->by_pass.items, plan->by_pass.count, sizeof *plan->by_pass.items, compare_pass);
    make_passes(plan);
    return true;
}

void weft__plan_free(struct plan *plan, struct heap *heap) {
    clear_passes(plan, heap);
    array_free(heap, &plan->tasks);
    array_free(heap, &plan->waves);
    array_free(heap, &plan->passes);
    array_free(heap, &plan->members);
    array_free(heap, &plan->by_pass);
    array_free(heap, &plan->by_size);
}

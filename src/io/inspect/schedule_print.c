/* Printing the plans of the frame and of the groups. */
#include "schedule/driver.h"
#include "world/world.h"

#include <weft/inspect.h>

#include <errno.h>

static void print_accesses(FILE *out, const struct system *system, const weft_module *module) {
    const char *separator = "";
    for (unsigned accesses = uses_find(&system->callback.uses, module, ~0U)->accesses; accesses;
         accesses &= accesses - 1, separator = " and ")
        fprintf(out, "%s%s(%s)", separator,
                weft__access_macro((weft_access)__builtin_ctz(accesses)), module->name);
}

static bool builds(const struct system *system, const weft_module *grid) {
    return system_builds_grid(system) && uses_find(&system->callback.uses, grid, ACCESS(NEAR));
}

static void print_task(FILE *out, const struct task *task) {
    const struct system *system = task->system;
    fprintf(out, "        %s", system->desc.name);
    if (system->desc.every > 1) fprintf(out, ", every %u frames", system->desc.every);
    if (task->waits_for) fprintf(out, ": waits for %s", task->waits_for->desc.name);
    if (task->waits_for && task->over && builds(task->waits_for, task->over)) {
        fputs(", which builds the grid that it searches", out);
    } else if (task->waits_for && task->over && builds(system, task->over)) {
        fputs(", which searches the grid that it builds", out);
    } else if (task->waits_for && task->over) {
        fputs(", whose ", out);
        print_accesses(out, task->waits_for, task->over);
        fputs(" conflicts with its ", out);
        print_accesses(out, system, task->over);
    } else if (task->waits_for) {
        fputs(", as both are serial", out);
    }
    fputc('\n', out);
}

static void print_wave(FILE *out, const struct plan *plan, size_t index) {
    static const char *const modes[] = {[RUN_PARALLEL] = "in parallel",
                                        [RUN_IN_TURN] = "chunks in turn, as it writes a resource",
                                        [RUN_SERIAL] = "serial, on the stepping thread"};
    const struct wave *wave = &plan->waves.items[index];
    fprintf(out, "    wave %zu\n", index + 1);
    for (const struct pass *pass = wave->passes[0]; pass < wave->passes[RUN_EXCLUSIVE]; pass++) {
        fprintf(out, "      pass %zu: %s\n", (size_t)(pass - plan->passes.items) + 1,
                pass->mode == RUN_DRIVEN ? pass->members[0]->driver->label : modes[pass->mode]);
        for (size_t i = 0; i < pass->member_count; i++)
            print_task(out, plan->by_pass.items[(size_t)(pass->members - plan->members.items) + i]);
    }
}

static void print_plan(FILE *out, const struct plan *plan) {
    size_t printed = 0; /* waves */
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const struct task *task = &plan->tasks.items[i],
                          *next = i + 1 < plan->tasks.count ? task + 1 : NULL;
        const int phase = task->system->desc.phase;
        if (i == 0 || task[-1].system->desc.phase != phase) fprintf(out, "  phase %d\n", phase);
        if (task->system->mode == RUN_EXCLUSIVE) {
            fprintf(out, "    exclusive: %s\n", task->system->desc.name);
        } else if (!next || next->system->desc.phase != phase ||
                   next->system->mode == RUN_EXCLUSIVE) {
            while (printed < (next ? next->wave : plan->waves.count))
                print_wave(out, plan, printed++);
            fputs("    sync point\n", out);
        }
    }
}

static bool print_group(FILE *out, weft_world *world, const struct group *group) {
    struct plan plan = {0};
    const bool planned = weft__systems_plan(&world->systems, group, &plan);
    if (planned) {
        fprintf(out, "%s%s\n", group->name ? "group " : "frame", group->name ? group->name : "");
        print_plan(out, &plan);
    }
    weft__plan_free(&plan, &world->heap);
    for (size_t i = 0; planned && i < group->members.count; i++) {
        const struct system *system = group->members.items[i];
        if (!system->enabled) fprintf(out, "  disabled: %s\n", system->desc.name);
    }
    return planned;
}

weft_status weft_schedule_print(weft_world *world, FILE *out) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!out) return world_null(world, "the stream");
    for (const struct group *group = &world->systems.frame; group; group = group->next)
        if ((group->members.count || !group->name) && !print_group(out, world, group))
            return weft__world_report(world);
    if (fflush(out) == 0 && !ferror(out)) return WEFT_OK;
    return world_result(world,
                        error_set(WEFT_IO, "cannot print the schedule: %s", strerror(errno)));
}

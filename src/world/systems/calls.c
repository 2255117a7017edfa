/* The public calls on systems. */
#include "world/world.h"

#include <math.h>

struct system *weft__world_add_system(weft_world *world, const weft_system_desc *desc,
                                      const struct driver *driver) {
    struct system *system = weft__systems_add(&world->systems, desc, driver);
    if (world_agree(world, system ? WEFT_OK : weft_last_status(), "weft_system_add",
                    name_key(desc->name)) == WEFT_OK)
        return system;
    if (!system) return NULL;
    system->desc.release = NULL; /* after a failure the context is the caller's */
    weft__systems_remove(&world->systems, system);
    weft__runner_release_removed(&world->runner);
    return NULL;
}

static weft_status run_once(weft_world *world, const weft_system_desc *desc,
                            const weft_module *measured, void *total) {
    weft__world_announce_run(world, "weft_run", desc->name);
    return world_conclude(world, weft__runner_run_once(&world->runner, desc, measured, total));
}

weft_status weft_system_add(weft_world *world, const weft_system_desc *desc) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!desc) return world_null(world, "the description");
    return weft__world_add_system(world, desc, NULL) ? WEFT_OK : weft_last_status();
}

/* NULL, which has been logged, unless the call is allowed and the system is there. */
static struct system *system_to_change(weft_world *world, const char *name, const char *call) {
    if (world_admit(world, call) != WEFT_OK) return NULL;
    struct system *system = name ? weft__systems_find(&world->systems, name) : NULL;
    if (system && weft__system_is_unmet(system)) system = NULL;
    if (!system)
        world_result(world, name ? weft__system_unknown(name) : error_null(call, "the name"));
    return system;
}

weft_status weft_system_remove(weft_world *world, const char *name) {
    struct system *system = system_to_change(world, name, __func__);
    if (!system) return weft_last_status();
    weft__systems_remove(&world->systems, system);
    weft__runner_release_removed(&world->runner);
    return WEFT_OK;
}

weft_status weft_system_enable(weft_world *world, const char *name, bool enabled) {
    struct system *system = system_to_change(world, name, __func__);
    if (!system) return weft_last_status();
    weft__system_set_enabled(system, enabled);
    return WEFT_OK;
}

void weft_world_fail(weft_world *world, const char *message) {
    if (world_admit(world, __func__) != WEFT_OK) return;
    if (world->runner.exclusive)
        weft__runner_fail(&world->runner, message ? message : "it called weft_world_fail");
    else
        world_result(
            world, error_set(WEFT_INVALID,
                             "weft_world_fail: no exclusive system is running: call it from one"));
}

weft_status weft_run(weft_world *world, const weft_system_desc *desc) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    return desc ? run_once(world, desc, NULL, NULL) : world_null(world, "the description");
}

weft_status weft_measure(weft_world *world, const weft_system_desc *desc, const weft_module *module,
                         void *total) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!desc || !module || !total)
        return world_null(world, !desc     ? "the description"
                                 : !module ? "the module type"
                                           : "the total");
    return run_once(world, desc, module, total);
}

static bool has_members(const struct group *group) {
    for (size_t i = 0; group && i < group->members.count; i++)
        if (!weft__system_is_unmet(group->members.items[i])) return true;
    return false;
}

static weft_status check_group_run(const struct group *group, const char *name, double dt) {
    if (!(dt >= 0) || isinf(dt))
        return error_set(WEFT_INVALID,
                         "dt is %g for group " NAME
                         ": give a positive number of seconds, or 0 for the world's",
                         dt, name);
    if (!has_members(group))
        return error_set(
            WEFT_NOT_FOUND,
            "no system is in group " NAME ": check the name, or add one with that .group", name);
    if (group->running)
        return error_set(WEFT_BUSY,
                         "group " NAME
                         " is already running, and cannot run itself: loop over it from outside",
                         name);
    return WEFT_OK;
}

weft_status weft_run_group(weft_world *world, const char *group, double dt) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!group) return world_null(world, "the group");
    struct group *found = weft__systems_find_group(&world->systems, group);
    if (check_group_run(found, group, dt) != WEFT_OK) return weft__world_report(world);
    weft__world_announce_run(world, __func__, group);
    return world_conclude(
        world, weft__runner_run_group(&world->runner, found, dt > 0 ? dt : world->runner.now.dt));
}

/* Carrying out a plan. Units change through the commands of one run, which apply whole or not at
 * all. Resources change places with the plan's values, so that this can be undone. */
#include "io/scene/plan.h"
#include "types/value.h"
#include "world/extension.h"

#include <weft/commands.h>
#include <weft/states.h>
#include <weft/system.h>
#include <weft/world.h>

#include <string.h>

struct run {
    struct scene_plan *plan;
    bool recorded, short_of_memory;
};

/* One with its default value is as good as none, so this changes nothing that counts. */
static weft_status provide_resources(struct scene_plan *plan) {
    for (size_t i = 0; i < plan->resource_count; i++) {
        const weft_module *module = plan->values.items[i].module;
        if (!weft_resource_raw(plan->world, module)) {
            const weft_status status = weft_resource_set(plan->world, (weft_value){module, NULL});
            if (status != WEFT_OK) return status;
        }
        plan->values.items[i].resource = weft_resource_raw(plan->world, module);
    }
    return WEFT_OK;
}

/* A start system may be refused, which must come before any id is used. */
static weft_status learn_modules(const struct scene_plan *plan) {
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < plan->values.count; i++)
        status = weft_world_learn(plan->world, plan->values.items[i].module);
    return status;
}

static void exchange_resources(struct scene_plan *plan) {
    for (size_t i = 0; i < plan->resource_count; i++) {
        struct scene_value *value = &plan->values.items[i];
        char *ours = value->data, *theirs = value->resource;
        for (size_t byte = 0; byte < value->module->size; byte++) {
            const char held = theirs[byte];
            theirs[byte] = ours[byte];
            ours[byte] = held;
        }
        value->owns = value->data && value->module->destroy;
    }
}

/* With all its modules at once, so that no table is made on the way. A value that refers to units
 * must wait for their ids, so the default holds its place. */
static void spawn_unit(struct scene_plan *plan, weft_chunk *chunk, struct scene_unit *unit,
                       size_t first_value) {
    plan->spawned.count = 0;
    for (size_t i = first_value; i < unit->values_end; i++) {
        const struct scene_value *value = &plan->values.items[i];
        if (value->remove) continue;
        array_push(&plan->spawned,
                   ((weft_value){value->module, value->linked ? NULL : value->data}));
    }
    if (unit->state)
        array_push(&plan->spawned,
                   ((weft_value){weft__world_state_tag(plan->world, unit->state), NULL}));
    unit->unit = weft_cmd_spawn_values(chunk, plan->spawned.items, plan->spawned.count);
    if (unit->name) weft_cmd_rename(chunk, unit->unit, unit->name);
}

static void record_units(struct scene_plan *plan, weft_chunk *chunk) {
    size_t first_value = plan->resource_count;
    for (size_t i = 0; i < plan->units.count; i++) {
        struct scene_unit *unit = &plan->units.items[i];
        if (unit->is_new) spawn_unit(plan, chunk, unit, first_value);
        first_value = unit->values_end;
    }
    for (size_t i = 0; i < plan->links.count; i++) {
        const struct scene_link *link = &plan->links.items[i];
        memcpy(link->item, &plan->units.items[link->target].unit, sizeof(weft_unit));
    }
}

/* Old units first leave their parents, so that no step on the way makes a cycle. */
static void record_departures(const struct scene_plan *plan, weft_chunk *chunk) {
    size_t next = plan->resource_count;
    for (const struct scene_unit *unit = plan->units.items; unit < array_end(&plan->units); unit++)
        for (; next < unit->values_end; next++)
            if (!unit->is_new && module_is_parent(plan->values.items[next].module))
                weft_cmd_set(chunk, unit->unit,
                             (weft_value){plan->values.items[next].module, NULL});
}

static void record_values(struct scene_plan *plan, weft_chunk *chunk) {
    size_t next = plan->resource_count;
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct scene_unit *unit = &plan->units.items[i];
        if (unit->sets_state && !unit->is_new) weft_cmd_state(chunk, unit->unit, unit->state);
        for (; next < unit->values_end; next++) {
            struct scene_value *value = &plan->values.items[next];
            value->owns = false;
            if (unit->is_new && !value->linked) continue; /* the spawn has seen to it */
            if (value->remove)
                weft_cmd_remove(chunk, unit->unit, value->module);
            else
                weft_cmd_set(chunk, unit->unit, (weft_value){value->module, value->data});
        }
    }
}

static bool own_lists(const struct scene_plan *plan) {
    for (size_t i = 0; i < plan->resource_count; i++) {
        const struct scene_value *value = &plan->values.items[i];
        if (value->module->item && !weft__world_own_list(plan->world, value->module, value->data))
            return false;
    }
    return true;
}

static void record(weft_chunk *chunk) {
    struct run *run = chunk->context;
    record_units(run->plan, chunk);
    record_departures(run->plan, chunk);
    record_values(run->plan, chunk);
    run->short_of_memory = !own_lists(run->plan);
    if (run->short_of_memory) {
        weft_fail(chunk, "out of memory for a list");
        return;
    }
    exchange_resources(run->plan); /* now, so that observers of the units see them */
    run->recorded = true;
}

weft_status weft__scene_plan_apply(struct scene_plan *plan) {
    struct run run = {.plan = plan};
    const weft_system_desc loader = {
        .name = "loading a scene", .run = record, .context = &run, .spawns = true, .serial = true};
    const uint64_t applied = weft_world_stats(plan->world).commands_applied;
    weft_status status = learn_modules(plan);
    if (status == WEFT_OK) status = provide_resources(plan);
    if (status == WEFT_OK) status = weft_run(plan->world, &loader);
    if (run.short_of_memory) status = weft__scene_no_memory();

    /* A failure after the commands were applied is an observer's, and the change stands. */
    const bool stands =
        status == WEFT_OK || weft_world_stats(plan->world).commands_applied != applied;
    if (!stands && run.recorded) exchange_resources(plan);
    if (!stands || !plan->sets_world_state) return status;
    const weft_status state_status = weft_world_state_set(plan->world, plan->world_state);
    return status == WEFT_OK ? state_status : status;
}

/* Which calls are allowed when, and reporting those that fail. */
#include "world/world.h"

weft_status weft__world_report(const weft_world *world) {
    return weft__log_failure(world ? &world->log : NULL);
}

struct heap *weft__world_heap(const weft_world *world) {
    return world->store.heap;
}

weft_status weft__world_check_module(const weft_world *world, const weft_module *module) {
    return weft__types_check(&world->store.types, module);
}

void weft__world_begin_callbacks(const weft_world *world) {
    ASSERT(!*world->runner.in_callback);
    *world->runner.in_callback = true;
}

void weft__world_end_callbacks(const weft_world *world) {
    *world->runner.in_callback = false;
}

void weft__world_reset_value(void *value, const weft_module *module) {
    value_reset(value, module);
}

bool weft__world_own_list(weft_world *world, const weft_module *module, void *list) {
    return weft__list_detach(&world->store.lists, 0, module, list);
}

void weft__world_destroy_value(const weft_world *world, const weft_module *module, void *value) {
    weft__world_begin_callbacks(world);
    weft__values_destroy(module, value, 1);
    weft__world_end_callbacks(world);
}

weft_status weft__world_check_between_frames(const weft_world *world, const char *call) {
    if (!world) return error_null(call, "the world");
    if (*world->runner.in_callback)
        return error_set(
            WEFT_BUSY,
            "%s is not allowed in a system, observer or hook: call it between frames or in "
            "an exclusive system, or use the chunk and its commands if they can do it",
            call);
    if (world->runner.depth)
        return error_set(WEFT_BUSY,
                         "%s is not allowed while a frame or group runs: call it between frames",
                         call);
    return WEFT_OK;
}

weft_status weft__world_refuse(const weft_world *world, const char *call) {
    weft__world_check_between_frames(world, call);
    return weft__world_report(world);
}

weft_status weft__world_admit_between_frames(const weft_world *world, const char *call) {
    return world_result(world, weft__world_check_between_frames(world, call));
}

weft_status weft__unit_unknown(weft_unit unit) {
    if (unit == WEFT_NO_UNIT)
        return error_set(WEFT_NOT_FOUND,
                         "the unit is WEFT_NO_UNIT: check the call that should have given it");
    return error_set(WEFT_NOT_FOUND,
                     UNIT " is not alive: it was destroyed or never made; check with weft_alive",
                     unit);
}

void weft__world_announce_run(const weft_world *world, const char *call, const char *name) {
    if (!ranks_are_many(&world->ranks)) return;
    const struct runner *runner = &world->runner;
    uint64_t digest = mix64(mix64(mix64(name_key(name) + runner->seed) + runner->now.frame) +
                            bits_of_real(runner->now.dt)) +
                      world->store.next_unit;
    for (size_t i = 0; i < world->systems.all.count; i++) {
        const struct system *system = world->systems.all.items[i];
        if (system->enabled)
            digest = mix64(digest + system->name_key) + system->callback.uses.accesses +
                     ((uint64_t)system->desc.every << 32) + mix64(system->desc.grain) +
                     (uint64_t)system->desc.phase;
    }
    world_announce(world, call, digest);
}

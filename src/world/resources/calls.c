/* The world's module types and resources. */
#include "types/notices.h"
#include "world/together.h"
#include "world/world.h"

weft_status weft_world_learn(weft_world *world, const weft_module *module) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    return world_agree(
        world, weft__types_declare(&world->store.types, module) ? WEFT_OK : weft_last_status(),
        __func__, module_name_key(module));
}

static size_t list_types(const weft_world *world, bool only_resources, const weft_module **out,
                         size_t capacity) {
    size_t count = 0;
    for (size_t i = 0; i < world->store.types.by_name.count; i++) {
        const struct type *type = world->store.types.by_name.items[i];
        if (type->is_state || !type->announced) continue;
        if (only_resources && !weft__resources_value(&world->store.resources, type->module))
            continue;
        if (out && count < capacity) out[count] = type->module;
        count++;
    }
    return count;
}

size_t weft_world_modules(const weft_world *world, const weft_module **out, size_t capacity) {
    return world_admit(world, __func__) == WEFT_OK ? list_types(world, false, out, capacity) : 0;
}

size_t weft_resources(const weft_world *world, const weft_module **out, size_t capacity) {
    return world_admit(world, __func__) == WEFT_OK ? list_types(world, true, out, capacity) : 0;
}

weft_status weft_resource_set(weft_world *world, weft_value value) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const struct type *type = weft__types_learn(&world->store.types, value.module);
    struct resource *resource =
        type ? weft__resources_reserve(&world->store.resources, type) : NULL;
    struct list list = {0};
    const bool ready = resource && (!type->item || !world_is_collective(world) ||
                                    weft__list_assign(&world->store.lists, &list, value));
    if (world_agree(world, ready ? WEFT_OK : weft_last_status(), __func__,
                    weft__world_digest(world, &value, 1)) != WEFT_OK ||
        !resource)
        return weft_last_status();
    if (type->item) {
        if (world_is_collective(world))
            *(struct list *)resource->value = list;
        else if (!weft__list_assign(&world->store.lists, resource->value, value))
            return weft__world_report(world);
        resource->held = true;
        return WEFT_OK;
    }
    weft__world_begin_callbacks(world);
    weft__resource_replace(resource, value.data);
    weft__world_end_callbacks(world);
    return WEFT_OK;
}

void *weft_resource_raw(weft_world *world, const weft_module *module) {
    if (world_admit(world, "weft_resource") != WEFT_OK) return NULL;
    void *resource = weft__resources_value(&world->store.resources, module);
    if (!resource) weft__notice_twin(&world->store.types, module, BY_RESOURCE);
    if (!resource && world_result(world, module ? WEFT_OK : weft__module_check(module)) == WEFT_OK)
        weft__error_format(WEFT_NOT_FOUND,
                           "the world has no resource %s: make it with weft_resource_set",
                           weft__module_name(module));
    return resource;
}

#include "types/resources.h"

#include "types/encoding.h"
#include "types/lists.h"

static size_t value_align(const weft_module *module) {
    return max_size(module->align, CACHE_LINE);
}

static size_t value_bytes(const weft_module *module) {
    return module->save || module->reduction ? 2 * module->size : module->size;
}

void *weft__resources_value(const struct resources *resources, const weft_module *module) {
    const struct resource *resource = resources_find(resources, module);
    return resource && resource->held ? resource->value : NULL;
}

struct resource *weft__resources_next(const struct resources *resources, size_t *position) {
    while (*position < resources->types->by_name.count) {
        const struct type *type = resources->types->by_name.items[(*position)++];
        struct resource *resource = resources_find(resources, type->module);
        if (resource && resource->held) return resource;
    }
    return NULL;
}

struct resource *weft__resources_reserve(struct resources *resources, const struct type *type) {
    struct heap *heap = resources->types->heap;
    const weft_module *module = type->module;
    struct resource *resource = resources_find(resources, module);
    if (resource) return resource;
    if (!weft__map_reserve(heap, &resources->by_module, 1)) return NULL;
    resource = weft__heap_allocate(heap, sizeof *resource);
    if (!resource) return NULL;
    resource->type = type;
    resource->value = weft__heap_allocate_aligned(heap, value_bytes(module), value_align(module));
    if (!resource->value) {
        weft__heap_release(heap, resource, sizeof *resource);
        return NULL;
    }
    value_reset(resource->value, module);
    if (value_bytes(module) > module->size)
        value_reset((char *)resource->value + module->size, module);
    weft__map_insert(&resources->by_module, (uintptr_t)module, (uintptr_t)resource);
    return resource;
}

void weft__resources_free(struct resources *resources) {
    struct heap *heap = resources->types->heap;
    for (size_t i = 0; i < resources->types->by_name.count; i++) {
        const weft_module *module = resources->types->by_name.items[i]->module;
        struct resource *resource = resources_find(resources, module);
        if (!resource) continue;
        if (resource->held) weft__values_destroy(module, resource->value, 1);
        weft__heap_release_aligned(heap, resource->value, value_bytes(module), value_align(module));
        weft__heap_release(heap, resource, sizeof *resource);
    }
    weft__map_free(heap, &resources->by_module);
}

void weft__resource_hold(struct resource *resource) {
    if (!resource->held) weft__resource_replace(resource, NULL);
}

void weft__resource_replace(struct resource *resource, const void *data) {
    const weft_module *module = resource->type->module;
    if (resource->held && data == resource->value) return;
    if (resource->held) weft__values_destroy(module, resource->value, 1);
    value_write(resource->value, (weft_value){module, data});
    resource->held = true;
}

void weft__resource_drop(struct resource *resource) {
    ASSERT(resource->held);
    weft__values_destroy(resource->type->module, resource->value, 1);
    value_reset(resource->value, resource->type->module);
    resource->held = resource->declared;
}

bool weft__resource_is_set(const struct resource *resource) {
    const struct type *type = resource->type;
    const uint8_t *value = resource->value, *initial = type->module->initial, *mask = type->mask;
    if (type->item) return ((const struct list *)resource->value)->count > 0;
    if (type->module->save)
        return weft__value_hash(type, value) != weft__value_hash(type, value + type->module->size);
    if (type->module->reduction) return !values_agree(type, value, value + type->module->size);
    for (size_t i = 0; i < type->module->size; i++)
        if ((value[i] ^ (initial ? initial[i] : 0)) & (mask ? mask[i] : 0xff)) return true;
    return false;
}

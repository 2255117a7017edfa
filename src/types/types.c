#include "types/types.h"

#include "support/search.h"

static bool name_precedes(const void *type, const void *name) {
    return strcmp((*(struct type *const *)type)->module->name, name) < 0;
}

/* The index in `by_name` that the name has, or would have. */
static size_t position_of(const struct types *types, const char *name) {
    return search_position(types->by_name.items, types->by_name.count, sizeof(struct type *),
                           name_precedes, name);
}

struct type *weft__types_find_name(const struct types *types, const char *name) {
    const size_t position = position_of(types, name);
    if (position == types->by_name.count) return NULL;
    struct type *type = types->by_name.items[position];
    return strcmp(type->module->name, name) == 0 ? type : NULL;
}

static weft_status check_vacancy(const struct types *types, const char *name) {
    if (weft__types_find_name(types, name))
        return error_set(WEFT_DUPLICATE,
                         "the world already has another module type named %s: define it once, and "
                         "use WEFT_DECLARE elsewhere",
                         name);
    if (types->by_name.count == WEFT_MAX_MODULES)
        return error_set(
            WEFT_LIMIT,
            "module %s is one too many: the limit is %d module types and states in a world", name,
            WEFT_MAX_MODULES);
    return WEFT_OK;
}

weft_status weft__types_check(const struct types *types, const weft_module *module) {
    if (types_find(types, module)) return WEFT_OK;
    const weft_status status = weft__module_check(module);
    return status == WEFT_OK ? check_vacancy(types, module->name) : status;
}

static bool make_mask(struct heap *heap, struct type *type) {
    const weft_module *module = type->module;
    if (!module->size || (!module->fields && !module->save && !module_owns(module))) return true;
    uint8_t *mask = weft__heap_allocate(heap, module->size);
    if (!mask) return false;
    for (const weft_field *field = module->fields; field && field->name; field++)
        memset(mask + field->offset, 0xff, field->size);
    if (memchr(mask, 0, module->size))
        type->mask = mask;
    else
        weft__heap_release(heap, mask, module->size);
    return true;
}

/* A list's item is a type too, for its mask, but is never announced. */
static bool add_item(struct types *types, const weft_module *list) {
    return !list->item || types_find(types, list->item) || weft__types_add(types, list->item);
}

struct type *weft__types_add(struct types *types, const weft_module *module) {
    if (!add_item(types, module)) return NULL;
    if (check_vacancy(types, module->name) != WEFT_OK ||
        !array_make_room(types->heap, &types->by_name) ||
        !weft__map_reserve(types->heap, &types->by_module, 1) ||
        !weft__map_reserve(types->heap, &types->by_key, 1))
        return NULL;
    struct type *type = weft__heap_allocate(types->heap, sizeof *type);
    if (!type) return NULL;
    type->module = module;
    type->key = weft__map_text_key(module->name);
    type->item = module->item ? types_find(types, module->item) : NULL;
    type->index = (uint32_t)types->by_name.count;
    if (!make_mask(types->heap, type)) {
        weft__heap_release(types->heap, type, sizeof *type);
        return NULL;
    }
    const size_t position = position_of(types, module->name);
    array_insert(&types->by_name, position, type);
    weft__map_insert(&types->by_module, (uintptr_t)module, (uintptr_t)type);
    weft__map_insert(&types->by_key, type->key, (uintptr_t)type);
    types->list_count += module->item != NULL;
    return type;
}

struct type *weft__types_learn(struct types *types, const weft_module *module) {
    struct type *type = types_find(types, module);
    if (!type && weft__module_check(module) == WEFT_OK) type = weft__types_add(types, module);
    if (!type || type->announced) return type;
    type->announced = true; /* the hook may learn it again */
    const weft_status status = types->learned(types->context, module);
    if (status == WEFT_OK) return type;
    type->announced = false;
    weft__error_format(status, "%s", types->last_error());
    return NULL;
}

struct type *weft__types_declare(struct types *types, const weft_module *module) {
    struct type *type = weft__types_learn(types, module);
    if (type) type->by_program = true;
    return type;
}

static void destroy(struct heap *heap, struct type *type) {
    weft__heap_release(heap, type->mask, type->module->size);
    array_free(heap, &type->watches);
    weft__heap_release(heap, type, sizeof *type);
}

void weft__types_forget(struct types *types, const weft_module *module) {
    struct type *type = types_find(types, module);
    ASSERT(type->index + 1 == types->by_name.count);
    array_remove(&types->by_name, position_of(types, module->name));
    weft__map_remove(&types->by_module, (uintptr_t)module, (uintptr_t)type);
    weft__map_remove(&types->by_key, type->key, (uintptr_t)type);
    destroy(types->heap, type);
}

void weft__types_free(struct types *types) {
    for (size_t i = 0; i < types->by_name.count; i++) destroy(types->heap, types->by_name.items[i]);
    array_free(types->heap, &types->by_name);
    weft__map_free(types->heap, &types->by_module);
    weft__map_free(types->heap, &types->by_key);
}

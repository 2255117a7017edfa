#include "types/state.h"

#include "types/encoding.h"
#include "types/lists.h"

#include <stdio.h>

const struct state *weft__state_find(const struct types *types, const char *name) {
    char tag_name[sizeof STATE_PREFIX + WEFT_MAX_NAME + 1];
    snprintf(tag_name, sizeof tag_name, STATE_PREFIX "%s", name);
    return state_of_type(weft__types_find_name(types, tag_name));
}

weft_status weft__state_unknown(const char *name) {
    return error_set(WEFT_NOT_FOUND, "there is no state " NAME ": define it with weft_state_add",
                     name);
}

const struct state_value *weft__state_value_of(const struct state *state,
                                               const weft_module *module) {
    for (size_t i = 0; state && i < state->values.count; i++)
        if (state->values.items[i].value.module == module) return &state->values.items[i];
    return NULL;
}

/* Without a save hook, what a value owns cannot be compared, so its pointers are. */
static uint64_t digest(const struct type *type, const void *value) {
    const weft_module *module = type->module;
    return module->destroy && !module->save ? XXH3_64bits(value, module->size)
                                            : weft__value_hash(type, value);
}

/* A state's list has memory of its own, which never moves. */
static bool copy_items(struct heap *heap, const weft_module *item, struct list *list) {
    const size_t size = list->count > SIZE_MAX / item->size ? SIZE_MAX : list->count * item->size;
    char *items = weft__heap_allocate_aligned(heap, size, item->align);
    if (!items) return false;
    list->items = list->items ? memcpy(items, list->items, size) : memset(items, 0, size);
    return true;
}

static weft_status add_value(struct types *types, struct state *state, weft_value value) {
    const weft_module *module = value.module;
    const struct type *type = weft__types_declare(types, module);
    if (!type || weft__module_check_copyable(module) != WEFT_OK) return weft_last_status();
    if (weft__state_value_of(state, module))
        return error_set(WEFT_DUPLICATE, "module %s is given twice: give it once", module->name);
    if (!array_make_room(types->heap, &state->values)) return WEFT_NO_MEMORY;
    void *copy = weft__heap_allocate_aligned(types->heap, module->size, module_align(module));
    if (!copy) return WEFT_NO_MEMORY;

    value_write(copy, value);
    if ((value.data && weft__values_copy(module, copy, value.data, 0, 1) != WEFT_OK) ||
        (module->item && !copy_items(types->heap, module->item, copy))) {
        weft__heap_release_aligned(types->heap, copy, module->size, module_align(module));
        return WEFT_NO_MEMORY;
    }
    array_push(&state->values, ((struct state_value){{module, copy}, digest(type, copy)}));
    return WEFT_OK;
}

struct state *weft__state_create(struct types *types, const char *name, const weft_value *values,
                                 size_t count) {
    struct state *state = weft__heap_allocate(types->heap, sizeof *state);
    if (!state) return NULL;
    snprintf(state->tag_name, sizeof state->tag_name, STATE_PREFIX "%s", name);
    state->tag.name = state->tag_name;

    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < count; i++)
        status = add_value(types, state, values[i]);
    struct type *type = status == WEFT_OK ? weft__types_add(types, &state->tag) : NULL;
    if (!type) {
        weft__error_explain("state " NAME, name);
        weft__state_destroy(types->heap, state);
        return NULL;
    }
    type->is_state = true;
    types->state_count++;
    type->announced = true;
    return state;
}

void weft__state_destroy(struct heap *heap, struct state *state) {
    for (size_t i = 0; i < state->values.count; i++) {
        const weft_value value = state->values.items[i].value;
        const weft_module *item = value.module->item;
        const struct list *list = value.data;
        if (item)
            weft__heap_release_aligned(heap, list->items, list->count * item->size, item->align);
        weft__values_destroy(value.module, owned(value.data), 1);
        weft__heap_release_aligned(heap, owned(value.data), value.module->size,
                                   module_align(value.module));
    }
    array_free(heap, &state->values);
    weft__heap_release(heap, state, sizeof *state);
}

bool weft__states_agree(const struct state *from, const struct state *to,
                        const weft_module *module) {
    const struct state_value *before = weft__state_value_of(from, module),
                             *after = weft__state_value_of(to, module);
    return before && after && before->digest == after->digest;
}

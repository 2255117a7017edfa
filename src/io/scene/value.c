/* Decoding one module's value. */
#include "types/value.h"
#include "io/scene/item.h"
#include "io/scene/plan.h"
#include "types/lists.h"
#include "world/extension.h"

#include <weft/unit.h>

#include <string.h>

/* The item is in the value that is being read, which is the plan's last. */
static weft_status link_unit(struct scene_plan *plan, const json_t *target, void *item) {
    if (!array_make_room(plan->heap, &plan->links)) return WEFT_NO_MEMORY;
    array_push(&plan->links, ((struct scene_link){item, (size_t)json_integer_value(target)}));
    plan->values.items[plan->values.count - 1].linked = true;
    return WEFT_OK;
}

static weft_status link_by_id(struct scene_plan *plan, const struct scene_place *place,
                              void *item) {
    char id[SCENE_ID_CAPACITY];
    const weft_status status = weft__scene_read_id(place, id);
    if (status != WEFT_OK) return status;
    const json_t *target = json_object_get(plan->numbered_units, id);
    if (target) return link_unit(plan, target, item);
    return scene_fail(place, WEFT_NOT_FOUND, "no unit of the scene has the id %s%s", id,
                      json_is_string(place->json) ? ", and no unit has that name" : "");
}

/* A string is a name if any unit has that name, and otherwise may be an id in quotes. */
static weft_status read_reference(struct scene_plan *plan, const struct scene_place *place,
                                  void *item) {
    memset(item, 0, sizeof(weft_unit));
    if (json_is_null(place->json)) return WEFT_OK;
    if (json_is_number(place->json)) return link_by_id(plan, place, item);
    const char *name = json_string_value(place->json);
    if (!name) return weft__scene_expected(place, "a unit's name or id, or null");
    const json_t *target = json_object_get(plan->named_units, name);
    if (target) return link_unit(plan, target, item);

    const weft_unit unit = *name ? weft_find(plan->world, name) : WEFT_NO_UNIT;
    memcpy(item, &unit, sizeof unit);
    if (unit != WEFT_NO_UNIT) return WEFT_OK;
    if (weft__scene_is_whole(name)) return link_by_id(plan, place, item);
    return scene_fail(place, WEFT_NOT_FOUND, "no unit of the scene or the world is named " NAME,
                      name);
}

static weft_status read_one(struct scene_plan *plan, const struct scene_place *place,
                            weft_kind kind, void *item) {
    return kind == WEFT_KIND_UNIT ? read_reference(plan, place, item)
                                  : weft__scene_read_item(place, kind, item);
}

static weft_status read_items(struct scene_plan *plan, const struct scene_place *place,
                              weft_kind kind, char *items, size_t size) {
    const size_t item_size = weft_kind_size(kind), count = size / item_size;
    if (!json_is_array(place->json))
        return count == 1 ? read_one(plan, place, kind, items)
                          : weft__scene_expected(place, "an array");
    if (json_array_size(place->json) != count)
        return scene_fail(place, WEFT_INVALID, "expected %zu item%s, not %zu", count,
                          count == 1 ? "" : "s", json_array_size(place->json));
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < count && status == WEFT_OK; i++) {
        const struct scene_place element = weft__scene_element(place, i);
        status = read_one(plan, &element, kind, items + i * item_size);
    }
    return status;
}

static weft_status weft__read_text(struct scene_plan *plan, const struct scene_place *place,
                                   char *text, size_t size) {
    if (json_is_array(place->json)) return read_items(plan, place, WEFT_KIND_U8, text, size);
    if (!json_is_string(place->json)) return weft__scene_expected(place, "a string");
    const size_t length = json_string_length(place->json);
    if (length >= size)
        return scene_fail(place, WEFT_INVALID, "the text has %zu bytes, and the field holds %zu",
                          length, size - 1);
    strncpy(text, json_string_value(place->json), size);
    return WEFT_OK;
}

static weft_status read_fields(struct scene_plan *plan, const struct scene_place *place,
                               const struct scene_value *value) {
    const weft_field *fields = value->module->fields;
    struct scene_names names = {"field", fields, 0, sizeof *fields};
    while (fields && fields[names.count].name) names.count++;

    const char *key;
    json_t *unused;
    json_object_foreach(place->json, key, unused) {
        if (value->module->load && strcmp(key, SCENE_SAVED_KEY) == 0) continue;
        const struct scene_place member = weft__scene_member(place, key);
        if (!fields || !value->data)
            return scene_fail(&member, WEFT_NOT_FOUND, "module " NAME " has no fields: write {}%s",
                              value->module->name,
                              value->data ? ", or define it with WEFT_FIELDS" : "");
        size_t index;
        weft_status status = weft__scene_match(&member, &names, &index);
        if (status != WEFT_OK) return status;
        const weft_field *field = &fields[index];
        char *items = (char *)value->data + field->offset;
        status = field->kind == WEFT_KIND_TEXT
                     ? weft__read_text(plan, &member, items, field->size)
                     : read_items(plan, &member, field->kind, items, field->size);
        if (status != WEFT_OK) return status;
    }
    return WEFT_OK;
}

static weft_status call_load_hook(struct scene_plan *plan, const struct scene_place *saved,
                                  struct scene_value *value) {
    const size_t size = json_string_length(saved->json) / 2;
    void *bytes = weft__heap_allocate(plan->heap, size + 1);
    if (!bytes) return WEFT_NO_MEMORY;
    weft_status status = weft__scene_read_hex(saved, bytes, size);
    weft__world_begin_callbacks(plan->world);
    if (status == WEFT_OK && !value->module->load(value->data, bytes, size))
        status =
            scene_fail(saved, WEFT_INVALID, "the load hook of module " NAME " refused these bytes",
                       value->module->name);
    weft__world_end_callbacks(plan->world);
    value->owns = status == WEFT_OK && value->module->destroy;
    weft__heap_release(plan->heap, bytes, size + 1);
    return status;
}

/* For a value that starts from what its load hook expects: the default, with the base's fields. */
static void copy_fields(const struct scene_value *value, const char *base) {
    for (const weft_field *field = value->module->fields; field && field->name; field++)
        memcpy((char *)value->data + field->offset, base + field->offset, field->size);
}

static weft_status copy_value(struct scene_plan *plan, struct scene_value *value,
                              const void *base) {
    const weft_module *module = value->module;
    memcpy(value->data, base, module->size);
    if (!module->copy) return WEFT_OK;
    weft__world_begin_callbacks(plan->world);
    value->owns = module->copy(value->data, base);
    weft__world_end_callbacks(plan->world);
    if (value->owns) return WEFT_OK;
    return error_set(WEFT_NO_MEMORY, "out of memory to copy module " NAME, module->name);
}

static weft_status start_value(struct scene_plan *plan, const struct scene_place *place,
                               struct scene_value *value, const void *base, bool fields_only) {
    const weft_module *module = value->module;
    value->data = weft__heap_allocate_aligned(plan->heap, module->size, module->align);
    if (!value->data) return WEFT_NO_MEMORY;
    weft__world_reset_value(value->data, module);

    if (!base) return WEFT_OK;
    if (fields_only) {
        copy_fields(value, base);
    } else if (!module->destroy) {
        memcpy(value->data, base, module->size);
    } else if (!module->copy) {
        return scene_fail(place, WEFT_INVALID,
                          "module " NAME
                          " has a destroy hook, so changing part of it needs a copy hook",
                          module->name);
    } else if (copy_value(plan, value, base) != WEFT_OK) {
        return weft__scene_blame(place);
    }
    return WEFT_OK;
}

/* The bytes in hexadecimal, or else the fields. */
static weft_status read_contents(struct scene_plan *plan, const struct scene_place *place,
                                 const struct scene_value *value) {
    const weft_module *module = value->module;
    if (json_is_string(place->json) && module->size && !module->fields && !module->destroy &&
        !module->save)
        return weft__scene_read_hex(place, value->data, module->size);
    return json_is_object(place->json) ? read_fields(plan, place, value)
                                       : weft__scene_expected(place, "an object");
}

static weft_status read_list(struct scene_plan *plan, const struct scene_place *place,
                             struct scene_value *value) {
    const weft_module *item = value->module->item;
    if (!json_is_array(place->json)) return weft__scene_expected(place, "an array");
    value->item_count = json_array_size(place->json);
    value->items =
        weft__heap_allocate_aligned(plan->heap, value->item_count * item->size, item->align);
    if (!value->items) return WEFT_NO_MEMORY;
    memset(value->items, 0, value->item_count * item->size);
    *(struct list *)value->data = (struct list){value->items, value->item_count};
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < value->item_count && status == WEFT_OK; i++) {
        const struct scene_place element = weft__scene_element(place, i);
        status = read_contents(
            plan, &element,
            &(struct scene_value){.module = item, .data = (char *)value->items + i * item->size});
    }
    return status;
}

weft_status weft__scene_plan_value(struct scene_plan *plan, const struct scene_place *place,
                                   const weft_module *module, const void *base) {
    if (!array_make_room(plan->heap, &plan->values)) return WEFT_NO_MEMORY;
    struct scene_value *value = &plan->values.items[plan->values.count++];
    *value = (struct scene_value){.module = module, .remove = json_is_null(place->json)};
    if (value->remove) return WEFT_OK;

    const struct scene_place saved = weft__scene_member(place, SCENE_SAVED_KEY);
    const bool loads = module->size && module->load && saved.json;
    weft_status status = module->size ? start_value(plan, place, value, base, loads) : WEFT_OK;
    if (status != WEFT_OK) return status;

    status = module->item ? read_list(plan, place, value) : read_contents(plan, place, value);
    return status == WEFT_OK && loads ? call_load_hook(plan, &saved, value) : status;
}

weft_status weft__scene_plan_copy(struct scene_plan *plan, weft_value original) {
    const weft_module *module = original.module;
    if (!array_make_room(plan->heap, &plan->values)) return WEFT_NO_MEMORY;
    struct scene_value *value = &plan->values.items[plan->values.count++];
    *value = (struct scene_value){.module = module};
    if (!module->size) return WEFT_OK;
    value->data = weft__heap_allocate_aligned(plan->heap, module->size, module->align);
    return value->data ? copy_value(plan, value, original.data) : WEFT_NO_MEMORY;
}

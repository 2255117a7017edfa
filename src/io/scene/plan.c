/* Checking a scene against a world, from the top down to each module's value. */
#include "io/scene/plan.h"
#include "io/scene/item.h"
#include "world/extension.h"

#include <weft/states.h>
#include <weft/unit.h>
#include <weft/world.h>

#include <stdlib.h>
#include <string.h>

enum { TOP_VERSION, TOP_STATE, TOP_RESOURCES, TOP_UNITS, TOP_COMMENT, TOP_KEYS };
static const char *const top_keys[] = {"version", "state", "resources", "units", "comment"};
enum { UNIT_NAME, UNIT_ID, UNIT_STATE, UNIT_MODULES, UNIT_COMMENT, UNIT_KEYS };
static const char *const unit_keys[] = {"name", "id", "state", "modules", "comment"};

/* Gives a place for each of the keys, whether or not the object has it. */
static weft_status read_members(const struct scene_place *object, const char *const *keys,
                                size_t count, struct scene_place *members) {
    for (size_t i = 0; i < count; i++) members[i] = (struct scene_place){0};
    if (!json_is_object(object->json)) return weft__scene_expected(object, "an object");
    const struct scene_names names = {"key", keys, count, sizeof *keys};
    const char *key;
    json_t *unused;
    json_object_foreach(object->json, key, unused) {
        const struct scene_place member = weft__scene_member(object, key);
        size_t index;
        const weft_status status = weft__scene_match(&member, &names, &index);
        if (status != WEFT_OK) return status;
        members[index] = member;
    }
    return WEFT_OK;
}

static bool is_given(const struct scene_place *place) {
    return place->json && !json_is_null(place->json);
}

static weft_status remember(json_t *map, const char *key, size_t index) {
    return json_object_set_new_nocheck(map, key, json_integer((json_int_t)index))
               ? weft__scene_no_memory()
               : WEFT_OK;
}

static weft_status offer_module(struct scene_plan *plan, const weft_module *module) {
    const json_t *known = json_object_get(plan->module_indices, module->name);
    const size_t index = known ? (size_t)json_integer_value(known) : plan->modules.count;
    if (index < plan->modules.count) {
        if (plan->modules.items[index].type == module) return WEFT_OK;
        return error_set(WEFT_DUPLICATE, "two module types are named " NAME, module->name);
    }
    if (!array_make_room(plan->heap, &plan->modules)) return WEFT_NO_MEMORY;
    array_push(&plan->modules, ((struct scene_module){module->name, module}));
    return remember(plan->module_indices, module->name, index);
}

static weft_status gather_modules(struct scene_plan *plan, const weft_json_desc *desc) {
    if (desc->count && !desc->modules)
        return error_set(WEFT_INVALID,
                         "the scene's description counts %zu modules, but `modules` is NULL",
                         desc->count);
    ARRAY(const weft_module *) known = {0};
    const size_t count = weft_world_modules(plan->world, NULL, 0);
    if (!array_renew(plan->heap, &known, count)) return WEFT_NO_MEMORY;
    weft_world_modules(plan->world, known.items, known.count);
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < known.count && status == WEFT_OK; i++)
        status = offer_module(plan, known.items[i]);
    array_free(plan->heap, &known);

    for (size_t i = 0; i < desc->count && status == WEFT_OK; i++) {
        status = weft__world_check_module(plan->world, desc->modules[i]);
        if (status == WEFT_OK) status = offer_module(plan, desc->modules[i]);
    }
    const weft_module *const built_in[] = {WEFT_TYPE(weft_disabled), WEFT_TYPE(weft_parent)};
    for (size_t i = 0; i < 2 && status == WEFT_OK; i++)
        if (!json_object_get(plan->module_indices, built_in[i]->name))
            status = offer_module(plan, built_in[i]);
    return status;
}

static weft_status find_module(const struct scene_plan *plan, const struct scene_place *member,
                               const weft_module **module) {
    const json_t *exact = json_object_get(plan->module_indices, member->key);
    size_t index = (size_t)json_integer_value(exact);
    const struct scene_names names = {"module", plan->modules.items, plan->modules.count,
                                      sizeof *plan->modules.items};
    const weft_status status = exact ? WEFT_OK : weft__scene_match(member, &names, &index);
    if (status == WEFT_NOT_FOUND)
        return error_set(WEFT_NOT_FOUND, "%s: to add one, list it in weft_json_desc",
                         weft_last_error());
    if (status == WEFT_OK) *module = plan->modules.items[index].type;
    return status;
}

/* Null is no state. */
static weft_status read_state(const struct scene_plan *plan, const struct scene_place *place,
                              bool (*exists)(const weft_world *, const char *),
                              const char **state) {
    if (!is_given(place)) return WEFT_OK;
    *state = json_string_value(place->json);
    if (!*state) return weft__scene_expected(place, "a state's name, or null");
    if (exists(plan->world, *state)) return WEFT_OK;
    return scene_fail(place, WEFT_NOT_FOUND,
                      "unknown state " NAME ": add it before loading the scene", *state);
}

static weft_status weft__read_name(struct scene_plan *plan, const struct scene_place *place,
                                   size_t index) {
    struct scene_unit *unit = &plan->units.items[index];
    unit->name = json_string_value(place->json);
    if (!unit->name || !*unit->name) return weft__scene_expected(place, "a name");
    if (strlen(unit->name) > WEFT_MAX_NAME)
        return scene_fail(place, WEFT_LIMIT, "a name may have at most %d bytes", WEFT_MAX_NAME);
    if (json_object_get(plan->named_units, unit->name))
        return scene_fail(place, WEFT_DUPLICATE, "an earlier unit of the scene is named " NAME,
                          unit->name);
    unit->unit = weft_find(plan->world, unit->name);
    if (unit->unit != WEFT_NO_UNIT && !plan->overlay)
        return scene_fail(place, WEFT_DUPLICATE,
                          "the world has a unit named " NAME ": to change it, load with `overlay`",
                          unit->name);
    return remember(plan->named_units, unit->name, index);
}

static weft_status read_id(struct scene_plan *plan, const struct scene_place *place, size_t index) {
    char id[SCENE_ID_CAPACITY];
    const weft_status status = weft__scene_read_id(place, id);
    if (status != WEFT_OK) return status;
    if (json_object_get(plan->numbered_units, id))
        return scene_fail(place, WEFT_DUPLICATE, "an earlier unit of the scene has the id %s", id);
    return remember(plan->numbered_units, id, index);
}

/* All but the modules, which may refer to units further down. */
static weft_status introduce_unit(struct scene_plan *plan, const struct scene_place *members,
                                  size_t index) {
    struct scene_unit *unit = &plan->units.items[index];
    *unit = (struct scene_unit){.sets_state = members[UNIT_STATE].json != NULL};
    weft_status status = read_state(plan, &members[UNIT_STATE], weft_state_exists, &unit->state);
    if (status == WEFT_OK && is_given(&members[UNIT_NAME]))
        status = weft__read_name(plan, &members[UNIT_NAME], index);
    if (status == WEFT_OK && is_given(&members[UNIT_ID]))
        status = read_id(plan, &members[UNIT_ID], index);
    unit->is_new = unit->unit == WEFT_NO_UNIT;
    return status;
}

/* What the unit's module would hold after its change of state. NULL: the default. */
static const void *unit_base(const struct scene_plan *plan, const struct scene_unit *unit,
                             const weft_module *module) {
    return unit->sets_state
               ? weft__world_value_in_state(plan->world, unit->unit, unit->state, module)
               : weft_peek_raw(plan->world, unit->unit, module);
}

/* With no unit, these are resources. */
static weft_status read_modules(struct scene_plan *plan, const struct scene_place *object,
                                const struct scene_unit *unit) {
    if (!is_given(object)) return WEFT_OK;
    if (!json_is_object(object->json))
        return weft__scene_expected(object, "an object, with a key for each module");
    const char *key;
    json_t *json;
    json_object_foreach(object->json, key, json) {
        const struct scene_place member = weft__scene_member(object, key);
        const weft_module *module = NULL;
        weft_status status = find_module(plan, &member, &module);
        if (status != WEFT_OK) return status;
        if (!unit && json_is_null(json)) return weft__scene_expected(&member, "an object");
        const void *base = unit            ? unit_base(plan, unit, module)
                           : plan->overlay ? weft_resource_raw(plan->world, module)
                                           : NULL;
        status = weft__scene_plan_value(plan, &member, module, base);
        if (status != WEFT_OK) return status;
    }
    return WEFT_OK;
}

static bool gives_module(const struct scene_plan *plan, size_t begin, size_t end,
                         const weft_module *module) {
    while (begin < end && plan->values.items[begin].module != module) begin++;
    return begin < end;
}

/* Adds what the state gives, except where the unit's values, from `begin` on, say otherwise. */
static weft_status add_state_values(struct scene_plan *plan, const char *state, size_t begin) {
    const size_t end = plan->values.count, count = weft_state_values(plan->world, state, NULL, 0);
    if (!array_renew(plan->heap, &plan->state_values, count)) return WEFT_NO_MEMORY;
    weft_state_values(plan->world, state, plan->state_values.items, count);
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < count && status == WEFT_OK; i++) {
        const weft_value value = plan->state_values.items[i];
        if (!gives_module(plan, begin, end, value.module))
            status = weft__scene_plan_copy(plan, value);
    }
    return status;
}

static int compare_module_names(const void *a, const void *b) {
    const struct scene_value *first = a, *second = b;
    return strcmp(first->module->name, second->module->name);
}

static weft_status fill_unit(struct scene_plan *plan, const struct scene_place *members,
                             size_t index) {
    struct scene_unit *unit = &plan->units.items[index];
    const size_t begin = plan->values.count;
    weft_status status = read_modules(plan, &members[UNIT_MODULES], unit);
    if (status == WEFT_OK && unit->is_new && unit->state)
        status = add_state_values(plan, unit->state, begin);
    if (status != WEFT_OK) return status;

    unit->values_end = plan->values.count;
    const size_t count = unit->values_end - begin;
    /* In one order, alike changes to old units pass through the same tables. */
    if (count > 1)
        qsort(&plan->values.items[begin], count, sizeof(struct scene_value), compare_module_names);
    const size_t with_state_tag = count + 1;
    return array_reserve(plan->heap, &plan->spawned, with_state_tag) ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status each_unit(struct scene_plan *plan, const struct scene_place *array,
                             weft_status (*act)(struct scene_plan *, const struct scene_place *,
                                                size_t)) {
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < plan->units.count && status == WEFT_OK; i++) {
        const struct scene_place unit = weft__scene_element(array, i);
        struct scene_place members[UNIT_KEYS];
        status = read_members(&unit, unit_keys, UNIT_KEYS, members);
        if (status == WEFT_OK) status = act(plan, members, i);
    }
    return status;
}

static weft_status read_top(struct scene_plan *plan, const struct scene_place *members) {
    const struct scene_place *version = &members[TOP_VERSION], *units = &members[TOP_UNITS];
    if (is_given(version) && json_number_value(version->json) != SCENE_VERSION)
        return scene_fail(version, WEFT_CORRUPT,
                          "this Weft reads scenes whose version is the number %d", SCENE_VERSION);
    if (is_given(units) && !json_is_array(units->json))
        return weft__scene_expected(units, "an array of units");
    if (!array_renew(plan->heap, &plan->units, json_array_size(units->json))) return WEFT_NO_MEMORY;

    plan->sets_world_state = members[TOP_STATE].json != NULL;
    weft_status status =
        read_state(plan, &members[TOP_STATE], weft_world_state_exists, &plan->world_state);
    if (status == WEFT_OK) status = each_unit(plan, units, introduce_unit);
    if (status == WEFT_OK) status = read_modules(plan, &members[TOP_RESOURCES], NULL);
    plan->resource_count = plan->values.count;
    if (status == WEFT_OK) status = each_unit(plan, units, fill_unit);
    return status == WEFT_OK ? weft__scene_plan_check_parents(plan, units) : status;
}

weft_status weft__scene_plan_make(struct scene_plan *plan, const struct scene_place *top,
                                  const weft_json_desc *desc) {
    plan->heap = weft__world_heap(plan->world);
    plan->overlay = desc->overlay;
    plan->module_indices = json_object();
    plan->named_units = json_object();
    plan->numbered_units = json_object();
    if (!plan->module_indices || !plan->named_units || !plan->numbered_units)
        return weft__scene_no_memory();

    struct scene_place members[TOP_KEYS];
    weft_status status = gather_modules(plan, desc);
    if (status == WEFT_OK) status = read_members(top, top_keys, TOP_KEYS, members);
    return status == WEFT_OK ? read_top(plan, members) : status;
}

void weft__scene_plan_free(struct scene_plan *plan) {
    for (size_t i = 0; i < plan->values.count; i++) {
        const struct scene_value *value = &plan->values.items[i];
        const weft_module *item = value->module->item;
        if (item)
            weft__heap_release_aligned(plan->heap, value->items, value->item_count * item->size,
                                       item->align);
        if (value->owns) weft__world_destroy_value(plan->world, value->module, value->data);
        if (value->data)
            weft__heap_release_aligned(plan->heap, value->data, value->module->size,
                                       value->module->align);
    }
    array_free(plan->heap, &plan->modules);
    array_free(plan->heap, &plan->state_values);
    array_free(plan->heap, &plan->spawned);
    array_free(plan->heap, &plan->units);
    array_free(plan->heap, &plan->values);
    array_free(plan->heap, &plan->links);
    json_decref(plan->module_indices);
    json_decref(plan->named_units);
    json_decref(plan->numbered_units);
}

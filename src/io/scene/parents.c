/* Finding a cycle among the parents that a scene gives, before it changes anything. */
#include "io/scene/plan.h"
#include "types/value.h"

#include <weft/unit.h>
#include <weft/world.h>

#define NONE SIZE_MAX

struct climb {
    size_t next;    /* the nearest of its ancestors that is a unit of the scene, or NONE */
    size_t visitor; /* 1 + the first unit whose climb came by */
};

/* For a unit of the world: itself or its nearest ancestor that the scene names. */
static size_t first_in_scene(const struct scene_plan *plan, const weft_module *module,
                             weft_unit unit) {
    for (size_t left = weft_world_stats(plan->world).units; unit && left; left--) {
        const char *name = weft_name(plan->world, unit);
        const json_t *index = name ? json_object_get(plan->named_units, name) : NULL;
        if (index) return (size_t)json_integer_value(index);
        const weft_parent *parent = weft_peek_raw(plan->world, unit, module);
        unit = parent ? parent->unit : WEFT_NO_UNIT;
    }
    return NONE;
}

/* A value that waits for a unit of the scene holds that one's index for now. */
static size_t next_of(const struct scene_plan *plan, const weft_module *module, size_t index) {
    const struct scene_unit *unit = &plan->units.items[index];
    const weft_parent *parent =
        unit->is_new ? NULL : weft_peek_raw(plan->world, unit->unit, module);
    for (size_t i = index ? unit[-1].values_end : plan->resource_count; i < unit->values_end; i++) {
        const struct scene_value *value = &plan->values.items[i];
        if (value->module != module) continue;
        parent = value->data;
        if (value->linked) return parent->unit;
    }
    return parent ? first_in_scene(plan, module, parent->unit) : NONE;
}

/* A unit that is on a cycle, or NONE. */
static size_t find_cycle(struct climb *climbs, size_t count) {
    for (size_t start = 0; start < count; start++) {
        size_t at = start;
        for (; at != NONE && !climbs[at].visitor; at = climbs[at].next)
            climbs[at].visitor = start + 1;
        if (at != NONE && climbs[at].visitor == start + 1) return at;
    }
    return NONE;
}

weft_status weft__scene_plan_check_parents(const struct scene_plan *plan,
                                           const struct scene_place *units) {
    const weft_module *module = NULL;
    for (size_t i = 0; !module && i < plan->values.count; i++)
        if (module_is_parent(plan->values.items[i].module)) module = plan->values.items[i].module;
    if (!module) return WEFT_OK;
    ARRAY(struct climb) climbs = {0};
    if (!array_renew(plan->heap, &climbs, plan->units.count)) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < plan->links.count; i++)
        memcpy(plan->links.items[i].item, &plan->links.items[i].target, sizeof(weft_unit));
    for (size_t i = 0; i < climbs.count; i++)
        climbs.items[i] = (struct climb){next_of(plan, module, i), 0};
    const size_t found = find_cycle(climbs.items, climbs.count);
    array_free(plan->heap, &climbs);
    if (found == NONE) return WEFT_OK;
    const struct scene_place place = weft__scene_element(units, found);
    return scene_fail(&place, WEFT_INVALID,
                      "the unit would be its own ancestor: give it another weft_parent");
}

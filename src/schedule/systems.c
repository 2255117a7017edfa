#include "schedule/systems.h"

#include "support/search.h"

static struct heap *heap_of(const struct systems *systems) {
    return systems->families->store->heap;
}

struct system *weft__systems_find(const struct systems *systems, const char *name) {
    return weft__map_find_named(&systems->by_name, name, offsetof(struct system, desc.name));
}

struct group *weft__systems_find_group(const struct systems *systems, const char *name) {
    return weft__map_find_named(&systems->groups_by_name, name, offsetof(struct group, name));
}

weft_status weft__system_unknown(const char *name) {
    return error_set(WEFT_NOT_FOUND, "there is no system " NAME ": check the name, or add it first",
                     name);
}

static struct group *get_group(struct systems *systems, const char *name) {
    struct heap *heap = heap_of(systems);
    struct group *group = name ? weft__systems_find_group(systems, name) : &systems->frame;
    if (group || !name) return group;
    const char *copy = weft__map_reserve(heap, &systems->groups_by_name, 1)
                           ? weft__heap_copy_text(heap, name)
                           : NULL;
    group = copy ? weft__heap_allocate(heap, sizeof *group) : NULL;
    if (!group) {
        weft__heap_release_text(heap, copy);
        return NULL;
    }
    *group = (struct group){.name = copy, .next = systems->frame.next};
    weft__map_insert(&systems->groups_by_name, weft__map_text_key(name), (uintptr_t)group);
    systems->frame.next = group;
    return group;
}

static bool system_precedes(const void *item, const void *system) {
    return weft__system_compare(*(struct system *const *)item, system) < 0;
}

static size_t position_of(const system_array *array, const struct system *system) {
    return search_position(array->items, array->count, sizeof system, system_precedes, system);
}

static void insert_in_order(system_array *array, struct system *system) {
    const size_t position = position_of(array, system);
    array_insert(array, position, system);
}

static weft_status check_vacancy(const struct systems *systems, const char *name) {
    if (weft__systems_find(systems, name))
        return error_set(WEFT_DUPLICATE,
                         "there is already a system " NAME ": give this one another name", name);
    if (systems->all.count < WEFT_MAX_SYSTEMS) return WEFT_OK;
    return error_set(WEFT_LIMIT, "system " NAME " is one too many: the limit is %d in a world",
                     name, WEFT_MAX_SYSTEMS);
}

/* All that can fail. Reading the node type may add start systems, so it comes first. */
static weft_status set_up(struct systems *systems, struct system *system,
                          const weft_system_desc *desc) {
    struct heap *heap = heap_of(systems);
    weft_status status = weft__system_describe(system, desc, systems->families, systems->world);
    if (status == WEFT_OK) status = check_vacancy(systems, desc->name);
    if (status == WEFT_OK)
        status = weft__system_reserve_resources(system, &systems->families->store->resources);
    if (status == WEFT_OK) status = weft__system_start_listening(system, systems->mail);
    if (status != WEFT_OK) return status;
    system->group = get_group(systems, desc->group);
    if (!system->group || !array_make_room(heap, &system->group->members) ||
        !array_make_room(heap, &systems->all) || !weft__map_reserve(heap, &systems->by_name, 1))
        return WEFT_NO_MEMORY;
    system->desc.group = system->group->name;
    system->desc.name = system->callback.name = weft__heap_copy_text(heap, desc->name);
    return system->desc.name ? WEFT_OK : WEFT_NO_MEMORY;
}

static void dismantle(struct systems *systems, struct system *system) {
    weft__system_trim(system, heap_of(systems));
    weft__system_stop_listening(system, systems->mail);
    weft__heap_release(heap_of(systems), system, sizeof *system);
}

static struct system *add(struct systems *systems, const weft_system_desc *desc,
                          const struct driver *driver, const weft_module *start_of) {
    struct system *system = weft__heap_allocate(heap_of(systems), sizeof *system);
    if (!system) return NULL;
    system->driver = driver;
    system->start_of = start_of;
    if (set_up(systems, system, desc) != WEFT_OK) {
        dismantle(systems, system);
        return NULL;
    }
    system->number = ++systems->added;
    if (start_of) systems->latest_start = system->number;
    insert_in_order(&systems->all, system);
    insert_in_order(&system->group->members, system);
    weft__map_insert(&systems->by_name, system->name_key, (uintptr_t)system);
    weft__system_hold_resources(system, true);
    weft__system_set_enabled(system, true);
    return system;
}

struct system *weft__systems_add(struct systems *systems, const weft_system_desc *desc,
                                 const struct driver *driver) {
    return add(systems, desc, driver, NULL);
}

static bool add_start(struct systems *systems, const weft_module *module) {
    weft_system_desc desc = module->start_desc ? *module->start_desc : (weft_system_desc){0};
    desc.name = module->name;
    desc.run = module->start;
    if (weft__node_append(&desc.node, module, WEFT_ACCESS_WRITE) != WEFT_OK) return false;
    const weft_family *starters = weft__families_with(systems->families, module);
    struct system *system = starters ? add(systems, &desc, NULL, module) : NULL;
    if (!system) return false;
    system->starters = starters;
    /* Only the start system's own node type has named the module so far, which does not count. */
    types_find(&systems->families->store->types, module)->by_program = false;
    return true;
}

weft_status weft__systems_add_start(struct systems *systems, const weft_module *module) {
    if (!module->start || add_start(systems, module)) return WEFT_OK;
    weft__error_explain("the start function of module %s", module->name);
    return weft_last_status();
}

void weft__system_set_enabled(struct system *system, bool enabled) {
    if (system->enabled != enabled) system->group->current = false;
    system->enabled = enabled;
}

void weft__systems_remove(struct systems *systems, struct system *system) {
    array_remove(&systems->all, position_of(&systems->all, system));
    array_remove(&system->group->members, position_of(&system->group->members, system));
    weft__map_remove(&systems->by_name, system->name_key, (uintptr_t)system);
    weft__system_set_enabled(system, false);
    if (systems->removed)
        systems->last_removed->next_removed = system;
    else
        systems->removed = system;
    systems->last_removed = system;
}

static void release(struct systems *systems, struct system *system) {
    if (system->desc.release) system->desc.release(system->desc.context);
    weft__heap_release_text(heap_of(systems), system->desc.name);
    dismantle(systems, system);
}

void weft__systems_release_removed(struct systems *systems) {
    for (struct system *system; (system = systems->removed);) {
        systems->removed = system->next_removed;
        release(systems, system);
    }
}

/* It also drops the groups that have no members. */
static void drop_plans(struct systems *systems) {
    struct heap *heap = heap_of(systems);
    for (struct group *group = &systems->frame; group; group = group->next) {
        weft__plan_free(&group->plan, heap);
        group->current = false;
        if (!group->members.count) array_free(heap, &group->members);
    }
    for (struct group **link = &systems->frame.next, *group; (group = *link);) {
        if (group->members.count) {
            link = &group->next;
            continue;
        }
        *link = group->next;
        weft__map_remove(&systems->groups_by_name, weft__map_text_key(group->name),
                         (uintptr_t)group);
        weft__heap_release_text(heap, group->name);
        weft__heap_release(heap, group, sizeof *group);
    }
}

void weft__systems_trim(struct systems *systems) {
    for (size_t i = 0; i < systems->all.count; i++)
        weft__system_trim(systems->all.items[i], heap_of(systems));
    drop_plans(systems);
}

void weft__systems_free(struct systems *systems) {
    for (size_t i = 0; i < systems->all.count; i++) {
        systems->all.items[i]->group->members.count--;
        release(systems, systems->all.items[i]);
    }
    drop_plans(systems);
    array_free(heap_of(systems), &systems->all);
    weft__map_free(heap_of(systems), &systems->by_name);
    weft__map_free(heap_of(systems), &systems->groups_by_name);
}

bool weft__systems_plan(const struct systems *systems, const struct group *group,
                        struct plan *plan) {
    plan->tasks.count = 0;
    if (!array_reserve(heap_of(systems), &plan->tasks, group->members.count)) return false;
    for (size_t i = 0; i < group->members.count; i++)
        if (group->members.items[i]->enabled)
            array_push(&plan->tasks, (struct task){.system = group->members.items[i]});
    return weft__plan_arrange(plan, systems->families->store);
}

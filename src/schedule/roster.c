#include "schedule/roster.h"

#include "support/search.h"

static struct heap *heap_of(const struct roster *roster) {
    return roster->families->store->heap;
}

struct system *roster_find(const struct roster *roster, const char *name) {
    return map_find_named(&roster->by_name, name, offsetof(struct system, desc.name));
}

struct group *roster_find_group(const struct roster *roster, const char *name) {
    return map_find_named(&roster->groups_by_name, name, offsetof(struct group, name));
}

weft_status system_unknown(const char *name) {
    return error_set(WEFT_NOT_FOUND, "there is no system " NAME ": check the name, or add it first",
                     name);
}

static struct group *get_group(struct roster *roster, const char *name) {
    struct heap *heap = heap_of(roster);
    struct group *group = name ? roster_find_group(roster, name) : &roster->frame;
    if (group || !name) return group;
    const char *copy =
        map_reserve(heap, &roster->groups_by_name, 1) ? heap_copy_text(heap, name) : NULL;
    group = copy ? heap_allocate(heap, sizeof *group) : NULL;
    if (!group) {
        heap_release_text(heap, copy);
        return NULL;
    }
    *group = (struct group){.name = copy, .next = roster->frame.next};
    map_insert(&roster->groups_by_name, map_text_key(name), (uintptr_t)group);
    return roster->frame.next = group;
}

static bool system_precedes(const void *item, const void *system) {
    return system_compare(*(struct system *const *)item, system) < 0;
}

static size_t position_of(const struct roster *roster, const struct system *system) {
    return search_position(roster->systems.items, roster->systems.count, sizeof system,
                           system_precedes, system);
}

static weft_status check_vacancy(const struct roster *roster, const char *name) {
    if (roster_find(roster, name))
        return error_set(WEFT_DUPLICATE,
                         "there is already a system " NAME ": give this one another name", name);
    if (roster->systems.count < WEFT_MAX_SYSTEMS) return WEFT_OK;
    return error_set(WEFT_LIMIT, "system " NAME " is one too many: the limit is %d in a world",
                     name, WEFT_MAX_SYSTEMS);
}

/* All that can fail. Reading the node type may add start systems, so it comes first. */
static weft_status equip(struct roster *roster, struct system *system,
                         const weft_system_desc *desc) {
    struct heap *heap = heap_of(roster);
    weft_status status = system_describe(system, desc, roster->families);
    if (status == WEFT_OK) status = check_vacancy(roster, desc->name);
    if (status == WEFT_OK)
        status = system_reserve_resources(system, &roster->families->store->types);
    if (status == WEFT_OK) status = system_open_mailboxes(system, roster->post);
    if (status != WEFT_OK) return status;
    system->group = get_group(roster, desc->group);
    if (!system->group || !array_make_room(heap, &roster->systems) ||
        !map_reserve(heap, &roster->by_name, 1))
        return WEFT_NO_MEMORY;
    system->desc.group = system->group->name;
    system->desc.name = system->actor.name = heap_copy_text(heap, desc->name);
    return system->desc.name ? WEFT_OK : WEFT_NO_MEMORY;
}

static void dismantle(struct roster *roster, struct system *system) {
    system_trim(system, heap_of(roster));
    system_close_mailboxes(system, roster->post);
    heap_release(heap_of(roster), system, sizeof *system);
}

static struct system *add(struct roster *roster, const weft_system_desc *desc,
                          const struct builder *builder, bool is_start) {
    struct system *system = heap_allocate(heap_of(roster), sizeof *system);
    if (!system) return NULL;
    system->builder = builder;
    system->is_start = is_start;
    if (equip(roster, system, desc) != WEFT_OK) {
        dismantle(roster, system);
        return NULL;
    }
    system->number = ++roster->added;
    if (is_start) roster->latest_start = system->number;
    const size_t position = position_of(roster, system);
    array_insert(&roster->systems, position, system);
    map_insert(&roster->by_name, system->name_key, (uintptr_t)system);
    system->group->member_count++;
    system_hold_resources(system, true);
    system_set_enabled(system, true);
    return system;
}

struct system *roster_add(struct roster *roster, const weft_system_desc *desc,
                          const struct builder *builder) {
    return add(roster, desc, builder, false);
}

static weft_status add_start_system(void *context, const weft_module *module) {
    if (!module->start) return WEFT_OK;
    weft_system_desc desc = module->start_desc ? *module->start_desc : (weft_system_desc){0};
    desc.name = module->name;
    desc.run = module->start;
    if (node_append(&desc.node, module, WEFT_ACCESS_WRITE) == WEFT_OK &&
        add(context, &desc, NULL, true))
        return WEFT_OK;
    error_explain("the start function of module %s", module->name);
    return weft_last_status();
}

void roster_init(struct roster *roster, struct families *families, struct post *post) {
    *roster = (struct roster){.families = families, .post = post};
    families->store->types.learned = add_start_system;
    families->store->types.context = roster;
}

void system_set_enabled(struct system *system, bool enabled) {
    if (system->enabled != enabled) system->group->current = false;
    system->enabled = enabled;
}

void roster_remove(struct roster *roster, struct system *system) {
    array_remove(&roster->systems, position_of(roster, system));
    map_remove(&roster->by_name, system->name_key, (uintptr_t)system);
    system_set_enabled(system, false);
    system->group->member_count--;
    *(roster->removed ? &roster->last_removed->next_removed : &roster->removed) = system;
    roster->last_removed = system;
}

static void release(struct roster *roster, struct system *system) {
    if (system->desc.release) system->desc.release(system->desc.context);
    heap_release_text(heap_of(roster), system->desc.name);
    dismantle(roster, system);
}

void roster_release_removed(struct roster *roster) {
    for (struct system *system; (system = roster->removed);) {
        roster->removed = system->next_removed;
        release(roster, system);
    }
}

/* It also drops the groups that have no members. */
static void drop_plans(struct roster *roster) {
    struct heap *heap = heap_of(roster);
    for (struct group *group = &roster->frame; group; group = group->next) {
        plan_free(&group->plan, heap);
        group->current = false;
    }
    for (struct group **link = &roster->frame.next, *group; (group = *link);) {
        if (group->member_count) {
            link = &group->next;
            continue;
        }
        *link = group->next;
        map_remove(&roster->groups_by_name, map_text_key(group->name), (uintptr_t)group);
        heap_release_text(heap, group->name);
        heap_release(heap, group, sizeof *group);
    }
}

weft_status roster_trim(struct roster *roster) {
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < roster->systems.count; i++) {
        struct system *system = roster->systems.items[i];
        system_trim(system, heap_of(roster));
        if (system->builder && status == WEFT_OK)
            status = system->builder->trim(system->desc.context);
    }
    drop_plans(roster);
    return status;
}

void roster_free(struct roster *roster) {
    for (size_t i = 0; i < roster->systems.count; i++) {
        roster->systems.items[i]->group->member_count--;
        release(roster, roster->systems.items[i]);
    }
    drop_plans(roster);
    array_free(heap_of(roster), &roster->systems);
    map_free(heap_of(roster), &roster->by_name);
    map_free(heap_of(roster), &roster->groups_by_name);
}

bool roster_plan(const struct roster *roster, const struct group *group, struct plan *plan) {
    plan->tasks.count = 0;
    if (!array_reserve(heap_of(roster), &plan->tasks, group->member_count)) return false;
    for (size_t i = 0; i < roster->systems.count; i++) {
        struct system *system = roster->systems.items[i];
        if (system->group == group && system->enabled)
            array_push(&plan->tasks, (struct task){.system = system});
    }
    return plan_arrange(plan, heap_of(roster));
}

/* Following a journal command by command, for the two that depend on other units as the earlier
 * commands leave them: giving a parent, and cloning.
 *
 * A unit's commands are only listed, until something asks about the unit. Then they are applied to
 * its portrait, which points at its values wherever they lie. */
#include "links/hierarchy.h"
#include "support/id_map.h"
#include "types/state.h"

#include <stdlib.h>

struct listed_command {
    const struct command *command;
    struct listed_command *next;
};

struct portrait {
    struct listed_command *waiting, **end;
    bool begun, alive;
    const struct state *state;
    uint32_t region;
    weft_value *values;
    size_t count, capacity;
};

struct replay {
    struct forest forest;
    struct store *store;
    struct recorder recorder;
    struct journal descendants; /* the spawns that follow from clones */
    size_t added;
    weft_status status; /* after a failure its answers mean nothing */
};

static bool need(struct replay *replay, bool had) {
    if (!had && replay->status == WEFT_OK) replay->status = weft_last_status();
    return had;
}

static void *take(struct replay *replay, size_t size) {
    void *memory = recorder_take(&replay->recorder, size, alignof(weft_value));
    return need(replay, memory) ? memory : NULL;
}

/* NULL if the unit lacks the module. */
static weft_value *value_in(const struct portrait *portrait, const weft_module *module) {
    for (size_t i = 0; i < portrait->count; i++)
        if (portrait->values[i].module == module) return &portrait->values[i];
    return NULL;
}

static void append_value(struct replay *replay, struct portrait *portrait, weft_value value) {
    if (portrait->count == portrait->capacity) {
        weft_value *values = take(replay, (2 * portrait->count + 8) * sizeof *values);
        if (!values) return;
        if (portrait->count) memcpy(values, portrait->values, portrait->count * sizeof *values);
        portrait->values = values;
        portrait->capacity = 2 * portrait->count + 8;
    }
    portrait->values[portrait->count++] = value;
    const struct type *type =
        value.module->size ? NULL : types_find(&replay->store->types, value.module);
    if (type && type->is_state) portrait->state = state_of_type(type);
    if (type && type->is_region) portrait->region = type->index;
}

static void set_value(struct replay *replay, struct portrait *portrait, weft_value value) {
    weft_value *held = value_in(portrait, value.module);
    if (held)
        *held = value;
    else
        append_value(replay, portrait, value);
}

static void remove_value(struct portrait *portrait, const weft_module *module) {
    weft_value *held = value_in(portrait, module);
    if (held) *held = portrait->values[--portrait->count];
}

static void change_state(struct replay *replay, struct portrait *portrait, const struct state *to) {
    const struct state *from = portrait->state;
    for (size_t i = 0; from && i < from->values.count; i++)
        if (!weft__state_value_of(to, from->values.items[i].value.module))
            remove_value(portrait, from->values.items[i].value.module);
    for (size_t i = 0; to && i < to->values.count; i++)
        if (!weft__states_agree(from, to, to->values.items[i].value.module))
            set_value(replay, portrait, to->values.items[i].value);
    if (from) remove_value(portrait, &from->tag);
    portrait->state = NULL;
    if (to) append_value(replay, portrait, (weft_value){&to->tag, NULL});
}

static void apply(struct replay *replay, struct portrait *portrait, const struct command *command) {
    if (!portrait->alive && command->kind != COMMAND_SPAWN) return;
    portrait->alive = command->kind != COMMAND_DESTROY;
    if (command->kind == COMMAND_REMOVE)
        remove_value(portrait, command_argument(command));
    else if (command->kind == COMMAND_STATE)
        change_state(replay, portrait, command_argument(command));
    else if (command->kind != COMMAND_ADD || !value_in(portrait, command->values[0].module))
        for (size_t i = 0; i < command->count; i++) set_value(replay, portrait, command->values[i]);
}

/* Finds or makes it. NULL: no memory. */
static struct portrait *file_of(struct replay *replay, weft_unit unit) {
    struct map *named = &replay->forest.links->named;
    struct portrait *portrait = (struct portrait *)map_get(named, unit);
    if (portrait || !need(replay, weft__map_reserve(replay->store->heap, named, 1)))
        return portrait;
    portrait = take(replay, sizeof *portrait);
    if (!portrait) return NULL;
    *portrait = (struct portrait){.end = &portrait->waiting, .region = NO_REGION};
    weft__map_insert(named, unit, (uintptr_t)portrait);
    return portrait;
}

/* NULL if the unit is not alive by now. */
static const struct portrait *portrait_of(struct replay *replay, weft_unit unit) {
    struct portrait *portrait = file_of(replay, unit);
    if (!portrait) return NULL;
    const struct slot *slot =
        portrait->begun ? NULL : directory_find(&replay->store->directory, unit);
    const struct table *table = slot ? store_table_at(replay->store, slot->place) : NULL;
    for (size_t i = 0; table && i < table->column_count; i++)
        append_value(replay, portrait,
                     (weft_value){table->columns[i].module,
                                  table_cell(table, &table->columns[i], slot->place.row)});
    portrait->alive |= table != NULL;
    portrait->begun = true;
    for (; portrait->waiting; portrait->waiting = portrait->waiting->next)
        apply(replay, portrait, portrait->waiting->command);
    portrait->end = &portrait->waiting;
    return portrait->alive ? portrait : NULL;
}

/* NULL if none of them is weft_parent. */
static const weft_value *parent_among(const weft_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (module_is_parent(values[i].module)) return &values[i];
    return NULL;
}

static weft_unit parent_in(const weft_value *value) {
    return value && value->data ? link_end(value->data, 0) : WEFT_NO_UNIT;
}

static weft_unit given_parent(struct replay *replay, weft_unit unit) {
    const struct forest *forest = &replay->forest;
    const struct link_type *hierarchy = forest->links->hierarchy;
    if (replay->status != WEFT_OK) return WEFT_NO_UNIT;
    if (!map_get(&forest->links->named, unit))
        return parent_in(&(weft_value){
            .data = hierarchy ? store_value(replay->store, unit, hierarchy->module) : NULL});
    const struct portrait *portrait = portrait_of(replay, unit);
    return portrait ? parent_in(parent_among(portrait->values, portrait->count)) : WEFT_NO_UNIT;
}

static uint32_t region_of(struct replay *replay, weft_unit unit) {
    const uint32_t region = store_region_of(replay->store, unit);
    if (region != NO_REGION || !map_get(&replay->forest.links->named, unit)) return region;
    portrait_of(replay, unit); /* it may have been born by now */
    const struct portrait *portrait = file_of(replay, unit);
    return portrait ? portrait->region : NO_REGION;
}

/* What lies in another region may be on another rank, so no search goes there. */
static weft_unit parent_of(struct forest *forest, weft_unit unit) {
    struct replay *replay = CONTAINER_OF(forest, struct replay, forest);
    const weft_unit parent = given_parent(replay, unit);
    return replay->store->regions && region_of(replay, parent) != region_of(replay, unit)
               ? WEFT_NO_UNIT
               : parent;
}

static bool may_adopt(struct replay *replay, const struct command *command, weft_unit parent) {
    const struct regions *regions = replay->store->regions;
    uint32_t region = NO_REGION;
    for (size_t i = 0; regions && command->kind == COMMAND_SPAWN && i < command->count; i++) {
        const struct type *type = types_find(&replay->store->types, command->values[i].module);
        if (type->is_region) region = type->index;
    }
    if (regions && region == NO_REGION) region = region_of(replay, command->unit);
    if (!regions || parent == command->unit || region_of(replay, parent) == region)
        return weft__forest_may_adopt(&replay->forest, command->unit, parent);
    replay->forest.links->highest_parent = max_size(replay->forest.links->highest_parent, parent);
    return true;
}

/* Whether the command, which has that value, would give it to its unit. */
static bool takes_effect(struct replay *replay, const struct command *command,
                         const weft_value *value) {
    if (command->kind == COMMAND_SPAWN) return true;
    const struct portrait *portrait = portrait_of(replay, command->unit);
    if (!portrait || command->kind == COMMAND_SET) return portrait != NULL;
    if (command->kind == COMMAND_ADD) return !value_in(portrait, value->module);
    return !weft__states_agree(portrait->state, command_argument(command), value->module);
}

/* A command is skipped by aiming it at no unit. A spawn's id is final, so it makes a root. */
static void follow(struct replay *replay, struct command *command) {
    const weft_value *value = parent_among(command->values, command->count);
    const weft_unit parent = parent_in(value);
    if (parent && takes_effect(replay, command, value)) {
        if (may_adopt(replay, command, parent))
            need(replay, weft__links_add_dependant(replay->forest.links, parent, command->unit));
        else if (command->kind == COMMAND_SPAWN)
            command->values[value - command->values].data = NULL;
        else
            command->unit = WEFT_NO_UNIT;
    }
    struct portrait *portrait = file_of(replay, command->unit);
    struct listed_command *listed = portrait ? take(replay, sizeof *listed) : NULL;
    if (!listed) return;
    *listed = (struct listed_command){command, NULL};
    *portrait->end = listed;
    portrait->end = &listed->next;
}

static bool add_to_tree(struct replay *replay, weft_unit unit, weft_unit copy) {
    struct links *links = replay->forest.links;
    if (!need(replay, array_make_room(replay->store->heap, &links->tree) &&
                          weft__map_reserve(replay->store->heap, &links->copies, 1)))
        return false;
    array_push(&links->tree, unit);
    weft__map_insert(&links->copies, unit, copy);
    return true;
}

/* Lists the tree, breadth first and with siblings in order of id, and gives each copy its id. */
static bool list_tree(struct replay *replay, weft_unit root, weft_unit root_copy) {
    struct links *links = replay->forest.links;
    while (links->tree.count) { /* the last tree's, however large an earlier one has made the map */
        const weft_unit unit = links->tree.items[--links->tree.count];
        weft__map_remove(&links->copies, unit, map_get(&links->copies, unit));
    }
    if (!add_to_tree(replay, root, root_copy)) return false;
    for (size_t i = 0; i < links->tree.count; i++) {
        const weft_unit parent = links->tree.items[i];
        const size_t first = links->tree.count;
        for (size_t next = id_map_get(&links->first_dependants, parent); next;
             next = links->dependants.items[next - 1].next) {
            const weft_unit unit = links->dependants.items[next - 1].unit;
            if (parent_of(&replay->forest, unit) == parent && !map_get(&links->copies, unit) &&
                !add_to_tree(replay, unit, unit))
                return false;
        }
        qsort(links->tree.items + first, links->tree.count - first, sizeof(weft_unit),
              weft__ids_compare);
    }
    weft_unit *next = store_counter(replay->store, region_of(replay, root));
    for (size_t i = 1; i < links->tree.count; i++)
        weft__map_replace(&links->copies, links->tree.items[i], (*next)++);
    return replay->status == WEFT_OK;
}

static bool copy_value(struct replay *replay, struct segment *segment, struct command *spawn,
                       weft_value value) {
    const weft_module *module = value.module;
    if (!weft__types_learn(&replay->store->types, module) ||
        weft__module_check_copyable(module) != WEFT_OK ||
        !command_add_value(&replay->recorder, segment, spawn, value))
        return false;
    char *copy = owned(spawn->values[spawn->count - 1].data);
    if (module->copy && value.data &&
        weft__values_copy(module, copy, value.data, 0, 1) != WEFT_OK) {
        spawn->count--;
        return false;
    }
    for (size_t i = 0; copy && i < module->ends; i++) {
        const weft_unit end = map_get(&replay->forest.links->copies, link_end(copy, i));
        if (end) memcpy(copy + i * sizeof end, &end, sizeof end);
    }
    return true;
}

/* For the segment, but not yet in it. NULL on failure. */
static struct command *spawn_copy(struct replay *replay, struct segment *segment,
                                  weft_unit original) {
    const struct portrait *portrait = portrait_of(replay, original);
    const weft_unit unit = map_get(&replay->forest.links->copies, original);
    struct command *spawn = portrait && segment
                                ? command_create(&replay->recorder, COMMAND_SPAWN, unit,
                                                 portrait->count * sizeof(weft_value))
                                : NULL;
    if (!need(replay, spawn)) return NULL;
    for (size_t i = 0; i < portrait->count; i++) {
        if (module_is_disabled(portrait->values[i].module) ||
            need(replay, copy_value(replay, segment, spawn, portrait->values[i])))
            continue;
        weft__command_destroy_values(spawn);
        return NULL;
    }
    follow(replay, spawn);
    return spawn;
}

/* The root's spawn takes the place of the command at `*link`. */
static void expand_clone(struct replay *replay, struct segment *segment, struct command **link) {
    struct command *clone = *link;
    const weft_unit original = (weft_unit)command_argument(clone);
    if (!portrait_of(replay, original)) {
        *clone = (struct command){.next = clone->next, .kind = COMMAND_DESTROY};
        return;
    }
    struct command *root =
        list_tree(replay, original, clone->unit) ? spawn_copy(replay, segment, original) : NULL;
    if (!root) return;
    root->next = clone->next;
    *link = root;
    const unit_array *tree = &replay->forest.links->tree;
    for (size_t i = 1; i < tree->count && replay->status == WEFT_OK; i++) {
        struct segment *later = journal_segment(&replay->recorder, NULL);
        struct command *spawn = spawn_copy(replay, later, tree->items[i]);
        if (!spawn) return;
        later->least_spawned =
            later->spawns++ ? min_size(later->least_spawned, spawn->unit) : spawn->unit;
        segment_append(later, spawn);
        replay->added++;
    }
}

static bool needs_replay(const struct journal *journal) {
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        if (segment->reparents || segment->clones) return true;
    return false;
}

weft_status weft__hierarchy_replay(struct links *links, struct journal *journal, size_t *added) {
    if (!needs_replay(journal)) return WEFT_OK;
    if (!weft__links_index(links)) return WEFT_NO_MEMORY;
    struct thread_contexts *contexts = links->contexts;
    struct store *store = contexts->store;
    struct replay replay = {{links, parent_of},
                            store,
                            .recorder = {&replay.descendants, &contexts->items->records,
                                         &contexts->pages, &store->lists, 0}};
    weft__map_clear_for(store->heap, &links->named, 0);
    contexts_note_use(contexts, contexts->items);
    for (struct segment *segment = journal->first; segment; segment = segment->next)
        for (struct command **link = &segment->first;
             !segment->message_type && *link && replay.status == WEFT_OK; link = &(*link)->next) {
            if ((*link)->kind == COMMAND_CLONE)
                expand_clone(&replay, segment, link);
            else
                follow(&replay, *link);
        }
    weft__journal_join(journal, &replay.descendants);
    *added += replay.added;
    return replay.status;
}

/* Copy and destroy hooks at a sync point: on the stepping thread, in order of first command. */
#include "commands/sync.h"
#include "types/state.h"

static weft_status copy_state(struct command *command) {
    const struct state *state = command_argument(command);
    for (uint32_t i = 0; i < command->count; i++) {
        const weft_value value = command->values[i];
        if (!value.module || weft__values_copy(value.module, owned(value.data),
                                               state->values.items[i].value.data, 0, 1) == WEFT_OK)
            continue;
        command->count = i;
        command->borrowed = false;
        return WEFT_NO_MEMORY;
    }
    command->borrowed = false;
    return WEFT_OK;
}

weft_status weft__sync_copy_states(struct sync *sync) {
    const size_t types = sync->store->types.by_name.count;
    if (!array_renew(sync->store->heap, &sync->held_values, types)) return WEFT_NO_MEMORY;
    memset(sync->held_values.items, 0, types * sizeof *sync->held_values.items);
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < sync->entries.count; i++) {
        struct command *command = sync->entries.items[i].command;
        if (command->borrowed && !command->skipped) status = copy_state(command);
    }
    return status;
}

/* One value that a unit has, or is given. */
typedef void value_action(const struct sync *sync, const struct type *type, void *value,
                          const struct table *to);

/* The value replaces the one that the unit held until then. */
static void replace_held(const struct sync *sync, const struct type *type, void *value,
                         const struct table *to) {
    (void)to;
    void **held = &sync->held_values.items[type->index];
    if (*held) type->module->destroy(*held);
    *held = value;
}

/* The last value is destroyed too, unless the unit ends with its module. */
static void release_held(const struct sync *sync, const struct type *type, void *value,
                         const struct table *to) {
    (void)value;
    void **held = &sync->held_values.items[type->index];
    if (*held && !(to && table_column(to, type->module))) type->module->destroy(*held);
    *held = NULL;
}

/* Each value with a destroy hook that the unit has, or is given, oldest first. */
static void each_value(const struct sync *sync, struct change change, value_action *act) {
    for (size_t i = 0; change.from && change.from->owning && i < change.from->column_count; i++) {
        const struct column *column = &change.from->columns[i];
        if (column->module->destroy)
            act(sync, column->type, table_cell(change.from, column, change.entry->from.row),
                change.to);
    }
    for (const struct entry *entry = change.entry; entry; entry = sync_next(sync, entry))
        for (size_t i = 0; !entry->command->skipped && i < entry->command->count; i++) {
            const weft_value value = entry->command->values[i];
            if (value.module && value.module->destroy)
                act(sync, types_find(&sync->store->types, value.module), owned(value.data),
                    change.to);
        }
}

static void destroy_for_unit(const struct sync *sync, struct change change) {
    each_value(sync, change, replace_held);
    each_value(sync, change, release_held);
}

void weft__sync_destroy_values(struct sync *sync) {
    for (size_t i = 0; i < sync->dying_child_count; i++)
        destroy_for_unit(sync, sync->dying_children[i]);
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (const struct entry *entry = part->entries;
             entry < part->entries + part->segment->count; entry++) {
            if (entry->command->skipped) weft__command_destroy_values(entry->command);
            if (entry->to == FOLLOWS) continue;
            const struct change change = sync_change(sync, part, entry);
            if (!is_death_of_child(change)) destroy_for_unit(sync, change);
        }
}

/* Following each unit's commands from table to table. Workers only find tables. A part that needs
 * a new one is folded again on the stepping thread, so folding twice must do no harm. */
#include "commands/sync.h"
#include "storage/state.h"

enum { AHEAD = 16 };

/* What became of a unit that had only this command. */
struct precedent {
    const struct command *command;
    uint32_t from;
    uint16_t to;
    struct tally *leaves, *enters; /* either may be NULL */
};

struct folder {
    struct sync *sync;
    struct part *part;
    bool may_make_tables;
    bool stuck; /* on a table that could not be had */

    /* Neighbouring commands tend to be alike, so it keeps the last answer of each kind. */
    struct precedent precedents[COMMAND_REMOVE + 1];
    const struct table *toggled_from, *toggled_to;
    const weft_module *toggled;

    size_t tally_mask;
    uint16_t tally_slots[4 * SEGMENT_COMMANDS]; /* by table: 1 + the index of its tally */
};

static const struct table *toggle(struct folder *folder, const struct table *table,
                                  const weft_module *module) {
    if (table == folder->toggled_from && module == folder->toggled) return folder->toggled_to;
    struct store *store = folder->sync->store;
    const struct table *other = folder->stuck ? NULL
                                : folder->may_make_tables
                                    ? store_toggled(store, table, module)
                                    : store_find_toggled(store, table, module);
    folder->stuck = !other;
    folder->toggled_from = table;
    folder->toggled = module;
    return folder->toggled_to = other ? other : table;
}

static const struct table *having(struct folder *folder, const struct table *table,
                                  const weft_module *module, bool wanted) {
    return (table_column(table, module) != NULL) == wanted ? table : toggle(folder, table, module);
}

static const struct table *spawn(struct folder *folder, const struct command *command) {
    struct store *store = folder->sync->store;
    const struct table *table = folder->may_make_tables
                                    ? store_table(store, command->values, command->count)
                                    : store_find_table(store, command->values, command->count);
    folder->stuck = !table;
    return table;
}

/* The values that are to be left alone lose their modules. */
static const struct table *change_state(struct folder *folder, const struct table *table,
                                        struct command *command) {
    const struct state *from = table->state, *to = command_argument(command);
    for (size_t i = 0; from && i < from->values.count; i++) {
        const weft_module *module = from->values.items[i].value.module;
        if (!state_value_of(to, module)) table = having(folder, table, module, false);
    }
    for (weft_value *value = command->values; value < command->values + command->count; value++) {
        if (states_agree(from, to, value->module)) value->module = NULL;
        if (value->module) table = having(folder, table, value->module, true);
    }
    if (from && from != to) table = toggle(folder, table, &from->tag);
    return to && from != to ? toggle(folder, table, &to->tag) : table;
}

static const struct table *skip(struct command *command, const struct table *table) {
    command->skipped = true;
    return table;
}

/* The table after the command. NULL is not being alive. */
static const struct table *follow(struct folder *folder, const struct table *table,
                                  struct command *command) {
    if (command->kind == COMMAND_SPAWN) return spawn(folder, command);
    if (!table) return skip(command, table);
    switch ((enum command_kind)command->kind) {
    case COMMAND_DESTROY:
        folder->part->destroys_named |=
            names_of(&folder->sync->store->names, command->unit) != NULL;
        return NULL;
    case COMMAND_ADD:
        return table_column(table, command->values[0].module)
                   ? skip(command, table)
                   : toggle(folder, table, command->values[0].module);
    case COMMAND_REMOVE:
        return table_column(table, command_argument(command))
                   ? toggle(folder, table, command_argument(command))
                   : skip(command, table);
    case COMMAND_SET: return having(folder, table, command->values[0].module, true);
    case COMMAND_STATE: return change_state(folder, table, command);
    default: return table;
    }
}

static struct tally *tally_of(struct folder *folder, const struct table *table) {
    struct part *part = folder->part;
    for (size_t i = (table->index * GOLDEN_RATIO) >> 32;; i++) {
        uint16_t *slot = &folder->tally_slots[i & folder->tally_mask];
        if (!*slot) {
            part->tallies[part->tally_count++] = (struct tally){.table = table->index};
            *slot = (uint16_t)part->tally_count;
        }
        if (part->tallies[*slot - 1].table == table->index) return &part->tallies[*slot - 1];
    }
}

static void tally_up(const struct precedent *outcome, struct entry *leader) {
    if (outcome->leaves) outcome->leaves->departures++;
    if (outcome->enters) outcome->enters->arrivals++;
    leader->to = outcome->to;
}

static bool may_have_precedent(const struct entry *leader) {
    return leader->next == NO_ENTRY && leader->command->kind <= COMMAND_REMOVE;
}

static void fold_unit(struct folder *folder, struct entry *leader) {
    struct part *part = folder->part;
    const struct table *from = sync_source(folder->sync, leader), *to = from;
    for (const struct entry *entry = leader; entry; entry = sync_next(folder->sync, entry)) {
        to = follow(folder, to, entry->command);
        if (folder->stuck) return;
        part->applied += !entry->command->skipped;
    }
    part->owning |= from && from->owning;

    struct tally *home = to ? tally_of(folder, to) : NULL;
    const struct precedent outcome = {
        leader->command, leader->from.table, home ? (uint16_t)(home - part->tallies) : ENDS_DEAD,
        from && from != to ? tally_of(folder, from) : NULL, from != to ? home : NULL};
    tally_up(&outcome, leader);
    const bool name_may_matter =
        !to && !part->destroys_named && folder->sync->store->names.texts.count;
    if (may_have_precedent(leader) && !leader->command->skipped && !name_may_matter)
        folder->precedents[leader->command->kind] = outcome;
}

/* They are of one kind. */
static bool names_the_same_modules(const struct command *a, const struct command *b) {
    if (a->kind == COMMAND_REMOVE) return command_argument(a) == command_argument(b);
    if (a->count != b->count) return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->values[i].module != b->values[i].module) return false;
    return true;
}

static bool follow_precedent(struct folder *folder, struct entry *leader) {
    if (!may_have_precedent(leader)) return false;
    const struct precedent *precedent = &folder->precedents[leader->command->kind];
    if (!precedent->command || precedent->from != leader->from.table ||
        !names_the_same_modules(precedent->command, leader->command))
        return false;
    tally_up(precedent, leader);
    folder->part->applied++;
    return true;
}

static void fold(struct sync *sync, struct part *part, bool may_make_tables) {
    const size_t count = part->segment->count;
    struct folder folder; /* only the slots in use are cleared */
    memset(&folder, 0,
           offsetof(struct folder, tally_slots) + (sizeof(uint16_t) * 4 << log2_ceil(count)));
    folder.sync = sync;
    folder.part = part;
    folder.may_make_tables = may_make_tables;
    folder.tally_mask = ((size_t)4 << log2_ceil(count)) - 1;

    part->tally_count = part->applied = 0;
    for (size_t i = 0; i < count && !folder.stuck; i++) {
        if (i + AHEAD < count) __builtin_prefetch(part->entries[i + AHEAD].command);
        struct entry *entry = &part->entries[i];
        if (entry->to != FOLLOWS && !follow_precedent(&folder, entry)) fold_unit(&folder, entry);
    }
    part->folded = !folder.stuck;
}

static void fold_part(void *context, size_t job, unsigned lane) {
    (void)lane;
    struct sync *sync = context;
    fold(sync, &sync->parts.items[job], false);
}

weft_status sync_fold(struct sync *sync) {
    sync_run_parts(sync, "fold commands", fold_part);
    for (struct part *part = sync->parts.items; part < array_end(&sync->parts); part++) {
        if (!part->folded) fold(sync, part, true);
        if (!part->folded) return weft_last_status();
        sync->owning |= part->owning;
        sync->renames |= part->destroys_named;
    }
    return WEFT_OK;
}

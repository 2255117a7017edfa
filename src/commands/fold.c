/* Following each unit's commands from table to table. Workers only find tables. A part that needs
 * a new one is folded again on the stepping thread, so folding twice must do no harm. */
#include "commands/sync.h"
#include "types/state.h"

enum { AHEAD = 16 };

/* What became of a unit that had only this command. */
struct outcome {
    const struct command *command;
    uint32_t from;
    uint16_t to;
    struct table_delta *leaves, *enters; /* either may be NULL */
};

struct fold_state {
    struct sync *sync;
    struct part *part;
    bool may_make_tables;
    bool stuck; /* on a table that could not be had */

    /* Neighbouring commands tend to be alike, so it keeps the last answer of each kind. */
    struct outcome cached[COMMAND_REMOVE + 1];
    const struct table *toggled_from, *toggled_to;
    const weft_module *toggled;

    size_t delta_mask;
    uint16_t delta_slots[4 * SEGMENT_COMMANDS]; /* by table: 1 + the index of its delta */
};

static const struct table *toggle(struct fold_state *state, const struct table *table,
                                  const weft_module *module) {
    if (table == state->toggled_from && module == state->toggled) return state->toggled_to;
    struct store *store = state->sync->store;
    const struct table *other = state->stuck ? NULL
                                : state->may_make_tables
                                    ? weft__store_toggled(store, table, module)
                                    : weft__store_find_toggled(store, table, module);
    state->stuck = !other;
    state->toggled_from = table;
    state->toggled = module;
    return state->toggled_to = other ? other : table;
}

static const struct table *having(struct fold_state *state, const struct table *table,
                                  const weft_module *module, bool wanted) {
    return (table_column(table, module) != NULL) == wanted ? table : toggle(state, table, module);
}

static const struct table *spawn(struct fold_state *state, const struct command *command) {
    struct store *store = state->sync->store;
    const struct table *table =
        state->may_make_tables ? weft__store_table(store, command->values, command->count)
                               : weft__store_find_table(store, command->values, command->count);
    state->stuck = !table;
    return table;
}

/* The values that are to be left alone lose their modules. */
static const struct table *change_state(struct fold_state *state, const struct table *table,
                                        struct command *command) {
    const struct state *from = table->state, *to = command_argument(command);
    for (size_t i = 0; from && i < from->values.count; i++) {
        const weft_module *module = from->values.items[i].value.module;
        if (!weft__state_value_of(to, module)) table = having(state, table, module, false);
    }
    for (weft_value *value = command->values; value < command->values + command->count; value++) {
        if (weft__states_agree(from, to, value->module)) value->module = NULL;
        if (value->module) table = having(state, table, value->module, true);
    }
    if (from && from != to) table = toggle(state, table, &from->tag);
    return to && from != to ? toggle(state, table, &to->tag) : table;
}

static const struct table *skip(struct command *command, const struct table *table) {
    command->skipped = true;
    return table;
}

/* The table after the command. NULL is not being alive. */
static const struct table *follow(struct fold_state *state, const struct table *table,
                                  struct command *command) {
    if (command->kind == COMMAND_SPAWN) return spawn(state, command);
    if (!table) return skip(command, table);
    switch ((enum command_kind)command->kind) {
    case COMMAND_DESTROY:
        state->part->destroys_named |= names_of(&state->sync->store->names, command->unit) != NULL;
        return NULL;
    case COMMAND_ADD:
        return table_column(table, command->values[0].module)
                   ? skip(command, table)
                   : toggle(state, table, command->values[0].module);
    case COMMAND_REMOVE:
        return table_column(table, command_argument(command))
                   ? toggle(state, table, command_argument(command))
                   : skip(command, table);
    case COMMAND_SET: return having(state, table, command->values[0].module, true);
    case COMMAND_STATE: return change_state(state, table, command);
    default: return table;
    }
}

static struct table_delta *delta_of(struct fold_state *state, const struct table *table) {
    struct part *part = state->part;
    for (size_t i = (table->index * GOLDEN_RATIO) >> 32;; i++) {
        uint16_t *slot = &state->delta_slots[i & state->delta_mask];
        if (!*slot) {
            part->deltas[part->delta_count++] = (struct table_delta){.table = table->index};
            *slot = (uint16_t)part->delta_count;
        }
        if (part->deltas[*slot - 1].table == table->index) return &part->deltas[*slot - 1];
    }
}

static void count_move(const struct outcome *outcome, struct entry *head) {
    if (outcome->leaves) outcome->leaves->departures++;
    if (outcome->enters) outcome->enters->arrivals++;
    head->to = outcome->to;
}

static bool is_cacheable(const struct entry *head) {
    return head->next == NO_ENTRY && head->command->kind <= COMMAND_REMOVE;
}

static void fold_unit(struct fold_state *state, struct entry *head) {
    struct part *part = state->part;
    const struct table *from = sync_source(state->sync, head), *to = from;
    for (const struct entry *entry = head; entry; entry = sync_next(state->sync, entry)) {
        to = follow(state, to, entry->command);
        if (state->stuck) return;
        part->applied += !entry->command->skipped;
    }
    part->owning |= from && from->owning;

    struct table_delta *home = to ? delta_of(state, to) : NULL;
    const struct outcome outcome = {
        head->command, head->from.table, home ? (uint16_t)(home - part->deltas) : ENDS_DEAD,
        from && from != to ? delta_of(state, from) : NULL, from != to ? home : NULL};
    count_move(&outcome, head);
    const bool name_may_matter =
        !to && !part->destroys_named && state->sync->store->names.texts.count;
    if (is_cacheable(head) && !head->command->skipped && !name_may_matter)
        state->cached[head->command->kind] = outcome;
}

/* They are of one kind. */
static bool names_the_same_modules(const struct command *a, const struct command *b) {
    if (a->kind == COMMAND_REMOVE) return command_argument(a) == command_argument(b);
    if (a->count != b->count) return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->values[i].module != b->values[i].module) return false;
    return true;
}

static bool use_cached(struct fold_state *state, struct entry *head) {
    if (!is_cacheable(head)) return false;
    const struct outcome *cached = &state->cached[head->command->kind];
    if (!cached->command || cached->from != head->from.table ||
        !names_the_same_modules(cached->command, head->command))
        return false;
    count_move(cached, head);
    state->part->applied++;
    return true;
}

static void fold(struct sync *sync, struct part *part, bool may_make_tables) {
    const size_t count = part->segment->count;
    struct fold_state state; /* only the slots in use are cleared */
    memset(&state, 0,
           offsetof(struct fold_state, delta_slots) + (sizeof(uint16_t) * 4 << log2_ceil(count)));
    state.sync = sync;
    state.part = part;
    state.may_make_tables = may_make_tables;
    state.delta_mask = ((size_t)4 << log2_ceil(count)) - 1;

    part->delta_count = part->applied = 0;
    for (size_t i = 0; i < count && !state.stuck; i++) {
        if (i + AHEAD < count) __builtin_prefetch(part->entries[i + AHEAD].command);
        struct entry *entry = &part->entries[i];
        if (entry->to != FOLLOWS && !use_cached(&state, entry)) fold_unit(&state, entry);
    }
    part->folded = !state.stuck;
}

static void fold_part(void *context, size_t job, unsigned thread) {
    (void)thread;
    struct sync *sync = context;
    fold(sync, &sync->parts.items[job], false);
}

weft_status weft__sync_fold(struct sync *sync) {
    weft__sync_run_parts(sync, "fold commands", fold_part);
    for (struct part *part = sync->parts.items; part < array_end(&sync->parts); part++) {
        if (!part->folded) fold(sync, part, true);
        if (!part->folded) return weft_last_status();
        sync->owning |= part->owning;
        sync->renames |= part->destroys_named;
    }
    return WEFT_OK;
}

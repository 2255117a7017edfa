/* Working out the table that each unit ends in. Tables on the way to it are not made, apart from
 * that of a spawn's own values, and one for every MOST_TOGGLED modules.
 *
 * Workers only find tables. A part that needs a new one is folded again on the stepping thread, so
 * folding twice must do no harm. */
#include "commands/sync.h"
#include "types/notices.h"

enum { AHEAD = 16, MOST_TOGGLED = 64 };

/* What a unit has, partway through its commands. */
struct module_set {
    const struct table *table; /* NULL: it is not alive */
    const struct state *state;
    size_t count;
    const weft_module *toggled[MOST_TOGGLED]; /* in which it differs from the table */
};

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
    bool stuck; /* it needed a table or a type that it may not or could not make */

    /* Neighbouring commands tend to be alike, so it keeps the last outcome of each kind. */
    struct outcome cached[COMMAND_REMOVE + 1];

    size_t delta_mask;
    uint16_t delta_slots[4 * SEGMENT_COMMANDS]; /* by table: 1 + the index of its delta */
};

/* Makes `table` the one that has exactly the set's modules, so that none is toggled. */
static void settle(struct fold_state *state, struct module_set *set) {
    if (!set->table || !set->count || state->stuck) return;
    struct store *store = state->sync->store;
    const struct table *table =
        state->may_make_tables
            ? weft__store_toggled(store, set->table, set->toggled, set->count)
            : weft__store_find_toggled(store, set->table, set->toggled, set->count);
    state->stuck = !table;
    if (table) set->table = table;
    set->count = 0;
}

static size_t index_of(const struct module_set *set, const weft_module *module) {
    size_t index = 0;
    while (index < set->count && set->toggled[index] != module) index++;
    return index;
}

/* A module that comes and goes again is in no table, but must be checked and known all the same. */
static void learn(struct fold_state *state, const weft_module *module) {
    struct types *types = &state->sync->store->types;
    const struct type *type = types_find(types, module);
    if (!state->stuck && !(type && type->announced))
        state->stuck = !state->may_make_tables || !weft__types_learn(types, module);
}

/* Gives the set the module, or takes it away. False if it was so already. */
static bool change_set(struct fold_state *state, struct module_set *set, const weft_module *module,
                       bool wanted) {
    const size_t index = index_of(set, module);
    const bool toggled = index < set->count;
    if (((table_column(set->table, module) != NULL) != toggled) == wanted) return false;
    if (toggled) {
        learn(state, module);
        set->toggled[index] = set->toggled[--set->count];
        return true;
    }
    if (set->count == MOST_TOGGLED) settle(state, set);
    if (!state->stuck) set->toggled[set->count++] = module;
    return true;
}

static void spawn(struct fold_state *state, struct module_set *set, const struct command *command) {
    struct store *store = state->sync->store;
    set->table = state->may_make_tables
                     ? weft__store_table(store, command->values, command->count)
                     : weft__store_find_table(store, command->values, command->count);
    set->state = set->table ? set->table->state : NULL;
    state->stuck = !set->table;
}

static void destroy(struct fold_state *state, struct module_set *set, weft_unit unit) {
    state->part->destroys_named |= names_of(&state->sync->store->names, unit) != NULL;
    for (size_t i = set->count; i--;) learn(state, set->toggled[i]);
    set->count = 0;
    set->table = NULL;
}

/* A value that the old state gives too is left alone, and so is struck from the command. */
static void change_state(struct fold_state *state, struct module_set *set,
                         struct command *command) {
    const struct state *from = set->state, *to = command_argument(command);
    for (size_t i = 0; from && i < from->values.count; i++) {
        const weft_module *module = from->values.items[i].value.module;
        if (!weft__state_value_of(to, module)) change_set(state, set, module, false);
    }
    for (weft_value *value = command->values; value < command->values + command->count; value++) {
        if (weft__states_agree(from, to, value->module)) value->module = NULL;
        if (value->module) change_set(state, set, value->module, true);
    }
    if (from) change_set(state, set, &from->tag, false);
    if (to) change_set(state, set, &to->tag, true);
    set->state = to;
}

/* False if the command is to be skipped. */
static bool follow(struct fold_state *state, struct module_set *set, struct command *command) {
    if (!set->table && command->kind != COMMAND_SPAWN) return false;
    switch ((enum command_kind)command->kind) {
    case COMMAND_SPAWN: spawn(state, set, command); break;
    case COMMAND_DESTROY: destroy(state, set, command->unit); break;
    case COMMAND_ADD: return change_set(state, set, command->values[0].module, true);
    case COMMAND_SET: change_set(state, set, command->values[0].module, true); break;
    case COMMAND_STATE: change_state(state, set, command); break;
    case COMMAND_REMOVE:
        if (change_set(state, set, command_argument(command), false)) break;
        weft__notice_twin(&state->sync->store->types, command_argument(command), BY_REMOVE);
        return false;
    default: break;
    }
    return true;
}

/* The table that the unit ends in. NULL if it ends dead. It means nothing if the fold is stuck. */
static const struct table *follow_chain(struct fold_state *state, const struct entry *head) {
    struct module_set set; /* its array is not cleared */
    set.table = sync_source(state->sync, head);
    set.state = set.table ? set.table->state : NULL;
    set.count = 0;
    for (const struct entry *entry = head; entry && !state->stuck;
         entry = sync_next(state->sync, entry)) {
        entry->command->skipped = !follow(state, &set, entry->command);
        state->part->applied += !entry->command->skipped;
    }
    settle(state, &set);
    return set.table;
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

/* The unit has just one command, and of a kind whose outcome follows from its table alone. */
static bool is_cacheable(const struct entry *head) {
    return head->next == NO_ENTRY && head->command->kind <= COMMAND_REMOVE;
}

static void fold_unit(struct fold_state *state, struct entry *head) {
    struct part *part = state->part;
    const struct table *from = sync_source(state->sync, head), *to = follow_chain(state, head);
    if (state->stuck) return;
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

static bool names_the_same_modules(const struct command *a, const struct command *b) {
    ASSERT(a->kind == b->kind);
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

/* The other units of a segment of rows go where its first does. */
static void fold_rows(struct part *part) {
    ASSERT(part->delta_count == 1);
    part->applied = part->deltas[0].arrivals = part->segment->spawns;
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
    if (part->folded && part->segment->rows) fold_rows(part);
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

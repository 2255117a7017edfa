/* What follows from the deaths of ends, worked out before a sync point changes anything.
 *
 * The question is always what a link will be once the planned commands are applied, since those may
 * make, re-aim or remove it. The answers become more commands, in order of id, so that they do not
 * depend on the order of the index. */
#include "chunk/record.h"
#include "links/foreign_ends.h"
#include "links/links.h"
#include "support/search.h"

#include <weft/commands.h>

struct cascade {
    struct links *links;
    const struct sync *sync;
};

/* A unit as the planned commands leave it. */
struct outcome {
    const struct table *table; /* NULL: it is not alive */
    const struct entry *head;  /* NULL: it has no commands */
};

static bool part_precedes(const void *part, const void *head) {
    return ((const struct part *)part)->entries <= (const struct entry *)head;
}

static struct outcome outcome_of(const struct cascade *cascade, weft_unit unit) {
    const struct sync *sync = cascade->sync;
    const uint32_t fate = id_map_get(&cascade->links->fates, unit);
    if (fate == DIES) return (struct outcome){0};
    if (!fate) return (struct outcome){store_table_of(sync->store, unit), NULL};
    const struct entry *head = &sync->entries.items[fate - 1];
    const size_t after = search_position(sync->parts.items, sync->parts.count, sizeof(struct part),
                                         part_precedes, head);
    return (struct outcome){sync_change(sync, &sync->parts.items[after - 1], head).to, head};
}

/* Of a module that it will have. NULL: the ends are all WEFT_NO_UNIT. */
static const void *final_value(const struct cascade *cascade, weft_unit unit,
                               const struct entry *head, const weft_module *module) {
    const void *value = store_value(cascade->sync->store, unit, module);
    for (const struct entry *entry = head; entry; entry = sync_next(cascade->sync, entry))
        for (size_t i = 0; !entry->command->skipped && i < entry->command->count; i++) {
            const weft_value given = entry->command->values[i];
            if (given.module == module) value = given.data ? given.data : module->initial;
        }
    return value;
}

/* On many ranks, an end that is not here is alive until its holder says otherwise. */
static bool is_gone(const struct cascade *cascade, weft_unit end) {
    if (store_is_shared(cascade->sync->store))
        return id_map_get(&cascade->links->fates, end) == DIES;
    return !outcome_of(cascade, end).table;
}

static bool has_lost_an_end(const struct cascade *cascade, weft_unit unit, struct outcome outcome,
                            const weft_module *module) {
    const void *value = module->ends ? final_value(cascade, unit, outcome.head, module) : NULL;
    for (size_t i = 0; value && i < module->ends; i++)
        if (link_end(value, i) && is_gone(cascade, link_end(value, i))) return true;
    return false;
}

static bool append(struct links *links, unit_array *units, weft_unit unit) {
    if (!array_make_room(links->families->store->heap, units)) return false;
    array_push(units, unit);
    return true;
}

bool weft__links_set_fate(struct links *links, weft_unit unit, size_t fate) {
    uint32_t *noted = weft__id_map_at(links->families->store->heap, &links->fates, unit);
    if (!noted) return false;
    *noted = (uint32_t)fate;
    return fate != DIES || append(links, &links->dying, unit);
}

/* Whether the unit dies of a lost end, or only loses a link, or neither. */
static bool examine(const struct cascade *cascade, weft_unit unit) {
    const struct outcome outcome = outcome_of(cascade, unit);
    bool loses = false;
    for (size_t i = 0; outcome.table && i < outcome.table->column_count; i++) {
        const weft_module *module = outcome.table->columns[i].module;
        if (!has_lost_an_end(cascade, unit, outcome, module)) continue;
        if (module->cascades) return weft__links_set_fate(cascade->links, unit, DIES);
        loses = true;
    }
    return !loses || append(cascade->links, &cascade->links->losing, unit);
}

static bool note_fates(const struct cascade *cascade) {
    const struct sync *sync = cascade->sync;
    for (size_t i = 0; i < sync->entries.count; i++) {
        const struct entry *entry = &sync->entries.items[i];
        if (entry->to != FOLLOWS && !weft__links_set_fate(cascade->links, entry->command->unit,
                                                          entry->to == ENDS_DEAD ? DIES : i + 1))
            return false;
    }
    return true;
}

/* The links that the commands give are in no index yet, and may have been born with a dead end. */
static bool examine_command(const struct cascade *cascade, const struct command *command) {
    bool gives_link = false;
    for (const weft_value *value = command->values; value < command->values + command->count;
         value++) {
        if (!value->module || !value->module->ends) continue;
        const void *ends = value->data ? value->data : value->module->initial;
        for (size_t i = 0; ends && cascade->links->indexed && i < value->module->ends; i++)
            if (!weft__links_add_dependant(cascade->links, link_end(ends, i), command->unit))
                return false;
        gives_link = true;
    }
    return !gives_link || examine(cascade, command->unit);
}

static bool examine_commands(const struct cascade *cascade) {
    const struct sync *sync = cascade->sync;
    for (size_t i = 0; sync->links && i < sync->entries.count; i++)
        if (!sync->entries.items[i].command->skipped &&
            !examine_command(cascade, sync->entries.items[i].command))
            return false;
    return true;
}

/* Those of the dying from `*next` on, and of all that die of them. */
static bool examine_dependants(const struct cascade *cascade, size_t *next) {
    const struct links *links = cascade->links;
    for (; *next < links->dying.count; ++*next)
        for (size_t index = id_map_get(&links->first_dependants, links->dying.items[*next]);
             index;) {
            const struct dependant dependant = links->dependants.items[index - 1];
            if (!examine(cascade, dependant.unit)) return false;
            index = dependant.next;
        }
    return true;
}

static bool examine_new_links(const struct cascade *cascade) {
    const struct links *links = cascade->links;
    for (size_t i = 0; i < links->orphans.count; i++)
        if (!examine(cascade, links->orphans.items[i])) return false;
    return examine_commands(cascade);
}

/* The index is built only when something dies. */
static bool follow_deaths(const struct cascade *cascade, size_t *next) {
    struct links *links = cascade->links;
    if (*next == links->dying.count) return true;
    if (!links->indexed && !(weft__links_index(links) && examine_commands(cascade))) return false;
    return examine_dependants(cascade, next);
}

/* Gives how many of the dying the commands themselves destroy, in `*planned`. */
static weft_status find_losses(const struct cascade *cascade, size_t *planned) {
    struct links *links = cascade->links;
    const bool shared = store_is_shared(cascade->sync->store);
    if (!note_fates(cascade)) return WEFT_NO_MEMORY;
    *planned = links->dying.count;
    if (shared && weft__foreign_watch(links, cascade->sync) != WEFT_OK) return weft_last_status();

    size_t next = 0;
    if (!examine_new_links(cascade) || !follow_deaths(cascade, &next)) return WEFT_NO_MEMORY;
    for (bool any = shared; any;) {
        if (weft__foreign_tell_deaths(links, &any) != WEFT_OK) return weft_last_status();
        if (!follow_deaths(cascade, &next)) return WEFT_NO_MEMORY;
    }
    if (shared) weft__foreign_forget_dead(links);
    return WEFT_OK;
}

/* The array's spare room is the sort's. */
static bool sort_from(struct heap *heap, unit_array *units, size_t first) {
    if (first == units->count) return true;
    if (!array_reserve(heap, units, 2 * units->count - first)) return false;
    weft__ids_sort(units->items + first, units->items + units->count, units->count - first);
    return true;
}

static size_t record_losses(const struct cascade *cascade, size_t planned, weft_chunk *chunk) {
    struct links *links = cascade->links;
    size_t commands = links->dying.count - planned;

    for (size_t i = planned; i < links->dying.count; i++)
        weft_cmd_destroy(chunk, links->dying.items[i]);
    for (size_t i = 0; i < links->losing.count; i++) {
        const weft_unit unit = links->losing.items[i];
        const struct outcome outcome = outcome_of(cascade, unit);
        if (!outcome.table || (i && unit == links->losing.items[i - 1])) continue;
        for (size_t column = 0; column < outcome.table->column_count; column++) {
            const weft_module *module = outcome.table->columns[column].module;
            if (!has_lost_an_end(cascade, unit, outcome, module)) continue;
            weft_cmd_remove(chunk, unit, module);
            commands++;
        }
    }
    return commands;
}

weft_status weft__links_cascade(struct links *links, const struct sync *sync,
                                struct journal *journal, size_t *added) {
    const struct cascade cascade = {links, sync};
    size_t planned = 0;
    weft__id_map_clear(sync->store->heap, &links->fates, sync->entries.count);
    links->dying.count = links->losing.count = 0;
    if (!(links->indexed ? weft__links_index(links) : weft__links_notice(links)))
        return WEFT_NO_MEMORY;
    if (find_losses(&cascade, &planned) != WEFT_OK) return weft_last_status();
    if (!sort_from(sync->store->heap, &links->dying, planned) ||
        !sort_from(sync->store->heap, &links->losing, 0))
        return WEFT_NO_MEMORY;

    struct own_commands own;
    weft__own_commands_begin(&own, links->contexts, "following the deaths of ends");
    *added = record_losses(&cascade, planned, &own.chunk);
    if (own.journal) weft__journal_join(journal, own.journal);
    return weft__contexts_first_failure(links->contexts);
}

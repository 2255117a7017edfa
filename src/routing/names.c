/* Names on many ranks. Whether a name is free depends on every earlier command of every rank. So
 * each rank tells all the others what its commands do to names, and all apply that in one order. */
#include "routing/routing.h"

#include <stdlib.h>

/* A cascade's commands have no turn, and come last. */
static uint64_t turn_of(const struct routing *routing, const struct command *command) {
    return map_get(&routing->turns, (uintptr_t)command) - 1;
}

static bool put_changes(struct routing *routing) {
    const struct sync *sync = routing->sync;
    struct ranks *ranks = sync->store->ranks;
    weft__map_clear(&routing->renamed);
    for (const struct entry *entry = sync->entries.items; entry < array_end(&sync->entries);
         entry++) {
        const struct command *command = entry->command;
        const bool renames = command->kind == COMMAND_RENAME;
        const bool loses =
            command->kind == COMMAND_DESTROY && (names_of(&sync->store->names, command->unit) ||
                                                 map_get(&routing->renamed, command->unit));
        if (command->skipped || !(renames || loses)) continue;
        if (!weft__map_reserve(ranks->heap, &routing->renamed, 1)) return false;
        weft__map_replace(&routing->renamed, command->unit, 1);

        const char *name = renames && command_argument(command) ? command_argument(command) : "";
        parcel_put_number(ranks, ranks->own, turn_of(routing, command));
        parcel_put_number(ranks, ranks->own, command->unit);
        weft__parcel_put(ranks, ranks->own, name, strlen(name) + 1);
    }
    weft__parcel_to_all(ranks);
    return true;
}

static bool take_change(struct routing *routing, struct reading *reading, bool is_ours) {
    struct heap *heap = routing->sync->store->heap;
    struct name_change change = {.turn = reading_number(reading), .is_ours = is_ours};
    change.unit = reading_number(reading);
    const char *name = reading_take(reading, strlen(reading->next) + 1);
    if (!array_make_room(heap, &routing->name_changes)) return false;
    change.name = *name ? weft__heap_copy_text(heap, name) : NULL;
    array_push(&routing->name_changes, change);
    return change.name || !*name;
}

static int compare_turns(const void *a, const void *b) {
    return COMPARE(((const struct name_change *)a)->turn, ((const struct name_change *)b)->turn);
}

weft_status weft__routing_reserve_names(struct routing *routing) {
    struct store *store = routing->sync->store;
    struct ranks *ranks = store->ranks;
    routing->sync->renames = false;
    if (!routing->names_matter) return WEFT_OK;
    if (!put_changes(routing)) return WEFT_NO_MEMORY;
    if (weft__ranks_exchange(ranks, "share names", NULL) != WEFT_OK) return weft_last_status();

    for (size_t i = 0; i < ranks->senders.count; i++)
        for (struct reading reading = ranks_reading(ranks, i); reading_has_more(&reading);)
            if (!take_change(routing, &reading, ranks->senders.items[i] == ranks->own))
                return WEFT_NO_MEMORY;
    const size_t count = routing->name_changes.count;
    if (count) qsort(routing->name_changes.items, count, sizeof(struct name_change), compare_turns);
    return weft__names_reserve(store->heap, &store->names, count) ? WEFT_OK : WEFT_NO_MEMORY;
}

void weft__routing_drop_names(struct routing *routing) {
    for (size_t i = 0; i < routing->name_changes.count; i++)
        weft__heap_release_text(routing->sync->store->heap, routing->name_changes.items[i].name);
    routing->name_changes.count = 0;
}

void weft__routing_apply_names(struct routing *routing) {
    struct sync *sync = routing->sync;
    struct store *store = sync->store;
    for (const struct name_change *change = routing->name_changes.items;
         change < array_end(&routing->name_changes); change++) {
        const weft_unit holder =
            change->name ? weft__names_find(&store->names, change->name) : WEFT_NO_UNIT;
        if (!holder || holder == change->unit) {
            weft__names_assign(store->heap, &store->names, change->unit, change->name);
            continue;
        }
        weft__heap_release_text(store->heap, change->name);
        sync->applied -= change->is_ours;
        sync->skipped += change->is_ours;
    }
    routing->name_changes.count = 0;
}

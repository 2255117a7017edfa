/* Names at a sync point. Whether a name is free depends on every earlier command, so this is
 * serial. */
#include "commands/sync.h"

static bool gives_name(const struct command *command) {
    return command->kind == COMMAND_RENAME && !command->skipped && command_argument(command);
}

weft_status weft__sync_copy_names(struct sync *sync) {
    struct store *store = sync->store;
    for (size_t i = 0; i < sync->entries.count; i++) {
        const struct command *command = sync->entries.items[i].command;
        if (!gives_name(command)) continue;
        const char *copy = array_make_room(store->heap, &sync->new_names)
                               ? weft__heap_copy_text(store->heap, command_argument(command))
                               : NULL;
        if (!copy) return WEFT_NO_MEMORY;
        array_push(&sync->new_names, copy);
    }
    return weft__names_reserve(store->heap, &store->names, sync->new_names.count) ? WEFT_OK
                                                                                  : WEFT_NO_MEMORY;
}

void weft__sync_drop_names(struct sync *sync) {
    for (size_t i = 0; i < sync->new_names.count; i++)
        weft__heap_release_text(sync->store->heap, sync->new_names.items[i]);
    sync->new_names.count = 0;
}

static void give_name(struct sync *sync, weft_unit unit, const char *name) {
    struct store *store = sync->store;
    const weft_unit holder = weft__names_find(&store->names, name);
    if (!holder || holder == unit) {
        weft__names_assign(store->heap, &store->names, unit, name);
        return;
    }
    weft__heap_release_text(store->heap, name);
    sync->applied--;
    sync->skipped++;
}

void weft__sync_apply_names(struct sync *sync) {
    size_t given = 0;
    for (size_t i = 0; i < sync->entries.count; i++) {
        const struct command *command = sync->entries.items[i].command;
        if (gives_name(command))
            give_name(sync, command->unit, sync->new_names.items[given++]);
        else if (!command->skipped &&
                 (command->kind == COMMAND_RENAME || command->kind == COMMAND_DESTROY))
            weft__names_assign(sync->store->heap, &sync->store->names, command->unit, NULL);
    }
    sync->new_names.count = 0;
}

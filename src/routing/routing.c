/* What routing keeps, and the counts of the whole world. */
#include "routing/routing.h"

void weft__routing_trim(struct routing *routing) {
    struct heap *heap = routing->sync->store->heap;
    weft__locator_free(&routing->locator);
    array_free(heap, &routing->abroad);
    weft__map_free(heap, &routing->clones);
    weft__map_free(heap, &routing->turns);
    weft__map_free(heap, &routing->renamed);
    array_free(heap, &routing->name_changes);
}

void weft__routing_free(struct routing *routing) {
    weft__routing_trim(routing);
    array_free(routing->sync->store->heap, &routing->counted);
}

bool weft__routing_count_births(struct store *store, const struct journal *journal) {
    bool clones = false;
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        for (const struct command *command = segment->first; segment->spawns && command;
             command = command->next) {
            if (command->kind != COMMAND_SPAWN && command->kind != COMMAND_CLONE) continue;
            const uint32_t region = (uint32_t)(command->unit >> COUNT_BITS) - 1; /* or NO_REGION */
            weft_unit *next = store_counter(store, region);
            *next = max_size(*next, command->unit + 1);
            clones |= command->kind == COMMAND_CLONE;
        }
    return clones;
}

/* The counts are summed a few at a time, so that it needs no memory. */
void weft__routing_recount(struct routing *routing) {
    enum { STATS = 4, AT_ONCE = 60 };
    const struct sync *sync = routing->sync;
    if (!store_is_shared(sync->store)) return;
    const struct counts own = {store_unit_count(sync->store), sync->applied, sync->skipped,
                               sync->mail.unmatched};
    for (size_t first = 0; first == 0 || first < routing->counted.count; first += AT_ONCE) {
        const size_t count = min_size(routing->counted.count - first, AT_ONCE);
        uint64_t all[STATS + AT_ONCE] = {own.units, own.applied, own.skipped, own.unmatched};
        for (size_t i = 0; i < count; i++)
            all[STATS + i] = routing->counted.items[first + i]->list.rows;
        weft__ranks_sum(sync->store->ranks, all, STATS + count);
        routing->elsewhere = (struct counts){all[0] - own.units, all[1] - own.applied,
                                             all[2] - own.skipped, all[3] - own.unmatched};
        for (size_t i = 0; i < count; i++) {
            weft_family *family = routing->counted.items[first + i];
            family->elsewhere = all[STATS + i] - family->list.rows;
        }
    }
}

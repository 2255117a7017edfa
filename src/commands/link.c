/* Chaining each unit's commands in order, in parallel and with no sort of them all.
 *
 * Each command has an entry, which swaps its own index into its unit's slot in the directory and
 * keeps what was there. Say that entries 2, 5 and 9 name one unit, at table 3, row 7, and that the
 * threads happen to reach them in the order 5, 9, 2:
 *
 *     at first      slot: (3, 7)
 *     after 5       slot -> 5                 5 finds a place, keeps it, and is `first_linked`
 *     after 9       slot -> 9 -> 5            9 finds an entry, and marks it `contested`
 *     after 2       slot -> 2 -> 9 -> 5
 *     ordered               2 -> 5 -> 9       2 is the head, and is handed the place
 *
 * Only contested chains are ordered, so the usual unit, with one command, costs one exchange. The
 * slots hold entries until the rows have moved, or until weft__sync_unlink puts the places back. */
#include "commands/sync.h"

enum { BATCH = 128 /* slots that are fetched from memory at once */ };

static struct place link_to(const struct sync *sync, const struct entry *entry) {
    return (struct place){LINKED, (uint32_t)(entry - sync->entries.items)};
}

static void link_spawn(const struct sync *sync, struct entry *entry) {
    entry->slot =
        directory_insert(&sync->store->directory, entry->command->unit, link_to(sync, entry));
    entry->from.table = NO_TABLE;
    entry->first_linked = true;
    entry->to = ENDS_DEAD;
}

static ALWAYS_INLINE void link_entry(const struct sync *sync, struct part *part,
                                     struct entry *entry) {
    entry->slot = directory_find(&sync->store->directory, entry->command->unit);
    if (!entry->slot) {
        entry->command->skipped = true;
        return;
    }
    struct slot swapped = {.place = link_to(sync, entry)};
    swapped.word = atomic_swap_64(&entry->slot->word, swapped.word);
    if (swapped.place.table == LINKED) {
        entry->next = swapped.place.row;
        atomic_fence_acquire(); /* partner: link_part */
        atomic_store_8(&sync->entries.items[entry->next].contested, 1);
        part->contested = true;
    } else {
        entry->from = swapped.place;
        entry->first_linked = true;
        entry->to = ENDS_DEAD;
    }
}

/* A command for a unit that some part may be spawning must wait until all have been linked. */
static bool must_wait(const struct sync *sync, const struct command *command) {
    return command->unit >= sync->least_spawned && command->kind != COMMAND_SPAWN;
}

static void link_batch(const struct sync *sync, struct part *part, struct entry *entries,
                       size_t count) {
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        if (must_wait(sync, entry->command))
            part->waiting = true;
        else if (entry->command->kind == COMMAND_SPAWN)
            link_spawn(sync, entry);
        else
            link_entry(sync, part, entry);
    }
}

static void link_part(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct sync *sync = context;
    struct part *part = &sync->parts.items[job];
    struct command *command = part->segment->first;
    for (struct entry *entries = part->entries; command; entries += BATCH) {
        size_t count = 0;
        for (; command && count < BATCH; command = command->next, count++) {
            __builtin_prefetch((char *)command + COMMAND_LOOKAHEAD);
            directory_prefetch(&sync->store->directory, command->unit);
            entries[count] = (struct entry){.command = command, .next = NO_ENTRY, .to = FOLLOWS};
        }
        atomic_fence_release(); /* partner: link_entry, which may mark another part's entry */
        link_batch(sync, part, entries, count);
    }
}

static void link_waiting(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct sync *sync = context;
    struct part *part = &sync->parts.items[job];
    for (size_t i = 0; part->waiting && i < part->segment->count; i++)
        if (must_wait(sync, part->entries[i].command)) link_entry(sync, part, &part->entries[i]);
}

static uint32_t merge_chains(struct entry *entries, uint32_t a, uint32_t b) {
    uint32_t head = NO_ENTRY, *end = &head;
    while (a != NO_ENTRY && b != NO_ENTRY) {
        uint32_t *lower = a < b ? &a : &b;
        *end = *lower;
        end = &entries[*lower].next;
        *lower = *end;
    }
    *end = a < b ? a : b;
    return head;
}

/* A merge sort. Like a binary counter, `runs[k]` is empty or holds 2^k entries. */
static uint32_t sort_chain(struct entry *entries, uint32_t head) {
    uint32_t runs[32];
    size_t run_count = 0;
    while (head != NO_ENTRY) {
        uint32_t run = head;
        head = entries[run].next;
        entries[run].next = NO_ENTRY;
        size_t k = 0;
        for (; k < run_count && runs[k] != NO_ENTRY; k++) {
            run = merge_chains(entries, runs[k], run);
            runs[k] = NO_ENTRY;
        }
        runs[k] = run;
        run_count = max_size(run_count, k + 1);
    }
    for (size_t k = 0; k < run_count; k++) head = merge_chains(entries, runs[k], head);
    return head;
}

/* The part that has a chain's `first_linked` entry orders it. */
static void order_part(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct sync *sync = context;
    const struct part *part = &sync->parts.items[job];
    for (struct entry *first = part->entries; first < part->entries + part->segment->count;
         first++) {
        if (!first->first_linked || !first->contested) continue;
        struct entry *head =
            &sync->entries.items[sort_chain(sync->entries.items, first->slot->place.row)];
        first->to = FOLLOWS;
        head->to = ENDS_DEAD;
        head->from = first->from;
    }
}

void weft__sync_link(struct sync *sync) {
    weft__sync_run_parts(sync, "link commands", link_part);
    sync->linked = true;
    bool waiting = false, contested = false;
    for (size_t i = 0; i < sync->parts.count; i++) waiting |= sync->parts.items[i].waiting;
    if (waiting) weft__sync_run_parts(sync, "link commands for new units", link_waiting);
    for (size_t i = 0; i < sync->parts.count; i++) contested |= sync->parts.items[i].contested;
    if (contested) weft__sync_run_parts(sync, "order commands", order_part);
}

static void unlink_part(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct sync *sync = context;
    const struct part *part = &sync->parts.items[job];
    for (struct entry *entry = part->entries; entry < part->entries + part->segment->count;
         entry++) {
        if (entry->to == FOLLOWS) continue;
        entry->slot->place = entry->from;
        if (entry->from.table != NO_TABLE) continue;
        slot_free(entry->slot);
        entry->slot = NULL;
    }
}

void weft__sync_unlink(struct sync *sync) {
    if (sync->linked) weft__sync_run_parts(sync, "unlink commands", unlink_part);
    sync->linked = false;
}

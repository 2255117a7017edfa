/* Sending commands and messages to the ranks that hold their units, and merging those that come. */
#include "routing/command_wire.h"
#include "routing/routing.h"

#include <weft/messages.h>

#define NO_ORDER UINT32_MAX

struct sending {
    struct routing *routing;
    struct store *store;
    size_t answer;     /* the locator's next, which is for that one of `abroad` */
    uint32_t sequence; /* of the next command */
};

static bool is_message(const struct command *command) {
    return command->kind == COMMAND_SEND || command->kind == COMMAND_SEND_AT;
}

/* A clone is made where its original is. */
static weft_unit subject_of(const struct command *command) {
    return command->kind == COMMAND_CLONE ? (weft_unit)command_argument(command) : command->unit;
}

static bool needs_locating(const struct store *store, const struct command *command) {
    const weft_unit unit = subject_of(command);
    return command->kind != COMMAND_SPAWN && unit != WEFT_NO_UNIT && unit != WEFT_EVERYONE &&
           !directory_find(&store->directory, unit);
}

/* Every rank has recorded these, and rank 0's count. */
static void drop_copies(struct journal *journal) {
    struct segment *segment = journal->first;
    *journal = (struct journal){0};
    for (struct segment *next; segment; segment = next) {
        next = segment->next;
        segment->next = NULL;
        struct journal one = {.first = segment, .last = segment};
        if (segment->everywhere)
            weft__journal_discard(&one);
        else
            weft__journal_join(journal, &one);
    }
}

static bool ask_about_segment(struct routing *routing, const struct segment *segment) {
    const struct store *store = routing->locator.store;
    for (const struct command *command = segment->first; command; command = command->next)
        directory_prefetch(&store->directory, subject_of(command));
    for (const struct command *command = segment->first; command; command = command->next) {
        if (!needs_locating(store, command)) continue;
        if (!array_make_room(store->heap, &routing->abroad) ||
            !weft__locator_ask(&routing->locator, subject_of(command)))
            return false;
        array_push(&routing->abroad, command);
    }
    return true;
}

static weft_status locate_subjects(struct routing *routing, const struct journal *journal) {
    struct locator *locator = &routing->locator;
    if (!locator->current) weft__locator_reset(locator);
    locator_begin(locator);
    routing->abroad.count = 0;
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        if (!ask_about_segment(routing, segment)) return WEFT_NO_MEMORY;
    return weft__locate(locator);
}

/* NO_REGION: it stays on this rank, and no later command needs to know where. */
static uint32_t region_of(struct sending *sending, const struct command *command) {
    const struct routing *routing = sending->routing;
    if (command->kind == COMMAND_SPAWN)
        return weft__birth_region(sending->store->regions, command->unit);
    if (sending->answer == routing->abroad.count ||
        routing->abroad.items[sending->answer] != command)
        return command->kind == COMMAND_CLONE ? store_region_of(sending->store, subject_of(command))
                                              : NO_REGION;
    const uint32_t located = located_region(&routing->locator, sending->answer++);
    const uint64_t cloned = map_get(&routing->clones, subject_of(command));
    return cloned ? (uint32_t)cloned - 1 : located;
}

/* Puts each copy where its original was last located, and counts those for which that is news. */
static bool place_copies(struct routing *routing, const struct journal *journal, uint64_t *news) {
    struct sending sending = {routing, .store = routing->locator.store};
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        for (const struct command *command = segment->first; command; command = command->next) {
            const uint32_t region = region_of(&sending, command);
            if (command->kind != COMMAND_CLONE || region == NO_REGION) continue;
            if (!weft__map_reserve(sending.store->heap, &routing->clones, 1)) return false;
            *news += map_get(&routing->clones, command->unit) != region + 1;
            weft__map_replace(&routing->clones, command->unit, region + 1);
        }
    return true;
}

static bool note_births(struct routing *routing) {
    for (size_t i = 0; i < routing->clones.capacity; i++) {
        const struct map_entry copy = routing->clones.entries[i];
        if (copy.value &&
            !weft__locator_note_birth(&routing->locator, copy.key, (uint32_t)copy.value - 1))
            return false;
    }
    return true;
}

/* Rounds. A copy's id does not say where it will be made. Messages need not come after the clone in
 * the journal, and other ranks may have read the id, so all subjects are then located again. They
 * may have cloned the copy too, so each turn settles one more generation. Only guessed ids could
 * make a ring of copies, which never settles, and none of which is born. */
static weft_status locate_copies(struct routing *routing, const struct journal *journal) {
    enum { NEWS, COPIES };
    for (size_t generations = 0;; generations++) {
        struct tally all = {{0}, {0}};
        if (!place_copies(routing, journal, &all.sums[NEWS])) return WEFT_NO_MEMORY;
        all.sums[COPIES] = routing->clones.count;
        if (weft__ranks_agree(routing->locator.store->ranks, WEFT_OK, "copies", &all) != WEFT_OK)
            return weft_last_status();
        if (!all.sums[NEWS] || generations == all.sums[COPIES]) return WEFT_OK;
        if (!note_births(routing)) return WEFT_NO_MEMORY;
        if (locate_subjects(routing, journal) != WEFT_OK) return weft_last_status();
    }
}

static bool note_turn(struct routing *routing, const struct command *command, uint32_t order,
                      uint32_t rank, uint32_t sequence) {
    if (!routing->names_matter ||
        (command->kind != COMMAND_RENAME && command->kind != COMMAND_DESTROY))
        return true;
    if (!weft__map_reserve(routing->locator.store->heap, &routing->turns, 1)) return false;
    weft__map_insert(&routing->turns, (uintptr_t)command,
                     1 + ((uint64_t)order << 47 | (uint64_t)rank << 31 | sequence));
    return true;
}

/* Sets whether the command stays. False: no memory. */
static bool send_command(struct sending *sending, const struct segment *segment,
                         const struct command *command, bool *stays) {
    const struct ranks *ranks = sending->store->ranks;
    const uint32_t region = region_of(sending, command), sequence = sending->sequence;
    sending->sequence += !is_message(command);
    for (uint32_t rank = 0;
         is_message(command) && command->unit == WEFT_EVERYONE && rank < ranks->count; rank++)
        if (rank != ranks->own) weft__command_put(sending->store, rank, segment, command, sequence);

    *stays = region == NO_REGION || holds_region(sending->store->regions, region);
    if (*stays) return note_turn(sending->routing, command, segment->order, ranks->own, sequence);
    weft__command_put(sending->store, rank_of_region(sending->store->regions, region), segment,
                      command, sequence);
    return true;
}

/* Leaves only those that stay. */
static bool send_segment(struct sending *sending, struct segment *segment) {
    for (segment->end = &segment->first; *segment->end;) {
        struct command *command = *segment->end;
        bool stays = true;
        if (!send_command(sending, segment, command, &stays)) return false;
        if (stays) {
            segment->end = &command->next;
            continue;
        }
        if (segment->owning) weft__command_destroy_values(command);
        *segment->end = command->next;
        segment->count--;
        segment->spawns -= command->kind == COMMAND_SPAWN || command->kind == COMMAND_CLONE;
    }
    return true;
}

static struct command_head head_at(struct reading reading) {
    struct command_head head;
    memcpy(&head, reading_take(&reading, sizeof head), sizeof head);
    return head;
}

static uint32_t next_order(struct reading reading) {
    return reading_has_more(&reading) ? head_at(reading).order : NO_ORDER;
}

/* Appends one rank's commands of one callback. */
static weft_status take_commands(struct routing *routing, struct reading *reading, uint32_t from,
                                 uint32_t order, struct journal *merged) {
    if (next_order(*reading) != order) return WEFT_OK;
    struct own_commands own;
    weft__own_commands_begin(&own, routing->contexts, "taking commands from another rank");
    own.callback.spawns = true;
    weft_status status = WEFT_OK;
    while (status == WEFT_OK && next_order(*reading) == order) {
        const struct command_head head = head_at(*reading);
        reading_take(reading, sizeof head);
        weft__command_take(&own, reading, head);
        if (own.context.thread->status != WEFT_OK)
            status = weft__contexts_first_failure(routing->contexts);
        else if (head.kind == COMMAND_RENAME || head.kind == COMMAND_DESTROY)
            status = note_turn(routing, weft__journal_last_command(own.journal), order, from,
                               head.sequence)
                         ? WEFT_OK
                         : WEFT_NO_MEMORY;
    }
    if (own.journal) weft__journal_join(merged, own.journal);
    return status;
}

/* Moves this rank's segments of one callback, or with NO_ORDER of all. */
static void take_own(struct segment **next, uint32_t order, struct journal *merged) {
    while (*next && (*next)->order <= order) {
        struct segment *segment = *next;
        *next = segment->next;
        segment->next = NULL;
        if (segment->count)
            weft__journal_join(merged, &(struct journal){.first = segment, .last = segment});
    }
}

static weft_status merge(struct routing *routing, struct reading *readings,
                         struct journal *journal) {
    const struct ranks *ranks = routing->locator.store->ranks;
    const uint32_t *senders = ranks->senders.items;
    struct segment *own = journal->first;
    *journal = (struct journal){0};
    weft_status status = WEFT_OK;
    while (status == WEFT_OK) {
        uint32_t order = own ? own->order : NO_ORDER;
        for (size_t i = 0; i < ranks->senders.count; i++)
            order = (uint32_t)min_size(order, next_order(readings[i]));
        if (order == NO_ORDER) break;
        for (size_t i = 0; status == WEFT_OK && i < ranks->senders.count; i++) {
            if (senders[i] > ranks->own) take_own(&own, order, journal);
            status = take_commands(routing, &readings[i], senders[i], order, journal);
        }
        take_own(&own, order, journal);
    }
    take_own(&own, NO_ORDER, journal);
    return status;
}

weft_status weft__routing_deliver(struct routing *routing, struct journal *journal) {
    struct thread_contexts *contexts = routing->contexts;
    struct ranks *ranks = contexts->store->ranks;
    if (ranks->own) drop_copies(journal);
    weft__map_clear_for(ranks->heap, &routing->clones, 0);
    weft__map_clear_for(ranks->heap, &routing->turns, 0);
    if (locate_subjects(routing, journal) != WEFT_OK ||
        (routing->any_clones && locate_copies(routing, journal) != WEFT_OK))
        return weft_last_status();

    struct sending sending = {routing, .store = contexts->store};
    for (struct segment *segment = journal->first; segment; segment = segment->next)
        if (!send_segment(&sending, segment)) return WEFT_NO_MEMORY;
    if (weft__ranks_exchange(ranks, "deliver commands", NULL) != WEFT_OK) return weft_last_status();

    contexts_note_use(contexts, contexts->items);
    struct reading *readings =
        arena_take(&contexts->items->records, &contexts->pages,
                   (ranks->senders.count + 1) * sizeof *readings, alignof(struct reading));
    if (!readings) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < ranks->senders.count; i++) readings[i] = ranks_reading(ranks, i);
    return merge(routing, readings, journal);
}

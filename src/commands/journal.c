#include "commands/journal.h"

/* Where the open segment of this type is listed, or would be. */
static struct segment **open_link(struct journal *journal, const weft_module *message_type) {
    struct segment **link = &journal->open;
    while (*link && (*link)->message_type != message_type) link = &(*link)->next_open;
    return link;
}

/* The one before it of its type is no longer open. */
static struct segment *add_segment(const struct recorder *recorder, struct segment **link,
                                   const weft_module *message_type) {
    struct segment *segment = recorder_take(recorder, sizeof *segment, alignof(struct segment));
    if (!segment) return NULL;
    *segment = (struct segment){.message_type = message_type,
                                .end = &segment->first,
                                .everywhere = recorder->journal->everywhere,
                                .order = (uint32_t)(recorder->journal->position >> 32),
                                .next_open = *link ? (*link)->next_open : NULL};
    *link = segment;
    weft__journal_join(recorder->journal, &(struct journal){.first = segment, .last = segment});
    return segment;
}

struct segment *weft__journal_find_segment(const struct recorder *recorder,
                                           const weft_module *message_type) {
    struct segment **link = open_link(recorder->journal, message_type);
    if (*link && (*link)->count < SEGMENT_COMMANDS) return *link;
    return add_segment(recorder, link, message_type);
}

struct segment *weft__journal_add_closed(const struct recorder *recorder) {
    struct segment **link = open_link(recorder->journal, NULL);
    struct segment *segment = add_segment(recorder, link, NULL);
    if (segment) *link = segment->next_open;
    return segment;
}

bool weft__journal_names_rows(const struct journal *journal) {
    weft_unit least_row = UINT64_MAX, last_named = WEFT_NO_UNIT;
    for (const struct segment *segment = journal->first; segment; segment = segment->next) {
        if (segment->rows) least_row = min_size(least_row, segment->least_spawned);
        last_named = max_size(last_named, segment->last_named);
        if (segment->links || segment->clones) last_named = UINT64_MAX; /* their values may */
    }
    return least_row < UINT64_MAX && last_named >= least_row;
}

static bool split_segment(const struct recorder *recorder, struct segment *segment) {
    const struct command *first = segment->first;
    for (size_t row = 1; row < segment->spawns; row++) {
        struct command *spawn = command_create(recorder, COMMAND_SPAWN, segment->rows[row],
                                               first->count * sizeof(weft_value));
        if (!spawn) return false;
        for (; spawn->count < first->count; spawn->count++)
            spawn->values[spawn->count] = value_in_row(first->values[spawn->count], row);
        segment_append(segment, spawn);
    }
    segment->rows = NULL;
    return true;
}

bool weft__journal_split_rows(const struct recorder *recorder) {
    for (struct segment *segment = recorder->journal->first; segment; segment = segment->next)
        if (segment->rows && !split_segment(recorder, segment)) return false;
    return true;
}

const struct command *weft__journal_last_command(struct journal *journal) {
    const struct segment *segment = *open_link(journal, NULL);
    ASSERT(segment);
    return CONTAINER_OF(segment->end, struct command, next);
}

void weft__journal_join(struct journal *journal, struct journal *later) {
    if (!later->first) return;
    if (journal->last)
        journal->last->next = later->first;
    else
        journal->first = later->first;
    journal->last = later->last;
    *later = (struct journal){0};
}

void weft__command_destroy_values(const struct command *command) {
    for (size_t i = 0; !command->borrowed && i < command->count; i++)
        if (command->values[i].module)
            weft__values_destroy(command->values[i].module, owned(command->values[i].data), 1);
}

void weft__journal_discard(struct journal *journal) {
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        for (const struct command *command = segment->first; segment->owning && command;
             command = command->next)
            weft__command_destroy_values(command);
    *journal = (struct journal){0};
}

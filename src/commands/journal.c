#include "commands/journal.h"

struct segment *weft__journal_find_segment(const struct recorder *recorder,
                                           const weft_module *message_type) {
    struct journal *journal = recorder->journal;
    struct segment **link = &journal->open;
    while (*link && (*link)->message_type != message_type) link = &(*link)->next_open;
    if (*link && (*link)->count < SEGMENT_COMMANDS) return *link;

    struct segment *segment = recorder_take(recorder, sizeof *segment, alignof(struct segment));
    if (!segment) return NULL;
    *segment = (struct segment){.message_type = message_type,
                                .end = &segment->first,
                                .next_open = *link ? (*link)->next_open : NULL};
    *link = segment;
    weft__journal_join(journal, &(struct journal){.first = segment, .last = segment});
    return segment;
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

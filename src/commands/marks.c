/* Telling WEFT_WHEN_CHANGED what a sync point has written and moved. */
#include "commands/sync.h"

#include "storage/marks.h"

static void mark_unit(const struct sync *sync, const struct entry *head) {
    for (const struct entry *entry = head; entry; entry = sync_next(sync, entry))
        for (size_t i = 0; !entry->command->skipped && i < entry->command->count; i++)
            if (entry->command->values[i].module)
                weft__marks_write_unit(sync->store, head->command->unit,
                                       entry->command->values[i].module);
}

static void mark_part(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct sync *sync = context;
    const struct part *part = &sync->parts.items[job];
    for (const struct entry *head = part->entries; head < part->entries + part->segment->count;
         head++) {
        if (head->to == FOLLOWS || !sync_source(sync, head)) continue;
        table_stir(sync_source(sync, head), head->from.row); /* it may have been refilled */
        mark_unit(sync, head);
    }
}

void weft__sync_mark_changes(struct sync *sync) {
    weft__sync_run_parts(sync, "mark changes", mark_part);
}

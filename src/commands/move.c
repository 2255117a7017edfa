/* Moving each unit to the end of its new table, and writing the values that it was given. */
#include "commands/sync.h"
#include "storage/row.h"

enum { AHEAD = 16, BATCH = 256 };

/* Holes that share a word of a bitmap, and so one atomic operation. */
struct vacated {
    struct block *block;
    size_t word;
    uint64_t bits;
    uint32_t count; /* in the block, not yet added to its own */
};

/* Units that go from one table to one other, and so are copied column by column. */
struct move_batch {
    const struct table *from, *to;
    size_t count;
    const struct entry *heads[BATCH];
    struct row from_rows[BATCH], to_rows[BATCH];
};

static void flush_word(struct vacated *vacated) {
    if (vacated->bits) atomic_or_64(&block_holes(vacated->block)[vacated->word], vacated->bits);
    vacated->bits = 0;
}

static void flush_block(struct vacated *vacated) {
    flush_word(vacated);
    if (vacated->count) atomic_add_32(&vacated->block->holes, vacated->count);
    vacated->count = 0;
}

static void vacate(struct vacated *vacated, const struct table *table, size_t row) {
    struct block *block = table_block(table, row);
    const size_t bit = table_row_in_block(table, row);
    if (block != vacated->block) flush_block(vacated);
    if (bit / 64 != vacated->word) flush_word(vacated);
    *vacated = (struct vacated){block, bit / 64, vacated->bits | UINT64_C(1) << bit % 64,
                                vacated->count + 1};
}

/* Later values overwrite earlier ones. Those of modules that the unit ends without go nowhere. */
static ALWAYS_INLINE void write_values(const struct sync *sync, const struct entry *entry,
                                       const struct table *table, struct row row) {
    for (; entry; entry = sync_next(sync, entry))
        if (!entry->command->skipped)
            row_write(table, row, entry->command->values, entry->command->count);
}

static void flush_batch(const struct sync *sync, struct move_batch *batch) {
    if (!batch->count) return;
    weft__rows_copy(batch->to, batch->to_rows, batch->from, batch->from_rows, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        write_values(sync, batch->heads[i], batch->to, batch->to_rows[i]);
    batch->count = 0;
}

static void add_to_batch(const struct sync *sync, struct move_batch *batch, struct change change,
                         struct row to_row) {
    if (change.from != batch->from || change.to != batch->to || batch->count == BATCH) {
        flush_batch(sync, batch);
        batch->from = change.from;
        batch->to = change.to;
    }
    const size_t i = batch->count++;
    batch->heads[i] = change.entry;
    batch->to_rows[i] = to_row;
    batch->from_rows[i] = table_row(change.from, change.entry->from.row);
    row_fetch(change.from, batch->from_rows[i]);
}

static void move_unit(const struct sync *sync, const struct part *part, struct entry *head,
                      struct vacated *vacated, struct move_batch *batch) {
    const struct directory *directory = &sync->store->directory;
    const struct change change = sync_change(sync, part, head);
    const bool moves = change.from != change.to;
    if (change.from && moves) vacate(vacated, change.from, head->from.row);
    if (!change.to) {
        if (head->slot) slot_free(head->slot);
        return;
    }

    const struct place place = {change.to->index,
                                moves ? part->deltas[head->to].next_row++ : head->from.row};
    const struct row row = table_row(change.to, place.row);
    if (change.from && moves) {
        add_to_batch(sync, batch, change, row);
    } else {
        if (moves) row_begin(change.to, row, head->command->unit);
        write_values(sync, head, change.to, row);
    }

    if (!head->slot)
        head->slot = directory_insert(directory, head->command->unit, place);
    else if (place.row < rows_kept(sync, change.to))
        head->slot->place = place; /* a row in the tail gets its place from the refill */
}

/* The units of a segment of rows, after the first. */
static void append_rows(const struct sync *sync, const struct part *part) {
    const struct segment *segment = part->segment;
    const struct command *spawn = segment->first;
    const struct place first = {part->deltas[0].table, part->deltas[0].next_row};
    const struct table *table = store_table_at(sync->store, first);
    const struct id_run run = {segment->rows + 1, segment->spawns - 1, first};
    weft__rows_begin(table, first.row, run.units, run.count);
    for (size_t i = 0; i < spawn->count; i++)
        weft__rows_write(table, first.row, value_in_row(spawn->values[i], 1), run.count);
    weft__directory_insert_run(&sync->store->directory, run);
}

static void prefetch_entry(const struct entry *entry) {
    __builtin_prefetch(entry->command);
    if (entry->to == ENDS_DEAD) __builtin_prefetch(entry->slot, 1);
}

static void move_part(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct sync *sync = context;
    const struct part *part = &sync->parts.items[job];
    const size_t count = part->segment->count;
    struct vacated vacated = {0};
    struct move_batch batch; /* its arrays are not cleared */
    batch.from = batch.to = NULL;
    batch.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) prefetch_entry(&part->entries[i + AHEAD]);
        if (part->entries[i].to != FOLLOWS)
            move_unit(sync, part, &part->entries[i], &vacated, &batch);
    }
    flush_batch(sync, &batch);
    flush_block(&vacated);
    if (part->segment->rows) append_rows(sync, part);
}

void weft__sync_move(struct sync *sync) {
    for (size_t i = 0; i < sync->tables.count; i++) {
        struct table *table = sync->tables.items[i];
        weft__table_set_count(table, table->count + sync->traffic.items[table->index].arrivals);
    }
    weft__sync_run_parts(sync, "move rows", move_part);
}

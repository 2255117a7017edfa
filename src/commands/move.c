/* Moving each unit to the end of its new table, and writing the values that it was given. */
#include "commands/sync.h"

enum { AHEAD = 16, CONVOY = 256 };

/* Holes that share a word of a bitmap, and so one atomic operation. */
struct vacated {
    struct block *block;
    size_t word;
    uint64_t bits;
    uint32_t count; /* in the block, not yet added to its own */
};

/* Units that go from one table to one other, and so are copied column by column. */
struct convoy {
    const struct table *from, *to;
    size_t count;
    const struct entry *leaders[CONVOY];
    struct row from_rows[CONVOY], to_rows[CONVOY];
};

static void flush_word(struct vacated *vacated) {
    if (vacated->bits) ck_pr_or_64(&block_holes(vacated->block)[vacated->word], vacated->bits);
    vacated->bits = 0;
}

static void flush_block(struct vacated *vacated) {
    flush_word(vacated);
    if (vacated->count) ck_pr_add_32(&vacated->block->holes, vacated->count);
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
    for (; entry; entry = sync_next(sync, entry)) {
        const struct command *command = entry->command;
        if (command->skipped) continue;
        for (const weft_value *value = command->values, *end = value + command->count; value < end;
             value++) {
            const struct column *column = table_column(table, value->module);
            if (column) value_write(row_cell(row, column), *value);
        }
    }
}

static void send_convoy(const struct sync *sync, struct convoy *convoy) {
    if (!convoy->count) return;
    table_copy_rows(convoy->to, convoy->to_rows, convoy->from, convoy->from_rows, convoy->count);
    for (size_t i = 0; i < convoy->count; i++)
        write_values(sync, convoy->leaders[i], convoy->to, convoy->to_rows[i]);
    convoy->count = 0;
}

static void join_convoy(const struct sync *sync, struct convoy *convoy, struct change change,
                        struct row to_row) {
    if (change.from != convoy->from || change.to != convoy->to || convoy->count == CONVOY) {
        send_convoy(sync, convoy);
        convoy->from = change.from;
        convoy->to = change.to;
    }
    const size_t i = convoy->count++;
    convoy->leaders[i] = change.entry;
    convoy->to_rows[i] = to_row;
    convoy->from_rows[i] = table_row(change.from, change.entry->from.row);
}

static void move_unit(const struct sync *sync, const struct part *part, struct entry *leader,
                      struct vacated *vacated, struct convoy *convoy) {
    const struct directory *directory = &sync->store->directory;
    const struct change change = sync_change(sync, part, leader);
    const bool moves = change.from != change.to;
    if (change.from && moves) vacate(vacated, change.from, leader->from.row);
    if (!change.to) {
        if (leader->slot) directory_remove(directory, leader->slot);
        return;
    }

    const struct place place = {change.to->index,
                                moves ? part->tallies[leader->to].arrivals++ : leader->from.row};
    const struct row row = table_row(change.to, place.row);
    if (change.from && moves) {
        join_convoy(sync, convoy, change, row);
    } else {
        *row_unit(row, change.to) = leader->command->unit;
        write_values(sync, leader, change.to, row);
    }

    if (!leader->slot)
        leader->slot = directory_insert(directory, leader->command->unit, place);
    else if (place.row < rows_kept(change.to)) /* else the refill moves it again, and places it */
        leader->slot->place = place;
}

static void prefetch_entry(const struct entry *entry) {
    __builtin_prefetch(entry->command);
    if (entry->to == ENDS_DEAD) __builtin_prefetch(entry->slot, 1);
}

static void move_part(void *context, size_t job, unsigned lane) {
    (void)lane;
    const struct sync *sync = context;
    const struct part *part = &sync->parts.items[job];
    const size_t count = part->segment->count;
    struct vacated vacated = {0};
    struct convoy convoy; /* its arrays are not cleared */
    convoy.from = convoy.to = NULL;
    convoy.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) prefetch_entry(&part->entries[i + AHEAD]);
        if (part->entries[i].to != FOLLOWS)
            move_unit(sync, part, &part->entries[i], &vacated, &convoy);
    }
    send_convoy(sync, &convoy);
    flush_block(&vacated);
}

void sync_move(struct sync *sync) {
    for (size_t i = 0; i < sync->tables.count; i++) {
        struct table *table = sync->tables.items[i];
        table_set_count(table, table->count + table->arrivals);
    }
    sync_run_parts(sync, "move rows", move_part);
}

/* Moving each unit to the end of its new table, and writing the values that it was given. */
#include "commands/sync.h"

enum { AHEAD = 8 };

/* Holes that share a word of a bitmap, and so one atomic operation. */
struct vacated {
    struct block *block;
    size_t word;
    uint64_t bits;
    uint32_t count; /* in the block, not yet added to its own */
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

/* Later values overwrite earlier ones, and those of modules that the unit ends without go nowhere.
 */
static void write_values(const struct sync *sync, const struct entry *entry,
                         const struct table *table, size_t row) {
    for (; entry; entry = sync_next(sync, entry)) {
        const struct command *command = entry->command;
        for (size_t i = 0; !command->skipped && i < command->count; i++) {
            void *cell = table_value(table, command->values[i].module, row);
            if (cell) value_write(cell, command->values[i]);
        }
    }
}

static void move_unit(const struct sync *sync, const struct part *part, struct entry *leader,
                      struct vacated *vacated) {
    const struct directory *directory = &sync->store->directory;
    const struct change change = sync_change(sync, part, leader);
    if (change.from && change.from != change.to) vacate(vacated, change.from, leader->from.row);
    if (!change.to) {
        if (leader->slot) directory_remove(directory, leader->slot);
        return;
    }

    struct place place = leader->from;
    if (change.from != change.to)
        place = (struct place){change.to->index, part->tallies[leader->to].arrivals++};
    if (!change.from)
        *table_units(change.to, place.row) = leader->command->unit;
    else if (change.from != change.to)
        table_copy_row(change.to, place.row, change.from, leader->from.row);
    write_values(sync, leader, change.to, place.row);

    if (leader->slot)
        leader->slot->place = place;
    else
        leader->slot = directory_insert(directory, leader->command->unit, place);
}

static void prefetch_unit(const struct sync *sync, const struct entry *leader) {
    if (leader->to == FOLLOWS) return;
    __builtin_prefetch(leader->slot, 1);
    const struct table *from = sync_source(sync, leader);
    for (size_t i = 0; from && leader->to != ENDS_DEAD && i <= from->column_count; i++)
        __builtin_prefetch(table_cell(from, table_any_column(from, i), leader->from.row));
}

static void move_part(void *context, size_t job, unsigned lane) {
    (void)lane;
    const struct sync *sync = context;
    const struct part *part = &sync->parts.items[job];
    const size_t count = part->segment->count;
    struct vacated vacated = {0};
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) prefetch_unit(sync, &part->entries[i + AHEAD]);
        if (part->entries[i].to != FOLLOWS) move_unit(sync, part, &part->entries[i], &vacated);
    }
    flush_block(&vacated);
}

void sync_move(struct sync *sync) {
    for (size_t i = 0; i < sync->tables.count; i++) {
        struct table *table = sync->tables.items[i];
        table_set_count(table, table->count + table->arrivals);
    }
    sync_run_parts(sync, "move rows", move_part);
}

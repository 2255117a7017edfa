/* Closing the holes that a sync point left.
 *
 * A table that loses h rows keeps its first count - h, and the rest are its tail. There are as many
 * holes before the tail as survivors in it, and the k-th hole gets the k-th survivor. Here b, e and
 * h have left a table of nine rows:
 *
 *     before    a . c d . f | g . i
 *     after     a g c d i f
 *
 * A job fills the holes of one block. It knows how many holes the earlier blocks have, and so how
 * many survivors to pass over: here, a block that began at d would pass over g. */
#include "commands/sync.h"
#include "storage/row.h"

enum { BATCH = 256, WORTH_SHARING = 1024 /* holes */ };

/* Walks the set bits, or the clear ones, of a table's bitmaps. */
struct bit_walk {
    const struct table *table;
    uint64_t flip; /* all ones to walk the clear bits */
    size_t row;    /* of bit 0 of `bits` */
    uint64_t bits;
};

static size_t rows_a_word(const struct table *table) {
    return min_size(64, table_block_rows(table));
}

static void walk_from(struct bit_walk *walk, size_t row) {
    const struct table *table = walk->table;
    const uint64_t word =
        block_holes(table_block(table, row))[table_row_in_block(table, row) / 64] ^ walk->flip;
    walk->row = row & ~(rows_a_word(table) - 1);
    walk->bits =
        word & (UINT64_MAX >> (64 - rows_a_word(table))) & (UINT64_MAX << (row - walk->row));
}

/* The next row, or one that is at least `end`. */
static ALWAYS_INLINE size_t walk_next(struct bit_walk *walk, size_t end) {
    while (!walk->bits) {
        if (walk->row + rows_a_word(walk->table) >= end) return end;
        walk_from(walk, walk->row + rows_a_word(walk->table));
    }
    const size_t row = walk->row + (size_t)__builtin_ctzll(walk->bits);
    walk->bits &= walk->bits - 1;
    return row;
}

/* A walk of the survivors from row `tail` on, less the first `passed` of them. It passes over whole
 * blocks by their counts, then words, then bits. */
static struct bit_walk survivors_after(const struct table *table, size_t tail, size_t passed) {
    struct bit_walk walk = {.table = table, .flip = UINT64_MAX};
    for (size_t row = tail;;) {
        ASSERT(row < table->count);
        const size_t in_block = table_block_rows(table) - table_block(table, row)->holes;
        if (table_row_in_block(table, row) == 0 && in_block <= passed) {
            passed -= in_block;
            row += table_block_rows(table);
            continue;
        }
        walk_from(&walk, row);
        const size_t in_word = (size_t)__builtin_popcountll(walk.bits);
        if (in_word > passed) break;
        passed -= in_word;
        row = walk.row + rows_a_word(table);
    }
    for (; passed; passed--) walk.bits &= walk.bits - 1;
    return walk;
}

/* Holes of one block, each with the survivor that is to fill it. */
struct batch {
    struct row holes[BATCH], survivors[BATCH];
    size_t count;
};

/* The rows are in order. */
static bool is_run(const struct row *rows, size_t count) {
    return rows[count - 1].block == rows->block && rows[count - 1].index == rows->index + count - 1;
}

static void fill_holes(const struct batch *batch, const struct directory *directory,
                       const struct table *table, size_t first_row) {
    const bool in_one_run =
        is_run(batch->holes, batch->count) && is_run(batch->survivors, batch->count);
    weft_unit units[BATCH];
    for (size_t i = 0; i < batch->count; i++) {
        units[i] = *row_unit(batch->survivors[i], table);
        directory_prefetch(directory, units[i]);
        if (!in_one_run) row_fetch(table, batch->holes[i]);
    }
    for (size_t i = 0; i < batch->count; i++)
        directory_find(directory, units[i])->place =
            (struct place){table->index, (uint32_t)(first_row + batch->holes[i].index)};
    if (in_one_run)
        weft__rows_copy_run(table, *batch->holes, *batch->survivors, batch->count);
    else
        weft__rows_copy(table, batch->holes, table, batch->survivors, batch->count);
}

static void clear_holes(const struct table *table, struct block *block) {
    memset(block_holes(block), 0,
           divide_up(min_size(table->capacity, table_block_rows(table)), 64) * sizeof(uint64_t));
    block->holes = 0;
}

static void refill_block(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct sync *sync = context;
    const struct refill refill = sync->refills.items[job];
    const struct table *table = refill.table;
    const size_t begin = (size_t)refill.block << table->shift,
                 end = begin + table_run(table, begin, rows_kept(sync, table));
    struct bit_walk hole_walk = {.table = table};
    walk_from(&hole_walk, begin);
    size_t hole = walk_next(&hole_walk, end);
    if (hole >= end) return; /* they are all in the tail */

    struct bit_walk survivor_walk =
        survivors_after(table, rows_kept(sync, table), refill.holes_before);
    while (hole < end) {
        struct batch batch;
        batch.count = 0;
        do {
            batch.holes[batch.count] = table_row(table, hole);
            batch.survivors[batch.count++] =
                table_row(table, walk_next(&survivor_walk, table->count));
            hole = walk_next(&hole_walk, end);
        } while (batch.count < BATCH && hole < end);
        fill_holes(&batch, &sync->store->directory, table, begin);
    }
    if (end - begin == table_block_rows(table))
        clear_holes(table, table_block(table, begin)); /* other jobs read only the tail's bitmaps */
}

static void plan_refills(struct sync *sync, const struct table *table) {
    uint32_t holes_before = 0;
    for (uint32_t block = 0; holes_before < sync->traffic.items[table->index].departures &&
                             (size_t)block << table->shift < rows_kept(sync, table);
         block++) {
        const uint32_t holes = table->blocks.items[block].holes;
        if (holes) array_push(&sync->refills, ((struct refill){table, block, holes_before}));
        holes_before += holes;
    }
}

static void cut_tail(const struct sync *sync, struct table *table) {
    for (size_t block = rows_kept(sync, table) >> table->shift;
         block << table->shift < table->count; block++)
        if (table->blocks.items[block].holes) clear_holes(table, &table->blocks.items[block]);
    weft__table_set_count(table, rows_kept(sync, table));
}

void weft__sync_refill(struct sync *sync) {
    size_t holes = 0;
    sync->refills.count = 0;
    for (size_t i = 0; i < sync->tables.count; i++) {
        plan_refills(sync, sync->tables.items[i]);
        holes += sync->traffic.items[sync->tables.items[i]->index].departures;
    }
    const struct loop loop = {.jobs = sync->refills.count, .run = refill_block, .context = sync};
    weft__workers_run(sync->store->workers, "refill holes", &loop, holes >= WORTH_SHARING);
    for (size_t i = 0; i < sync->tables.count; i++) cut_tail(sync, sync->tables.items[i]);
}

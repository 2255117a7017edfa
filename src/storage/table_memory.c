/* A table's blocks: their layout, growth and poisoning. */
#include "jobs/os/memory.h"
#include "jobs/sanitizers.h"
#include "storage/first_touch.h"
#include "storage/table.h"
#include "storage/table_list.h"

static size_t bitmap_bytes(size_t rows) {
    return divide_up(rows, 64) * sizeof(uint64_t);
}

/* The gap keeps long columns out of each other's cache sets, and gives ASan something to poison. */
static size_t place_column(const struct column *column, size_t rows, size_t *used) {
    if (!column->size) return 0;
    const size_t gap = rows >= 256 || asan_present() ? CACHE_LINE : 0;
    const size_t offset = align_up(*used, max_size(CACHE_LINE, column->module->align));
    *used = offset + rows * column->size + gap;
    return offset;
}

static size_t measure_block(const struct table *table, size_t rows) {
    size_t used = bitmap_bytes(rows);
    for (size_t i = 0; i < table->all_columns; i++) place_column(&table->columns[i], rows, &used);
    return align_up(used, table->align);
}

static void prepare_block(char *memory, size_t bytes, size_t rows) {
    memset(memory, 0, bitmap_bytes(rows));
    asan_poison(memory + bitmap_bytes(rows), bytes - bitmap_bytes(rows));
}

void weft__block_prepare(const struct table *table, char *memory) {
    prepare_block(memory, table->block_bytes, table_block_rows(table));
}

void weft__block_release(struct heap *heap, const struct table *table, const struct block *block) {
    if (block->allocated)
        weft__heap_release_aligned(heap, block->memory, block->allocated, table->align);
}

static bool resize_first_block(struct heap *heap, struct table *table, size_t rows,
                               struct block *old) {
    const size_t bytes = measure_block(table, rows);
    char *memory = array_reserve(heap, &table->blocks, 1)
                       ? weft__heap_allocate_aligned(heap, bytes, table->align)
                       : NULL;
    if (!memory) return false;
    prepare_block(memory, bytes, rows);

    size_t used = bitmap_bytes(rows);
    for (size_t i = 0; i < table->all_columns; i++) {
        struct column *column = &table->columns[i];
        const size_t offset = place_column(column, rows, &used);
        asan_unpoison(memory + offset, table->count * column->size);
        if (table->count)
            memcpy(memory + offset, table_cell(table, column, 0), table->count * column->size);
        column->offset = offset;
    }
    if (table->blocks.count) *old = table->blocks.items[0];
    table->blocks.items[0] = (struct block){.memory = memory, .allocated = bytes};
    table->blocks.count = 1;
    table->ids_offset = table_ids(table)->offset;
    table->block_bytes = bytes;
    table->capacity = rows;
    weft__table_lists_note_move(table);
    return true;
}

/* A table doubles until it takes huge pages. Then it takes one at a time, or a few if it needs
 * them, so that trimming can give most of it back. */
static bool add_blocks(struct heap *heap, struct table *table, size_t rows) {
    const size_t huge = divide_up(HUGE_PAGE, table->block_bytes);
    const size_t needed = divide_up(rows - table->capacity, table_block_rows(table));
    const size_t count = max_size(min_size(table->blocks.count, huge), min_size(needed, 4 * huge));
    const size_t bytes = count * table->block_bytes;
    char *memory = array_reserve(heap, &table->blocks, table->blocks.count + count)
                       ? weft__heap_allocate_aligned(heap, bytes, table->align)
                       : NULL;
    if (!memory) return false;

    for (size_t i = 0; i < count; i++, memory += table->block_bytes)
        array_push(&table->blocks, ((struct block){.memory = memory, .allocated = i ? 0 : bytes}));
    table->capacity += count << table->shift;
    return true;
}

/* Releases the allocations that lie wholly beyond `rows`. */
static void drop_blocks(struct heap *heap, struct table *table, size_t rows) {
    for (size_t i = table->blocks.count;
         i-- > max_size(divide_up(rows, table_block_rows(table)), 1);) {
        if (!table->blocks.items[i].allocated) continue;
        weft__block_release(heap, table, &table->blocks.items[i]);
        table->blocks.count = i;
        table->capacity = i << table->shift;
    }
}

static size_t first_block_rows(const struct table *table, size_t rows) {
    return min_size((size_t)1 << log2_ceil(rows), table_block_rows(table));
}

bool weft__table_grow(struct heap *heap, const struct workers *workers, struct table *table,
                      size_t rows, struct block *old) {
    ASSERT(old || !table->blocks.count);
    const size_t before = table->capacity, first_rows = first_block_rows(table, rows);
    bool grown = before >= first_rows || resize_first_block(heap, table, first_rows, old);
    const size_t first_new = table->blocks.count;
    while (grown && table->capacity < rows) grown = add_blocks(heap, table, rows);
    if (grown)
        weft__table_touch_blocks(workers, table, first_new);
    else
        drop_blocks(heap, table, before);
    return grown;
}

bool weft__table_shrink(struct heap *heap, struct table *table) {
    drop_blocks(heap, table, table->count);
    const size_t rows = first_block_rows(table, table->count);
    struct block old = {0};
    if (table->blocks.count == 1 && rows < table->capacity &&
        !resize_first_block(heap, table, rows, &old))
        return false;
    weft__block_release(heap, table, &old);
    return true;
}

static COLD void mark_rows(const struct table *table, size_t begin, size_t end,
                           void (*mark)(const void *memory, size_t size)) {
    for (size_t row = begin; row < end; row += table_run(table, row, end))
        for (size_t i = 0; i < table->all_columns; i++) {
            const struct column *column = &table->columns[i];
            mark(table_cell(table, column, row), table_run(table, row, end) * column->size);
        }
}

void weft__table_set_count(struct table *table, size_t count) {
    ASSERT(count <= table->capacity);
    if (UNLIKELY(asan_present())) {
        mark_rows(table, table->count, count, asan_unpoison);
        mark_rows(table, count, table->count, asan_poison);
    }
    table_lists_note_count(table, count);
    table->count = count;
}

#include "storage/reorder.h"

enum { ROWS_A_JOB = 4096, AHEAD = 16 };

struct reordering {
    const struct store *store;
    const struct table *table;
    const struct column *column;
    const uint32_t *order;
    char *buffer;
};

size_t weft__table_reorder_bytes(const struct table_list *list) {
    ASSERT(list->updated_version == list->version);
    size_t bytes = 0;
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        for (size_t column = 0; column < table->all_columns; column++)
            bytes = max_size(bytes, table->count * table->columns[column].size);
    }
    return bytes;
}

static void gather(void *context, size_t begin, size_t end) {
    const struct reordering *job = context;
    const size_t size = job->column->size;
    for (size_t row = begin; row < end; row++)
        copy_bytes(job->buffer + row * size, table_cell(job->table, job->column, job->order[row]),
                   size);
}

static void put_back(void *context, size_t begin, size_t end) {
    const struct reordering *job = context;
    const size_t size = job->column->size;
    for (size_t row = begin; row < end; row += table_run(job->table, row, end))
        memcpy(table_cell(job->table, job->column, row), job->buffer + row * size,
               table_run(job->table, row, end) * size);
}

static void update_slots(void *context, size_t begin, size_t end) {
    const struct reordering *job = context;
    const struct directory *directory = &job->store->directory;
    for (size_t row = begin; row < end; row++) {
        directory_prefetch(directory, *table_units(job->table, min_size(row + AHEAD, end - 1)));
        directory_find(directory, *table_units(job->table, row))->place.row = (uint32_t)row;
    }
}

void weft__table_reorder(struct store *store, const struct table *table, const uint32_t *order,
                         void *buffer) {
    size_t in_place = 0;
    while (in_place < table->count && order[in_place] == in_place) in_place++;
    if (in_place == table->count) return;

    struct reordering job = {.store = store, .table = table, .order = order, .buffer = buffer};
    for (size_t i = 0; i < table->all_columns; i++) {
        job.column = &table->columns[i];
        if (!job.column->size) continue;
        weft__workers_split(store->workers, "gather rows", table->count, ROWS_A_JOB, gather, &job);
        weft__workers_split(store->workers, "put rows back", table->count, ROWS_A_JOB, put_back,
                            &job);
    }
    weft__workers_split(store->workers, "update directory", table->count, ROWS_A_JOB, update_slots,
                        &job);
    weft__table_lists_note_move(table);
    store->tables.items[table->index]->quiet.count = 0;
}

/* Splits an order of the NodeList into one for each of its tables, side by side in `rows`. */
static void deal_order(const struct table_list *list, const uint32_t *order, uint32_t *rows,
                       uint32_t *dealt) {
    memset(dealt, 0, list->occupied.count * sizeof *dealt);
    for (size_t i = 0; i < list->rows; i++) {
        const struct listed_table *listed = weft__table_list_at(list, order[i]);
        const size_t position = listed->first + dealt[listed - list->occupied.items]++;
        rows[position] = order[i] - (uint32_t)listed->first;
    }
}

weft_status weft__table_list_reorder(struct store *store, const struct table_list *list,
                                     const uint32_t *order) {
    const size_t tables = list->occupied.count;
    const size_t numbers = tables > 1 ? list->rows + tables : 0;
    const size_t bytes = numbers * sizeof(uint32_t) + weft__table_reorder_bytes(list);
    uint32_t *rows = weft__heap_allocate_aligned(store->heap, bytes, CACHE_LINE);
    if (!rows) return WEFT_NO_MEMORY;
    if (tables > 1) deal_order(list, order, rows, rows + list->rows);
    for (size_t i = 0; i < tables; i++)
        weft__table_reorder(store, list->occupied.items[i].table,
                            tables > 1 ? rows + list->occupied.items[i].first : order,
                            rows + numbers);
    weft__heap_release(store->heap, rows, bytes);
    return WEFT_OK;
}

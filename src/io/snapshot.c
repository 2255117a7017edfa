/* A snapshot's memory. */
#include "io/snapshot.h"

#include "support/search.h"

enum { ROWS_A_JOB = 8192 };

struct copying {
    const weft_snapshot *snapshot;
    struct table *const *tables;
    const struct batch *batches;
    bool into_tables;
};

weft_snapshot *weft__snapshot_create(const weft_world *world) {
    struct heap heap = {.allocator = world->heap.allocator};
    weft_snapshot *snapshot = weft__heap_allocate(&heap, sizeof *snapshot);
    if (snapshot) snapshot->heap = heap;
    return snapshot;
}

bool weft__batch_allocate(struct heap *heap, struct batch *batch) {
    batch->owned = 0;
    batch->bytes = weft__heap_allocate_aligned(heap, batch->count * batch->module->size,
                                               module_align(batch->module));
    return batch->bytes != NULL;
}

void weft__batch_free(struct heap *heap, const struct batch *batch) {
    weft__values_destroy(batch->module, batch->bytes, batch->owned);
    weft__heap_release_aligned(heap, batch->bytes, batch->count * batch->module->size,
                               module_align(batch->module));
}

struct batch *weft__snapshot_add_batch(weft_snapshot *snapshot, const weft_module *module,
                                       size_t count) {
    struct batch batch = {.module = module, .count = count};
    if (!array_make_room(&snapshot->heap, &snapshot->batches) ||
        !weft__batch_allocate(&snapshot->heap, &batch))
        return NULL;
    array_push(&snapshot->batches, batch);
    return &snapshot->batches.items[snapshot->batches.count - 1];
}

struct batch *weft__snapshot_add_units(weft_snapshot *snapshot, size_t count) {
    static const weft_module unit = {
        .name = "unit", .size = sizeof(weft_unit), .align = alignof(weft_unit)};
    return weft__snapshot_add_batch(snapshot, &unit, count);
}

struct batch *weft__snapshot_add_bytes(weft_snapshot *snapshot, size_t count) {
    static const weft_module byte = {.name = "byte", .size = 1, .align = alignof(double)};
    return weft__snapshot_add_batch(snapshot, &byte, count);
}

const char *weft__snapshot_add_text(weft_snapshot *snapshot, const char *text) {
    const char *copy = array_make_room(&snapshot->heap, &snapshot->texts)
                           ? weft__heap_copy_text(&snapshot->heap, text)
                           : NULL;
    if (copy) array_push(&snapshot->texts, copy);
    return copy;
}

static void copy_column(const struct copying *copying, const struct table *table,
                        const struct column *column, const struct batch *batch, size_t begin,
                        size_t end) {
    for (size_t row = begin; row < end; row += table_run(table, row, end)) {
        void *cells = table_cell(table, column, row), *values = batch->bytes + row * column->size;
        memcpy(copying->into_tables ? cells : values, copying->into_tables ? values : cells,
               table_run(table, row, end) * column->size);
    }
}

static void copy_rows(void *context, size_t begin, size_t end) {
    const struct copying *copying = context;
    for (size_t index = search_runs(&copying->snapshot->tables, first_row, begin); begin < end;
         index++) {
        const struct table_image *image = &copying->snapshot->tables.items[index];
        const struct table *table = copying->tables[index];
        const size_t stop = min_size(end - image->first_row, table->count);
        for (size_t i = 0; i <= image->column_count; i++) {
            const struct batch *batch = &copying->batches[image->ids + i];
            copy_column(copying, table, i ? table_column(table, batch->module) : &table->ids, batch,
                        begin - image->first_row, stop);
        }
        begin = image->first_row + stop;
    }
}

void weft__snapshot_copy_rows(const weft_snapshot *snapshot, const struct workers *workers,
                              struct table *const *tables, const struct batch *batches,
                              bool into_tables) {
    weft__workers_split(workers, "copy rows", snapshot->unit_count, ROWS_A_JOB, copy_rows,
                        &(struct copying){snapshot, tables, batches, into_tables});
}

size_t weft_snapshot_bytes(const weft_snapshot *snapshot) {
    if (!snapshot) world_null(NULL, "the snapshot");
    return snapshot ? weft__heap_bytes(&snapshot->heap) : 0;
}

void weft_snapshot_destroy(weft_snapshot *snapshot) {
    if (!snapshot) return;
    struct heap *heap = &snapshot->heap;
    for (size_t i = 0; i < snapshot->batches.count; i++)
        weft__batch_free(heap, &snapshot->batches.items[i]);
    for (size_t i = 0; i < snapshot->texts.count; i++)
        weft__heap_release_text(heap, snapshot->texts.items[i]);
    array_free(heap, &snapshot->batches);
    array_free(heap, &snapshot->texts);
    array_free(heap, &snapshot->tables);
    array_free(heap, &snapshot->names);
    array_free(heap, &snapshot->resources);
    array_free(heap, &snapshot->systems);
    array_free(heap, &snapshot->mail);
    array_free(heap, &snapshot->grids);
    array_free(heap, &snapshot->run_counts);
    weft__heap_release(heap, snapshot, sizeof *snapshot);
}

#include "sim/ends/depths.h"

#include "schedule/reduce.h"
#include "sim/driven.h"
#include "world/world.h"

enum { MANY_NEIGHBOURS = 64, CHUNKS_AHEAD = 2 };

void weft__depths_free(struct heap *heap, struct depth_order *order) {
    array_free(heap, &order->rows);
    array_free(heap, &order->parents);
    array_free(heap, &order->chunks);
    array_free(heap, &order->levels);
    array_free(heap, &order->table_firsts);
    array_free(heap, &order->depths);
    array_free(heap, &order->path);
    weft__bucket_sort_free(heap, &order->sort);
}

struct survey {
    struct depth_order *order;
    const struct store *store;
    const struct link_type *hierarchy; /* NULL: the world has not met it */
};

static weft_unit parent_at(const struct survey *survey, const struct table *table, size_t row) {
    ASSERT(survey->hierarchy || !table->has_parent);
    return table->has_parent
               ? *(const weft_unit *)table_value(table, survey->hierarchy->noticed, row)
               : WEFT_NO_UNIT;
}

/* Goes up to a unit whose depth is known, and notes the depths on the way back. */
static uint32_t depth_of(const struct survey *survey, const struct table *table, size_t row) {
    struct depth_order *order = survey->order;
    uint32_t depth = 1;
    while (table->has_parent) {
        const size_t index = order->table_firsts.items[table->index] + row;
        if (order->depths.items[index]) {
            depth = order->depths.items[index];
            break;
        }
        const struct slot *parent =
            directory_find(&survey->store->directory, parent_at(survey, table, row));
        if (!parent) break;
        array_push(&order->path, (uint32_t)index);
        table = store_table_at(survey->store, parent->place);
        row = parent->place.row;
    }
    while (order->path.count) order->depths.items[order->path.items[--order->path.count]] = ++depth;
    return depth - 1;
}

static bool sort_by_depth(const struct survey *survey, const struct pass *pass, size_t rows) {
    struct depth_order *order = survey->order;
    struct heap *heap = survey->store->heap;
    struct table_list none = {0},
                      *linked = survey->hierarchy ? &survey->hierarchy->family->list : &none;
    weft__table_list_update(linked);
    /* The keys are put in `rows` until their range is known. */
    if (!array_renew(heap, &order->table_firsts, survey->store->tables.count) ||
        !array_renew(heap, &order->depths, linked->rows + 1) ||
        !array_reserve(heap, &order->path, linked->rows) || !array_renew(heap, &order->rows, rows))
        return false;
    for (size_t i = 0; i < linked->occupied.count; i++)
        order->table_firsts.items[linked->occupied.items[i].table->index] =
            linked->occupied.items[i].first;
    memset(order->depths.items, 0, order->depths.count * sizeof(uint32_t));
    size_t deepest = 0, index = 0;
    uint32_t top = 0; /* the level of the region's roots */
    for (const struct span *span = pass->spans.items; span < array_end(&pass->spans); span++) {
        if (index && span->table->region != span[-1].table->region) top = (uint32_t)deepest + 1;
        for (size_t row = 0; row < span->rows; row++, index++) {
            order->rows.items[index] = top + depth_of(survey, span->table, row);
            deepest = max_size(deepest, order->rows.items[index]);
        }
    }
    if (!weft__bucket_sort_reserve(heap, &order->sort, rows, deepest + 1)) return false;
    memcpy(order->sort.keys.items, order->rows.items, rows * sizeof(uint32_t));
    weft__bucket_sort_run(survey->store->workers, &order->sort);
    return true;
}

/* Whether the `position`-th of the sorted rows, which is in the last chunk's table, joins that
 * chunk. Many neighbours are worth a chunk of their own, which needs no copies. A serial system may
 * look up what it writes, so it never works on copies. */
static bool continues(const struct depth_order *order, const struct system *system,
                      const struct span *span, size_t row, size_t position, size_t end) {
    const struct depth_chunk *chunk = array_end(&order->chunks) - 1;
    const size_t first = order->rows.items[chunk->first], last = order->rows.items[position - 1];
    if (chunk->count == (size_t)1 << span->slice_shift ||
        row >> span->block_shift != last >> span->block_shift)
        return false;
    if (row == last + 1) return true;
    const uint32_t *sorted = order->sort.order.items + position;
    const bool many_behind = chunk->count >= MANY_NEIGHBOURS && last - first + 1 == chunk->count;
    const bool many_ahead = position + MANY_NEIGHBOURS <= end &&
                            sorted[MANY_NEIGHBOURS - 1] - sorted[0] == MANY_NEIGHBOURS - 1;
    return !system->desc.serial && !many_behind && !many_ahead;
}

static bool cut_level(const struct survey *survey, const struct system *system,
                      const struct pass *pass, size_t begin, size_t end) {
    struct depth_order *order = survey->order;
    const struct table_list *tables = &system->family->list;
    const struct listed_table *listed = NULL;
    for (size_t i = begin; i < end; i++) {
        const size_t index = order->sort.order.items[i];
        const bool same_table = listed && index < listed->first + listed->table->count;
        if (!same_table) listed = weft__table_list_at(tables, index);
        const size_t span = (size_t)(listed - tables->occupied.items), row = index - listed->first;
        if (!same_table || !continues(order, system, &pass->spans.items[span], row, i, end)) {
            if (!array_make_room(survey->store->heap, &order->chunks)) return false;
            array_push(&order->chunks, ((struct depth_chunk){(uint32_t)span, (uint32_t)i, 0}));
        }
        order->chunks.items[order->chunks.count - 1].count++;
        order->rows.items[i] = (uint32_t)row;
        order->parents.items[i] = parent_at(survey, listed->table, row);
    }
    return true;
}

bool weft__depths_update(struct depth_order *order, const struct system *system,
                         const struct pass *pass, const struct thread_contexts *contexts) {
    const struct survey survey = {order, contexts->store, contexts->world->links.hierarchy};
    const struct link_type *hierarchy = survey.hierarchy;
    const size_t rows = system->family->list.rows;
    /* A system of weft_run, which is in no group, may be another each time. */
    const uint64_t version = 1 + system->family->list.version +
                             (hierarchy ? hierarchy->version + hierarchy->family->list.version : 0);
    if (order->version == version && system->group) return true;
    order->version = order->chunks.count = order->levels.count = 0;
    if (!rows) return true;
    if (!sort_by_depth(&survey, pass, rows) ||
        !array_renew(survey.store->heap, &order->parents, rows) ||
        !array_reserve(survey.store->heap, &order->levels, order->sort.starts.count))
        return false;
    for (size_t depth = 0; depth + 1 < order->sort.starts.count; depth++) {
        array_push(&order->levels, order->chunks.count);
        if (!cut_level(&survey, system, pass, order->sort.starts.items[depth],
                       order->sort.starts.items[depth + 1]))
            return false;
    }
    array_push(&order->levels, order->chunks.count);
    order->version = version;
    return true;
}

void weft__depths_count_regions(const struct depth_order *order, struct system *system,
                                const struct pass *pass) {
    struct callback *callback = &system->callback;
    const uint32_t first = system->family->families->store->regions->first;
    memset(callback->regions.items, 0, callback->regions.count * sizeof *callback->regions.items);
    for (size_t i = 0; i < order->chunks.count; i++)
        callback->regions
            .items[pass->spans.items[order->chunks.items[i].span].table->region - first + 1]
            .first++;
    sum_region_chunks(callback);
}

/* Between a column's cells at some rows of a block, and an array of them. */
struct transfer {
    char *column, *copies;
    const uint32_t *rows;
    size_t count, block_mask;
};

static ALWAYS_INLINE void transfer_sized(struct transfer transfer, size_t size, bool back) {
    for (size_t i = 0; i < transfer.count; i++) {
        char *cell = transfer.column + (transfer.rows[i] & transfer.block_mask) * size,
             *copy = transfer.copies + i * size;
        memcpy(back ? cell : copy, back ? copy : cell, size);
    }
}

static ALWAYS_INLINE void transfer_cells(struct transfer transfer, size_t size, bool back) {
    switch (size) { /* a constant size needs no call */
    case 0: break;
    case 4: transfer_sized(transfer, 4, back); break;
    case 8: transfer_sized(transfer, 8, back); break;
    case 12: transfer_sized(transfer, 12, back); break;
    case 16: transfer_sized(transfer, 16, back); break;
    case 24: transfer_sized(transfer, 24, back); break;
    default: transfer_sized(transfer, size, back);
    }
}

static void run_on_copies(const struct system *system, weft_chunk *chunk, const struct span *span,
                          const uint32_t *rows) {
    struct chunk_context *context = chunk->internal[CHUNK_CONTEXT];
    const struct access *columns = chunk->internal[CHUNK_ACCESSES];
    char *block = chunk->internal[CHUNK_MEMORY];
    struct access copied[WEFT_MAX_TERMS + 1] = {0};
    size_t count = 0, bytes = chunk->count * sizeof(weft_unit);
    for (; columns[count].module; count++) {
        copied[count] = columns[count];
        copied[count].offset = align_up(bytes, span->table->align);
        bytes = copied[count].offset + chunk->count * copied[count].size;
    }
    char *copies = weft__hold_memory(context, bytes, span->table->align);
    if (!copies) return;
    const size_t mask = table_block_rows(span->table) - 1;
    transfer_cells((struct transfer){block + span->ids_offset, copies, rows, chunk->count, mask},
                   sizeof(weft_unit), false);
    for (size_t i = 0; i < count; i++)
        transfer_cells((struct transfer){block + columns[i].offset, copies + copied[i].offset, rows,
                                         chunk->count, mask},
                       columns[i].size, false);
    weft_chunk own = *chunk;
    own.units = (const weft_unit *)(void *)copies;
    own.internal[CHUNK_ACCESSES] = copied;
    own.internal[CHUNK_MEMORY] = copies;
    own.internal[CHUNK_ROW] = NULL;
    context->gathered = true;
    system->desc.run(&own);
    for (size_t i = 0; i < count; i++)
        if (uses_find(&system->callback.uses, columns[i].module, WRITES_ROWS))
            transfer_cells((struct transfer){block + columns[i].offset, copies + copied[i].offset,
                                             rows, chunk->count, mask},
                           columns[i].size, true);
}

/* A depth's rows come in short runs, which the hardware cannot foresee. */
static void fetch_chunk(const struct depth_order *order, const struct pass *pass, size_t index) {
    const struct depth_chunk cut = order->chunks.items[index];
    const uint32_t *rows = order->rows.items + cut.first;
    for (size_t first = 0, end = 1; first < cut.count; first = end++) {
        if (rows[cut.count - 1] - rows[first] == cut.count - 1 - first) end = cut.count;
        while (end < cut.count && rows[end] == rows[end - 1] + 1) end++;
        weft__pass_fetch(pass, &pass->spans.items[cut.span], rows[first], end - first);
    }
}

void weft__depths_run_chunk(const struct depth_order *order, const struct pass *pass,
                            const struct job_context *job_context, size_t index) {
    const struct system *system = pass->members[0];
    const struct depth_chunk cut = order->chunks.items[index];
    const struct span *span = &pass->spans.items[cut.span];
    const uint32_t *rows = order->rows.items + cut.first;
    if (index + CHUNKS_AHEAD < order->chunks.count) fetch_chunk(order, pass, index + CHUNKS_AHEAD);
    struct journal *journal = NULL;
    struct chunk_context context = context_at(system, job_context, job_context->thread, index);
    context.journal = &journal;
    context.share = index;
    context.driven = job_context->driven;
    weft_chunk chunk = weft__pass_chunk(pass, span, &context, job_context->now, rows[0], cut.count);
    chunk.first = cut.first;
    weft__reduce_begin_chunk(&system->callback, index);
    if (rows[cut.count - 1] - rows[0] == cut.count - 1)
        system->desc.run(&chunk);
    else
        run_on_copies(system, &chunk, span, rows);
    thread_end_callback(context.thread);
}

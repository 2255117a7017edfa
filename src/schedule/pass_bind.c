/* Resolving each system's columns once for each table, and counting chunks and slices. */
#include "schedule/pass.h"
#include "support/search.h"

#include <stdlib.h>

enum {
    LARGEST_FETCHED = 64, /* bytes. A system seldom reads all of a larger module. */
    SMALL_ROWS = 256,
    STREAMING_ROWS = 1 << 15,
    STREAMING_SHIFT = 9 /* longer slices are left to the hardware */
};

void weft__pass_free(struct pass *pass, struct heap *heap) {
    array_free(heap, &pass->spans);
    array_free(heap, &pass->bindings);
    array_free(heap, &pass->accesses);
    pass->layout = pass->version = 0;
}

/* By table, and then by system. */
static int compare_bindings(const void *left, const void *right) {
    const struct binding *a = left, *b = right;
    const int by_table = weft__table_compare(a->table, b->table);
    return by_table ? by_table : COMPARE(a->member, b->member);
}

static void list_bindings(struct pass *pass) {
    for (size_t member = 0; member < pass->member_count; member++) {
        struct system *system = pass->members[member];
        const struct table_list *list = &system->family->list;
        for (size_t i = 0; i < list->occupied.count; i++)
            array_push(&pass->bindings, ((struct binding){.system = system,
                                                          .table = list->occupied.items[i].table,
                                                          .member = (uint32_t)member,
                                                          .listed = (uint32_t)i}));
    }
    if (pass->member_count > 1 && pass->bindings.count > 1)
        qsort(pass->bindings.items, pass->bindings.count, sizeof(struct binding), compare_bindings);
}

/* A bit for each column that an earlier system fetches, in the table that is being bound. */
struct fetched_columns {
    uint64_t bits[WEFT_MAX_MODULES / 64];
};

static bool is_first_to_fetch(struct fetched_columns *fetched, const struct table *table,
                              const struct column *column) {
    if (column->size == 0 || column->size > LARGEST_FETCHED) return false;
    const size_t index = (size_t)(column - table->columns);
    const uint64_t bit = UINT64_C(1) << index % 64;
    const bool first = !(fetched->bits[index / 64] & bit);
    fetched->bits[index / 64] |= bit;
    return first;
}

static void resolve_columns(struct pass *pass, struct binding *binding,
                            struct fetched_columns *fetched) {
    const struct uses *uses = &binding->system->callback.uses;
    binding->first_access = pass->accesses.count;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        const struct column *column =
            use->accesses & TOUCHES_ROWS ? table_column(binding->table, use->module) : NULL;
        if (!column) continue;
        size_t index = pass->accesses.count;
        if (is_first_to_fetch(fetched, binding->table, column))
            index = binding->first_access + binding->fetches++;
        array_insert(&pass->accesses, index,
                     ((struct access){use->module, column->offset, (uint32_t)column->size,
                                      (use->accesses & WRITES_ROWS) && !use->type->watches.count}));
    }
    array_push(&pass->accesses, (struct access){0});
}

/* Takes the bindings of one table, from `first` on. */
static struct span make_span(struct pass *pass, size_t first) {
    const struct table *table = pass->bindings.items[first].table;
    struct fetched_columns fetched;
    memset(fetched.bits, 0, divide_up(table->column_count, 64) * sizeof *fetched.bits);
    size_t end = first;
    while (end < pass->bindings.count && pass->bindings.items[end].table == table)
        resolve_columns(pass, &pass->bindings.items[end++], &fetched);
    return (struct span){.table = table,
                         .first_block = table->blocks.items[0].memory,
                         .ids_offset = table->ids_offset,
                         .block_shift = table->shift,
                         .first_binding = first,
                         .binding_count = end - first};
}

static bool bind(struct pass *pass, struct heap *heap) {
    size_t bindings = 0, accesses = 0;
    for (size_t i = 0; i < pass->member_count; i++) {
        const struct system *system = pass->members[i];
        bindings += system->family->list.occupied.count;
        accesses += system->family->list.occupied.count * (system->callback.uses.count + 1);
    }
    pass->spans.count = pass->bindings.count = pass->accesses.count = 0;
    if (!array_reserve(heap, &pass->bindings, bindings) ||
        !array_reserve(heap, &pass->accesses, accesses))
        return false;

    list_bindings(pass);
    for (size_t first = 0; first < pass->bindings.count;) {
        if (!array_make_room(heap, &pass->spans)) return false;
        const struct span span = make_span(pass, first);
        array_push(&pass->spans, span);
        first += span.binding_count;
    }
    return true;
}

static void count_span(const struct pass *pass, struct span *span) {
    span->rows = span->table->count;
    span->slice_shift = 0;
    span->even = true;
    for (size_t i = 0; i < span->binding_count; i++) {
        struct binding *binding = &pass->bindings.items[span->first_binding + i];
        struct system *system = binding->system;
        binding->shift = weft__system_chunk_shift(system, span->table);
        binding->first_row = system->family->list.occupied.items[binding->listed].first;
        binding->first_chunk = system->chunk_count;
        system->chunk_count += divide_up(span->rows, (size_t)1 << binding->shift);
        span->even &= i == 0 || binding->shift == span->slice_shift;
        span->slice_shift = (unsigned)max_size(span->slice_shift, binding->shift);
    }
    span->small = span->rows <= min_size(SMALL_ROWS, table_block_rows(span->table));
    span->streams = span->rows >= STREAMING_ROWS && span->slice_shift <= STREAMING_SHIFT;
}

static void count(struct pass *pass) {
    for (size_t i = 0; i < pass->member_count; i++) pass->members[i]->chunk_count = 0;
    pass->slice_count = 0;
    for (size_t i = 0; i < pass->spans.count; i++) {
        struct span *span = &pass->spans.items[i];
        count_span(pass, span);
        span->first_slice = pass->slice_count;
        pass->slice_count += divide_up(span->rows, (size_t)1 << span->slice_shift);
    }
}

bool weft__pass_prepare(struct pass *pass, struct heap *heap) {
    if (!pass->members[0]->family || system_builds_grid(pass->members[0])) {
        pass->slice_count = pass->members[0]->chunk_count = 1;
        return true;
    }
    uint64_t layout = 1, version = 1;
    for (size_t i = 0; i < pass->member_count; i++) {
        layout += pass->members[i]->family->list.layout;
        version += pass->members[i]->family->list.version;
    }
    if (version == pass->version) return true;

    for (size_t i = 0; i < pass->member_count; i++)
        weft__table_list_update(&pass->members[i]->family->list);
    if (layout != pass->layout && !bind(pass, heap)) return false;
    count(pass);
    pass->layout = layout;
    pass->version = version;
    return true;
}

bool weft__pass_find_regions(const struct pass *pass, const struct store *store) {
    const struct regions *regions = store->regions;
    const size_t count = regions->end - regions->first + 1;
    for (size_t i = 0; i < pass->member_count; i++) {
        struct callback *callback = &pass->members[i]->callback;
        if (!(callback->uses.accesses & (SELECTS | HAS_ENDS)) ||
            system_builds_grid(pass->members[i]))
            return true;
        if (!array_renew(store->heap, &callback->regions, count)) return false;
        memset(callback->regions.items, 0, count * sizeof *callback->regions.items);
    }
    for (const struct binding *binding = pass->bindings.items;
         pass->members[0]->family && binding < array_end(&pass->bindings); binding++)
        binding->system->callback.regions.items[binding->table->region - regions->first + 1]
            .first += divide_up(binding->table->count, (size_t)1 << binding->shift);
    for (size_t i = 0; i < pass->member_count; i++) sum_region_chunks(&pass->members[i]->callback);
    return true;
}

struct slice weft__pass_slice(const struct pass *pass, size_t index) {
    const struct span *span = &pass->spans.items[search_runs(&pass->spans, first_slice, index)];
    const size_t row = (index - span->first_slice) << span->slice_shift;
    return (struct slice){span->table, row,
                          min_size((size_t)1 << span->slice_shift, span->rows - row),
                          pass->bindings.items[span->first_binding].first_row + row};
}

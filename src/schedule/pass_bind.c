/* Resolving each system's columns once for each table, and counting chunks and slices. */
#include "schedule/pass.h"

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

/* While a pass is being bound, a member's `chunk_count` is how many of its tables have been. */
static const struct table *next_table_of(const struct system *system) {
    const struct table_list *list = &system->family->list;
    return system->chunk_count < list->occupied.count
               ? list->occupied.items[system->chunk_count].table
               : NULL;
}

static const struct table *next_table(const struct pass *pass) {
    const struct table *earliest = NULL;
    for (size_t i = 0; i < pass->member_count; i++) {
        const struct table *table = next_table_of(pass->members[i]);
        if (table && (!earliest || weft__table_compare(table, earliest) < 0)) earliest = table;
    }
    return earliest;
}

/* The pass's accesses from `span_begin` on are those of earlier systems in the same table. */
static bool is_worth_fetching(const struct pass *pass, size_t span_begin,
                              const struct column *column) {
    if (column->size == 0 || column->size > LARGEST_FETCHED) return false;
    for (size_t i = span_begin; i < pass->accesses.count; i++)
        if (pass->accesses.items[i].module == column->module) return false;
    return true;
}

static void bind_system(struct pass *pass, struct system *system, const struct table *table,
                        size_t span_begin) {
    struct binding binding = {
        .system = system, .first_access = pass->accesses.count, .listed = system->chunk_count++};
    const struct uses *uses = &system->callback.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        const struct column *column =
            use->accesses & TOUCHES_ROWS ? table_column(table, use->module) : NULL;
        if (!column) continue;
        const size_t index = is_worth_fetching(pass, span_begin, column)
                                 ? binding.first_access + binding.fetches++
                                 : pass->accesses.count;
        array_insert(&pass->accesses, index,
                     ((struct access){use->module, column->offset, (uint32_t)column->size,
                                      use->accesses & WRITES_ROWS}));
    }
    array_push(&pass->accesses, (struct access){0});
    array_push(&pass->bindings, binding);
}

static bool bind(struct pass *pass, struct heap *heap) {
    size_t bindings = 0, accesses = 0;
    for (size_t i = 0; i < pass->member_count; i++) {
        struct system *system = pass->members[i];
        bindings += system->family->list.occupied.count;
        accesses += system->family->list.occupied.count * (system->callback.uses.count + 1);
        system->chunk_count = 0;
    }
    pass->spans.count = pass->bindings.count = pass->accesses.count = 0;
    if (!array_reserve(heap, &pass->bindings, bindings) ||
        !array_reserve(heap, &pass->accesses, accesses))
        return false;

    for (const struct table *table; (table = next_table(pass));) {
        if (!array_make_room(heap, &pass->spans)) return false;
        const size_t first = pass->bindings.count, first_access = pass->accesses.count;
        for (size_t i = 0; i < pass->member_count; i++)
            if (next_table_of(pass->members[i]) == table)
                bind_system(pass, pass->members[i], table, first_access);
        array_push(&pass->spans, ((struct span){.table = table,
                                                .first_block = table->blocks.items[0].memory,
                                                .ids_offset = table->ids.offset,
                                                .block_shift = table->shift,
                                                .first_binding = first,
                                                .binding_count = pass->bindings.count - first}));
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
    if (!pass->members[0]->family || pass->mode == RUN_BUILD) {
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

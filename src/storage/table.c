#include "storage/table.h"

#include "storage/table_list.h"

enum {
    BLOCK_BYTES = 256 << 10, /* smaller blocks stream more slowly than one flat array */
    MAX_BLOCK_SHIFT = 13,
};

/* Searches start in the first two thirds. The last third could hold all the columns. */
static size_t lookup_bytes(const struct table *table) {
    const size_t starts = (SIZE_MAX >> table->lookup_shift) + 1;
    return (starts + starts / 2) * sizeof *table->lookup;
}

static void add_column(struct table *table, const weft_module *module, const struct type *type) {
    struct column *column = &table->columns[table->all_columns++];
    *column = (struct column){.module = module, .size = module->size, .type = type};
    *table_lookup(table, module) = column;
    table->align = max_size(table->align, module->align);
}

static void add_module(struct table *table, const struct type *type) {
    const weft_module *module = type->module;
    ASSERT(!table->column_count ||
           strcmp(table->columns[table->column_count - 1].module->name, module->name) < 0);
    add_column(table, module, type);
    table->column_count++;
    table->key += module_key(module);
    table->row_bytes += module->size;
    table->has_links |= module->ends != 0;
    table->owning |= module->destroy != NULL;
    table->has_lists |= module->item != NULL;
    table->has_parent |= module_is_parent(module);
    table->disabled |= module_is_disabled(module);
    if (type->is_state) table->state = state_of_type(type);
    if (type->is_region) table->region = type->index;
}

struct table *weft__table_create(struct heap *heap, const struct column_set *set) {
    const size_t named = set->types.count + set->hidden.count;
    struct table *table = weft__heap_allocate(heap, sizeof *table);
    if (!table) return NULL;
    table->lookup_shift = 63 - log2_floor(3 * named + 1);
    table->lookup = weft__heap_allocate(heap, lookup_bytes(table));
    if (table->lookup)
        table->columns = weft__heap_allocate(heap, (named + 1) * sizeof *table->columns);
    if (!table->lookup || !table->columns) {
        weft__table_destroy(heap, table);
        return NULL;
    }
    table->align = CACHE_LINE;
    table->region = NO_REGION;
    table->row_bytes = sizeof(weft_unit);
    for (size_t i = 0; i < set->types.count; i++) add_module(table, set->types.items[i]);
    table->columns[table->all_columns++] =
        (struct column){.module = &weft__id_module, .size = sizeof(weft_unit)};
    for (size_t i = 0; i < set->hidden.count; i++) add_column(table, set->hidden.items[i], NULL);
    table->shift = (unsigned)min_size(log2_ceil(BLOCK_BYTES / table->row_bytes), MAX_BLOCK_SHIFT);
    table->row_mask = table_block_rows(table) - 1;
    return table;
}

void weft__table_destroy(struct heap *heap, struct table *table) {
    for (size_t i = 0; i < table->blocks.count; i++)
        weft__block_release(heap, table, &table->blocks.items[i]);
    array_free(heap, &table->blocks);
    array_free(heap, &table->lists);
    array_free(heap, &table->quiet);
    weft__heap_release(heap, table->lookup, lookup_bytes(table));
    weft__heap_release(heap, table->columns, table->all_columns * sizeof *table->columns);
    weft__heap_release(heap, table, sizeof *table);
}

int weft__table_compare(const struct table *a, const struct table *b) {
    if (a == b) return 0;
    for (size_t i = 0; i < a->column_count && i < b->column_count; i++) {
        const weft_module *left = a->columns[i].module, *right = b->columns[i].module;
        const int order = left == right ? 0 : strcmp(left->name, right->name);
        if (order) return order;
    }
    return COMPARE(a->column_count, b->column_count);
}

void weft__table_destroy_values(const struct table *table, size_t begin, size_t end) {
    for (size_t row = begin; table->owning && row < end; row++)
        for (size_t i = 0; i < table->column_count; i++)
            weft__values_destroy(table->columns[i].module,
                                 table_cell(table, &table->columns[i], row), 1);
}

void weft__table_swap_rows(struct table *table, struct table *twin) {
    ASSERT(table->key == twin->key && twin->lists.capacity == 0);
    table_lists_note_count(table, twin->count);
    SWAP(struct table, *table, *twin);
    table->index = twin->index;
    table->lists = twin->lists;
    twin->lists.items = NULL;
    twin->lists.count = twin->lists.capacity = 0;
    weft__table_lists_note_move(table);
}

static struct run next_in_column(const struct sequence *sequence, size_t *row) {
    const struct table *table = sequence->source;
    if (*row == sequence->count) return (struct run){0};
    const struct run run = {table_cell(table, &table->columns[sequence->column], *row),
                            table_run(table, *row, sequence->count)};
    *row += run.count;
    return run;
}

struct sequence weft__table_sequence(const struct table *table, const struct column *column) {
    return (struct sequence){column->module, table->count, next_in_column, .source = table,
                             .column = (size_t)(column - table->columns)};
}

#include "storage/table.h"

#include "storage/table_list.h"

enum {
    BLOCK_BYTES = 256 << 10, /* smaller blocks stream more slowly than one flat array */
    MAX_BLOCK_SHIFT = 13,
};

static size_t lookup_bytes(const struct table *table) {
    return ((SIZE_MAX >> table->lookup_shift) + 1) * sizeof *table->lookup;
}

static size_t table_bytes(size_t column_count) {
    return sizeof(struct table) + column_count * sizeof(struct column);
}

static void add_column(struct table *table, struct type *type) {
    const weft_module *module = type->module;
    struct column *column = &table->columns[table->column_count++];
    *column = (struct column){.module = module, .size = module->size, .type = type};
    size_t i = table_lookup_start(table, module);
    while (table->lookup[i]) i = (i + 1) & (SIZE_MAX >> table->lookup_shift);
    table->lookup[i] = column;

    table->key += module_key(module);
    table->row_bytes += module->size;
    table->align = max_size(table->align, module->align);
    table->owning |= module->destroy != NULL;
    if (type->state) table->state = type->state;
}

struct table *weft__table_create(struct heap *heap, struct type *const *types, size_t count) {
    struct table *table = weft__heap_allocate(heap, table_bytes(count));
    if (!table) return NULL;
    table->lookup_shift = 63 - log2_floor(3 * count + 1);
    table->lookup = weft__heap_allocate(heap, lookup_bytes(table));
    if (!table->lookup) {
        weft__heap_release(heap, table, table_bytes(count));
        return NULL;
    }

    table->align = CACHE_LINE;
    table->row_bytes = table->ids.size = sizeof(weft_unit);
    for (size_t i = 0; i < count; i++) add_column(table, types[i]);
    table->shift = (unsigned)min_size(log2_ceil(BLOCK_BYTES / table->row_bytes), MAX_BLOCK_SHIFT);
    return table;
}

void weft__table_destroy(struct heap *heap, struct table *table) {
    for (size_t i = 0; i < table->blocks.count; i++)
        weft__block_release(heap, table, &table->blocks.items[i]);
    array_free(heap, &table->blocks);
    array_free(heap, &table->lists);
    weft__heap_release(heap, table->lookup, lookup_bytes(table));
    weft__heap_release(heap, table, table_bytes(table->column_count));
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

void weft__table_copy_row(const struct table *to, size_t to_row, const struct table *from,
                          size_t from_row) {
    const struct row target = table_row(to, to_row), source = table_row(from, from_row);
    *row_unit(target, to) = *row_unit(source, from);
    for (const struct column *column = to->columns, *end = column + to->column_count; column < end;
         column++) {
        const struct column *twin = to == from ? column : table_column(from, column->module);
        if (twin) copy_bytes(row_cell(target, column), row_cell(source, twin), column->size);
    }
}

static ALWAYS_INLINE void copy_cells(const struct row *to, size_t to_offset, const struct row *from,
                                     size_t from_offset, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to[i].block + to_offset + to[i].index * size,
               from[i].block + from_offset + from[i].index * size, size);
}

static void copy_column(const struct column *column, const struct row *to,
                        const struct column *twin, const struct row *from, size_t count) {
#define COPY_CELLS(size) copy_cells(to, column->offset, from, twin->offset, count, size)
    switch (column->size) { /* a constant size needs no call */
    case 0: break;
    case 4: COPY_CELLS(4); break;
    case 8: COPY_CELLS(8); break;
    case 12: COPY_CELLS(12); break;
    case 16: COPY_CELLS(16); break;
    case 24: COPY_CELLS(24); break;
    default: COPY_CELLS(column->size);
    }
#undef COPY_CELLS
}

void weft__table_copy_rows(const struct table *to, const struct row *to_rows,
                           const struct table *from, const struct row *from_rows, size_t count) {
    copy_column(&to->ids, to_rows, &from->ids, from_rows, count);
    for (const struct column *column = to->columns, *end = column + to->column_count; column < end;
         column++) {
        const struct column *twin = table_column(from, column->module);
        if (twin) copy_column(column, to_rows, twin, from_rows, count);
    }
}

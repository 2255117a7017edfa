#include "storage/row.h"

static void write_column(const struct table *table, const struct column *column, size_t first,
                         const char *values, size_t count) {
    for (size_t row = first, run; column->size && row < first + count; row += run) {
        char *cells = table_cell(table, column, row);
        run = table_run(table, row, first + count);
        if (values)
            memcpy(cells, values + (row - first) * column->size, run * column->size);
        else
            for (size_t i = 0; i < run; i++) value_reset(cells + i * column->size, column->module);
    }
}

void weft__rows_begin(const struct table *table, size_t first, const weft_unit *units,
                      size_t count) {
    write_column(table, table_ids(table), first, (const char *)units, count);
    for (size_t i = table->column_count + 1; i < table->all_columns; i++)
        write_column(table, &table->columns[i], first, NULL, count);
}

void weft__rows_write(const struct table *table, size_t first, weft_value values, size_t count) {
    write_column(table, table_column(table, values.module), first, values.data, count);
}

void weft__rows_clear_hidden(const struct table *table) {
    for (size_t i = table->column_count + 1; i < table->all_columns; i++) {
        const struct sequence column = weft__table_sequence(table, &table->columns[i]);
        EACH_RUN(run, &column) memset(run.bytes, 0, run.count * column.module->size);
    }
}

static ALWAYS_INLINE void copy_cells(const struct row *to, size_t to_offset, const struct row *from,
                                     size_t from_offset, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to[i].block + to_offset + to[i].index * size,
               from[i].block + from_offset + from[i].index * size, size);
}

static void copy_column(const struct column *column, const struct row *to,
                        const struct column *source, const struct row *from, size_t count) {
#define COPY_CELLS(size) copy_cells(to, column->offset, from, source->offset, count, size)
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

/* The column of `from` that holds what `column` of `to` does, or NULL. */
static ALWAYS_INLINE const struct column *
source_of(const struct table *to, const struct column *column, const struct table *from) {
    if (to == from) return column;
    return column == table_ids(to) ? table_ids(from) : table_column(from, column->module);
}

/* Column by column, so that the loops are tight. */
void weft__rows_copy(const struct table *to, const struct row *to_rows, const struct table *from,
                     const struct row *from_rows, size_t count) {
    for (const struct column *column = to->columns, *end = column + to->all_columns; column < end;
         column++) {
        const bool hidden = !column->type;
        const struct column *source = source_of(to, column, from);
        if (source && count == 1)
            copy_bytes(row_cell(*to_rows, column), row_cell(*from_rows, source), column->size);
        else if (source)
            copy_column(column, to_rows, source, from_rows, count);
        else if (hidden)
            for (size_t i = 0; i < count; i++)
                memset(row_cell(to_rows[i], column), 0, column->size);
    }
}

void weft__rows_copy_run(const struct table *table, struct row to, struct row from, size_t count) {
    for (const struct column *column = table->columns; column < table->columns + table->all_columns;
         column++)
        memcpy(row_cell(to, column), row_cell(from, column), count * column->size);
}

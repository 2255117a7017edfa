/* The one way to write a row. A new row is begun, a moved one is copied, and either is then given
 * values. Nothing else needs to know which columns a table has. */
#ifndef WEFT_STORAGE_ROW_H
#define WEFT_STORAGE_ROW_H

#include "storage/table.h"

/* Writes the id, and zeros in the other hidden columns. */
static ALWAYS_INLINE void row_begin(const struct table *table, struct row row, weft_unit unit) {
    *row_unit(row, table) = unit;
    for (size_t i = table->column_count + 1; UNLIKELY(i < table->all_columns); i++)
        memset(row_cell(row, &table->columns[i]), 0, table->columns[i].size);
}

/* The same for `count` rows, from `first` on. */
void weft__rows_begin(const struct table *table, size_t first, const weft_unit *units,
                      size_t count);
/* The same for rows whose ids are written a column at a time: all of the table's. */
void weft__rows_clear_hidden(const struct table *table);

/* For a row that is soon to be copied, or copied over. */
static inline void row_fetch(const struct table *table, struct row row) {
    for (size_t i = 0; i < table->all_columns; i++) FETCH(row_cell(row, &table->columns[i]));
}

/* Within a table, from rows that lie side by side to others that do. */
void weft__rows_copy_run(const struct table *table, struct row to, struct row from, size_t count);
/* Copies each column that both tables have, and gives zeros to a hidden one that `from` lacks. */
void weft__rows_copy(const struct table *to, const struct row *to_rows, const struct table *from,
                     const struct row *from_rows, size_t count);

static inline void row_copy(const struct table *to, size_t to_row, const struct table *from,
                            size_t from_row) {
    const struct row target = table_row(to, to_row), source = table_row(from, from_row);
    weft__rows_copy(to, &target, from, &source, 1);
}

/* Values of modules that the table lacks go nowhere. */
static ALWAYS_INLINE void row_write(const struct table *table, struct row row,
                                    const weft_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct column *column = table_column(table, values[i].module);
        if (column) value_write(row_cell(row, column), values[i]);
    }
}

/* Gives `count` rows an array of values, or the default. The table must have the module. */
void weft__rows_write(const struct table *table, size_t first, weft_value values, size_t count);

#endif

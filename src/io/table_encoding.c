#include "io/table_encoding.h"

void weft__table_encode_rows(const struct table *table, weft_sink *sink) {
    const size_t count = table->count, step = table_block_rows(table);
    weft__sink_number(sink, count);
    for (size_t row = 0; row < count; row += step)
        sink->write(sink, table_units(table, row),
                    table_run(table, row, count) * sizeof(weft_unit));
    for (const struct column *column = table->columns;
         column < table->columns + table->column_count; column++) {
        for (size_t row = 0; row < count; row += step)
            weft__values_encode_fields(column->type, table_cell(table, column, row),
                                       table_run(table, row, count), sink);
        for (size_t row = 0; row < count; row += step)
            weft__values_encode_extras(column->type, table_cell(table, column, row),
                                       table_run(table, row, count), sink);
    }
}

void weft__store_encode_names(const struct store *store, weft_sink *sink) {
    const struct table_list *list = store_occupied(store);
    size_t left = store->names.texts.count;
    weft__sink_number(sink, left);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        for (size_t row = 0; left && row < table->count; row++) {
            const char *name = names_of(&store->names, *table_units(table, row));
            if (!name) continue;
            weft__sink_number(sink, *table_units(table, row));
            weft__sink_text(sink, name);
            left--;
        }
    }
}

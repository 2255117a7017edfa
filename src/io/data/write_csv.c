/* .csv files, as RFC 4180 has them but with LF. */
#include "io/data/number.h"
#include "io/data/writers.h"

/* An export_column, without its long name. */
struct csv_column {
    size_t module, offset, size, items;
    weft_kind kind;
    bool is_tag;
};

typedef ARRAY(struct csv_column) csv_columns;

static void put_text(FILE *file, struct span text, bool quoted) {
    if (quoted) putc_unlocked('"', file);
    if (weft__text_needs_guard(text)) putc_unlocked('\'', file);
    for (size_t i = 0; i < text.size; i++) {
        if (text.bytes[i] == '"') putc_unlocked('"', file);
        putc_unlocked(text.bytes[i], file);
    }
    if (quoted) putc_unlocked('"', file);
}

static void put_headings(FILE *file, const struct export_column *column) {
    char heading[sizeof column->name + 24];
    bool is_plain = true;
    for (const char *c = column->name; *c; c++)
        is_plain &= is_letter(*c) || is_digit(*c) || is_among(*c, "._");
    for (size_t i = 0; i < column->items; i++) {
        const int size = snprintf(heading, sizeof heading, "%s.%zu", column->name, i);
        putc_unlocked(',', file);
        put_text(file,
                 (struct span){heading, column->items > 1 ? (size_t)size : strlen(column->name)},
                 !is_plain);
    }
}

/* The cells of a module that the unit lacks are empty. */
static void put_cells(FILE *file, const struct csv_column *column, const char *value) {
    char text[1 + NUMBER_TEXT] = ",";
    if (column->is_tag) {
        fputs(value ? ",true" : ",false", file);
    } else if (column->kind == WEFT_KIND_TEXT && value) {
        putc_unlocked(',', file);
        value += column->offset;
        put_text(file, (struct span){value, strnlen(value, column->size)}, true);
    } else {
        for (size_t i = 0; i < column->items; i++) {
            const size_t at = column->offset + i * weft_kind_size(column->kind);
            const size_t size = value ? weft__number_print(value + at, column->kind, text + 1) : 0;
            fwrite_unlocked(text, 1, 1 + size, file);
        }
    }
}

static void put_rows(FILE *file, const csv_columns *columns, const struct unit_batch *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        char id[NUMBER_TEXT];
        fwrite_unlocked(id, 1, weft__number_print(&rows->units[i], WEFT_KIND_UNIT, id), file);
        for (const struct csv_column *column = columns->items; column < array_end(columns);
             column++)
            put_cells(file, column, rows->values[column->module * rows->capacity + i]);
        putc_unlocked('\n', file);
    }
}

static bool put_header(FILE *file, const struct unit_source *source, csv_columns *columns) {
    fputs("id", file);
    for (struct export_column column = {0}; weft__next_column(source, &column);) {
        if (!array_make_room(source->heap, columns)) return false;
        array_push(columns, ((struct csv_column){column.module, column.offset, column.size,
                                                 column.items, column.kind, !column.field}));
        put_headings(file, &column);
    }
    putc_unlocked('\n', file);
    return true;
}

weft_status weft__write_csv(FILE *file, void *context) {
    struct unit_source *source = context;
    struct export_batch batch = {0};
    csv_columns columns = {0};
    const bool ready = weft__export_batch_reserve(&batch, source, source->module_count, 0) &&
                       put_header(file, source, &columns);
    source->rewind(source);
    while (ready && !ferror(file)) {
        source->next(source, source->modules, source->module_count, &batch.rows);
        if (!batch.rows.count) break;
        put_rows(file, &columns, &batch.rows);
    }
    array_free(source->heap, &columns);
    array_free(source->heap, &batch.memory);
    return ready ? WEFT_OK : WEFT_NO_MEMORY;
}

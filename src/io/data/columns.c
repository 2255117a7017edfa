/* The columns of an export, and gathering their values. */
#include "io/data/number.h"
#include "io/data/writers.h"

#include <math.h>

enum { BATCH_BYTES = 1 << 18, FETCH_AHEAD = 16 };

bool weft__next_column(const struct unit_source *source, struct export_column *column) {
    const weft_field *field = column->field && column->field[1].name ? column->field + 1 : NULL;
    size_t index = column->module + (column->kind && !field);
    for (; !field && index < source->module_count; index++) {
        const weft_module *module = source->modules[index];
        if (has_fields(module)) field = module->fields;
        if (field || (!module->size && source->optional[index])) break;
    }
    if (index == source->module_count) return false;

    const char *module = source->modules[index]->name;
    *column = (struct export_column){index, field, WEFT_KIND_BOOL, .size = 1, .items = 1};
    snprintf(column->name, sizeof column->name, "%s%s%s", module, field ? "." : "",
             field ? field->name : "");
    if (!field) return true;
    column->kind = field->kind;
    column->offset = field->offset;
    column->size = field->size;
    if (field->kind != WEFT_KIND_TEXT) column->items = field->size / weft_kind_size(field->kind);
    return true;
}

static void write_absent(const struct export_column *column, char *to) {
    const struct number nan = {.is_real = true, .real = NAN};
    memset(to, 0, column->size);
    for (size_t i = 0; kind_is_real(column->kind) && i < column->items; i++)
        weft__number_store(nan, column->kind, to + i * weft_kind_size(column->kind));
}

static ALWAYS_INLINE void copy_rows(const struct export_column *column, const char *const *values,
                                    size_t count, char *to, size_t stride, size_t size) {
    const size_t offset = column->offset;
    for (size_t i = 0; i < count; i++, to += stride) {
        if (i + FETCH_AHEAD < count) __builtin_prefetch(values[i + FETCH_AHEAD]);
        if (values[i])
            memcpy(to, values[i] + offset, size);
        else
            write_absent(column, to);
    }
}

/* A text may have any bytes after its end, and a bool any that are not 0. */
static void make_plain(const struct export_column *column, char *value) {
    if (column->kind == WEFT_KIND_BOOL) {
        for (size_t i = 0; i < column->size; i++) value[i] = (char)(value[i] != 0);
        return;
    }
    const size_t length = strnlen(value, column->size);
    memset(value + length, 0, column->size - length);
}

void weft__column_gather(const struct export_column *column, const char *const *values,
                         size_t count, char *to, size_t stride) {
    if (!column->field) {
        for (size_t i = 0; i < count; i++) to[i * stride] = (char)(values[i] != NULL);
        return;
    }
    switch (column->size) { /* the usual sizes need no call */
    case 4: copy_rows(column, values, count, to, stride, 4); break;
    case 8: copy_rows(column, values, count, to, stride, 8); break;
    case 24: copy_rows(column, values, count, to, stride, 24); break;
    default: copy_rows(column, values, count, to, stride, column->size);
    }
    if (column->kind == WEFT_KIND_TEXT || column->kind == WEFT_KIND_BOOL)
        for (size_t i = 0; i < count; i++) make_plain(column, to + i * stride);
}

bool weft__export_batch_reserve(struct export_batch *batch, const struct unit_source *source,
                                size_t modules, size_t row_size) {
    const size_t places = sizeof(weft_unit) + modules * sizeof(const char *);
    const size_t rows = min_size(divide_up(BATCH_BYTES, places + row_size), source->count + 1);
    if (!array_renew(source->heap, &batch->memory, rows * (places + row_size))) return false;
    weft_unit *units = (void *)batch->memory.items;
    batch->rows = (struct unit_batch){0, rows, units, (void *)(units + rows)};
    batch->bytes = batch->memory.items + rows * places;
    return true;
}

/* .npy files: see numpy.lib.format. */
#include "io/data/npy_header.h"
#include "io/data/writers.h"

#include <inttypes.h>

enum { HEADER_ALIGN = 64 };

/* The header is written twice, first only to count its bytes. */
struct header_writer {
    FILE *file; /* NULL while it counts */
    size_t size;
};

static PRINTF_LIKE(2, 3) void put(struct header_writer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int size =
        out->file ? vfprintf(out->file, format, arguments) : vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    out->size += size > 0 ? (size_t)size : 0;
}

/* In a Python string, as ASCII. */
static void put_name(struct header_writer *out, struct span name) {
    while (name.size) {
        const uint8_t byte = (uint8_t)*name.bytes;
        const uint32_t character = weft__text_take_character(&name);
        if (character >= ' ' && character <= '~' && character != '\'' && character != '\\')
            put(out, "%c", byte);
        else
            put(out, "\\U%08" PRIx32, character == NO_CHARACTER ? byte : character);
    }
}

static void put_type(struct header_writer *out, weft_kind kind, size_t size) {
    put(out, "'%c%c%zu'", size == 1 || kind == WEFT_KIND_TEXT ? '|' : '<', npy_letter(kind), size);
}

static void describe_units(struct header_writer *out, const void *context) {
    const struct unit_source *source = context;
    put(out, "{'descr': [('id', '<u8')");
    for (struct export_column column = {0}; weft__next_column(source, &column);) {
        put(out, ", ('");
        put_name(out, span_of(column.name));
        put(out, "', ");
        put_type(out, column.kind, column.size / column.items);
        if (column.items > 1) put(out, ", (%zu,)", column.items);
        put(out, ")");
    }
    put(out, "], 'fortran_order': False, 'shape': (%zu,), }", source->count);
}

static void describe_mesh(struct header_writer *out, const void *context) {
    const struct mesh_source *mesh = context;
    const size_t size = weft_kind_size(mesh->space.kind);
    put(out, "{'descr': ");
    put_type(out, mesh->space.kind, size);
    put(out, ", 'fortran_order': False, 'shape': (");
    if (mesh->space.dimensions == 3) put(out, "%zu, ", mesh->nodes[2]);
    put(out, "%zu, %zu", mesh->nodes[1], mesh->nodes[0]);
    if (mesh->module->size > size) put(out, ", %zu", mesh->module->size / size);
    put(out, "), }");
}

static void write_header(FILE *file, void (*describe)(struct header_writer *, const void *),
                         const void *source) {
    struct header_writer counted = {0};
    describe(&counted, source);
    const int version = counted.size + HEADER_ALIGN <= UINT16_MAX ? 1 : 2;
    const size_t size_bytes = version == 1 ? 2 : 4, start = strlen(NPY_MAGIC) + 2 + size_bytes;
    const size_t size = align_up(start + counted.size + 1, HEADER_ALIGN) - start;
    fprintf(file, NPY_MAGIC "%c%c", version, 0);
    fwrite(&size, size_bytes, 1, file);
    describe(&(struct header_writer){.file = file}, source);
    fprintf(file, "%*s\n", (int)(size - counted.size - 1), "");
}

static void pack_rows(const struct unit_source *source, const struct export_batch *batch,
                      size_t row_size) {
    const struct unit_batch *rows = &batch->rows;
    for (size_t i = 0; i < rows->count; i++)
        memcpy(batch->bytes + i * row_size, &rows->units[i], sizeof(weft_unit));
    size_t offset = sizeof(weft_unit);
    for (struct export_column column = {0}; weft__next_column(source, &column);) {
        weft__column_gather(&column, rows->values + column.module * rows->capacity, rows->count,
                            batch->bytes + offset, row_size);
        offset += column.size;
    }
}

weft_status weft__write_npy(FILE *file, void *context) {
    struct unit_source *source = context;
    size_t row_size = sizeof(weft_unit);
    for (struct export_column column = {0}; weft__next_column(source, &column);)
        row_size += column.size;
    struct export_batch batch = {0};
    if (!weft__export_batch_reserve(&batch, source, source->module_count, row_size))
        return WEFT_NO_MEMORY;

    write_header(file, describe_units, source);
    source->rewind(source);
    do {
        source->next(source, source->modules, source->module_count, &batch.rows);
        pack_rows(source, &batch, row_size);
    } while (fwrite(batch.bytes, row_size, batch.rows.count, file) > 0 && !ferror(file));
    array_free(source->heap, &batch.memory);
    return WEFT_OK;
}

weft_status weft__write_mesh_npy(FILE *file, void *context) {
    const struct mesh_source *mesh = context;
    write_header(file, describe_mesh, mesh);
    fwrite(mesh->values, mesh->module->size, mesh_node_count(mesh), file);
    return WEFT_OK;
}

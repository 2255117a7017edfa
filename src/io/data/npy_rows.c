#include "io/data/number.h"
#include "io/data/rows.h"

#include <errno.h>
#include <math.h>

enum { BATCH_BYTES = 1 << 18 };

#define CUT_SHORT "it is cut short: save it again"

weft_status weft__npy_rows_open(weft_rows *rows) {
    struct npy_rows *npy = &rows->npy;
    const struct npy_header *header = &npy->header;
    const weft_status status = weft__npy_header_read(&npy->header, rows->heap, rows->file);
    if (status != WEFT_OK) return status;
    const size_t size = header->size + header->rows * header->row_size;
    if (rows->file_size < size) return error_set(WEFT_CORRUPT, CUT_SHORT);
    if (rows->file_size > size && rows->file_size != SIZE_MAX)
        return error_set(WEFT_CORRUPT, "bytes follow its array: save one array in each file");

    const size_t at_once = min_size(divide_up(BATCH_BYTES, header->row_size), header->rows);
    if (!array_renew(rows->heap, &npy->batch, at_once * header->row_size) ||
        !array_renew(rows->heap, &npy->headings, header->columns.count))
        return WEFT_NO_MEMORY;
    for (size_t i = 0; i < header->columns.count; i++) {
        const struct npy_column *column = &header->columns.items[i];
        npy->headings.items[i] =
            (struct span){header->names.items + column->name_at, column->name_size};
    }
    return WEFT_OK;
}

void weft__npy_rows_free(struct heap *heap, struct npy_rows *npy) {
    weft__npy_header_free(heap, &npy->header);
    array_free(heap, &npy->headings);
    array_free(heap, &npy->batch);
}

static weft_status bind_columns(weft_rows *rows) {
    const struct npy_rows *npy = &rows->npy;
    struct target_name names;
    weft__targets_list(&rows->targets, &names);
    if (!npy->header.is_structured && npy->headings.count == rows->bound.count) return WEFT_OK;
    if (!npy->header.is_structured)
        return error_set(WEFT_INVALID, "it has %zu columns and no names, and a row needs %zu (%s)",
                         npy->headings.count, rows->bound.count, names.text);
    const struct match match =
        weft__targets_match(&rows->targets, npy->headings.items, npy->headings.count, &rows->bound);
    if (match.named) return weft__match_check(&match);
    return error_set(WEFT_NOT_FOUND, "none of its fields, such as \"%.*s\", is one of these: %s",
                     SPAN(npy->headings.items[0]), names.text);
}

weft_status weft__npy_rows_aim(weft_rows *rows) {
    const weft_status status = bind_columns(rows);
    if (status != WEFT_OK) return status;
    for (const struct binding *bound = rows->bound.items; bound < array_end(&rows->bound);
         bound++) {
        const struct npy_type type = rows->npy.header.columns.items[bound->column].type;
        struct target_name name;
        if (!type.kind || (type.kind == WEFT_KIND_TEXT) != (bound->target->kind == WEFT_KIND_TEXT))
            return error_set(WEFT_INVALID,
                             "column %zu has the type %c%zu, which %s cannot take: convert it "
                             "with astype",
                             bound->column + 1, type.letter, type.size,
                             weft__target_name(bound->target, &name));
    }
    weft__rows_note_bindings(rows, rows->npy.headings.items, rows->npy.headings.count);
    return WEFT_OK;
}

static weft_status read_batch(struct npy_rows *npy, FILE *file) {
    const struct npy_header *header = &npy->header;
    npy->batch_first = npy->number;
    npy->batch_count = min_size(npy->batch.count / header->row_size, header->rows - npy->number);
    const size_t pieces = header->by_columns ? header->columns.count : 1;
    const size_t item = header->row_size / pieces, size = npy->batch_count * item;
    for (size_t i = 0; i < pieces; i++) {
        const size_t offset = header->size + (i * header->rows + npy->number) * item;
        if (header->by_columns && fseek(file, (long)offset, SEEK_SET) != 0)
            return error_set(WEFT_IO, "%s", strerror(errno));
        if (fread(npy->batch.items + i * size, 1, size, file) != size)
            return ferror(file) ? error_set(WEFT_IO, "%s", strerror(errno))
                                : error_set(WEFT_CORRUPT, CUT_SHORT);
    }
    return WEFT_OK;
}

static void copy_swapping(void *to, const char *from, size_t size, bool swapped) {
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = from[swapped ? size - 1 - i : i];
}

/* numpy keeps a str as UTF-32. */
static const char *store_unicode(const struct target *target, const char *from,
                                 struct npy_type type, char *row) {
    char *to = memset(row + target->offset, 0, target->size);
    size_t size = 0;
    for (size_t i = 0; i < type.size; i += sizeof(uint32_t)) {
        uint32_t character;
        char bytes[4];
        copy_swapping(&character, from + i, sizeof character, type.swapped);
        if (!character) break;
        const size_t more = weft__text_put_character(bytes, character & 0x1fffff);
        if (size + more >= target->size) return "is too long for its field";
        memcpy(to + size, bytes, more);
        size += more;
    }
    return NULL;
}

static bool store_text(weft_rows *rows, const struct binding *bound, const char *from,
                       struct npy_type type) {
    const struct target *target = bound->target;
    struct span text = {from, strnlen(from, type.size)};
    const char *problem = type.letter == 'U'
                              ? store_unicode(target, from, type, rows->row.items)
                              : weft__target_store_text(target, text, rows->row.items);
    if (type.letter == 'U') text = span_of("...");
    return !problem || weft__rows_refuse_value(rows, bound->column, target, text, problem);
}

static bool store_number(weft_rows *rows, const struct binding *bound, const char *from,
                         struct npy_type type) {
    const struct target *target = bound->target;
    char *to = rows->row.items + target->offset, native[sizeof(uint64_t)], text[NUMBER_TEXT];
    if (type.swapped) {
        copy_swapping(native, from, type.size, true);
        from = native;
    }
    const char *problem = NULL;
    if (rows->targets.finite && kind_is_real(type.kind) && !isfinite(real_load(from, type.kind)))
        problem = "is not a finite number";
    else if (type.kind == target->kind && type.kind != WEFT_KIND_BOOL)
        memcpy(to, from, type.size);
    else
        problem = weft__number_store(weft__number_load(from, type.kind), target->kind, to);
    if (!problem) return true;
    const struct span value = {text, weft__number_print(from, type.kind, text)};
    return weft__rows_refuse_value(rows, bound->column, target, value, problem);
}

bool weft__npy_rows_read(weft_rows *rows, const void *defaults) {
    struct npy_rows *npy = &rows->npy;
    const struct npy_header *header = &npy->header;
    if (npy->number == header->rows) return false;
    if (npy->number == npy->batch_first + npy->batch_count &&
        !weft__rows_check(rows, read_batch(npy, rows->file)))
        return false;
    const size_t row = npy->number++ - npy->batch_first;
    memcpy(rows->row.items, defaults, rows->row.count);
    for (const struct binding *bound = rows->bound.items; bound < array_end(&rows->bound);
         bound++) {
        const struct npy_column *column = &header->columns.items[bound->column];
        const size_t at = header->by_columns
                              ? column->offset * npy->batch_count + row * column->type.size
                              : row * header->row_size + column->offset;
        const bool is_text = column->type.kind == WEFT_KIND_TEXT;
        if (!(is_text ? store_text : store_number)(rows, bound, npy->batch.items + at,
                                                   column->type))
            return false;
    }
    return true;
}

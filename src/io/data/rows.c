#include "io/data/rows.h"

#include "io/scene/numerals.h"
#include "world/extension.h"

#include <errno.h>

static bool fail_at(weft_rows *rows, weft_status status, const char *column) {
    if (rows->status != WEFT_OK || status == WEFT_OK) return rows->status == WEFT_OK;
    const size_t number = rows->is_npy ? rows->npy.number : rows->text.lines.number;
    char place[96] = "";
    if (number && !rows->ended && status != WEFT_NO_MEMORY)
        snprintf(place, sizeof place, ", %s %zu%s", rows->is_npy ? "row" : "line", number, column);
    snprintf(rows->message, sizeof rows->message, "cannot read %.300s%s: %.850s", rows->path, place,
             weft_last_error());
    rows->status = status;
    return false;
}

bool weft__rows_check(weft_rows *rows, weft_status status) {
    return fail_at(rows, status, "");
}

bool weft__rows_refuse_value(weft_rows *rows, size_t column, const struct target *target,
                             struct span value, const char *problem) {
    struct target_name name;
    char place[32];
    snprintf(place, sizeof place, ", column %zu", column + 1);
    weft__target_name(target, &name);
    return fail_at(rows,
                   value.size ? error_set(WEFT_INVALID, "%s is \"%.*s\", which %s", name.text,
                                          SPAN(value), problem)
                              : error_set(WEFT_INVALID, "%s is empty", name.text),
                   place);
}

void weft__rows_doubt(weft_rows *rows, enum doubt doubt) {
    if (rows->doubts[doubt].count++) return;
    const struct span line = rows->text.lines.line;
    rows->doubts[doubt].line = rows->text.lines.number;
    snprintf(rows->doubts[doubt].excerpt, EXCERPT, "%.*s%s",
             (int)min_size(strcspn(line.bytes, "\r\n"), 40), line.bytes,
             line.size > 40 ? "..." : "");
}

void weft__rows_notice(const weft_rows *rows, const char *format, ...) {
    char message[ERROR_CAPACITY];
    const size_t start = (size_t)snprintf(message, sizeof message, "%.300s: ", rows->path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + start, sizeof message - start, format, arguments);
    va_end(arguments);
    weft__world_notice(rows->world, message);
}

void weft__rows_log_doubts(const weft_rows *rows) {
    static const char *const verdicts[DOUBTS] = {
        [DOUBT_TITLE] = "was passed over as a title or as units: if it is a row, mend its numbers",
        [DOUBT_COMMENT] = "was passed over as a comment: if it is a row, put its name in quotes",
        [DOUBT_MARKED_ROW] = "was read as a row: if it is a comment, put a space after its mark",
        [DOUBT_SUMMARY] = "was read as a row: if it sums up the others, remove it",
        [DOUBT_NUMBERED] = "was read as a row: if it is a header, name the columns",
        [DOUBT_SHORT_ROWS] = "has fewer cells than the header, and was read in the header's order",
        [DOUBT_BREAKS] = "has a line break between quotes: if those are two rows, mend the quotes",
        [DOUBT_LABELS] = "has words beside its numbers, which no field takes",
    };
    for (size_t i = 0; i < DOUBTS; i++) {
        if (!rows->doubts[i].count) continue;
        char more[48] = "";
        if (rows->doubts[i].count > 1)
            snprintf(more, sizeof more, " (and %zu more)", rows->doubts[i].count - 1);
        weft__rows_notice(rows, "line %zu%s, \"%s\", %s", rows->doubts[i].line, more,
                          rows->doubts[i].excerpt, verdicts[i]);
    }
}

void weft__name_list_add(struct name_list *list, struct span name) {
    const size_t size = strlen(list->text);
    if (size + 2 * (size_t)EXCERPT < LIST_TEXT)
        snprintf(list->text + size, LIST_TEXT - size, "%s\"%.*s\"", size ? ", " : "", SPAN(name));
    else if (list->text[size - 1] == '"')
        snprintf(list->text + size, LIST_TEXT - size, " and more");
    list->count++;
}

void weft__rows_note_bindings(weft_rows *rows, const struct span *headings, size_t count) {
    const struct binding *binding = rows->bound.items;
    rows->unused_columns = (struct name_list){0};
    for (size_t i = 0; i < count; i++) {
        if (binding < array_end(&rows->bound) && binding->column == i)
            binding++;
        else if (i == 0 && weft__text_is_one_of(headings[i], "id"))
            rows->has_id_column = true;
        else if (headings[i].size)
            weft__name_list_add(&rows->unused_columns, headings[i]);
    }
    for (size_t i = 0; i < rows->bound.count; i++) rows->bound.items[i].target->filled = true;
}

static weft_status open_file(weft_rows *rows) {
    rows->file = weft__file_open(rows->path, &rows->file_size);
    if (!rows->file)
        return error_set(errno == ENOMEM ? WEFT_NO_MEMORY : WEFT_IO, "%s", strerror(errno));
    rows->is_npy = path_ends_with(rows->path, ".npy");
    return rows->is_npy
               ? weft__npy_rows_open(rows)
               : weft__lines_begin(&rows->text.lines, rows->heap, rows->file, rows->file_size);
}

weft_rows *weft__rows_open(weft_world *world, const char *path) {
    struct heap own;
    weft__heap_init(&own, &(weft_allocator){0});
    weft_rows *rows = weft__heap_allocate(world ? weft__world_heap(world) : &own, sizeof *rows);
    if (!rows) return NULL;
    rows->world = world;
    rows->own_heap = own;
    rows->heap = world ? weft__world_heap(world) : &rows->own_heap;
    rows->path = weft__heap_copy_text(rows->heap, path);
    if (rows->path) {
        weft__rows_check(rows, open_file(rows));
        return rows;
    }
    weft__rows_free(rows);
    return NULL;
}

void weft__rows_free(weft_rows *rows) {
    if (rows->file) fclose(rows->file);
    weft__text_rows_free(rows->heap, &rows->text);
    weft__npy_rows_free(rows->heap, &rows->npy);
    weft__targets_free(rows->heap, &rows->targets);
    array_free(rows->heap, &rows->bound);
    array_free(rows->heap, &rows->row);
    weft__heap_release_text(rows->heap, rows->path);
    weft__heap_release(rows->heap, rows, sizeof *rows);
}

bool weft__rows_aim(weft_rows *rows) {
    struct targets *targets = &rows->targets;
    if (!weft__targets_index(rows->heap, targets) ||
        !array_reserve(rows->heap, &rows->bound, targets->all.count) ||
        !array_renew(rows->heap, &rows->row, targets->row_size))
        return weft__rows_check(rows, WEFT_NO_MEMORY);
    weft__targets_in_order(targets, &rows->bound);
    return weft__rows_check(rows,
                            rows->is_npy ? weft__npy_rows_aim(rows) : weft__text_rows_aim(rows));
}

bool weft__rows_read(weft_rows *rows, const void *defaults) {
    if (rows->status != WEFT_OK || rows->ended) return false;
    if (!(rows->is_npy ? weft__npy_rows_read : weft__text_rows_read)(rows, defaults)) {
        rows->ended = true;
        return false;
    }
    return ++rows->count <= WEFT_MAX_DATA_ROWS ||
           weft__rows_check(rows, error_set(WEFT_LIMIT, "a file has at most %d rows: split it",
                                            WEFT_MAX_DATA_ROWS));
}

weft_status weft__rows_finish(weft_rows *rows) {
    rows->ended = true;
    if (rows->status == WEFT_OK) weft__rows_check(rows, weft__text_rows_check_marks(&rows->text));
    return rows->status == WEFT_OK ? WEFT_OK : error_set(rows->status, "%s", rows->message);
}

weft_rows *weft_rows_open(weft_world *world, const char *path) {
    weft_rows *rows = path ? weft__rows_open(world, path) : NULL;
    if (!path) weft__error_format(WEFT_INVALID, "the path is NULL: name the file to read");
    if (rows && rows->status == WEFT_OK) return rows;
    if (rows)
        weft_rows_close(rows);
    else
        weft__world_report(world);
    return NULL;
}

static weft_status add_fields(weft_rows *rows, const weft_rows_desc *desc) {
    size_t count = 0;
    while (desc->fields && desc->fields[count].name) count++;
    if (count <= desc->optional)
        return error_set(WEFT_INVALID, "the weft_rows_desc requires no field: give it one");
    weft__targets_free(rows->heap, &rows->targets);
    rows->targets.finite = desc->finite;
    rows->targets.fixed_order = desc->fixed_order;
    weft_status status = WEFT_OK;
    for (size_t i = 0; i < count && status == WEFT_OK; i++) {
        const weft_field *field = &desc->fields[i];
        const size_t item = weft_kind_size(field->kind);
        if (!item || !field->size || field->size % item || field->size > WEFT_MAX_MODULE_SIZE ||
            field->offset > WEFT_MAX_MODULE_SIZE)
            return error_set(WEFT_INVALID, "field " NAME " has a wrong kind, offset or size",
                             field->name);
        const bool needed = i < count - desc->optional;
        const struct target like = {
            .required = needed, .positional = needed, .may_be_blank = !needed};
        status = weft__targets_add(rows->heap, &rows->targets, field, like);
    }
    return status;
}

bool weft_rows_next(weft_rows *rows, const weft_rows_desc *desc, void *value) {
    if (!rows || rows->status != WEFT_OK) return false;
    if (!desc || !value)
        return weft__rows_check(rows, error_set(WEFT_INVALID, "weft_rows_next: the %s is NULL",
                                                desc ? "value" : "description"));
    if (desc != rows->desc) {
        rows->desc = desc;
        if (!weft__rows_check(rows, add_fields(rows, desc)) || !weft__rows_aim(rows)) return false;
    }
    struct scene_numerals numerals;
    weft__scene_numerals_begin(&numerals);
    const bool read = weft__rows_read(rows, value);
    weft__scene_numerals_end(&numerals);
    if (read) memcpy(value, rows->row.items, rows->row.count);
    return read;
}

void weft_rows_reject(weft_rows *rows, const char *format, ...) {
    if (!rows || rows->status != WEFT_OK) return;
    char reason[ERROR_CAPACITY] = "the program rejects it";
    va_list arguments;
    va_start(arguments, format);
    if (format) vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    weft__rows_check(rows, error_set(WEFT_INVALID, "%s", reason));
}

weft_status weft_rows_close(weft_rows *rows) {
    if (!rows) return weft_last_status();
    /* A row that was passed over may be why the program rejected the file. */
    weft__rows_log_doubts(rows);
    const weft_status status = weft__rows_finish(rows);
    if (status != WEFT_OK) weft__world_report(rows->world);
    weft__rows_free(rows);
    return status;
}

#include "io/data/rows.h"

enum verdict { NO_ROW, ROW };

weft_status weft__text_rows_aim(weft_rows *rows) {
    rows->text.table = (struct text_table){0};
    return array_reserve(rows->heap, &rows->text.proposed, rows->targets.all.count)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
}

void weft__text_rows_free(struct heap *heap, struct text_rows *text) {
    array_free(heap, &text->lines.window);
    array_free(heap, &text->proposed);
    weft__cells_free(heap, &text->cells);
}

static size_t expected_cells(const weft_rows *rows) {
    const struct header *header = &rows->text.table.header;
    return header->line ? header->written : rows->targets.positional;
}

static const struct cells *split(weft_rows *rows, struct span line) {
    const size_t expected = expected_cells(rows);
    weft__cells_split(&rows->text.cells, line, weft__cells_choose_separator(line, expected),
                      expected);
    return &rows->text.cells;
}

static bool fits(weft_rows *rows, const void *defaults, struct fit *fit) {
    if (!rows->text.cells.count) return false;
    *fit = weft__cells_try(rows, defaults);
    return fit->misfit.kind == FITS;
}

static bool fits_as_before(weft_rows *rows, struct span line, const void *defaults,
                           struct fit *fit) {
    const struct text_table *table = &rows->text.table;
    if (!table->decided) return false;
    weft__cells_split(&rows->text.cells, line, table->separator, expected_cells(rows));
    return fits(rows, defaults, fit);
}

/* A first cell like #1 or "#ff0000" is a name, unless the last row had a number there. */
static bool begins_with_name(const weft_rows *rows, struct span line, size_t marks) {
    if (marks == line.size || blank_size(span_from(line, marks))) return false;
    if (memchr(line.bytes, '"', marks)) return true;
    return is_digit(line.bytes[marks]) && !rows->text.table.begins_with_number;
}

static enum verdict judge_comment(weft_rows *rows, struct span line, size_t marks,
                                  const void *defaults, struct fit *fit) {
    split(rows, line);
    const bool fits_marked = fits(rows, defaults, fit) && !weft__cells_are_wordy(rows);
    if (fits_marked && begins_with_name(rows, line, marks)) {
        if (!rows->text.cells.quoted) weft__rows_doubt(rows, DOUBT_MARKED_ROW);
        return ROW;
    }
    const struct cells *cells = split(rows, weft__without_remark(span_from(line, marks)));
    if (!rows->text.table.rows && cells->count && weft__take_header(rows, true)) return NO_ROW;
    if (fits_marked || (fits(rows, defaults, fit) && !weft__cells_are_wordy(rows)))
        weft__rows_doubt(rows, DOUBT_COMMENT);
    else if (!rows->text.table.rows && cells->count)
        weft__take_title(rows, true);
    return NO_ROW;
}

/* A line of dashes, or the fence of a block of Markdown. */
static bool is_rule(struct span line) {
    for (size_t i = 0; i < line.size; i++)
        if (!is_among(line.bytes[i], "-=+:| \t")) return span_begins(line, "```");
    return memmem(line.bytes, line.size, "---", 3) || memmem(line.bytes, line.size, "===", 3);
}

static enum verdict judge(weft_rows *rows, struct span line, const void *defaults,
                          struct fit *fit) {
    const size_t marks = weft__comment_marks(line);
    if (marks) return judge_comment(rows, line, marks, defaults, fit);
    if (fits_as_before(rows, line, defaults, fit)) return ROW;

    const struct text_table *table = &rows->text.table;
    const struct span unremarked = weft__without_remark(line);
    if (!split(rows, unremarked)->count || is_rule(line)) return NO_ROW;
    const bool expects_header = !table->rows && (!table->header.line || table->header.is_comment);
    if (expects_header && weft__take_header(rows, false)) return NO_ROW;
    /* What seems a remark may be the end of a name, as in "Flat #2". */
    const struct span readings[] = {binds_text(rows) ? line : unremarked, line, unremarked};
    for (size_t i = 0; i < sizeof readings / sizeof *readings; i++) {
        split(rows, readings[i]);
        if (fits(rows, defaults, fit) && !weft__cells_are_wordy(rows)) return ROW;
    }
    if (weft__take_header(rows, false) || (!table->rows && weft__take_title(rows, false)))
        return NO_ROW;
    return ROW;
}

static bool check_width(weft_rows *rows) {
    return rows->text.cells.all.count <= WEFT_MAX_DATA_COLUMNS ||
           weft__rows_check(
               rows, error_set(WEFT_LIMIT, "a line has at most %d cells", WEFT_MAX_DATA_COLUMNS));
}

bool weft__text_rows_read(weft_rows *rows, const void *defaults) {
    struct text_rows *text = &rows->text;
    for (weft_status status; (status = weft__lines_next(&text->lines)) != WEFT_EMPTY;) {
        const struct span line = text->lines.line;
        if (status == WEFT_OK && !weft__cells_reserve(rows->heap, &text->cells, line.size))
            status = WEFT_NO_MEMORY;
        if (status != WEFT_OK) return weft__rows_check(rows, status);

        struct fit fit = {0};
        const enum verdict verdict = judge(rows, line, defaults, &fit);
        if (rows->status != WEFT_OK || !check_width(rows)) return false;
        if (verdict == ROW) return weft__cells_take(rows, &fit);
        if (text->lines.breaks) weft__rows_doubt(rows, DOUBT_BREAKS);
    }
    return false;
}

weft_status weft__text_rows_check_marks(const struct text_rows *text) {
    const size_t *line = text->first_line_with;
    const size_t comma = line[MARK_COMMA] ? line[MARK_COMMA] : line[MARK_EITHER];
    if (comma && line[MARK_POINT])
        return error_set(WEFT_INVALID,
                         "line %zu has a comma in a number and line %zu has a point: use one "
                         "decimal mark, and do not group digits",
                         comma, line[MARK_POINT]);
    if (comma && !line[MARK_COMMA])
        return error_set(WEFT_INVALID,
                         "the comma in a number on line %zu may be a decimal mark or may group "
                         "digits: use a point, or leave it out",
                         comma);
    return WEFT_OK;
}

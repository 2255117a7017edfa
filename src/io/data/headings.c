/* Telling headers, titles and units of measure from rows. */
#include "io/data/rows.h"

static size_t cells_among(const struct cells *cells, const char *words) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++)
        count += weft__text_is_one_of(weft__text_bare(cells->all.items[i]), words);
    return count;
}

static bool is_prose(const struct cells *cells) {
    return cells->separator == ' ' && cells->count > 2 &&
           cells_among(cells, "the|of|for|and|in|with|from|at|by|on|to|is|are|an|this") > 0;
}

static struct match match_cells(weft_rows *rows) {
    const struct cells *cells = &rows->text.cells;
    return weft__targets_match(&rows->targets, cells->all.items, cells->count,
                               &rows->text.proposed);
}

/* Of a line that does not name every column. A comment must be more convincing. */
static bool names_enough(const weft_rows *rows, const struct match *match, bool is_comment) {
    const struct cells *cells = &rows->text.cells;
    const size_t required = rows->targets.required;
    if (required)
        return 2 * match->required > required && (!is_comment || cells->count == required);
    if (rows->text.table.header.line && match->named < rows->bound.count) return false;
    return is_comment ? 2 * match->named > cells->count : !is_prose(cells);
}

bool weft__take_header(weft_rows *rows, bool is_comment) {
    struct text_rows *text = &rows->text;
    const struct cells *cells = &text->cells;
    if (is_comment && text->table.header.line && !text->table.header.is_comment) return false;
    const struct match match = match_cells(rows);
    const bool names_all = match.positional == rows->targets.positional && !match.repeated;
    if (cells_of_kind(cells, NUMERAL_FINITE) >= match.named ||
        (!names_all && !names_enough(rows, &match, is_comment)))
        return false;
    if (!weft__rows_check(rows, weft__match_check(&match))) return true;

    rows->bound.count = text->proposed.count;
    memcpy(rows->bound.items, text->proposed.items, rows->bound.count * sizeof(struct binding));
    weft__rows_note_bindings(rows, cells->all.items, cells->count);
    text->table.header = (struct header){text->lines.number, cells->count, cells->all.count,
                                         cells->separator,   is_comment,   names_all};
    text->table.decided = false;
    return true;
}

/* Whether it is a row, though perhaps one with mistakes in it. */
static bool is_like_a_row(const weft_rows *rows) {
    const struct cells *cells = &rows->text.cells;
    const size_t gaps = cells_among(cells, "na|n/a|#n/a|<na>|null|none|missing|?");
    const size_t numbers =
        cells_of_kind(cells, NUMERAL_FINITE) + cells_of_kind(cells, NUMERAL_NOT_FINITE) + gaps;
    const size_t mistyped = cells_of_kind(cells, NUMERAL_MISTYPED);
    const size_t words = cells_of_kind(cells, NUMERAL_WORD) - gaps;
    if (rows->text.table.header.line) return numbers + mistyped > 0;
    return numbers > words + mistyped ||
           (cells->count >= rows->targets.positional && numbers + mistyped >= words);
}

bool weft__cells_are_wordy(const weft_rows *rows) {
    const struct text_rows *text = &rows->text;
    const bool has_label = text->cells.count > rows->bound.count;
    return !text->table.rows && !text->table.header.line && has_label && rows->bound.count < 4 &&
           !is_like_a_row(rows);
}

/* Headings are never all in brackets, and never one short word twice in a row. */
static bool are_units(const struct cells *cells) {
    size_t bracketed = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const struct span *cell = &cells->all.items[i];
        bracketed += !cell->size || is_among(*cell->bytes, "([");
        if (i && cell->size && cell->size <= sizeof "metres" && cell->size == cell[-1].size &&
            memcmp(cell->bytes, cell[-1].bytes, cell->size) == 0)
            return !cells_among(cells, "mass|pos|vel");
    }
    return bracketed == cells->count;
}

static bool are_headings(const struct cells *cells) {
    return !is_prose(cells) && !are_units(cells) &&
           2 * cells_of_kind(cells, NUMERAL_FINITE) <= cells->count;
}

/* Between blanks, a heading of several words cannot be told from several headings. */
static bool could_be_header(weft_rows *rows, bool is_comment) {
    const struct cells *cells = &rows->text.cells;
    const size_t wanted = rows->targets.positional, named = match_cells(rows).named;
    if (!are_headings(cells) || (rows->targets.fixed_order && !named)) return false;
    if (cells->count < wanted) return named && cells->separator != ' ' && !is_comment;
    return cells->separator != ' ' || cells->count <= wanted + !is_comment || named > 1;
}

static size_t count_numerals(struct span line) {
    size_t count = 0;
    for (size_t i = 0; i < line.size; i++)
        count += is_digit(line.bytes[i]) && (!i || !is_digit(line.bytes[i - 1]));
    return count;
}

static void note_title(struct title *title, const struct text_rows *text) {
    title->line = text->lines.number;
    title->count = text->cells.count;
    snprintf(title->text, sizeof title->text, "%.*s", SPAN(text->lines.line));
}

bool weft__take_title(weft_rows *rows, bool is_comment) {
    struct text_rows *text = &rows->text;
    if (!is_comment && is_like_a_row(rows)) return false;
    const size_t wanted = rows->bound.count;
    if (could_be_header(rows, is_comment))
        note_title(&text->table.suspect, text);
    else if (text->cells.count < wanted && are_headings(&text->cells))
        note_title(&text->table.narrow, text);
    if (!is_comment &&
        (text->cells.count >= wanted || 2 * count_numerals(text->lines.line) > wanted))
        weft__rows_doubt(rows, DOUBT_TITLE);
    return true;
}

static bool is_blank_separator(char separator) {
    return separator == ' ' || separator == '\t';
}

/* A title such as "Mass table" names a column by chance. It is not cut as the rows are. */
static bool header_is_sure(const struct text_rows *text) {
    const struct header *header = &text->table.header;
    const char separator = text->cells.separator;
    return header->names_all || header->separator == separator || text->cells.all.count == 1 ||
           (is_blank_separator(header->separator) && is_blank_separator(separator));
}

bool weft__check_headings(weft_rows *rows) {
    const struct text_table *table = &rows->text.table;
    struct target_name names;
    if (table->header.line && !header_is_sure(&rows->text))
        return weft__rows_check(
            rows, error_set(WEFT_NOT_FOUND,
                            "line %zu seems to be a header, but has other separators than this "
                            "row: use the same, or remove it if it is a title",
                            table->header.line));
    if (table->header.line || !table->suspect.line) return true;
    return weft__rows_check(
        rows, error_set(WEFT_NOT_FOUND,
                        "line %zu, \"%s\", could be a header, and is not understood: name the "
                        "columns (%s), or remove it if they are in that order",
                        table->suspect.line, table->suspect.text,
                        weft__targets_list(&rows->targets, &names)));
}

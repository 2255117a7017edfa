/* Fitting a line's cells to the targets. */
#include "io/data/number.h"
#include "io/data/rows.h"

#include <math.h>

static struct span cell_at(const struct cells *cells, size_t column) {
    return column < cells->all.count ? cells->all.items[column] : span_of("");
}

/* Under a header that they do not line up with, or none, the cells are the targets in order. */
static size_t column_of(const weft_rows *rows, const struct fit *fit, size_t binding) {
    return fit->first + (fit->aligned ? rows->bound.items[binding].column : binding);
}

static bool is_label(struct span cell) {
    const enum numeral_kind kind = weft__numeral_scan(cell).kind;
    return kind == NUMERAL_WORD || kind == NUMERAL_EMPTY;
}

/* Words before and after the numbers are a label, unless a target could have taken them. */
static struct fit place_in_order(const weft_rows *rows) {
    const struct cells *cells = &rows->text.cells;
    const size_t wanted = rows->bound.count;
    size_t first = 0,
           end = cells->count < wanted && cells->all.count == wanted ? wanted : cells->count;
    const bool may_trim = end > wanted && !binds_text(rows);
    while (may_trim && end - first > wanted && is_label(cells->all.items[first])) first++;
    while (may_trim && end - first > wanted && is_label(cells->all.items[end - 1])) end--;
    return (struct fit){
        .misfit = {end - first == wanted ? FITS : WRONG_COUNT, .column = end - first},
        .first = first};
}

/* R gives no heading to the names of its rows, which it quotes, as it does no number. */
static bool has_row_name(const weft_rows *rows) {
    const struct span line = rows->text.lines.line;
    return rows->text.cells.count == rows->text.table.header.count + 1 && *line.bytes == '"' &&
           line.bytes[line.size - 1] != '"';
}

static struct fit place(const weft_rows *rows) {
    const struct text_table *table = &rows->text.table;
    const struct cells *cells = &rows->text.cells;
    const struct header *header = &table->header;
    const struct fit wrong = {.misfit.kind = WRONG_WIDTH};
    if (!header->line || (table->decided && !table->aligned)) return place_in_order(rows);

    const size_t first = table->decided ? table->first : 0;
    if (cells->count == first + header->count || cells->all.count == first + header->written)
        return (struct fit){.aligned = true, .first = first};
    if (table->decided) return wrong;
    const struct fit in_order = place_in_order(rows);
    if (in_order.misfit.kind == FITS && !binds_text(rows)) return in_order;
    return has_row_name(rows) ? (struct fit){.aligned = true, .first = 1} : wrong;
}

static const char *store(weft_rows *rows, const struct target *target, struct span cell,
                         struct fit *fit) {
    if (target->kind == WEFT_KIND_TEXT)
        return weft__target_store_text(target, weft__text_unguarded(cell), rows->row.items);
    const struct numeral numeral = weft__numeral_scan(cell);
    if (numeral.kind == NUMERAL_EMPTY) return target->may_be_blank ? NULL : "is empty";
    if (numeral.kind == NUMERAL_NOT_FINITE && rows->targets.finite) return "is not a finite number";
    fit->marks |= 1U << numeral.mark;
    return weft__numeral_store(&numeral, target->kind, rows->row.items + target->offset);
}

struct fit weft__cells_try(weft_rows *rows, const void *defaults) {
    struct fit fit = place(rows);
    memcpy(rows->row.items, defaults, rows->row.count);
    for (size_t i = 0; i < rows->bound.count && fit.misfit.kind == FITS; i++) {
        const struct target *target = rows->bound.items[i].target;
        const size_t column = column_of(rows, &fit, i);
        const char *problem = store(rows, target, cell_at(&rows->text.cells, column), &fit);
        if (problem) fit.misfit = (struct misfit){WRONG_VALUE, column, target, problem};
    }
    return fit;
}

static bool refuse(weft_rows *rows, const struct misfit *misfit) {
    const struct cells *cells = &rows->text.cells;
    struct target_name names;
    if (misfit->kind == WRONG_VALUE)
        return weft__rows_refuse_value(rows, misfit->column, misfit->target,
                                       cell_at(cells, misfit->column), misfit->problem);
    if (misfit->kind == WRONG_WIDTH)
        return weft__rows_check(rows, error_set(WEFT_INVALID, "%zu cells, where the header has %zu",
                                                cells->count, rows->text.table.header.count));
    const struct text_table *table = &rows->text.table;
    if (!table->header.line && !table->rows && table->narrow.line &&
        table->narrow.count == cells->count)
        return weft__rows_check(
            rows, error_set(WEFT_NOT_FOUND,
                            "line %zu, \"%s\", seems to be a header, and is not understood: name "
                            "the columns (%s), or give all %zu in that order",
                            table->narrow.line, table->narrow.text,
                            weft__targets_list(&rows->targets, &names), rows->bound.count));
    const bool has_text = binds_text(rows), has_more = misfit->column > rows->bound.count;
    return weft__rows_check(
        rows, error_set(WEFT_INVALID, "expected %zu %s (%s), and found %zu%s", rows->bound.count,
                        has_text ? "cells" : "numbers", weft__targets_list(&rows->targets, &names),
                        has_text ? cells->count : cells_of_kind(cells, NUMERAL_FINITE),
                        has_more ? ": to have more columns, name them all in a header" : ""));
}

static double value_of(const weft_rows *rows, const struct target *target) {
    const char *value = rows->row.items + target->offset;
    if (kind_is_real(target->kind)) return real_load(value, target->kind);
    return target->kind == WEFT_KIND_TEXT ? 0 : weft__number_load(value, target->kind).real;
}

/* Whether the row has the sums of those above it, or their means, as a spreadsheet rounds them. */
static bool sums_up(const weft_rows *rows, double divisor) {
    bool any = false;
    for (size_t i = 0; i < rows->bound.count; i++) {
        const struct target *target = rows->bound.items[i].target;
        const double value = value_of(rows, target), expected = target->sum / divisor;
        if (value == 0 && target->may_be_blank) continue;
        if (!(fabs(value - expected) <= 1e-3 * fabs(expected) + 1e-12)) return false;
        any |= value != 0;
    }
    return any;
}

/* A body may be named Sum, so the name alone refuses nothing. An export quotes its text. */
static bool check_summary(weft_rows *rows, struct span label) {
    if (label.size > sizeof "grand total:" || !label.size || !is_letter(*label.bytes)) return true;
    const bool is_sum = weft__text_is_one_of(label, "total|total:|totals|sum|sum:|grand total");
    if (!is_sum && !weft__text_is_one_of(label, "average|mean")) return true;
    const size_t above = rows->text.table.rows;
    const bool adds_up = above && sums_up(rows, is_sum ? 1 : (double)above);
    if (adds_up && !rows->text.cells.quoted)
        return weft__rows_check(
            rows, error_set(WEFT_INVALID,
                            "\"%.*s\" looks like a summary of the rows: remove it, or rename it",
                            SPAN(label)));
    if (adds_up || (above && !rows->text.cells.quoted)) weft__rows_doubt(rows, DOUBT_SUMMARY);
    return true;
}

/* As pandas heads the columns that have no names. */
static bool counts_from_zero(const struct cells *cells, size_t first) {
    for (size_t i = first; i < cells->count; i++) {
        const struct numeral numeral = weft__numeral_scan(cells->all.items[i]);
        if (numeral.kind != NUMERAL_FINITE || numeral.mark || numeral.digits != i - first)
            return false;
    }
    return cells->count > first + 1;
}

static void begin_rows(weft_rows *rows, const struct fit *fit) {
    struct text_table *table = &rows->text.table;
    const struct cells *cells = &rows->text.cells;
    if (!table->header.line) weft__rows_note_bindings(rows, NULL, 0);
    if (!table->header.line && counts_from_zero(cells, fit->first))
        weft__rows_doubt(rows, DOUBT_NUMBERED);
    if (!fit->aligned && cells->count < table->header.count && !table->header.is_comment)
        weft__rows_doubt(rows, DOUBT_SHORT_ROWS);
    table->aligned = fit->aligned;
    table->first = fit->first;
    table->decided = true;
}

bool weft__cells_take(weft_rows *rows, const struct fit *fit) {
    struct text_rows *text = &rows->text;
    const struct cells *cells = &text->cells;
    if (!text->table.decided && !weft__check_headings(rows)) return false;
    if (fit->misfit.kind != FITS) return refuse(rows, &fit->misfit);
    if (!text->table.decided) begin_rows(rows, fit);
    for (size_t i = 0; i < cells->count; i++)
        if (!check_summary(rows, cells->all.items[i])) return false;

    if (!rows->desc && !fit->aligned && cells->count > rows->bound.count)
        weft__rows_doubt(rows, DOUBT_LABELS);
    if (text->lines.breaks && !binds_text(rows)) weft__rows_doubt(rows, DOUBT_BREAKS);
    for (size_t mark = MARK_POINT; mark < MARK_KINDS; mark++)
        if (fit->marks >> mark & 1 && !text->first_line_with[mark])
            text->first_line_with[mark] = text->lines.number;
    for (size_t i = 0; i < rows->bound.count; i++)
        rows->bound.items[i].target->sum += value_of(rows, rows->bound.items[i].target);
    text->table.begins_with_number = cells->all.items->size && is_digit(*cells->all.items->bytes);
    text->table.separator = cells->separator;
    text->table.rows++;
    return true;
}

#include "report/table.h"

#include "support.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void table_add(struct table *table, const char *format, ...) {
    if (table->count == table->capacity) {
        table->capacity += 256;
        table->cells = reallocarray(table->cells, table->capacity, sizeof *table->cells);
        if (!table->cells) fail("out of memory for the report");
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(table->cells[table->count++], TABLE_CELL_SIZE, format, arguments);
    va_end(arguments);
}

void table_add_all(struct table *table, const char *cells) {
    do {
        const size_t length = strcspn(cells, "|");
        table_add(table, "%.*s", (int)length, cells);
        cells += length;
    } while (*cells++);
}

void table_add_number(struct table *table, double value, int decimals, const char *suffix) {
    if (isnan(value))
        table_add_all(table, "");
    else
        table_add(table, "%.*f%s", decimals, value, suffix);
}

void table_add_times(struct table *table, double ratio) {
    table_add_number(table, ratio, ratio < 10 ? 2 : 1, "x");
}

void table_add_share(struct table *table, double share) {
    table_add_number(table, 100 * share, 1, "%");
}

/* For three digits. */
static int decimals_of(double value) {
    return (value < 100) + (value < 10);
}

static void add_figure(struct table *table, struct figure figure, double scale, const char *unit,
                       const char *suffix) {
    const int decimals = decimals_of(scale * figure.median);
    if (isnan(figure.median))
        table_add_all(table, "");
    else
        table_add(table, "%.*f%s (%.*f-%.*f)%s", decimals, scale * figure.median, unit, decimals,
                  scale * figure.least, decimals, scale * figure.most, suffix);
}

void table_add_time(struct table *table, struct figure seconds) {
    static const char *const units[] = {" s", " ms", " us", " ns"};
    size_t unit = 0;
    double scale = 1;
    for (; scale * seconds.median < 1 && unit + 1 < COUNT_OF(units); unit++) scale *= 1000;
    add_figure(table, seconds, scale, units[unit], "");
}

void table_add_ratio(struct table *table, struct figure ratio, unsigned threads) {
    char suffix[16] = "";
    if (threads) snprintf(suffix, sizeof suffix, " on %u", threads);
    add_figure(table, ratio, 1, "x", suffix);
}

/* 0 for a column with nothing under its heading, which is left out. */
static int column_width(const struct table *table, size_t column) {
    const size_t columns = strlen(table->alignment);
    size_t width = 0;
    for (size_t cell = column + columns; cell < table->count; cell += columns)
        width = larger(width, strlen(table->cells[cell]));
    return width ? (int)larger(width, strlen(table->cells[column])) : 0;
}

static void print_row(const struct table *table, const struct page *page, const int *widths,
                      size_t first_cell) {
    char line[TABLE_MAX_COLUMNS * (TABLE_CELL_SIZE + 3)];
    int length = 0;
    for (size_t column = 0; table->alignment[column]; column++) {
        if (!widths[column]) continue;
        length += sprintf(line + length, page->style == MARKDOWN ? "| %*s " : "  %*s",
                          table->alignment[column] == 'l' ? -widths[column] : widths[column],
                          table->cells[first_cell + column]);
    }
    while (page->style == PLAIN && length > 0 && line[length - 1] == ' ') length--;
    fprintf(page->file, "%.*s%s\n", length, line, page->style == MARKDOWN ? "|" : "");
}

static void print_rule(const struct table *table, FILE *file, const int *widths) {
    for (size_t column = 0; table->alignment[column]; column++)
        if (widths[column]) fputs(table->alignment[column] == 'l' ? "|---" : "|--:", file);
    fputs("|\n", file);
}

static void print_rows(const struct table *table, const struct page *page) {
    const size_t columns = strlen(table->alignment);
    int widths[TABLE_MAX_COLUMNS] = {0};
    for (size_t column = 0; column < columns; column++)
        widths[column] = column_width(table, column);
    for (size_t cell = 0; cell < table->count; cell += columns) {
        print_row(table, page, widths, cell);
        if (cell == 0 && page->style == MARKDOWN) print_rule(table, page->file, widths);
    }
}

void table_finish(struct table *table, const struct page *page, const char *heading,
                  const char *note) {
    if (table->count > strlen(table->alignment)) {
        fprintf(page->file, page->style == MARKDOWN ? "\n### %s\n\n" : "\n%s\n", heading);
        if (note) fprintf(page->file, page->style == MARKDOWN ? "%s\n\n" : "%s\n", note);
        print_rows(table, page);
    }
    free(table->cells);
    *table = (struct table){0};
}

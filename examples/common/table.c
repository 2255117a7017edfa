#include "common/table.h"

#include "common/cells.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ABSENT SIZE_MAX

/* How the rows' cells map to a layout's columns. */
typedef struct header {
    const table_layout *layout;
    size_t place[MOST_COLUMNS]; /* each column's cell in the header */
    size_t count, written;      /* the header's cells; 0 if there is none */
    bool decided, aligned;      /* the first row decides whether rows line up with the header */
} header;

struct table {
    FILE *file;
    const char *path;
    size_t line_number;
    bool has_rows, ended, failed;
    header head;
    size_t first_line_with[MARK_EITHER + 1];
    char line[LONGEST_LINE + 1];
    cells row;
};

table *table_open(const char *path) {
    table *from = calloc(1, sizeof *from);
    if (from) from->file = fopen(path, "r");
    if (!from || !from->file) {
        warn("cannot read %s", path);
        free(from);
        return NULL;
    }
    from->path = path;
    return from;
}

void table_reject(table *from, const char *format, ...) {
    if (from->failed) return;
    from->failed = true;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (from->ended)
        warnx("%s: %s", from->path, message);
    else
        warnx("%s, line %zu: %s", from->path, from->line_number, message);
}

/* A line ends with LF, CR or both. Ctrl-Z is how DOS ends a file. */
static bool read_line(table *from) {
    size_t length = 0;
    int c;
    from->line_number++;
    while ((c = getc_unlocked(from->file)) != EOF && c != '\n' && c != '\r') {
        if (c == 0)
            table_reject(from, "this is UTF-16, or not text: save it as CSV or text in UTF-8");
        if (length == LONGEST_LINE) table_reject(from, "a line is at most %d bytes", LONGEST_LINE);
        if (from->failed) return false;
        if (c != '\032') from->line[length++] = (char)c;
    }
    from->line[length] = 0;
    if (c == '\r' && (c = getc_unlocked(from->file)) != '\n') ungetc(c, from->file);
    from->ended = c == EOF && length == 0;
    if (ferror(from->file)) table_reject(from, "%s", strerror(errno));
    return !from->ended && !from->failed;
}

/* For "%.*s": the first of a column's names. */
#define NAME_OF(column) (int)strcspn(column, "|"), column

/* Takes the line as the header if it names most of the columns. A comment must name them all,
 * unless it is as wide as a row: then it is a header too, and not a remark. */
static bool take_header(table *from) {
    const cells *row = &from->row;
    const table_layout *layout = from->head.layout;
    header head = {.layout = layout, .count = row->count, .written = row->written};
    const char *missing = NULL, *repeated = NULL;
    size_t named = 0;
    for (size_t c = 0; c < MOST_COLUMNS; c++) {
        head.place[c] = ABSENT;
        for (size_t i = 0; layout->columns[c] && i < row->count; i++) {
            if (!cell_is_named(&row->items[i], layout->columns[c])) continue;
            if (head.place[c] != ABSENT) repeated = layout->columns[c];
            head.place[c] = i;
        }
        if (c < layout->required && head.place[c] == ABSENT && !missing)
            missing = layout->columns[c];
        named += c < layout->required && head.place[c] != ABSENT;
    }
    if (2 * named <= layout->required) return false;
    if (row->comment && (missing || repeated) && row->count != layout->required) return false;
    if (missing) table_reject(from, "the header has no column \"%.*s\"", NAME_OF(missing));
    if (repeated) table_reject(from, "the header has two columns for %.*s", NAME_OF(repeated));
    from->head = head;
    return true;
}

/* Mostly words, and too unlike a row to be one with mistakes in it. */
static bool is_title(const table *from) {
    const cells *row = &from->row;
    const size_t numbers = cells_of_kind(row, CELL_NUMBER),
                 mistyped = cells_of_kind(row, CELL_MISTYPED);
    const size_t words = cells_of_kind(row, CELL_WORD), required = from->head.layout->required;
    if (from->has_rows) return false;
    if (from->head.count) return numbers + mistyped == 0; /* units, or a rule, under the header */
    const bool like_a_row =
        numbers > words + mistyped || (row->count >= required && numbers + mistyped >= words);
    return !like_a_row;
}

static double take_number(table *from, size_t index, const char *column) {
    const cell *item = &from->row.items[index];
    if (index >= from->row.count || item->kind == CELL_EMPTY)
        table_reject(from, "%.*s is empty", NAME_OF(column));
    else if (item->kind != CELL_NUMBER)
        table_reject(from, "%.*s is \"%.60s\", which is not a finite number", NAME_OF(column),
                     item->text);
    else if (!from->first_line_with[item->mark])
        from->first_line_with[item->mark] = from->line_number;
    return item->value;
}

static void read_aligned(table *from, double *values) {
    const header *head = &from->head;
    if (from->row.count != head->count && from->row.written != head->written)
        table_reject(from, "%zu cells, where the header has %zu", from->row.count, head->count);
    for (size_t c = 0; c < MOST_COLUMNS; c++) {
        const size_t place = head->place[c];
        if (place == ABSENT) continue;
        const bool blank = place >= from->row.count || from->row.items[place].kind == CELL_EMPTY;
        if (c < head->layout->required || !blank)
            values[c] = take_number(from, place, head->layout->columns[c]);
    }
}

/* The cells from the first number to the last are the columns, in the header's order if any. */
static void read_in_order(table *from, double *values) {
    const header *head = &from->head;
    const cell *items = from->row.items;
    size_t begin = 0, end = from->row.count, wanted = 0;
    for (size_t c = 0; c < MOST_COLUMNS; c++) wanted += head->place[c] != ABSENT;
    while (end - begin > wanted &&
           (items[begin].kind == CELL_WORD || items[begin].kind == CELL_EMPTY))
        begin++;
    while (end - begin > wanted && items[end - 1].kind == CELL_WORD) end--;
    if (end - begin != wanted) {
        char names[256];
        size_t length = 0;
        for (size_t c = 0; c < MOST_COLUMNS; c++)
            if (head->place[c] != ABSENT)
                length += (size_t)snprintf(names + length, sizeof names - length, "%s%.*s",
                                           length ? " " : "", NAME_OF(head->layout->columns[c]));
        table_reject(from, "expected %zu numbers (%s), and found %zu%s", wanted, names,
                     cells_of_kind(&from->row, CELL_NUMBER),
                     end - begin > wanted ? ": to have more columns, name them all in a header"
                                          : "");
        return;
    }
    for (size_t c = 0; c < MOST_COLUMNS; c++) {
        if (head->place[c] == ABSENT) continue;
        size_t rank = 0;
        for (size_t other = 0; other < MOST_COLUMNS; other++)
            rank += head->place[other] < head->place[c];
        values[c] = take_number(from, begin + rank, head->layout->columns[c]);
    }
}

static void read_row(table *from, double *values) {
    header *head = &from->head;
    if (!head->decided)
        head->aligned = head->count == from->row.count || head->written == from->row.written;
    head->decided = from->has_rows = true;
    for (size_t i = 0; i < from->row.count; i++)
        if (from->row.items[i].kind == CELL_WORD &&
            cell_is_named(&from->row.items[i], "total|totals|sum|grandtotal|average|mean"))
            table_reject(from,
                         "\"%.60s\" looks like a summary of the rows: remove it, or rename it",
                         from->row.items[i].text);
    for (size_t c = 0; c < MOST_COLUMNS; c++) values[c] = NAN;
    if (head->aligned)
        read_aligned(from, values);
    else
        read_in_order(from, values);
}

bool table_next(table *from, const table_layout *layout, double values[MOST_COLUMNS]) {
    if (from->head.layout != layout) {
        from->head = (header){.layout = layout};
        for (size_t c = 0; c < MOST_COLUMNS; c++)
            from->head.place[c] = c < layout->required ? c : ABSENT;
    }
    while (!from->failed && read_line(from)) {
        const cells *row = &from->row;
        const size_t expected = from->head.count ? from->head.written : layout->required;
        if (!cells_split(&from->row, from->line, expected)) {
            if (!row->comment) table_reject(from, "a line has at most %d cells", MOST_CELLS);
            continue;
        }
        if (row->count == 0 || (row->comment && from->head.decided)) continue;
        if (!cells_of_kind(row, CELL_NUMBER) && take_header(from)) continue;
        if (row->comment || strncmp(row->items[0].text, "```", 3) == 0 || is_title(from)) continue;
        read_row(from, values);
        return !from->failed;
    }
    return false;
}

/* Only the whole file can tell whether 1,234 is about one or about a thousand. */
static void check_decimal_marks(table *from) {
    const size_t *line = from->first_line_with;
    const size_t comma = line[MARK_COMMA] ? line[MARK_COMMA] : line[MARK_EITHER];
    from->ended = true;
    if (comma && line[MARK_POINT])
        table_reject(from,
                     "line %zu has a comma in a number and line %zu has a point: use one "
                     "decimal mark, and do not group digits",
                     comma, line[MARK_POINT]);
    else if (comma && !line[MARK_COMMA])
        table_reject(from,
                     "the comma in a number on line %zu may be a decimal mark or may group "
                     "digits: use a point, or leave it out",
                     comma);
}

bool table_close(table *from) {
    check_decimal_marks(from);
    const bool good = !from->failed;
    fclose(from->file);
    free(from);
    return good;
}

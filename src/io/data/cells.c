#include "io/data/cells.h"

#include <weft/data.h>

#include <csv.h>

enum { MOST_CELLS = WEFT_MAX_DATA_COLUMNS + 1, LONGEST_BRACKET = 100 };

bool weft__cells_reserve(struct heap *heap, struct cells *cells, size_t size) {
    cells->all.count = cells->unquoted.count = cells->count = 0;
    return array_reserve(heap, &cells->all, min_size(size + 1, MOST_CELLS)) &&
           array_reserve(heap, &cells->unquoted, size + 1) &&
           array_reserve(heap, &cells->entry, size + 1);
}

void weft__cells_free(struct heap *heap, struct cells *cells) {
    array_free(heap, &cells->all);
    array_free(heap, &cells->unquoted);
    array_free(heap, &cells->entry);
}

static void add_cell(struct cells *cells, struct span cell) {
    if (cells->all.count == MOST_CELLS) return;
    array_push(&cells->all, cell);
    if (blank_size(cell) < cell.size) cells->count = cells->all.count;
}

/* The size of what the text begins with: all that is between two quotes or brackets, or a byte. */
static size_t group_size(struct span text) {
    const char opener = *text.bytes;
    if (opener != '"' && opener != '(' && opener != '[') return 1;
    const size_t reach = opener == '"' ? text.size : min_size(text.size, LONGEST_BRACKET);
    const int closer = opener == '(' ? ')' : opener == '[' ? ']' : '"';
    const char *close = memchr(text.bytes + 1, closer, reach - 1);
    return close ? (size_t)(close + 1 - text.bytes) : 1;
}

/* The bytes before the first separator that is in no group. */
static size_t size_until(struct span text, char separator) {
    size_t size = 0;
    while (size < text.size && text.bytes[size] != separator &&
           (separator != ' ' || !blank_size(span_from(text, size))))
        size += group_size(span_from(text, size));
    return size;
}

static struct span skip_blanks(struct span text) {
    while (blank_size(text)) text = span_from(text, blank_size(text));
    return text;
}

/* Empty at the end of the line. */
static struct span take_word(struct span *line) {
    *line = skip_blanks(*line);
    const struct span word = {line->bytes, size_until(*line, ' ')};
    *line = span_from(*line, word.size);
    return word;
}

static size_t count_cells(struct span line, char separator) {
    size_t count = 1;
    for (size_t size; (size = size_until(line, separator)) < line.size; count++)
        line = span_from(line, size + 1);
    return count;
}

/* As in "1,5 2,5": blanks part the cells, and each has at most one comma, between digits. */
static bool commas_are_decimal(struct span line) {
    size_t words = 0;
    for (struct span word; (word = take_word(&line)).size; words++) {
        const size_t comma = size_until(word, ',');
        if (comma == word.size) continue;
        if (count_cells(word, ',') > 2 || comma == 0 || comma + 1 == word.size ||
            !is_digit(word.bytes[comma - 1]) || !is_digit(word.bytes[comma + 1]))
            return false;
    }
    return words > 1;
}

/* One that gives a whole row wins, since a label may hold any of the others. Failing that, the one
 * that gives most cells, so that the message about a short row is right. */
char weft__cells_choose_separator(struct span line, size_t expected) {
    char best = ' ';
    size_t most = 1, words = 0;
    for (const char *choice = ";|\t,"; *choice; choice++) {
        const size_t count = count_cells(line, *choice);
        if (count == 1 || (*choice == ',' && commas_are_decimal(line))) continue;
        if (count >= expected) return *choice;
        if (count > most) best = *choice;
        most = max_size(most, count);
    }
    while (take_word(&line).size) words++;
    if (words >= expected && (best == '\t' || 2 * most < expected)) return ' ';
    return best;
}

static void keep_cell(void *bytes, size_t size, void *context) {
    struct cells *cells = context;
    char *copy = cells->unquoted.items + cells->unquoted.count;
    memcpy(copy, bytes, size);
    cells->unquoted.count += size;
    add_cell(cells, (struct span){copy, size});
}

static int ends_no_line(unsigned char c) {
    (void)c;
    return false;
}

static void split_quoted(struct cells *cells, struct span line, char separator) {
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_term_func(&parser, ends_no_line);
    parser.entry_buf = cells->entry.items;
    parser.entry_size = cells->entry.capacity;
    csv_parse(&parser, line.bytes, line.size, keep_cell, NULL, cells);
    csv_fini(&parser, keep_cell, NULL, cells);
}

static struct span trimmed(struct span cell) {
    while (cell.size && (*cell.bytes == ' ' || *cell.bytes == '\t')) cell = span_from(cell, 1);
    while (cell.size && (cell.bytes[cell.size - 1] == ' ' || cell.bytes[cell.size - 1] == '\t'))
        cell.size--;
    return cell;
}

/* With no quotes to undo, this gives what libcsv would, several times as fast. With `grouped`, a
 * separator between brackets parts nothing. */
static void split_plain(struct cells *cells, struct span line, char separator, bool grouped) {
    cells->all.count = cells->count = 0;
    for (;;) {
        const char *end = grouped ? line.bytes + size_until(line, separator)
                                  : memchr(line.bytes, separator, line.size);
        const size_t size = end ? (size_t)(end - line.bytes) : line.size;
        add_cell(cells, trimmed((struct span){line.bytes, size}));
        if (size == line.size) return;
        line = span_from(line, size + 1);
    }
}

/* A word in brackets after another is its unit of measure, and a lone # begins a remark. */
static void split_words(struct cells *cells, struct span line) {
    bool has_plain_word = false;
    for (struct span word; (word = take_word(&line)).size;) {
        const bool is_unit = *word.bytes == '(' || *word.bytes == '[';
        if (*word.bytes == '#' && word.size == 1 && cells->all.count) return;
        if (*word.bytes == '"')
            split_quoted(cells, word, '\n');
        else if (!is_unit || !has_plain_word)
            add_cell(cells, word);
        has_plain_word |= !is_unit;
    }
}

/* Tabs may repeat, to line the columns up. */
static void drop_empty_cells(struct cells *cells) {
    size_t kept = 0;
    for (size_t i = 0; i < cells->all.count; i++)
        if (cells->all.items[i].size) cells->all.items[kept++] = cells->all.items[i];
    cells->all.count = cells->count = kept;
}

void weft__cells_split(struct cells *cells, struct span line, char separator, size_t expected) {
    if (blank_size(line) > 1) line = span_from(line, blank_size(line));
    cells->all.count = cells->unquoted.count = cells->count = 0;
    cells->separator = separator;
    cells->quoted = memchr(line.bytes, '"', line.size) != NULL;
    if (separator == ' ')
        split_words(cells, line);
    else if (cells->quoted)
        split_quoted(cells, line, separator);
    else
        split_plain(cells, line, separator, false);
    if (cells->all.count == expected || separator == ' ') return;
    if (!cells->quoted) split_plain(cells, line, separator, true);
    if (separator == '\t' && memmem(line.bytes, line.size, "\t\t", 2)) drop_empty_cells(cells);
}

/* Such as #N/A and #REF!, which are data. */
static bool is_spreadsheet_error(struct span text) {
    size_t size = 1;
    while (size < text.size && is_among(text.bytes[size], "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")) size++;
    return span_begins(text, "#N/A") ||
           (size > 3 && size < text.size && is_among(text.bytes[size], "!?"));
}

size_t weft__comment_marks(struct span line) {
    struct span rest = skip_blanks(line);
    if (span_begins(rest, "\"")) rest = span_from(rest, 1); /* as a spreadsheet saves a comment */
    if (!rest.size || is_digit(*rest.bytes)) return 0;
    if (*rest.bytes == '#' && is_spreadsheet_error(rest)) return 0;
    size_t marks = span_begins(rest, "//") ? 2 : 0;
    while (marks < rest.size && is_among(rest.bytes[marks], "#%!")) marks++;
    return marks ? line.size - rest.size + marks : 0;
}

struct span weft__without_remark(struct span line) {
    for (size_t at = size_until(line, '#'); at < line.size;) {
        const struct span rest = span_from(line, at + 1);
        const bool ends_heading = rest.size && is_among(*rest.bytes, ",;|\t"); /* as in "Run #" */
        if (at && is_among(line.bytes[at - 1], " \t") && !ends_heading &&
            weft__comment_marks(span_from(line, at)))
            return (struct span){line.bytes, at};
        at += 1 + size_until(rest, '#');
    }
    return line;
}

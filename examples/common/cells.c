#include "common/cells.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

static bool is_digit(char c) {
    return isdigit((unsigned char)c);
}

/* Word processors and web pages write these in place of a minus sign and a space. */
static void make_plain(char *line) {
    static const char *const fancy[][2] = {
        {"\u2212", "-"}, {"\u2013", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\ufeff", " "}};
    char *to = line;
    for (const char *from = line; *from; to++) {
        size_t i = 0, count = sizeof fancy / sizeof *fancy;
        while (i < count &&
               (*from != *fancy[i][0] || strncmp(from, fancy[i][0], strlen(fancy[i][0])) != 0))
            i++;
        *to = *(i < count ? fancy[i][1] : from);
        from += i < count ? strlen(fancy[i][0]) : 1;
    }
    *to = 0;
}

/* The first of `wanted` outside quotes, or the end. Brackets, which hold units, count as quotes. */
static char *find_unquoted(char *text, const char *wanted) {
    for (; *text && !strchr(wanted, *text); text++) {
        const int closer = *text == '"' ? '"' : *text == '(' ? ')' : *text == '[' ? ']' : 0;
        char *close = closer ? strchr(text + 1, closer) : NULL;
        if (close) text = close;
    }
    return text;
}

/* As in "1,5 2,5": blanks part the cells, and each has at most one comma, between digits. */
static bool commas_are_decimal(char *line) {
    size_t words = 0;
    for (char *end; *(line += strspn(line, BLANKS)); line = end, words++) {
        end = find_unquoted(line, BLANKS ",");
        if (*end != ',') continue;
        if (end == line || !is_digit(end[-1]) || !is_digit(end[1])) return false;
        end = find_unquoted(end + 1, BLANKS ",");
        if (*end == ',') return false;
    }
    return words > 1;
}

static size_t count_cells(char *line, const char *separators) {
    size_t count = 1;
    for (; *(line = find_unquoted(line, separators)); line++) count++;
    return count;
}

/* One that gives a whole row wins, since a label may hold any of the others. Failing that, the one
 * that gives most cells, so that the message about a short row is right. */
static const char *choose_separators(char *line, size_t expected) {
    static const char *const choices[] = {";", "|", "\t", ","};
    const char *best = BLANKS;
    size_t most = 1;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        const size_t count = count_cells(line, choices[i]);
        if (count == 1 || (*choices[i] == ',' && commas_are_decimal(line))) continue;
        if (count >= expected) return choices[i];
        if (*choices[i] == '\t' || count <= most || 2 * count < expected) continue;
        best = choices[i];
        most = count;
    }
    return best;
}

/* The marks that begin a comment, with the quote that a spreadsheet may put round it. A
 * spreadsheet's errors, such as #N/A and #REF!, are data. */
static size_t comment_marks(const char *line) {
    const char *start = line + strspn(line, BLANKS "\"");
    if (*start == '#') {
        const size_t word = strspn(start + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
        if (strncmp(start, "#N/A", 4) == 0 || (word > 2 && strspn(start + 1 + word, "!?")))
            return 0;
    }
    const size_t marks = strncmp(start, "//", 2) == 0 ? 2 : strspn(start, "#%!");
    return marks ? (size_t)(start - line) + marks : 0;
}

static char *trim(char *text) {
    text += strspn(text, BLANKS "\"'");
    size_t length = strlen(text);
    while (length && strchr(BLANKS "\"'", text[length - 1])) length--;
    text[length] = 0;
    return text;
}

static decimal_mark mark_of(const char *digits) {
    const size_t whole = strspn(digits, DIGITS);
    if (digits[whole] != ',') return digits[whole] == '.' ? MARK_POINT : MARK_NONE;
    const char *fraction = digits + whole + 1;
    const bool might_group =
        whole >= 1 && whole <= 3 && *digits != '0' && strspn(fraction, DIGITS) == 3 && !fraction[3];
    return might_group ? MARK_EITHER : MARK_COMMA;
}

static cell read_cell(const char *text) {
    const char *digits = text + strspn(text, "+-");
    cell out = {.text = text, .mark = mark_of(digits)};
    if (!*text) return out;
    char plain[128] = "", *end;
    if (strlen(text) < sizeof plain)
        for (size_t i = 0; text[i]; i++) /* Fortran writes 1.0D+02 */
            plain[i] = (char)(text[i] == ','                     ? '.'
                              : text[i] == 'D' || text[i] == 'd' ? 'e'
                                                                 : text[i]);
    out.value = strtod(plain, &end);
    const bool whole = end != plain && !*end;
    if (whole && isfinite(out.value) && !strpbrk(plain, "xX"))
        out.kind = CELL_NUMBER;
    else
        out.kind = whole || is_digit(digits[*digits == '.']) ? CELL_MISTYPED : CELL_WORD;
    return out;
}

bool cells_split(cells *out, char *line, size_t expected) {
    make_plain(line);
    const size_t marks = comment_marks(line);
    out->comment = marks > 0;
    line += marks;
    char *remark = find_unquoted(line, "#");
    if (remark > line && strchr(BLANKS, remark[-1]) && comment_marks(remark)) *remark = 0;

    /* Blanks may repeat, to line the columns up. Between tabs there may be an empty cell. */
    const char *separators = choose_separators(line, expected);
    const bool repeats = *separators == ' ' || (*separators == '\t' && strstr(line, "\t\t") &&
                                                count_cells(line, "\t") != expected);
    out->count = out->written = 0;
    for (bool last = false; !last;) {
        char *end = find_unquoted(line, separators);
        last = !*end;
        *end = 0;
        const cell next = read_cell(trim(line));
        line = end + 1;
        const bool is_unit = separators[0] == ' ' && strspn(next.text, "([") > 0;
        if ((repeats && next.kind == CELL_EMPTY) || is_unit) continue;
        if (out->written == MOST_CELLS) return false;
        out->items[out->written++] = next;
        if (next.kind != CELL_EMPTY) out->count = out->written;
    }
    return true;
}

size_t cells_of_kind(const cells *row, cell_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++) count += row->items[i].kind == kind;
    return count;
}

bool cell_is_named(const cell *heading, const char *names) {
    char name[32];
    size_t length = 0;
    for (const char *c = heading->text; *c && !strchr("([/", *c) && length < sizeof name; c++)
        if (isalnum((unsigned char)*c)) name[length++] = (char)tolower((unsigned char)*c);
    for (;; names += strcspn(names, "|") + 1) {
        if (strcspn(names, "|") == length && memcmp(names, name, length) == 0) return true;
        if (!strchr(names, '|')) return false;
    }
}

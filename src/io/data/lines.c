#include "io/data/lines.h"

#include <weft/data.h>

#include <errno.h>

enum { LOOK_AHEAD = WEFT_MAX_DATA_LINE + 2, WINDOW = 3 * WEFT_MAX_DATA_LINE };

static weft_status refuse_size(void) {
    return error_set(WEFT_LIMIT, "a text file is at most %zu bytes: split it, or save it as .npy",
                     (size_t)WEFT_MAX_DATA_TEXT);
}

weft_status weft__lines_begin(struct lines *lines, struct heap *heap, FILE *file, size_t size) {
    *lines = (struct lines){.file = file};
    if (size != SIZE_MAX && size > WEFT_MAX_DATA_TEXT) return refuse_size();
    const size_t window = size && size < WINDOW ? size + 2 : WINDOW; /* /proc gives sizes of 0 */
    return array_reserve(heap, &lines->window, window) ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status refill(struct lines *lines) {
    char *window = lines->window.items;
    const size_t kept = lines->window.count - lines->next;
    memmove(window, window + lines->next, kept);
    const size_t room = lines->window.capacity - 1 - kept;
    const size_t size = fread(window + kept, 1, room, lines->file);
    lines->next = 0;
    lines->window.count = kept + size;
    window[kept + size] = '\0';
    lines->bytes_read += size;
    lines->file_ended = size < room;
    if (ferror(lines->file)) return error_set(WEFT_IO, "%s", strerror(errno));
    if (!lines->file_ended && lines->window.count < LOOK_AHEAD)
        return error_set(WEFT_IO, "it grew while it was read: wait until it is written");
    return lines->bytes_read > WEFT_MAX_DATA_TEXT ? refuse_size() : WEFT_OK;
}

/* Where a quoted cell ends. A quote that begins no cell, or is not closed at the end of one, is an
 * ordinary character, so that a stray one swallows no rows. */
static const char *skip_quoted(const char *line, const char *quote) {
    const bool after_mark = quote == line + 3 && blank_size((struct span){line, 3}) == 3;
    if (quote > line && !after_mark && !is_among(quote[-1], ",;| \t")) return quote + 1;
    const char *close = strchr(quote + 1, '"');
    while (close && close[1] == '"') close = strchr(close + 2, '"');
    const bool ends_cell = close && (!close[1] || is_among(close[1], ",;| \t\r\n"));
    return ends_cell && close - line < WEFT_MAX_DATA_LINE ? close + 1 : quote + 1;
}

static size_t count_breaks(const char *from, const char *end) {
    size_t count = 0;
    for (; from < end; from++) count += *from == '\n' || (*from == '\r' && from[1] != '\n');
    return count;
}

weft_status weft__lines_next(struct lines *lines) {
    if (!lines->file_ended && lines->window.count - lines->next < LOOK_AHEAD) {
        const weft_status status = refill(lines);
        if (status != WEFT_OK) return status;
    }
    if (lines->next == lines->window.count) return WEFT_EMPTY;
    lines->number += 1 + lines->breaks;
    lines->breaks = 0;

    const char *line = lines->window.items + lines->next;
    const char *end = line + strcspn(line, "\r\n\"");
    while (*end == '"') {
        const char *after = skip_quoted(line, end);
        lines->breaks += count_breaks(end, after);
        end = after + strcspn(after, "\r\n\"");
    }
    lines->line = (struct span){line, (size_t)(end - line)};
    if (lines->line.size > WEFT_MAX_DATA_LINE)
        return error_set(WEFT_LIMIT, "a line is at most %d bytes", WEFT_MAX_DATA_LINE);
    if (!*end && end < array_end(&lines->window))
        return error_set(WEFT_CORRUPT,
                         "this is UTF-16, or not text: save it as CSV or text in UTF-8");
    lines->next += lines->line.size + (*end != '\0') + (*end == '\r' && end[1] == '\n');
    return WEFT_OK;
}

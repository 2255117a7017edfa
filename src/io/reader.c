#include "io/reader.h"

#include <string.h>

bool weft__reader_check(struct reader *reader, weft_status status) {
    if (reader_ok(reader)) reader->status = status;
    return reader_ok(reader);
}

bool weft__reader_expect(struct reader *reader, bool holds, const char *otherwise) {
    return reader_ok(reader) &&
           (holds ||
            weft__reader_check(reader, error_set(WEFT_CORRUPT, "it is damaged: %s", otherwise)));
}

bool weft__reader_need(struct reader *reader, bool had) {
    return weft__reader_check(reader, had ? WEFT_OK : WEFT_NO_MEMORY);
}

static bool has_room(struct reader *reader, size_t count, size_t size) {
    return weft__reader_expect(reader,
                               !size || count <= (size_t)(reader->end - reader->next) / size,
                               "a part of it runs past its end");
}

const char *weft__read_bytes(struct reader *reader, size_t count, size_t size) {
    if (!has_room(reader, count, size)) return NULL;
    reader->next += count * size;
    return reader->next - count * size;
}

uint64_t weft__read_number(struct reader *reader) {
    uint64_t number = 0;
    const char *bytes = weft__read_bytes(reader, 1, sizeof number);
    if (bytes) memcpy(&number, bytes, sizeof number);
    return number;
}

size_t weft__read_count(struct reader *reader, size_t size) {
    const size_t count = weft__read_number(reader);
    return has_room(reader, count, size) ? count : 0;
}

const char *weft__read_text(struct reader *reader, struct text *text) {
    const size_t length = weft__read_number(reader);
    const char *bytes = weft__read_bytes(reader, length, 1);
    text->bytes[0] = '\0';
    if (bytes && weft__reader_expect(reader, length <= WEFT_MAX_NAME && !memchr(bytes, 0, length),
                                     "a name is too long or holds a zero byte")) {
        memcpy(text->bytes, bytes, length);
        text->bytes[length] = '\0';
    }
    return text->bytes;
}

const char *weft__read_name(struct reader *reader, struct text *text) {
    weft__reader_expect(reader, *weft__read_text(reader, text) != '\0', "a name is empty");
    return text->bytes;
}

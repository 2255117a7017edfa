#include "section/reader.h"
#include "types/value.h"

#include <stdio.h>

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

bool weft__reader_holds(struct reader *reader, size_t count, size_t size) {
    return weft__reader_expect(reader,
                               reader_is_snapshot(reader) || !size || count <= reader->left / size,
                               "a part of it runs past its end");
}

void weft__reader_notice(struct reader *reader, const char *format, ...) {
    if (!reader_ok(reader) || reader_is_snapshot(reader)) return;
    char message[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    reader->source->notice(reader, message);
}

bool weft__read_bytes(struct reader *reader, void *to, size_t size) {
    if (!weft__reader_holds(reader, size, 1)) return false;
    if (size) reader->source->bytes(reader, to, size);
    reader->left -= size;
    return reader_ok(reader);
}

uint64_t weft__read_number(struct reader *reader) {
    uint64_t number;
    return weft__read_bytes(reader, &number, sizeof number) ? number : 0;
}

uint32_t weft__read_region(struct reader *reader) {
    const uint64_t region = weft__read_number(reader);
    return weft__reader_expect(reader,
                               region >= reader->first_region && region < reader->end_region,
                               "a region is out of place")
               ? (uint32_t)region
               : 0;
}

double weft__read_real(struct reader *reader) {
    double real;
    return weft__read_bytes(reader, &real, sizeof real) ? real : 0;
}

size_t weft__read_count(struct reader *reader, size_t size) {
    const size_t count = weft__read_number(reader);
    return weft__reader_holds(reader, count, size) ? count : 0;
}

const char *weft__read_text(struct reader *reader, struct text *text) {
    const size_t length = weft__read_number(reader);
    const bool whole =
        weft__reader_expect(reader, length <= WEFT_MAX_NAME, "a name is too long") &&
        weft__read_bytes(reader, text->bytes, length) &&
        weft__reader_expect(reader, !memchr(text->bytes, 0, length), "a name holds a zero byte");
    text->bytes[whole ? length : 0] = '\0';
    return text->bytes;
}

const char *weft__read_name(struct reader *reader, struct text *text) {
    weft__reader_expect(reader, *weft__read_text(reader, text) != '\0', "a name is empty");
    return text->bytes;
}

struct saved_module weft__read_module(struct reader *reader) {
    const struct saved_module none = {0};
    const struct saved_module saved = reader_ok(reader) ? reader->source->module(reader) : none;
    return reader_ok(reader) ? saved : none;
}

struct saved_module weft__read_plain_module(struct reader *reader) {
    const struct saved_module saved = weft__read_module(reader);
    if (!saved.module || !module_owns(saved.module)) return saved;
    weft__reader_check(
        reader, error_set(WEFT_INVALID, "module %s was sent or carried, and now %s: change it back",
                          saved.module->name, how_module_owns(saved.module)));
    return (struct saved_module){0};
}

const weft_module *weft__read_module_hint(struct reader *reader, const char *name) {
    return reader_is_snapshot(reader) ? weft__read_module(reader).module
                                      : reader->source->find_module(reader, name);
}

bool weft__read_values(struct reader *reader, const struct saved_module *saved,
                       struct sequence to) {
    if (weft__reader_holds(reader, to.count, saved->size))
        reader->source->values(reader, saved, &to);
    return reader_ok(reader);
}

bool weft__read_raw_values(struct reader *reader, struct sequence to) {
    return weft__read_values(
        reader, &(struct saved_module){.module = to.module, .size = to.module->size}, to);
}

static void skip_bytes(struct reader *reader, size_t count, size_t size) {
    char buffer[4096];
    if (!weft__reader_holds(reader, count, size)) return;
    for (size_t left = count * size; left && reader_ok(reader);
         left -= min_size(left, sizeof buffer))
        weft__read_bytes(reader, buffer, min_size(left, sizeof buffer));
}

void weft__skip_values(struct reader *reader, size_t count, size_t size, bool has_extras) {
    if (reader_is_snapshot(reader)) {
        if (reader_ok(reader)) reader->source->lend(reader);
        return;
    }
    skip_bytes(reader, count, size);
    for (size_t i = 0; has_extras && i < count && reader_ok(reader); i++)
        skip_bytes(reader, weft__read_number(reader), 1);
}

#include "io/data/text.h"

static size_t padding_size(struct span text) {
    return text.size && (*text.bytes == '"' || *text.bytes == '\'') ? 1 : blank_size(text);
}

static size_t final_padding_size(struct span text) {
    for (size_t size = 1; size <= min_size(text.size, 3); size++)
        if (padding_size(span_from(text, text.size - size)) == size) return size;
    return 0;
}

struct span weft__text_bare(struct span text) {
    while (padding_size(text)) text = span_from(text, padding_size(text));
    while (final_padding_size(text)) text.size -= final_padding_size(text);
    return text;
}

bool weft__text_is_one_of(struct span text, const char *words) {
    for (;; words++) {
        size_t same = 0;
        while (same < text.size && words[same] && words[same] != '|' &&
               to_lower(text.bytes[same]) == words[same])
            same++;
        if (same == text.size && (!words[same] || words[same] == '|')) return true;
        words = strchr(words, '|');
        if (!words) return false;
    }
}

bool weft__text_needs_guard(struct span text) {
    while (text.size && is_among(*text.bytes, "' ")) text = span_from(text, 1);
    return text.size && is_among(*text.bytes, "=+-@\t\r\n");
}

struct span weft__text_unguarded(struct span text) {
    return span_begins(text, "'") && weft__text_needs_guard(text) ? span_from(text, 1) : text;
}

uint32_t weft__text_take_character(struct span *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text->bytes;
    const size_t size = *bytes < 0xc0 ? 1 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : 4;
    bool sound = size == 1 ? *bytes < 0x80 : *bytes < 0xf8 && size <= text->size;
    uint32_t character = size == 1 ? *bytes : *bytes & (0x7fU >> size);
    for (size_t i = 1; sound && i < size; i++) {
        sound = bytes[i] >> 6 == 2;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    const bool is_surrogate = character >= 0xd800 && character < 0xe000;
    sound = sound && character >= least[size] && character <= 0x10ffff && !is_surrogate;
    *text = span_from(*text, sound ? size : 1);
    return sound ? character : NO_CHARACTER;
}

size_t weft__text_put_character(char *to, uint32_t character) {
    const size_t size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--) {
        to[i] = (char)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    *to = (char)(size == 1 ? character : 0xff00U >> size | character);
    return size;
}

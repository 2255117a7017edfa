/* Pieces of users' text. None of this depends on the locale. */
#ifndef WEFT_IO_DATA_TEXT_H
#define WEFT_IO_DATA_TEXT_H

#include "jobs/basics.h"

#include <string.h>

/* Bytes that lie elsewhere, with no terminator. */
struct span {
    const char *bytes;
    size_t size;
};

/* For "%.*s" in a message. */
#define SPAN(span) (int)min_size((span).size, 60), (span).bytes

static inline struct span span_of(const char *text) {
    return (struct span){text, strlen(text)};
}

static inline struct span span_from(struct span text, size_t skipped) {
    return (struct span){text.bytes + skipped, text.size - skipped};
}

static inline bool span_begins(struct span text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

static inline bool is_among(char c, const char *set) {
    return c && strchr(set, c);
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char to_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool is_letter(char c) {
    return to_lower(c) >= 'a' && to_lower(c) <= 'z';
}

/* The bytes of the blank that the text begins with, or 0. Word processors write spaces that do not
 * break, Windows a byte-order mark, and DOS a Ctrl-Z. */
static inline size_t blank_size(struct span text) {
    if (!text.size || (*text.bytes > ' ' && *text.bytes <= '~')) return 0;
    if (is_among(*text.bytes, " \t\f\032")) return 1;
    if (span_begins(text, "\xc2\xa0")) return 2;
    return span_begins(text, "\xe2\x80\xaf") || span_begins(text, "\xef\xbb\xbf") ? 3 : 0;
}

WEFT_BEGIN_ /* exported for the weft command */

/* Whether it is one of `words`, such as "yes|true", in any letter case. */
bool weft__text_is_one_of(struct span text, const char *words);

WEFT_END_

/* Without the blanks and quotes around it. */
struct span weft__text_bare(struct span text);
/* Whether a spreadsheet could take it for a formula, once any apostrophes before it are gone. Such
 * a text is written after an apostrophe, and read without it. */
bool weft__text_needs_guard(struct span text);
struct span weft__text_unguarded(struct span text);

#define NO_CHARACTER UINT32_MAX
/* Takes one character of UTF-8 from the text, or else one byte, and gives NO_CHARACTER. */
uint32_t weft__text_take_character(struct span *text);
/* Writes at most 4 bytes of UTF-8, and gives how many. */
size_t weft__text_put_character(char *to, uint32_t character);

/* In any letter case. */
static inline bool path_ends_with(const char *path, const char *ending) {
    const struct span whole = span_of(path);
    return whole.size >= strlen(ending) &&
           weft__text_is_one_of(span_from(whole, whole.size - strlen(ending)), ending);
}

#endif

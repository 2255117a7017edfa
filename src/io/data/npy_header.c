#include "io/data/npy_header.h"

#include <weft/data.h>

#include <errno.h>
#include <stdlib.h>

enum { LARGEST_ROW = 1 << 26, MOST_AXES = 32, LONGEST_STRING = 2 * WEFT_MAX_NAME + 2 };

/* After the first failure, every step does nothing. */
struct parser {
    const char *at; /* a zero ends the text */
    bool is_latin_1;
    weft_status status;
    struct heap *heap;
    struct npy_header *header;
    struct npy_type plain; /* of an array that is not structured */
    size_t shape[MOST_AXES], axes;
    unsigned keys_seen;
};

struct string {
    char bytes[LONGEST_STRING + 4];
    size_t size;
};

static bool is_well(const struct parser *parser) {
    return parser->status == WEFT_OK;
}

static void require(struct parser *parser, bool holds, weft_status status, const char *otherwise) {
    if (is_well(parser) && !holds) parser->status = error_set(status, "%s", otherwise);
}

static void require_sound(struct parser *parser, bool holds) {
    require(parser, holds, WEFT_CORRUPT, "its header is damaged: save it again with numpy.save");
}

static bool is_next(struct parser *parser, const char *token) {
    parser->at += strspn(parser->at, " \t\n");
    return is_well(parser) && strncmp(parser->at, token, strlen(token)) == 0;
}

static bool take(struct parser *parser, const char *token) {
    if (!is_next(parser, token)) return false;
    parser->at += strlen(token);
    return true;
}

/* Between the items of a list, a tuple or a dictionary. */
static bool goes_on(struct parser *parser, const char *closer) {
    take(parser, ",");
    return !take(parser, closer) && is_well(parser);
}

static uint32_t take_escape(struct parser *parser) {
    const char letter = *parser->at;
    require_sound(parser, letter != '\0');
    parser->at += letter != '\0';
    uint32_t character = 0;
    const size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    for (size_t i = 0; i < digits && is_well(parser); i++) {
        const char digit = to_lower(*parser->at++);
        require_sound(parser, is_among(digit, "0123456789abcdef"));
        character = character << 4 | (uint32_t)(is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    if (digits) return character & 0x1fffff;
    return letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter == 't' ? '\t' : (uint8_t)letter;
}

/* Gives it as UTF-8. */
static void take_string(struct parser *parser, struct string *string) {
    const char quote = is_next(parser, "'") ? '\'' : '"';
    string->size = 0;
    require_sound(parser, take(parser, (const char[]){quote, '\0'}));
    while (is_well(parser) && *parser->at && *parser->at != quote) {
        const char c = *parser->at++;
        char *end = string->bytes + string->size;
        *end = c;
        if (c == '\\')
            string->size += weft__text_put_character(end, take_escape(parser));
        else
            string->size += parser->is_latin_1 ? weft__text_put_character(end, (uint8_t)c) : 1;
        require(parser, string->size < LONGEST_STRING, WEFT_LIMIT, "a field's name is too long");
    }
    string->bytes[string->size] = '\0';
    require_sound(parser, is_well(parser) && *parser->at == quote);
    if (is_well(parser)) parser->at++;
}

static struct npy_type take_type(struct parser *parser) {
    struct string text;
    require(parser, !is_next(parser, "["), WEFT_INVALID,
            "it has a structure inside another: give each column a field of its own");
    take_string(parser, &text);
    require_sound(parser, text.size >= 2 && is_among(*text.bytes, "<>|="));
    if (!is_well(parser)) return (struct npy_type){0};

    const size_t count = min_size(strtoull(text.bytes + 2, NULL, 10), LARGEST_ROW + 1);
    struct npy_type type = {text.bytes[1], .size = text.bytes[1] == 'U' ? 4 * count : count,
                            .swapped = *text.bytes == '>'};
    require(parser, type.letter != 'O', WEFT_INVALID,
            "it holds Python objects: give it types of numbers or text with astype");
    for (weft_kind kind = WEFT_KIND_BOOL; kind <= WEFT_KIND_F64; kind++)
        if (npy_letter(kind) == type.letter && weft_kind_size(kind) == type.size) type.kind = kind;
    if (type.letter == 'S' || type.letter == 'U') type.kind = WEFT_KIND_TEXT;
    return type;
}

static size_t take_shape(struct parser *parser, size_t shape[MOST_AXES]) {
    size_t axes = 0;
    require_sound(parser, take(parser, "("));
    while (goes_on(parser, ")")) {
        char *end;
        require_sound(parser, axes < MOST_AXES && is_digit(*parser->at));
        if (!is_well(parser)) break;
        shape[axes++] = strtoull(parser->at, &end, 10);
        parser->at = end + (*end == 'L');
    }
    return axes;
}

/* It stops growing past any limit. */
static size_t product(const size_t *factors, size_t count) {
    size_t all = 1;
    for (size_t i = 0; i < count; i++)
        all = min_size(all * min_size(factors[i], UINT32_MAX), UINT32_MAX);
    return all;
}

static void add_columns(struct parser *parser, const struct string *name, struct npy_type type,
                        size_t items) {
    struct npy_header *header = parser->header;
    const bool is_padding = type.letter == 'V' && !name->size;
    if (is_well(parser) && !is_padding && items > WEFT_MAX_DATA_COLUMNS - header->columns.count)
        parser->status =
            error_set(WEFT_LIMIT, "it has more than %d columns", WEFT_MAX_DATA_COLUMNS);
    require(parser, header->row_size + items * type.size <= LARGEST_ROW, WEFT_LIMIT,
            "a row is at most 64 MiB");
    for (size_t i = 0; i < items && !is_padding && is_well(parser); i++) {
        const size_t room = name->size + sizeof ".16384";
        if (!array_make_room(parser->heap, &header->columns) ||
            !array_reserve(parser->heap, &header->names, header->names.count + room)) {
            parser->status = WEFT_NO_MEMORY;
            return;
        }
        char *text = header->names.items + header->names.count;
        size_t size = name->size;
        memcpy(text, name->bytes, size);
        if (items > 1) size += (size_t)snprintf(text + size, room - size, ".%zu", i);
        array_push(&header->columns, ((struct npy_column){type, header->row_size + i * type.size,
                                                          header->names.count, size}));
        header->names.count += size;
    }
    header->row_size += items * type.size;
}

/* ('name', '<f8') or ('name', '<f8', (3,)) */
static void take_field(struct parser *parser) {
    struct string name;
    size_t shape[MOST_AXES], axes = 0;
    require_sound(parser, take(parser, "("));
    take_string(parser, &name);
    require_sound(parser, take(parser, ","));
    const struct npy_type type = take_type(parser);
    if (goes_on(parser, ")")) {
        axes = take_shape(parser, shape);
        require_sound(parser, !goes_on(parser, ")"));
    }
    add_columns(parser, &name, type, product(shape, axes));
}

static void take_entry(struct parser *parser) {
    struct string key;
    take_string(parser, &key);
    require_sound(parser, take(parser, ":"));
    const unsigned bit = !strcmp(key.bytes, "descr") ? 1 : !strcmp(key.bytes, "shape") ? 2 : 4;
    require_sound(parser, !(parser->keys_seen & bit));
    parser->keys_seen |= bit;
    if (bit == 2) {
        parser->axes = take_shape(parser, parser->shape);
    } else if (bit == 4) {
        parser->header->by_columns = take(parser, "True");
        require_sound(parser, !strcmp(key.bytes, "fortran_order") &&
                                  (parser->header->by_columns || take(parser, "False")));
    } else if (take(parser, "[")) {
        parser->header->is_structured = true;
        while (goes_on(parser, "]")) take_field(parser);
    } else {
        parser->plain = take_type(parser);
    }
}

static weft_status parse(struct parser *parser) {
    struct npy_header *header = parser->header;
    require_sound(parser, take(parser, "{"));
    while (goes_on(parser, "}")) take_entry(parser);
    require_sound(parser, parser->keys_seen == 7);
    require(parser, parser->axes == 1 || (parser->axes == 2 && !header->is_structured),
            WEFT_INVALID, "its shape is not that of a table: reshape it to a row for each unit");
    if (!header->is_structured)
        add_columns(parser, &(struct string){0}, parser->plain,
                    parser->axes == 2 ? product(&parser->shape[1], 1) : 1);
    require(parser, header->columns.count && header->row_size, WEFT_INVALID, "it has no columns");
    header->rows = parser->shape[0];
    header->by_columns &= parser->axes == 2;
    if (is_well(parser) && header->rows > WEFT_MAX_DATA_ROWS)
        return error_set(WEFT_LIMIT, "it has %zu rows, and a file has at most %d: split it",
                         header->rows, WEFT_MAX_DATA_ROWS);
    return parser->status;
}

static weft_status refuse_file(FILE *file) {
    return ferror(file) ? error_set(WEFT_IO, "%s", strerror(errno))
                        : error_set(WEFT_CORRUPT, "it is no .npy file, or is cut short: give one "
                                                  "that numpy.save wrote");
}

weft_status weft__npy_header_read(struct npy_header *header, struct heap *heap, FILE *file) {
    char start[8];
    uint32_t size = 0;
    if (!fread(start, sizeof start, 1, file) || memcmp(start, NPY_MAGIC, strlen(NPY_MAGIC)) != 0)
        return refuse_file(file);
    const char version = start[strlen(NPY_MAGIC)];
    const size_t size_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3 || !fread(&size, size_bytes, 1, file)) return refuse_file(file);
    if (size > WEFT_MAX_DATA_LINE)
        return error_set(WEFT_LIMIT, "its header is longer than %d bytes", WEFT_MAX_DATA_LINE);
    header->size = sizeof start + size_bytes + size;

    char *text = weft__heap_allocate(heap, size + 2);
    if (!text) return WEFT_NO_MEMORY;
    struct parser parser = {text, .is_latin_1 = version < 3, .heap = heap, .header = header};
    const weft_status status =
        fread(text, 1, size, file) == size ? parse(&parser) : refuse_file(file);
    weft__heap_release(heap, text, size + 2);
    return status;
}

void weft__npy_header_free(struct heap *heap, struct npy_header *header) {
    array_free(heap, &header->columns);
    array_free(heap, &header->names);
}

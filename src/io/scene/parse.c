#include "io/scene/parse.h"

#include "io/scene/numerals.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 2048, END = -1 };

/* A function that fails gives NULL or false, and has set the last error. */
struct parser {
    const struct scene_text *text;
    size_t offset;
    unsigned depth;
    char *token; /* the string or number in hand, with a terminator */
    size_t token_capacity;
};

static int peek(const struct parser *parser) {
    const struct scene_text *text = parser->text;
    return parser->offset < text->size ? (unsigned char)text->bytes[parser->offset] : END;
}

static bool take(struct parser *parser, int byte) {
    if (peek(parser) != byte) return false;
    parser->offset++;
    return true;
}

static bool take_word(struct parser *parser, const char *word) {
    const size_t length = strlen(word), left = parser->text->size - parser->offset;
    if (length > left || memcmp(parser->text->bytes + parser->offset, word, length) != 0)
        return false;
    parser->offset += length;
    return true;
}

static void skip_spaces(struct parser *parser) {
    while (take(parser, ' ') || take(parser, '\n') || take(parser, '\r') || take(parser, '\t'))
        continue;
}

static bool take_mark(struct parser *parser, int mark) {
    skip_spaces(parser);
    return take(parser, mark);
}

static json_t *refuse(const struct parser *parser, size_t offset, const char *fault) {
    weft__error_format(WEFT_CORRUPT, "%s", fault);
    weft__scene_blame_offset(parser->text, offset);
    return NULL;
}

static json_t *refuse_next(const struct parser *parser, const char *expected) {
    const int byte = peek(parser);
    if (byte == END)
        weft__error_format(WEFT_CORRUPT, "expected %s: the scene is empty or cut short", expected);
    else if (byte < ' ' || byte > '~')
        weft__error_format(WEFT_CORRUPT,
                           "expected %s, not the byte 0x%02x: save the scene as UTF-8 text, with "
                           "plain quotes and spaces",
                           expected, (unsigned)byte);
    else
        weft__error_format(WEFT_CORRUPT,
                           "expected %s, not '%c': JSON has no comments or trailing commas, and "
                           "words such as \"nan\" need double quotes",
                           expected, byte);
    weft__scene_blame_offset(parser->text, parser->offset);
    return NULL;
}

/* For what one of jansson's constructors gave. */
static json_t *made(json_t *json) {
    if (!json) weft__scene_no_memory();
    return json;
}

/* The token is lost. */
static bool reserve_token(struct parser *parser, size_t length) {
    if (length < parser->token_capacity) return true;
    free(parser->token);
    parser->token = malloc(length + 1);
    parser->token_capacity = parser->token ? length + 1 : 0;
    if (!parser->token) weft__scene_no_memory();
    return parser->token != NULL;
}

static bool take_digits(struct parser *parser) {
    const size_t start = parser->offset;
    while (peek(parser) >= '0' && peek(parser) <= '9') parser->offset++;
    return parser->offset > start;
}

static bool take_number(struct parser *parser) {
    take(parser, '-');
    if (!take(parser, '0') && !take_digits(parser)) return false;
    if (take(parser, '.') && !take_digits(parser)) return false;
    if (!take(parser, 'e') && !take(parser, 'E')) return true;
    if (!take(parser, '+')) take(parser, '-');
    return take_digits(parser);
}

static json_t *parse_number(struct parser *parser) {
    const size_t start = parser->offset;
    if (!take_number(parser)) return refuse_next(parser, "a digit");
    const size_t length = parser->offset - start;
    if (!reserve_token(parser, length)) return NULL;
    memcpy(parser->token, parser->text->bytes + start, length);
    parser->token[length] = '\0';

    char *end;
    errno = 0;
    const long long integer = strtoll(parser->token, &end, 10);
    if (!*end && errno == 0 && strcmp(parser->token, "-0") != 0) return made(json_integer(integer));
    const double real = strtod(parser->token, NULL);
    if (isinf(real))
        return refuse(parser, start, "the number is too large for a double: write \"inf\"");
    return made(json_real(real));
}

/* The four digits after \u. 0 if they are not there. */
static uint32_t take_code_unit(struct parser *parser) {
    char digits[5] = "";
    if (parser->text->size - parser->offset < 4) return 0;
    memcpy(digits, parser->text->bytes + parser->offset, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4) return 0;
    parser->offset += 4;
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* After a backslash: the character that the escape stands for, or 0 if it is not valid. */
static uint32_t take_escape(struct parser *parser) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; letters[i]; i++)
        if (take(parser, letters[i])) return (uint32_t)meanings[i];

    const uint32_t first = take(parser, 'u') ? take_code_unit(parser) : 0;
    if (first < 0xd800 || first > 0xdfff) return first;
    /* Past U+FFFF, a character is a pair of UTF-16 surrogates with ten bits each. */
    const uint32_t second = take_word(parser, "\\u") ? take_code_unit(parser) : 0;
    if (first > 0xdbff || second < 0xdc00 || second > 0xdfff) return 0;
    return 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00);
}

/* Gives the end of what it wrote. */
static char *put_utf8(char *to, uint32_t character) {
    static const uint8_t first_marks[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *to++ = (char)(first_marks[more] | character >> 6 * more);
    while (more--) *to++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return to;
}

/* Decodes up to the closing quote, into a token that has room. Gives the fault, or NULL. */
static const char *decode_string(struct parser *parser) {
    char *to = parser->token;
    for (int byte; (byte = peek(parser)) != '"';) {
        if (byte == END) return "a string has no closing quote: the scene is cut short";
        if (byte < ' ')
            return "a string holds a line end or a control character: close its quote, or write "
                   "\\n or \\t";
        parser->offset++;
        if (byte != '\\') {
            *to++ = (char)byte;
            continue;
        }
        if (take_word(parser, "u0000"))
            return "a string holds \\u0000: write such a text as an array of its bytes";
        const uint32_t character = take_escape(parser);
        if (!character) return "invalid escape in a string: write a backslash as \\\\";
        to = put_utf8(to, character);
    }
    *to = '\0';
    parser->offset++;
    return NULL;
}

static json_t *parse_string(struct parser *parser) {
    const size_t start = parser->offset++;
    /* No escape is shorter than what it stands for. */
    if (!reserve_token(parser, weft__scene_string_end(parser->text, start) - start)) return NULL;
    const char *fault = decode_string(parser);
    if (fault) return refuse(parser, parser->offset, fault);

    json_t *string;
    if (!weft__scene_make_string(parser->token, &string))
        return refuse(parser, start, "a string is not UTF-8: save the scene as UTF-8 text");
    return made(string);
}

static json_t *parse_value(struct parser *parser);

static bool parse_element(struct parser *parser, json_t *array) {
    json_t *value = parse_value(parser);
    return value && made(json_array_append_new(array, value) == 0 ? array : NULL);
}

static bool parse_value_of_key(struct parser *parser, json_t *object, const char *key) {
    json_t *value = take_mark(parser, ':') ? parse_value(parser) : refuse_next(parser, "':'");
    return value && made(json_object_set_new_nocheck(object, key, value) == 0 ? object : NULL);
}

static bool parse_member(struct parser *parser, json_t *object) {
    skip_spaces(parser);
    const size_t start = parser->offset;
    json_t *string = peek(parser) == '"' ? parse_string(parser) : refuse_next(parser, "a key");
    if (!string) return false;
    const char *key = json_string_value(string);
    const bool repeated = json_object_get(object, key) != NULL;
    if (repeated) {
        weft__error_format(WEFT_CORRUPT, "duplicate object key " NAME ": give it once", key);
        weft__scene_blame_offset(parser->text, start);
    }
    const bool parsed = !repeated && parse_value_of_key(parser, object, key);
    json_decref(string);
    return parsed;
}

/* After the opening bracket. */
static bool parse_contents(struct parser *parser, json_t *container) {
    const bool object = json_is_object(container);
    const int closer = object ? '}' : ']';
    if (take_mark(parser, closer)) return true;
    do {
        if (!(object ? parse_member : parse_element)(parser, container)) return false;
    } while (take_mark(parser, ','));
    if (take_mark(parser, closer)) return true;
    refuse_next(parser, object ? "',' or '}'" : "',' or ']'");
    return false;
}

static json_t *parse_container(struct parser *parser, json_t *(*create)(void)) {
    if (parser->depth == DEEPEST)
        return refuse(parser, parser->offset, "arrays and objects are nested too deeply");
    json_t *container = made(create());
    if (!container) return NULL;
    parser->depth++;
    const bool parsed = parse_contents(parser, container);
    parser->depth--;
    if (parsed) return container;
    json_decref(container);
    return NULL;
}

static json_t *parse_value(struct parser *parser) {
    skip_spaces(parser);
    const int byte = peek(parser);
    if (byte == '"') return parse_string(parser);
    if (byte == '-' || (byte >= '0' && byte <= '9')) return parse_number(parser);
    if (take(parser, '{')) return parse_container(parser, json_object);
    if (take(parser, '[')) return parse_container(parser, json_array);
    if (take_word(parser, "true")) return json_true();
    if (take_word(parser, "false")) return json_false();
    if (take_word(parser, "null")) return json_null();
    return refuse_next(parser, "a value");
}

json_t *weft__scene_parse(const struct scene_text *text) {
    struct parser parser = {.text = text};
    struct scene_numerals saved;
    weft__scene_numerals_begin(&saved);
    json_t *json = parse_value(&parser);
    weft__scene_numerals_end(&saved);
    free(parser.token);

    skip_spaces(&parser);
    if (!json || peek(&parser) == END) return json;
    json_decref(json);
    return refuse_next(&parser, "the end of the scene");
}

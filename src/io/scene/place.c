#include "io/scene/place.h"

#include <string.h>
#include <strings.h>

struct scene_place weft__scene_member(const struct scene_place *object, const char *key) {
    return (struct scene_place){json_object_get(object->json, key), object->text, object, key, 0};
}

struct scene_place weft__scene_element(const struct scene_place *array, size_t index) {
    return (struct scene_place){json_array_get(array->json, index), array->text, array, NULL,
                                index};
}

size_t weft__scene_string_end(const struct scene_text *text, size_t offset) {
    for (offset++; offset < text->size && text->bytes[offset] != '"'; offset++)
        offset += text->bytes[offset] == '\\';
    return min_size(offset + 1, text->size);
}

/* The tree keeps no positions, so a failure finds its own by reading the text again. That text has
 * parsed, so brackets match. */
static size_t skip_separators(const struct scene_text *text, size_t offset) {
    while (offset < text->size && strchr(" \t\r\n,:", text->bytes[offset])) offset++;
    return offset;
}

/* From the start of one key or value to the start of the next. */
static size_t skip_value(const struct scene_text *text, size_t offset) {
    for (size_t depth = 0; offset < text->size;) {
        const char byte = text->bytes[offset];
        if (depth == 0 && strchr(",:]}", byte)) break;
        depth += byte == '[' || byte == '{';
        depth -= byte == ']' || byte == '}';
        offset = byte == '"' ? weft__scene_string_end(text, offset) : offset + 1;
    }
    return skip_separators(text, offset);
}

/* The keys and values before it in its parent. An object keeps its keys in the text's order. */
static size_t count_before(const struct scene_place *place) {
    if (!place->key) return place->index;
    size_t count = 1;
    const char *key;
    json_t *unused;
    json_object_foreach(place->parent->json, key, unused) {
        if (strcmp(key, place->key) == 0) break;
        count += 2;
    }
    return count;
}

/* Where an element, or the value of a member, starts. */
static size_t locate(const struct scene_place *place) {
    const struct scene_text *text = place->text;
    if (!place->parent) return skip_separators(text, 0);
    size_t offset = skip_separators(text, min_size(locate(place->parent) + 1, text->size));
    for (size_t left = count_before(place); left; left--) offset = skip_value(text, offset);
    return offset;
}

static size_t append(char *buffer, size_t used, const char *separator, const char *word) {
    const int added = snprintf(buffer + used, ERROR_CAPACITY - used, "%s%.80s", separator, word);
    return min_size(used + (size_t)added, ERROR_CAPACITY - 1);
}

static size_t describe(const struct scene_place *place, char *buffer) {
    if (!place->parent) return 0;
    const size_t used = describe(place->parent, buffer);
    if (place->key) return append(buffer, used, used ? "." : "", place->key);
    char index[24];
    snprintf(index, sizeof index, "[%zu]", place->index);
    return append(buffer, used, "", index);
}

void weft__scene_blame_offset(const struct scene_text *text, size_t offset) {
    size_t line = 1, column = 1;
    for (const char *byte = text->bytes; byte < text->bytes + offset; byte++) {
        column += (*byte & 0xc0) != 0x80; /* in characters, not bytes */
        if (*byte == '\n') line++, column = 1;
    }
    weft__error_explain("%.255s:%zu:%zu", text->path, line, column);
}

weft_status weft__scene_blame(const struct scene_place *place) {
    char way[ERROR_CAPACITY];
    if (describe(place, way)) weft__error_explain("%s", way);
    weft__scene_blame_offset(place->text, locate(place));
    return weft_last_status();
}

weft_status weft__scene_expected(const struct scene_place *place, const char *what) {
    static const char *const types[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",      [JSON_FALSE] = "false",
        [JSON_NULL] = "null"};
    if (json_is_string(place->json))
        return scene_fail(place, WEFT_INVALID, "expected %s, not the string " NAME, what,
                          json_string_value(place->json));
    return scene_fail(place, WEFT_INVALID, "expected %s, not %s", what,
                      types[json_typeof(place->json)]);
}

static const char *name_at(const struct scene_names *names, size_t index) {
    return *(const char *const *)((const char *)names->first + index * names->stride);
}

static size_t find(const struct scene_names *names, const char *key, size_t from,
                   int (*compare)(const char *, const char *)) {
    while (from < names->count && compare(name_at(names, from), key) != 0) from++;
    return from;
}

static weft_status refuse_unknown(const struct scene_place *member,
                                  const struct scene_names *names) {
    char list[ERROR_CAPACITY] = "none";
    size_t used = 0, listed = 0;
    for (; listed < names->count && used < 200; listed++)
        used = append(list, used, used ? ", " : "", name_at(names, listed));
    return scene_fail(member, WEFT_NOT_FOUND, "unknown %s " NAME " (known: %s%s)", names->noun,
                      member->key, list, listed < names->count ? "..." : "");
}

weft_status weft__scene_match(const struct scene_place *member, const struct scene_names *names,
                              size_t *index) {
    *index = find(names, member->key, 0, strcmp);
    if (*index < names->count) return WEFT_OK;

    *index = find(names, member->key, 0, strcasecmp);
    if (*index == names->count) return refuse_unknown(member, names);
    const size_t other = find(names, member->key, *index + 1, strcasecmp);
    if (other < names->count)
        return scene_fail(member, WEFT_INVALID, "this could be " NAME " or " NAME ": mind the case",
                          name_at(names, *index), name_at(names, other));

    const char *key;
    json_t *unused;
    json_object_foreach(member->parent->json, key, unused) {
        if (strcasecmp(key, member->key) == 0 && strcmp(key, member->key) != 0)
            return scene_fail(member, WEFT_DUPLICATE, "the same %s is also given as " NAME,
                              names->noun, key);
    }
    return WEFT_OK;
}

bool weft__scene_make_string(const char *text, json_t **string) {
    *string = json_string(text);
    if (*string) return true;
    json_error_t error = {0}; /* only this slower call tells the two failures apart */
    *string = json_pack_ex(&error, 0, "s", text);
    return json_error_code(&error) != json_error_invalid_utf8;
}

weft_status weft__scene_no_memory(void) {
    return error_set(WEFT_NO_MEMORY, "out of memory for a scene's JSON");
}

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

/* jansson keeps no positions, so a failure finds its own by reading the text again. That text has
 * parsed, and every offset here is inside its outermost brackets. */
static size_t skip_separators(const struct scene_text *text, size_t offset) {
    while (offset < text->size && strchr(" \t\r\n,:", text->bytes[offset])) offset++;
    return offset;
}

/* Moves past one key or value, and tells whether it was the string `key`. */
static bool skip_value(const struct scene_text *text, size_t *offset, const char *key) {
    json_error_t end;
    json_t *json = json_loadb(text->bytes + *offset, text->size - *offset,
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &end);
    const bool same = key && json_is_string(json) && strcmp(json_string_value(json), key) == 0;
    *offset = json ? skip_separators(text, *offset + (size_t)end.position) : text->size;
    json_decref(json);
    return same;
}

/* Where an element, or the value of a member, starts. The text's size if memory runs out. */
static size_t locate(const struct scene_place *place) {
    const struct scene_text *text = place->text;
    if (!place->parent) return skip_separators(text, 0);
    size_t offset = skip_separators(text, min_size(locate(place->parent) + 1, text->size));
    for (size_t i = 0; i < place->index; i++) skip_value(text, &offset, NULL);
    while (place->key && offset < text->size && !skip_value(text, &offset, place->key))
        skip_value(text, &offset, NULL);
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

weft_status weft__scene_blame(const struct scene_place *place) {
    char way[ERROR_CAPACITY];
    if (describe(place, way)) weft__error_explain("%s", way);

    size_t line = 1, column = 1;
    const char *end = place->text->bytes + locate(place);
    for (const char *byte = place->text->bytes; byte < end; byte++) {
        column += (*byte & 0xc0) != 0x80; /* in characters, as jansson counts */
        if (*byte == '\n') line++, column = 1;
    }
    weft__error_explain("%.255s:%zu:%zu", place->text->path, line, column);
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

weft_status weft__scene_no_memory(void) {
    return error_set(WEFT_NO_MEMORY, "out of memory for a scene's JSON");
}

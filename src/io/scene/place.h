/* Places in a scene, and messages that point to them. */
#ifndef WEFT_IO_SCENE_PLACE_H
#define WEFT_IO_SCENE_PLACE_H

#include "jobs/error.h"

#include <jansson.h>

struct scene_text {
    const char *path; /* for messages */
    const char *bytes;
    size_t size;
};

/* A value, and the way to it from the top. Places live on the stack of the walk. */
struct scene_place {
    json_t *json; /* NULL: the scene leaves it out */
    const struct scene_text *text;
    const struct scene_place *parent;
    const char *key; /* NULL in an array */
    size_t index;
};

struct scene_place weft__scene_member(const struct scene_place *object, const char *key);
struct scene_place weft__scene_element(const struct scene_place *array, size_t index);

/* The offset after the string whose opening quote is at `offset`, or the text's size. */
size_t weft__scene_string_end(const struct scene_text *text, size_t offset);

/* Puts "file:line:column: " before the last error. */
void weft__scene_blame_offset(const struct scene_text *text, size_t offset);
/* Puts "file:line:column: units[2].name: " before the last error, and gives its status. */
weft_status weft__scene_blame(const struct scene_place *place);
#define scene_fail(place, status, ...) \
    (weft__error_format(status, __VA_ARGS__), weft__scene_blame(place), status)
/* WEFT_INVALID: "expected <what>, not a string". */
weft_status weft__scene_expected(const struct scene_place *place, const char *what);

/* Names that a key may match: the first member of each of `count` structs, `stride` bytes apart. */
struct scene_names {
    const char *noun;
    const void *first;
    size_t count, stride;
};

/* Finds the name that a member's key is or, failing that, the only one that differs from it in
 * letter case alone. */
weft_status weft__scene_match(const struct scene_place *member, const struct scene_names *names,
                              size_t *index);

/* False if the text is not UTF-8. Otherwise `*string` is NULL only for lack of memory. */
bool weft__scene_make_string(const char *text, json_t **string);
/* For a call of jansson's that gave nothing. */
weft_status weft__scene_no_memory(void);

#endif

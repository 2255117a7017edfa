/* From a file or a text to a change in the world. */
#include "io/scene/item.h"
#include "io/scene/plan.h"
#include "world/extension.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static weft_status check_size(const char *path, size_t size) {
    if (size <= WEFT_MAX_SCENE_SIZE) return WEFT_OK;
    return error_set(WEFT_LIMIT,
                     "%.255s: a scene may have at most %d bytes: keep large worlds with weft_save",
                     path, WEFT_MAX_SCENE_SIZE);
}

static const char *advice(const json_error_t *error) {
    switch (json_error_code(error)) {
    case json_error_numeric_overflow:
        return ": put a large integer in quotes, and write a large real with an exponent";
    case json_error_invalid_utf8: return ": save the scene as UTF-8 text";
    case json_error_premature_end_of_input: return ": the scene is empty, cut short or not UTF-8";
    case json_error_invalid_syntax:
        return ": JSON has no comments or trailing commas, and words such as \"nan\" need double "
               "quotes";
    case json_error_null_character: return ": write such a text as an array of its bytes";
    default: return "";
    }
}

static weft_status parse(const struct scene_text *text, json_t **json) {
    json_error_t error = {0};
    const locale_t own = weft__scene_enter_c_locale();
    errno = 0;
    *json = json_loadb(text->bytes, text->size, JSON_REJECT_DUPLICATES, &error);
    weft__scene_leave_c_locale(own);
    if (*json) return WEFT_OK;
    /* jansson reports most failures to allocate as syntax errors, which only errno tells apart. */
    if (errno == ENOMEM || !*error.text || json_error_code(&error) == json_error_out_of_memory)
        return weft__scene_no_memory();
    return error_set(WEFT_CORRUPT, "%.255s:%d:%d: %s%s", text->path, error.line, error.column,
                     error.text, advice(&error));
}

static weft_status load_text(weft_world *world, struct scene_text text,
                             const weft_json_desc *desc) {
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    if (text.size >= sizeof byte_order_mark &&
        memcmp(text.bytes, byte_order_mark, sizeof byte_order_mark) == 0) {
        text.bytes += sizeof byte_order_mark;
        text.size -= sizeof byte_order_mark;
    }
    struct scene_place top = {.text = &text};
    if (check_size(text.path, text.size) != WEFT_OK || parse(&text, &top.json) != WEFT_OK)
        return weft__world_report(world);

    struct scene_plan plan = {.world = world};
    weft_status status =
        weft__scene_plan_make(&plan, &top, desc ? desc : &(const weft_json_desc){0});
    status = status == WEFT_OK ? weft__scene_plan_apply(&plan) : weft__world_report(world);
    weft__scene_plan_free(&plan);
    json_decref(top.json);
    return status;
}

weft_status weft_json_parse(weft_world *world, const char *text, size_t size,
                            const weft_json_desc *desc) {
    weft_status status = weft__world_check_between_frames(world, __func__);
    if (status == WEFT_OK && !text)
        status = error_set(WEFT_INVALID, "%s: the text is NULL", __func__);
    if (status != WEFT_OK) return weft__world_report(world);
    return load_text(world, (struct scene_text){"scene", text, size}, desc);
}

static weft_status refuse_file(const char *path) {
    return error_set(errno == ENOMEM ? WEFT_NO_MEMORY : WEFT_IO,
                     "cannot read the scene " NAME ": %s", path, strerror(errno));
}

/* A zero byte ends the reading, since JSON has none: a binary file is refused at once. */
static weft_status read_file(const char *path, char **bytes, size_t *size) {
    size_t file_size;
    FILE *file = weft__file_open(path, &file_size);
    if (!file) return refuse_file(path);
    weft_status status = file_size == SIZE_MAX ? WEFT_OK : check_size(path, file_size);
    if (status == WEFT_OK) {
        size_t capacity = 0;
        const ssize_t length = getdelim(bytes, &capacity, '\0', file);
        if (length >= 0) *size = (size_t)length;
        if (ferror(file) || (length < 0 && !feof(file))) status = refuse_file(path);
    }
    fclose(file);
    return status;
}

weft_status weft_json_load(weft_world *world, const char *path, const weft_json_desc *desc) {
    char *bytes = NULL;
    size_t size = 0;
    weft_status status = weft__world_check_between_frames(world, __func__);
    if (status == WEFT_OK && !path)
        status = error_set(WEFT_INVALID, "%s: the path is NULL", __func__);
    if (status == WEFT_OK) status = read_file(path, &bytes, &size);
    status = status == WEFT_OK
                 ? load_text(world, (struct scene_text){path, size ? bytes : "", size}, desc)
                 : weft__world_report(world);
    free(bytes);
    return status;
}

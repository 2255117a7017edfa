/* From a file or a text to a change in the world. */
#include "io/scene/parse.h"
#include "io/scene/plan.h"
#include "io/scene/world_check.h"
#include "world/extension.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { READ_BLOCK = 65536 };

static weft_status check_size(const char *path, size_t size) {
    if (size <= WEFT_MAX_SCENE_SIZE) return WEFT_OK;
    return error_set(WEFT_LIMIT,
                     "%.255s: a scene may have at most %d bytes: keep large worlds with weft_save",
                     path, WEFT_MAX_SCENE_SIZE);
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
    if (check_size(text.path, text.size) == WEFT_OK) top.json = weft__scene_parse(&text);
    if (!top.json) return weft__world_report(world);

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
    weft_status status = scene_check_world(world, __func__);
    if (status == WEFT_OK && !text)
        status = error_set(WEFT_INVALID, "%s: the text is NULL", __func__);
    if (status != WEFT_OK) return weft__world_report(world);
    return load_text(world, (struct scene_text){"scene", text, size}, desc);
}

static weft_status refuse_file(const char *path) {
    return error_set(errno == ENOMEM ? WEFT_NO_MEMORY : WEFT_IO,
                     "cannot read the scene " NAME ": %s", path, strerror(errno));
}

/* A pipe may never end, so the limit is checked as it is read. A zero byte ends the reading too,
 * since JSON has none: a binary file is refused at once. */
static weft_status read_stream(FILE *file, const char *path, char **bytes, size_t *size) {
    for (size_t capacity = 0; *size <= WEFT_MAX_SCENE_SIZE;) {
        if (*size + READ_BLOCK > capacity) {
            capacity = min_size(*size + *size / 2, WEFT_MAX_SCENE_SIZE) + READ_BLOCK;
            char *grown = realloc(*bytes, capacity);
            if (!grown) return weft__scene_no_memory();
            *bytes = grown;
        }
        char *block = *bytes + *size;
        const size_t length =
            fread(block, 1, min_size(READ_BLOCK, WEFT_MAX_SCENE_SIZE + 1 - *size), file);
        *size += length;
        if (ferror(file)) return refuse_file(path);
        if (feof(file) || memchr(block, '\0', length)) break;
    }
    return check_size(path, *size);
}

static weft_status read_file(const char *path, char **bytes, size_t *size) {
    size_t file_size;
    FILE *file = weft__file_open(path, &file_size);
    if (!file) return refuse_file(path);
    weft_status status = file_size == SIZE_MAX ? WEFT_OK : check_size(path, file_size);
    if (status == WEFT_OK) status = read_stream(file, path, bytes, size);
    fclose(file);
    return status;
}

weft_status weft_json_load(weft_world *world, const char *path, const weft_json_desc *desc) {
    char *bytes = NULL;
    size_t size = 0;
    weft_status status = scene_check_world(world, __func__);
    if (status == WEFT_OK && !path)
        status = error_set(WEFT_INVALID, "%s: the path is NULL", __func__);
    if (status == WEFT_OK) status = read_file(path, &bytes, &size);
    status = status == WEFT_OK
                 ? load_text(world, (struct scene_text){path, size ? bytes : "", size}, desc)
                 : weft__world_report(world);
    free(bytes);
    return status;
}

#include "io/scene/output.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

static void note_failure(struct scene_output *out) {
    out->error = errno ? errno : EIO;
}

/* Gives 0 for success, as jansson asks. */
static int put_bytes(const char *bytes, size_t size, void *context) {
    struct scene_output *out = context;
    if (!out->error && fwrite(bytes, 1, size, out->file) != size) note_failure(out);
    return out->error ? -1 : 0;
}

void weft__scene_put(struct scene_output *out, const char *text) {
    put_bytes(text, strlen(text), out);
}

void weft__scene_put_format(struct scene_output *out, const char *format, ...) {
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ASSERT(length >= 0 && (size_t)length < sizeof text);
    weft__scene_put(out, text);
}

void weft__scene_put_json(struct scene_output *out, json_t *json, size_t flags) {
    const bool written =
        json && json_dump_callback(json, put_bytes, out, JSON_ENCODE_ANY | flags) == 0;
    if (!written && !out->error) out->error = ENOMEM;
    json_decref(json);
}

void weft__scene_flush(struct scene_output *out) {
    if (!out->error && (fflush(out->file) != 0 || ferror(out->file))) note_failure(out);
}

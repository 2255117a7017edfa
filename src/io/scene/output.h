/* The text of a scene on its way to a stream. Every write is checked, since ferror does not tell of
 * a memory stream that could not grow. After the first failure, nothing more is written. */
#ifndef WEFT_IO_SCENE_OUTPUT_H
#define WEFT_IO_SCENE_OUTPUT_H

#include "jobs/basics.h"

#include <jansson.h>
#include <stdio.h>

struct scene_output {
    FILE *file;
    int error; /* the errno of the first failure, or 0 */
};

void weft__scene_put(struct scene_output *out, const char *text);
/* For a short text, such as a number. */
void weft__scene_put_format(struct scene_output *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes a string or a number, and frees it. NULL means that there was no memory to make it. */
void weft__scene_put_json(struct scene_output *out, json_t *json, size_t flags);
void weft__scene_flush(struct scene_output *out);

#endif

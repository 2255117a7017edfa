/* Numbers, truth values and raw bytes, to and from JSON, without loss. */
#ifndef WEFT_IO_SCENE_ITEM_H
#define WEFT_IO_SCENE_ITEM_H

#include "io/scene/output.h"
#include "io/scene/place.h"

#include <weft/field.h>

/* One item of a kind other than WEFT_KIND_UNIT and WEFT_KIND_TEXT. It need not be aligned. */
weft_status weft__scene_read_item(const struct scene_place *place, weft_kind kind, void *item);
void weft__scene_print_item(struct scene_output *out, weft_kind kind, const void *item);

/* Whether the text is a whole number, as it may be written in quotes. */
bool weft__scene_is_whole(const char *text);
enum { SCENE_ID_CAPACITY = 24 };
/* A unit's "id", in one spelling. It is any whole number with up to 64 bits and a sign. */
weft_status weft__scene_read_id(const struct scene_place *place, char id[SCENE_ID_CAPACITY]);

/* From a string of two hexadecimal digits a byte. */
weft_status weft__scene_read_hex(const struct scene_place *place, void *bytes, size_t size);
/* Without the quotes. */
void weft__scene_print_hex(struct scene_output *out, const void *bytes, size_t size);

#endif

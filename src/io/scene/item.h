/* Numbers, truth values and raw bytes, to and from JSON, without loss. */
#ifndef WEFT_IO_SCENE_ITEM_H
#define WEFT_IO_SCENE_ITEM_H

#include "io/scene/place.h"

#include <weft/field.h>

#include <locale.h>

/* jansson mishandles a decimal point of several bytes, so its numbers are read and written in the C
 * locale. The first gives the calling thread's own, for the second to put back. */
locale_t weft__scene_enter_c_locale(void);
void weft__scene_leave_c_locale(locale_t own);

/* One item of a kind other than WEFT_KIND_UNIT and WEFT_KIND_TEXT. It need not be aligned. */
weft_status weft__scene_read_item(const struct scene_place *place, weft_kind kind, void *item);
weft_status weft__scene_print_item(FILE *out, weft_kind kind, const void *item);

/* From a string of two hexadecimal digits a byte. */
weft_status weft__scene_read_hex(const struct scene_place *place, void *bytes, size_t size);
/* Without the quotes. */
void weft__scene_print_hex(FILE *out, const void *bytes, size_t size);

#endif

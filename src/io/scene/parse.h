/* From text to a tree of jansson's values.
 *
 * jansson's own parser will not do. When an allocation fails, it drops a character or writes past
 * its buffer. It also refuses a whole number past 2^63 and reads -0 as 0, and those are how jq and
 * JavaScript write doubles. Here both become reals. */
#ifndef WEFT_IO_SCENE_PARSE_H
#define WEFT_IO_SCENE_PARSE_H

#include "io/scene/place.h"

/* NULL, with the last error set, if the text is not JSON or memory runs out. */
json_t *weft__scene_parse(const struct scene_text *text);

#endif

/* Drawing an example, into a PNG file or the terminal. */
#ifndef WEFT_EXAMPLES_COMMON_PICTURE_H
#define WEFT_EXAMPLES_COMMON_PICTURE_H

#include "common/example.h"

/* Both tell the user why if they fail. */
bool picture_save(const example *program, weft_world *world, size_t width, const char *path);
/* Fills the terminal but for its last `spare_rows`, starting at the cursor. */
bool picture_print(const example *program, weft_world *world, unsigned spare_rows);

#endif

/* What drawing needs of the built-in modules. */
#ifndef WEFT_SIM_RENDER_MODULES_H
#define WEFT_SIM_RENDER_MODULES_H

#include <weft/chunk.h>

/* Runs both start functions on a chunk that writes both modules. */
void render_derive(weft_chunk *chunk);

#endif

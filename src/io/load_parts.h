/* Reading the parts of a checkpoint into a snapshot. */
#ifndef WEFT_IO_LOAD_PARTS_H
#define WEFT_IO_LOAD_PARTS_H

#include "io/load_values.h"

/* All that follows the version. */
void weft__load_parts(struct loader *loader);

#endif

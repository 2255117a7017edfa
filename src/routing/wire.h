/* Values on their way from one rank to another. */
#ifndef WEFT_ROUTING_WIRE_H
#define WEFT_ROUTING_WIRE_H

#include "storage/store.h"

/* Its bytes, and then a list's items or what a save hook writes. */
void weft__wire_put(struct ranks *ranks, uint32_t to, const struct type *type, const void *value);
/* The caller then owns the value. A list's items are still the parcel's. */
weft_status weft__wire_take(struct reading *reading, const struct type *type, void *value);
/* For a type's key. NULL, with the last error set, if this rank has not met it. */
const struct type *weft__wire_take_type(struct reading *reading, const struct types *types);

#endif

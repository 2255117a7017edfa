/* Recording commands, for the calls that are not made through a chunk. */
#ifndef WEFT_CHUNK_RECORD_H
#define WEFT_CHUNK_RECORD_H

#include "chunk/chunk_context.h"
#include "types/state.h"

/* `state` may be NULL. Fails the context if there is no memory. */
void weft__chunk_record_state(struct chunk_context *context, weft_unit unit,
                              const struct state *state);

#endif

/* Recording commands, for the calls that are not made through a chunk. */
#ifndef WEFT_CHUNK_RECORD_H
#define WEFT_CHUNK_RECORD_H

#include "chunk/visit.h"
#include "storage/state.h"

/* `state` may be NULL. Fails the visit if there is no memory. */
void visit_record_state(struct visit *visit, weft_unit unit, const struct state *state);

#endif

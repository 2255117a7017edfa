/* What a chunk may ask about in a world with regions. Any other unit may be on another rank, so it
 * is refused on one process too. A refusal fails the frame. */
#ifndef WEFT_CHUNK_REACH_H
#define WEFT_CHUNK_REACH_H

#include "chunk/chunk_context.h"

/* Whether the unit is a row of the chunk. WEFT_NO_UNIT is not, but is not refused. */
bool weft__reach_row(const weft_chunk *chunk, const char *call, weft_unit unit);
/* The same for a row or an end, whose place may be BORROWED. */
bool weft__reach_unit(const weft_chunk *chunk, const char *call, weft_unit unit,
                      struct place *place);
/* NULL if it is refused, or lacks the module. */
void *weft__reach_value(const weft_chunk *chunk, weft_unit unit, const weft_module *module);
const struct state *weft__reach_state(const weft_chunk *chunk, weft_unit unit);

/* Its index, or `count`. Systems mostly ask in order, so it begins where it last succeeded. */
static inline size_t find_from_last(const weft_unit *units, size_t count, weft_unit unit,
                                    size_t *last) {
    for (size_t tried = 0, i = *last; tried < count; tried++, i++) {
        if (i >= count) i = 0;
        if (units[i] == unit) return *last = i;
    }
    return count;
}

#endif

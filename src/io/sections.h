/* Every kind of state, and restoring them all. */
#ifndef WEFT_IO_SECTIONS_H
#define WEFT_IO_SECTIONS_H

#include "section/section.h"

/* In the order in which they are hashed, written and restored. */
extern const struct section *const weft__sections[];
extern const size_t weft__section_count;

/* Before a world with regions is hashed or saved. False: no memory. */
bool weft__sections_arrange(const weft_world *world);

static inline bool section_has_part(const struct section *section, struct world_part part) {
    return section->regional || part.kind != REGION_PART;
}

/* Points the reader at the start of weft__sections[index], and sets its `left`. */
typedef void open_function(struct reader *reader, size_t index);

/* On failure the world's state is as it was. Hooks run, so callbacks must have begun. */
weft_status weft__sections_restore(weft_world *world, struct reader *reader, open_function *open);

#endif

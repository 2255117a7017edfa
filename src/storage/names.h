/* The unique names of units. */
#ifndef WEFT_STORAGE_NAMES_H
#define WEFT_STORAGE_NAMES_H

#include "support/map.h"

/* Zeroed, it is empty. */
struct names {
    struct map texts;          /* by unit */
    struct map units;          /* by the key of the text */
    ARRAY(weft_unit) in_order; /* with regions, while they are hashed or saved */
};

bool weft__names_reserve(struct heap *heap, struct names *names, size_t more);
/* Replaces the unit's name. It takes `text`, which is NULL or from weft__heap_copy_text. */
void weft__names_assign(struct heap *heap, struct names *names, weft_unit unit, const char *text);
weft_unit weft__names_find(const struct names *names, const char *text);
/* It keeps its room. */
void weft__names_clear(struct heap *heap, struct names *names);
void weft__names_free(struct heap *heap, struct names *names);

static inline const char *names_of(const struct names *names, weft_unit unit) {
    return (const char *)map_get(&names->texts, unit);
}

#endif

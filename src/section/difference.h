/* Saying how two worlds differ. `out` may be NULL, to print nothing. */
#ifndef WEFT_SECTION_DIFFERENCE_H
#define WEFT_SECTION_DIFFERENCE_H

#include "types/types.h"

#include <stdio.h>

/* One value of each world. */
struct value_pair {
    const struct type *types[2];
    const uint8_t *values[2];
};

/* In anything that is hashed. */
bool weft__values_differ(const struct value_pair *pair);
/* NULL is like "". */
bool weft__texts_differ(const char *a, const char *b);

/* These give true, so that a check can end with them. */
bool weft__say_text(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Ends a line with the first field or byte that differs. */
bool weft__say_values(FILE *out, const struct value_pair *pair);

#endif

/* Where a unit is, for the points of a .vtp file. */
#ifndef WEFT_IO_DATA_POSITION_H
#define WEFT_IO_DATA_POSITION_H

#include "io/data/source.h"

struct position {
    const weft_module *module;
    weft_kind kind;
    size_t dimensions, offsets[3];
    double periods[3]; /* 0: the axis does not wrap */
};

/* By the space or, if there is none, by a field `position`, or fields `x`, `y` and perhaps `z`. */
weft_status weft__position_find(const struct unit_source *source, struct position *position);
void weft__position_load(const struct position *position, const char *value, double point[3]);
/* Moves `point` to its image that is nearest to `other`. */
void weft__position_unwrap(const struct position *position, const double other[3], double point[3]);

#endif

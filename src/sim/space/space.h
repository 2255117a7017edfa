/* The world's space, and reading positions in it. */
#ifndef WEFT_SIM_SPACE_SPACE_H
#define WEFT_SIM_SPACE_SPACE_H

#include "world/world.h"

#include <weft/space.h>

#include <math.h>

/* An axis that the space lacks has zeros. */
struct space {
    weft_space given;
    size_t real_size;    /* of a float or a double */
    double period[AXES]; /* 0: the axis does not wrap */
};

/* NULL if the world has none. */
const struct space *weft__space_of(const weft_world *world);
/* Sets and gives WEFT_NOT_FOUND. */
weft_status weft__space_missing(const char *what);
/* Sets and gives WEFT_INVALID. */
weft_status weft__space_not_finite(const struct space *space, weft_unit unit);
/* Checks that positions of this module, kind and number are possible. */
weft_status weft__check_coordinates(const weft_module *position, weft_kind kind,
                                    unsigned dimensions);

/* The number need not be aligned. */
static inline double read_number_at(const void *numbers, size_t index, size_t real_size) {
    float narrow;
    double wide;
    if (real_size == sizeof(float)) {
        memcpy(&narrow, (const char *)numbers + index * sizeof narrow, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, (const char *)numbers + index * sizeof wide, sizeof wide);
    return wide;
}

/* Zeros for an axis that the space lacks. */
static inline void space_read(const struct space *space, const void *position, double at[AXES]) {
    at[0] = read_number_at(position, 0, space->real_size);
    at[1] = read_number_at(position, 1, space->real_size);
    at[2] = space->given.dimensions == 3 ? read_number_at(position, 2, space->real_size) : 0;
}

static inline bool is_finite_point(const double at[AXES]) {
    return isfinite(at[0]) && isfinite(at[1]) && isfinite(at[2]);
}

/* The image of x that is nearest to `near`. It is x itself if that is, or if the period is 0. */
static inline double image_near(double x, double near, double period) {
    const double offset = x - near;
    if (period == 0 || !isgreater(fabs(offset), period / 2)) return x;
    if (UNLIKELY(fabs(offset) > 0x1p20 * period)) return near + remainder(offset, period);
    return x - period * (double)(int64_t)(offset / period + copysign(0.5, offset));
}

#endif

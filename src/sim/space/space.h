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
weft_status weft__space_not_finite(const weft_world *world, weft_unit unit);
/* Checks that positions of this module, kind and number are possible. */
weft_status weft__check_coordinates(const weft_module *position, weft_kind real,
                                    unsigned dimensions);

static inline const char *real_name(const struct space *space) {
    return space->real_size == sizeof(float) ? "float" : "double";
}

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

static ALWAYS_INLINE void put_real(void *numbers, size_t index, size_t real_size, double value) {
    if (real_size == sizeof(float))
        ((float *)numbers)[index] = (float)value;
    else
        ((double *)numbers)[index] = value;
}

/* Zeros for an axis that the space lacks. */
static inline void space_read(const struct space *space, const void *position, double at[AXES]) {
    at[0] = read_number_at(position, 0, space->real_size);
    at[1] = read_number_at(position, 1, space->real_size);
    at[2] = space->given.dimensions == 3 ? read_number_at(position, 2, space->real_size) : 0;
}

/* What is constant in a loop over positions, so that the usual forms get loops of their own. */
struct point_form {
    size_t real_size, dimensions;
    bool wraps; /* some axis may */
};

#define WITH_POINT_FORM(space, function, ...)                                                \
    do {                                                                                     \
        const bool wraps = (space)->period[0] + (space)->period[1] + (space)->period[2] > 0; \
        switch (100 * (space)->real_size + 10 * (size_t)(space)->given.dimensions + wraps) { \
        case 820: function((struct point_form){8, 2, false}, __VA_ARGS__); break;            \
        case 821: function((struct point_form){8, 2, true}, __VA_ARGS__); break;             \
        case 830:                                                                            \
        case 831: function((struct point_form){8, 3, true}, __VA_ARGS__); break;             \
        case 420:                                                                            \
        case 421: function((struct point_form){4, 2, true}, __VA_ARGS__); break;             \
        default: function((struct point_form){4, 3, true}, __VA_ARGS__);                     \
        }                                                                                    \
    } while (0)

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

/* The same with no branch, for loops in which either case is common. `inverse` is 1 / period, or 0.
 * Past 2^51 periods it may give some other image. */
static inline double image_near_quickly(double x, double near, double period, double inverse) {
    return x - period * ROUND_TO_WHOLE((x - near) * inverse);
}

static inline double inverse_period(double period) {
    return period > 0 ? 1 / period : 0;
}

#endif

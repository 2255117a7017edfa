/* How space is cut into cells, and cells are given sort keys.
 *
 * Cells along x have consecutive keys, so a search reads a few long runs of members. If the cells
 * that the members span are few, each has a key of its own. Otherwise rows of cells are hashed into
 * as many keys as there are members, so that memory does not follow the distances. */
#ifndef WEFT_SIM_GRID_CELLS_H
#define WEFT_SIM_GRID_CELLS_H

#include "vectors/kernels.h"

#include <math.h>
#include <string.h>

enum { MAX_KEY_RUNS = 128 };

/* Up to this many radii in a period, rounding stays far below a cell. */
#define MAX_PERIOD_RADII 1e12

struct shape {
    unsigned dimensions;
    size_t coordinate_size; /* of a float or a double */
    double radius, period[AXES];
};

struct bounds {
    double low[AXES], high[AXES];
};

struct axis {
    double origin, scale; /* cells a unit of length */
    double slack;         /* extra reach for a search, for rounding at the seam */
    int64_t first, last;  /* the cells that may have members */
    bool wraps;
};

struct grid_cells {
    struct axis axes[AXES];
    bool hashed;
    size_t key_count;
};

/* The keys that a search must read, each once. */
struct key_runs {
    size_t count;
    bool crosses_seam; /* of an axis that wraps */
    struct key_run items[MAX_KEY_RUNS];
};

size_t weft__cells_most_keys(size_t members);
/* The bounds are those of the wrapped points. */
struct grid_cells weft__cells_choose(const struct shape *shape, const struct bounds *bounds,
                                     size_t members);
uint32_t weft__cells_key(const struct grid_cells *cells, const double *point);
void weft__cells_near(const struct grid_cells *cells, const double *point, double radius,
                      struct key_runs *runs);

/* The coordinates need not be aligned. */
static inline double read_coordinate(const char *coordinates, size_t axis, bool narrow) {
    float single;
    double wide;
    if (narrow) {
        memcpy(&single, coordinates + axis * sizeof single, sizeof single);
        return single;
    }
    memcpy(&wide, coordinates + axis * sizeof wide, sizeof wide);
    return wide;
}

/* A coordinate that lies outside [-period / 2, period / 2], brought inside. A float stays a float
 * and stays inside, so wrapping it again, as restoring a grid does, changes nothing. */
static inline double wrap_coordinate(double x, double period, bool narrow) {
    /* Both are exact, and the subtraction is far quicker. */
    x = fabs(x) <= period ? x - copysign(period, x) : remainder(x, period);
    if (!narrow) return x;
    const float rounded = (float)x;
    return fabsf(rounded) > period / 2 ? nextafterf(rounded, 0) : rounded;
}

/* Reads a point, with 0 for an axis that it lacks, and wraps it into [-period / 2, period / 2].
 * False if it is not finite. */
static inline bool shape_read_point(const struct shape *shape, const void *coordinates,
                                    double *point) {
    const bool narrow = shape->coordinate_size == sizeof(float);
    bool finite = true;
    point[2] = 0;
    for (unsigned i = 0; i < shape->dimensions; i++) {
        double x = read_coordinate(coordinates, i, narrow);
        const double period = shape->period[i];
        if (period > 0 && fabs(x) > period / 2) x = wrap_coordinate(x, period, narrow);
        finite &= isfinite(x) != 0;
        point[i] = x;
    }
    return finite;
}

#endif

/* Random particles in a space of any shape, and the naive answers about them.
 *
 * Lengths are whole numbers of ticks, so that floats hold every offset and sum exactly, and some
 * pairs lie exactly at their range. A period is an odd number of ticks, so one image is nearest. */
#ifndef WEFT_UNIT_CLOUD_H
#define WEFT_UNIT_CLOUD_H

#include "fixture.h"
#include "harness/dice.h"

#define TICK (1.0 / 64)

enum { MOST_PARTICLES = 20000, MOST_PAIRS = 40000 };

/* A shape is any of these together. With neither of the last two, every axis wraps. */
enum { FLOATS = 1, FLAT = 2, OPEN = 4, OPEN_Y = 8, SHAPES = 12 };

extern struct cloud {
    weft_space space;
    const weft_module *place, *force, *radius;
    struct dice dice;
    size_t count;
    weft_unit units[MOST_PARTICLES]; /* the living, in order of id */
} cloud;

/* Gives `world` a space about `side` wide, and no particles yet. The shape seeds the dice. */
void begin_cloud(unsigned shape, double side);
/* The same, with a side that gives each particle a unit of area or volume. */
void fill_cloud(unsigned shape, size_t count);
/* Each has a place in the box, a force, a radius, a Count, and a Health that is its id. */
void add_particles(size_t count);
weft_unit any_particle(void);
void destroy_particle(weft_unit unit);
/* One of: a drift, a jump, births, deaths, modules gained and lost, growth, a new box, a trim. */
void disturb_cloud(void);
/* Moves the particles off the ticks, so that the order of a sum shows in its bits. */
void roughen_cloud(void);
/* Moves `high` by this many pairs of ticks, and no particle. */
void widen_box(int steps);

/* A module of `count` numbers of the space's kind. */
const weft_module *reals_module(const char *name, unsigned count);
double get_real(const void *reals, size_t index);
void set_real(void *reals, size_t index, double value);
double roll_ticks(double low, double high);
double roll_fraction(void);
/* 0 if the unit lacks the module. */
double real_of(weft_unit unit, const weft_module *module, size_t index);
void set_real_of(weft_unit unit, const weft_module *module, size_t index, double value);
double nearest_image(double offset, unsigned axis);

struct pair {
    weft_unit ends[2]; /* the lower id first */
    double offset[3], distance2;
};

/* By a double loop over the particles that are not Red, in order of their ends. */
size_t list_pairs(const weft_pairs_desc *desc, struct pair pairs[MOST_PAIRS]);
/* Of anything that begins with two ends, for qsort and bsearch. */
int compare_ends(const void *a, const void *b);

/* `run` gives the same number in a new `world` at each thread count and with each vector version.
 */
void check_same_everywhere(uint64_t (*run)(unsigned shape), unsigned shape);

#endif

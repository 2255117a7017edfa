#include "cloud.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct cloud cloud;

const weft_module *reals_module(const char *name, unsigned count) {
    static struct {
        weft_module module;
        weft_field fields[2];
    } made[64];
    const size_t size = weft_kind_size(cloud.space.kind);
    size_t i = 0;
    for (; made[i].module.name; i++)
        if (strcmp(made[i].module.name, name) == 0 && made[i].module.align == size &&
            made[i].module.size == count * size)
            return &made[i].module;
    check(i + 1 < LENGTH(made));
    made[i].fields[0] = (weft_field){"numbers", cloud.space.kind, 0, count * size};
    made[i].module = (weft_module){name, count * size, size, .fields = made[i].fields};
    return &made[i].module;
}

double get_real(const void *reals, size_t index) {
    return cloud.space.kind == WEFT_KIND_F32 ? ((const float *)reals)[index]
                                             : ((const double *)reals)[index];
}

void set_real(void *reals, size_t index, double value) {
    if (cloud.space.kind == WEFT_KIND_F32)
        ((float *)reals)[index] = (float)value;
    else
        ((double *)reals)[index] = value;
}

double roll_ticks(double low, double high) {
    return low + TICK * roll_below(&cloud.dice, (uint64_t)((high - low) / TICK) + 1);
}

double roll_fraction(void) {
    return (double)(roll(&cloud.dice) >> 11) * 0x1p-53;
}

double real_of(weft_unit unit, const weft_module *module, size_t index) {
    const void *reals = unit ? weft_peek_raw(world, unit, module) : NULL;
    return reals ? get_real(reals, index) : 0;
}

void set_real_of(weft_unit unit, const weft_module *module, size_t index, double value) {
    void *reals = weft_get_raw(world, unit, module);
    if (reals) set_real(reals, index, value);
}

static double side_of(unsigned axis) {
    return cloud.space.high[axis] - cloud.space.low[axis];
}

double nearest_image(double offset, unsigned axis) {
    return cloud.space.wraps[axis] ? offset - side_of(axis) * round(offset / side_of(axis))
                                   : offset;
}

void begin_cloud(unsigned shape, double side) {
    cloud.space = (weft_space){.kind = shape & FLOATS ? WEFT_KIND_F32 : WEFT_KIND_F64,
                               .dimensions = shape & FLAT ? 2 : 3};
    cloud.space.position = cloud.place = reals_module("Place", cloud.space.dimensions);
    cloud.force = reals_module("Force", cloud.space.dimensions);
    cloud.radius = reals_module("Radius", 1);
    cloud.dice.state = shape;
    cloud.count = 0;
    for (unsigned axis = 0; axis < cloud.space.dimensions; axis++) {
        cloud.space.low[axis] = 2.0 * axis - 3;
        cloud.space.high[axis] = cloud.space.low[axis] + round(side) + axis / 4.0 + TICK;
        cloud.space.wraps[axis] = !(shape & OPEN) && !((shape & OPEN_Y) && axis == 1);
    }
    check_ok(weft_space_set(world, &cloud.space));
}

void fill_cloud(unsigned shape, size_t count) {
    begin_cloud(shape, shape & FLAT ? sqrt((double)count) : cbrt((double)count));
    add_particles(count);
}

static void scatter(weft_unit unit) {
    for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
        set_real_of(unit, cloud.place, axis,
                    roll_ticks(cloud.space.low[axis], cloud.space.high[axis]));
}

void add_particles(size_t count) {
    check(cloud.count + count <= MOST_PARTICLES);
    const weft_unit first =
        weft_spawn_many(world, count, {cloud.place, NULL}, {cloud.force, NULL},
                        {cloud.radius, NULL}, WEFT_DEFAULT(Count), WEFT_DEFAULT(Health));
    check(first != WEFT_NO_UNIT);
    for (weft_unit unit = first; unit < first + count; unit++) {
        scatter(unit);
        set_real_of(unit, cloud.radius, 0,
                    one_in(&cloud.dice, 20) ? roll_ticks(0.5, 1) : roll_ticks(0, 0.375));
        *weft_get(world, unit, Health) = (Health)unit;
        cloud.units[cloud.count++] = unit;
    }
}

weft_unit any_particle(void) {
    check(cloud.count > 0);
    return cloud.units[roll_below(&cloud.dice, cloud.count)];
}

void destroy_particle(weft_unit unit) {
    check_ok(weft_destroy(world, unit));
    size_t kept = 0;
    for (size_t i = 0; i < cloud.count; i++)
        if (cloud.units[i] != unit) cloud.units[kept++] = cloud.units[i];
    cloud.count = kept;
}

static void shift(weft_unit unit, unsigned axis, double by) {
    set_real_of(unit, cloud.place, axis, real_of(unit, cloud.place, axis) + by);
}

void roughen_cloud(void) {
    for (size_t i = 0; i < cloud.count; i++)
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            shift(cloud.units[i], axis, TICK * roll_fraction());
}

void widen_box(int steps) {
    for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
        cloud.space.high[axis] += 2 * TICK * steps;
    check_ok(weft_space_set(world, &cloud.space));
}

static void drift(void) {
    for (size_t i = 0; i < cloud.count; i++)
        shift(cloud.units[i], roll_below(&cloud.dice, cloud.space.dimensions),
              roll_ticks(-2 * TICK, 2 * TICK));
}

static void jump(void) {
    if (one_in(&cloud.dice, 2))
        scatter(any_particle());
    else
        shift(any_particle(), 1, side_of(1) * (one_in(&cloud.dice, 2) ? 2 : -1));
}

static void give_birth(void) {
    add_particles(1 + roll_below(&cloud.dice, cloud.count / 30 + 1));
}

static void kill_some(void) {
    for (int i = 0; i < 5; i++) destroy_particle(any_particle());
}

/* Only the first few, so that they often get back what they lost. */
static void toggle_modules(void) {
    const weft_module *const modules[] = {WEFT_TYPE(Red),    WEFT_TYPE(Blue), WEFT_TYPE(Count),
                                          WEFT_TYPE(Health), cloud.radius,    cloud.force,
                                          cloud.place};
    for (int i = 0; i < 12; i++) {
        const weft_unit unit = cloud.units[roll_below(&cloud.dice, 12)];
        const weft_module *module = ROLL_AMONG(&cloud.dice, modules);
        check_ok(weft_has(world, unit, module) ? weft_remove(world, unit, module)
                                               : weft_add(world, unit, (weft_value){module, NULL}));
    }
}

static void grow(void) {
    for (size_t i = 0; i < cloud.count; i += 3) {
        const double radius = real_of(cloud.units[i], cloud.radius, 0);
        set_real_of(cloud.units[i], cloud.radius, 0, fmin(radius + TICK, 1));
    }
    if (one_in(&cloud.dice, 2)) set_real_of(any_particle(), cloud.radius, 0, 1);
}

/* A particle some periods away would jump as the period changes, and so hide a stale list. */
static void change_box(void) {
    const double middle = cloud.space.low[1] + floor(side_of(1) / 2);
    for (size_t i = 0; i < cloud.count; i++)
        set_real_of(cloud.units[i], cloud.place, 1,
                    middle + nearest_image(real_of(cloud.units[i], cloud.place, 1) - middle, 1));
    const double slide = roll_ticks(-TICK, TICK);
    cloud.space.low[0] += slide;
    cloud.space.high[0] += slide;
    widen_box((int)roll_below(&cloud.dice, 5) - 2);
}

static void trim(void) {
    check_ok(weft_world_trim(world));
}

void disturb_cloud(void) {
    static void (*const ways[])(void) = {drift,      drift,      drift,      jump,
                                         give_birth, give_birth, kill_some,  toggle_modules,
                                         grow,       trim,       change_box, toggle_modules};
    ROLL_AMONG(&cloud.dice, ways)();
}

struct member {
    weft_unit unit;
    double at[3], radius;
};

static size_t list_members(const weft_module *radius, struct member *members) {
    size_t count = 0;
    for (size_t i = 0; i < cloud.count; i++) {
        const weft_unit unit = cloud.units[i];
        if (weft_has(world, unit, WEFT_TYPE(Red)) || !weft_has(world, unit, cloud.place) ||
            (radius && !weft_has(world, unit, radius)))
            continue;
        members[count] = (struct member){unit, .radius = radius ? real_of(unit, radius, 0) : 0};
        for (unsigned axis = 0; axis < cloud.space.dimensions; axis++)
            members[count].at[axis] = nearest_image(real_of(unit, cloud.place, axis), axis);
        count++;
    }
    return count;
}

size_t list_pairs(const weft_pairs_desc *desc, struct pair pairs[MOST_PAIRS]) {
    static struct member members[MOST_PARTICLES];
    const struct member *end = members + list_members(desc->radius, members);
    const double side = side_of(0);
    size_t count = 0;
    for (const struct member *a = members; a < end; a++)
        for (const struct member *b = a + 1; b < end; b++) {
            const double reach = desc->range + a->radius + b->radius;
            const double gap = fabs(b->at[0] - a->at[0]);
            if (gap > reach && gap < side - reach) continue;
            struct pair pair = {.ends = {a->unit, b->unit}};
            for (unsigned axis = 0; axis < cloud.space.dimensions; axis++) {
                pair.offset[axis] = nearest_image(b->at[axis] - a->at[axis], axis);
                pair.distance2 += pair.offset[axis] * pair.offset[axis];
            }
            if (pair.distance2 >= reach * reach) continue;
            check(count < MOST_PAIRS);
            pairs[count++] = pair;
        }
    return count;
}

int compare_ends(const void *a, const void *b) {
    const weft_unit *first = a, *second = b;
    const size_t end = first[0] == second[0];
    return (first[end] > second[end]) - (first[end] < second[end]);
}

void check_same_everywhere(uint64_t (*run)(unsigned shape), unsigned shape) {
    static const struct {
        unsigned threads;
        uint64_t chaos;
        const char *vectors;
    } settings[] = {{1, 0, "portable"}, {2, 0, "sse2"}, {3, 1, "avx2"}, {8, 2, "avx512"}};
    uint64_t first = 0;
    for (size_t i = 0; i < LENGTH(settings); i++) {
        check_eq(setenv("WEFT_VECTORS", settings[i].vectors, 1), 0);
        open_chaotic_world(settings[i].threads, settings[i].chaos);
        const uint64_t result = run(shape);
        if (i == 0) first = result;
        if (result != first)
            fail_at(HERE, "shape %u differs with %u threads and %s", shape, settings[i].threads,
                    weft_world_vectors(world));
        close_world();
    }
}

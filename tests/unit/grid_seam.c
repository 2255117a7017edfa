/* Across a period's seam, two members find each other or neither does. */
#include "support/fixture.h"

#include "harness/dice.h"

#include <math.h>

WORLD_SUITE(grid_seam);

enum { PAIRS = 64, BOXES = 60 };

typedef struct Point {
    double x[3]; /* or floats, at its start */
} Point;
WEFT_STATIC_MODULE(Point);
WEFT_STATIC_TAG(Near);

static bool sees[2 * PAIRS][2 * PAIRS];

static void search(weft_chunk *chunk) {
    const weft_grid_desc *desc = chunk->context;
    const Point *points = weft_read(chunk, Point);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Near), &points[i], desc->radius, chunk->units[i]);
        for (size_t k = 0; k < near.count; k++) sees[chunk->first + i][near.index[k]] = true;
    }
}

static double uniform(struct dice *dice) {
    return (double)(roll(dice) >> 11) * 0x1p-53;
}

static void spawn_at(const weft_grid_desc *desc, unsigned axis, double along, double across) {
    union {
        Point wide;
        float narrow[3];
    } point = {0};
    for (unsigned i = 0; i < desc->dimensions; i++)
        if (desc->kind == WEFT_KIND_F32)
            point.narrow[i] = (float)(i == axis ? along : across);
        else
            point.wide.x[i] = i == axis ? along : across;
    weft_spawn(world, {WEFT_TYPE(Point), &point});
}

/* Each pair lies a radius apart, give or take the rounding of the period. */
static void spawn_pairs(const weft_grid_desc *desc, unsigned axis, struct dice *dice) {
    const double period = desc->period[axis];
    const double rounding = period * (desc->kind == WEFT_KIND_F32 ? 0x1p-23 : 0x1p-52);
    for (int i = 0; i < PAIRS; i++) {
        const double inside = one_in(dice, 2) ? 0 : desc->radius * uniform(dice);
        const double apart = desc->radius + rounding * (2 * uniform(dice) - 1);
        const double side = one_in(dice, 2) ? 1 : -1, across = 3 * desc->radius * i;
        spawn_at(desc, axis, side * (period / 2 - inside), across);
        spawn_at(desc, axis, side * (apart - inside - period / 2), across);
    }
}

Test(grid_seam, finding_is_mutual_at_the_edge_of_the_radius) {
    struct dice dice = {1};
    size_t found = 0;
    for (int box = 0; box < BOXES; box++) {
        weft_grid_desc desc = {WEFT_TYPE(Near), WEFT_TYPE(Point),
                               box % 4 ? WEFT_KIND_F32 : WEFT_KIND_F64, 2 + roll_below(&dice, 2),
                               .radius = 0.5 + 4 * uniform(&dice)};
        const unsigned axis = roll_below(&dice, desc.dimensions);
        /* The cells are tightest when a whole number of them just fits. */
        desc.period[axis] = desc.radius * (1 + 2.1e-5) * floor(3 * pow(10, 5 * uniform(&dice)));
        open_world(.threads = 1);
        spawn_pairs(&desc, axis, &dice);
        check_ok(weft_grid_add(world, &desc));
        add_system(.name = "search", .node = WEFT_NODE(WEFT_READS(Point), WEFT_NEAR(Near)),
                   .run = search, .context = &desc);
        step(1);
        close_world();
        for (size_t a = 0; a < LENGTH(sees); a++)
            for (size_t b = 0; b < a; b++) {
                check_eq(sees[a][b], sees[b][a]);
                found += sees[a][b];
                sees[a][b] = sees[b][a] = false;
            }
    }
    check_near(found, 0.5 * BOXES * PAIRS, 0.25 * BOXES * PAIRS);
}

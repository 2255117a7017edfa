/* The neighbour grid against a double loop. */
#include "support/fixture.h"

#include <math.h>

WORLD_SUITE(grid_search);

enum { MOST_MEMBERS = 400 };

typedef struct Floats {
    float at[3];
} Floats;
typedef struct Doubles {
    double at[3];
} Doubles;
WEFT_STATIC_MODULE(Floats);
WEFT_STATIC_MODULE(Doubles);
WEFT_STATIC_TAG(Near);

struct trial {
    weft_grid_desc grid;
    double reach;  /* the radius that is searched */
    double margin; /* of rounding: a distance this close to the reach may fall on either side */
    size_t members;
    double points[MOST_MEMBERS][3];
    weft_unit first;
    atomic_size_t found;
};

static double item(const struct trial *trial, const void *array, size_t index) {
    return trial->grid.kind == WEFT_KIND_F32 ? ((const float *)array)[index]
                                             : ((const double *)array)[index];
}

/* Exact for coordinates of any size, since `remainder` is. */
static double true_offset(const struct trial *trial, size_t from, size_t to, size_t axis) {
    const double a = trial->points[from][axis], b = trial->points[to][axis];
    const double period = trial->grid.period[axis];
    return period > 0 ? remainder(remainder(b, period) - remainder(a, period), period) : b - a;
}

static double true_distance(const struct trial *trial, size_t from, size_t to) {
    double squared = 0;
    for (size_t axis = 0; axis < trial->grid.dimensions; axis++)
        squared += pow(true_offset(trial, from, to, axis), 2);
    return sqrt(squared);
}

static void check_neighbour(const struct trial *trial, size_t from, const weft_neighbours *near,
                            size_t k) {
    const size_t to = near->index[k];
    check_eq(near->units[k], trial->first + to);
    check_eq(((const Count *)near->carried)[k], to);
    check_near(sqrt(item(trial, near->distance2, k)), true_distance(trial, from, to),
               trial->margin);
    for (size_t axis = 0; axis < trial->grid.dimensions; axis++) {
        const double offset = item(trial, near->offset[axis], k), period = trial->grid.period[axis];
        const double error = offset - true_offset(trial, from, to, axis);
        check_near(period > 0 ? remainder(error, period) : error, 0, trial->margin);
        check_near(offset, 0, trial->reach + trial->margin);
    }
}

static void compare_with_every_pair(weft_chunk *chunk) {
    struct trial *trial = chunk->context;
    const char *points = weft_read_raw(chunk, trial->grid.position);
    for (size_t i = 0; i < chunk->count; i++) {
        const size_t from = chunk->first + i;
        const weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Near), points + i * trial->grid.position->size, trial->reach,
                      chunk->units[i]);
        bool listed[MOST_MEMBERS] = {false};
        for (size_t k = 0; k < near.count; k++) {
            check(near.index[k] < trial->members && near.index[k] != from);
            check(!listed[near.index[k]]);
            listed[near.index[k]] = true;
            check_neighbour(trial, from, &near, k);
        }
        for (size_t to = 0; to < trial->members; to++) {
            const double beyond = true_distance(trial, from, to) - trial->reach;
            if (to != from && fabs(beyond) > trial->margin) check_eq(listed[to], beyond < 0);
        }
        trial->found += near.count;
    }
}

/* How members are strewn. The radius is always 1. */
struct layout {
    double period; /* of the axes that wrap */
    double spread; /* the width of each cluster */
    double apart;  /* between clusters, of which there are eight */
    size_t members;
};

static void place_members(struct trial *trial, struct layout layout, weft_rng *rng) {
    trial->first = spawn_counted(trial->members);
    for (size_t i = 0; i < trial->members; i++) {
        Floats floats;
        Doubles doubles;
        for (size_t axis = 0; axis < 3; axis++) {
            const double centre = (i >> axis & 1 ? 1 : -0.75) * layout.apart;
            doubles.at[axis] = centre + (weft_rng_uniform(rng) - 0.5) * layout.spread;
            floats.at[axis] = (float)doubles.at[axis];
        }
        const void *point = trial->grid.kind == WEFT_KIND_F32 ? (void *)&floats : (void *)&doubles;
        for (size_t axis = 0; axis < 3; axis++) trial->points[i][axis] = item(trial, point, axis);
        check_ok(weft_add(world, trial->first + i, (weft_value){trial->grid.position, point}));
    }
}

static void run_trial(struct layout layout, unsigned dimensions, unsigned wrapping, bool single) {
    weft_rng rng = weft_rng_seeded(wrapping, dimensions);
    struct trial trial = {.grid = {.grid = WEFT_TYPE(Near),
                                   .position = single ? WEFT_TYPE(Floats) : WEFT_TYPE(Doubles),
                                   .kind = single ? WEFT_KIND_F32 : WEFT_KIND_F64,
                                   .dimensions = dimensions,
                                   .carry = WEFT_TYPE(Count),
                                   .radius = 1},
                          .reach = wrapping == 1 ? 0.7 : 1,
                          .margin = (single ? 1e-6 : 1e-14) * fmax(layout.period, 10),
                          .members = layout.members};
    for (unsigned axis = 0; axis < dimensions; axis++)
        trial.grid.period[axis] = wrapping >> axis & 1 ? layout.period : 0;
    place_members(&trial, layout, &rng);
    check_ok(weft_grid_add(world, &trial.grid));
    add_system(.name = "compare", .run = compare_with_every_pair, .context = &trial,
               .node = WEFT_NODE({trial.grid.position, WEFT_ACCESS_READ}, WEFT_NEAR(Near)));
    step(1);
    check(trial.found > 0);
    check_at_most(stats().bytes, 4 << 20);
    check_ok(weft_system_remove(world, "compare"));
    check_ok(weft_system_remove(world, "Near"));
    check_ok(weft_destroy_all(world));
}

/* In 2D and 3D, in float and double, with each axis wrapping or open. */
static void run_trials(struct layout layout) {
    for (unsigned dimensions = 2; dimensions <= 3; dimensions++)
        for (unsigned wrapping = 0; wrapping < 1U << dimensions; wrapping++)
            for (int single = 0; single < 2; single++)
                run_trial(layout, dimensions, wrapping, single);
}

Test(grid_search, it_agrees_on_random_points) {
    run_trials((struct layout){.period = 7.3, .spread = 7.3, .members = 200});
}

Test(grid_search, it_agrees_in_boxes_two_to_three_radii_wide) {
    const double periods[] = {2, 2.5, 3};
    for (size_t i = 0; i < LENGTH(periods); i++)
        run_trials((struct layout){.period = periods[i], .spread = periods[i], .members = 40});
}

Test(grid_search, it_agrees_far_outside_the_box) {
    run_trials((struct layout){.period = 5.3, .spread = 6, .apart = 1e5, .members = 100});
}

Test(grid_search, it_agrees_across_the_seam_of_a_large_sparse_box) {
    run_trials((struct layout){.period = 5000, .spread = 4, .members = 100});
}

Test(grid_search, it_agrees_and_stays_small_however_far_apart_members_lie) {
    const double distances[] = {1e9, 0x1p50, 0x1p52, 1e19, 1e38};
    for (size_t i = 0; i < LENGTH(distances); i++)
        run_trials((struct layout){.period = 8, .spread = 2, .apart = distances[i], .members = 48});
}

Test(grid_search, it_agrees_when_all_members_share_a_point) {
    open_chaotic_world(3, 1);
    run_trial((struct layout){.period = 4, .members = MOST_MEMBERS}, 3, 5, true);
}

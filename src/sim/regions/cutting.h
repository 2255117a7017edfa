/* How the space is cut into regions, and what the world keeps for moving units among them.
 *
 * The box is a lattice of cells, one for each region. They are numbered by halving the lattice
 * again and again across its longest axis, so any run of numbers is a compact lump:
 *
 *     2 3 6 7
 *     0 1 4 5
 *
 * On an axis that does not wrap, the outermost cells go on for ever. */
#ifndef WEFT_SIM_REGIONS_CUTTING_H
#define WEFT_SIM_REGIONS_CUTTING_H

#include "sim/space/space.h"
#include "support/id_map.h"
#include "world/world.h"

/* In a world with pairs, how far a unit may be outside its region before all move, in widths. */
#define PAIRS_SLACK (1.0 / 16)

struct cell {
    uint32_t at[AXES];
};

/* A unit, and the region that it is to go to. */
struct move {
    weft_unit unit;
    uint32_t from, to;
};

/* A unit that lives with another, while its region is being sought: see followers.c. */
struct follower {
    size_t index; /* in the store's NodeList */
    weft_unit leader, lowest;
};

/* Among the targets, in place of a region. The followers' indices count from the second. */
enum { NOT_FINITE = WEFT_MAX_REGIONS, FIRST_FOLLOWER };

/* The units of one table that go to one region. */
struct convoy {
    uint32_t count; /* that have no rows yet */
    uint32_t next_arrival;
};

struct balancing {
    uint64_t frames, period; /* since the last look, and until the next */
    uint64_t busy;           /* nanoseconds of those frames */
};

struct cutting {
    struct regions regions;
    struct cell cells; /* how many on each axis */
    struct cell *cell_of_region;
    uint32_t *region_of_cell;

    weft_family *positioned;
    uint64_t placed_version, followed_version; /* plus 1, of what was last found in place */
    ARRAY(uint32_t) targets; /* by the store's NodeList: a region, or a follower's index */
    ARRAY(struct follower) followers;
    struct query query;
    ARRAY(struct move) moves; /* in NodeList order */
    ARRAY(char) sorting;

    /* For migration.h. */
    ARRAY(struct departure) departures;
    ARRAY(struct arrival) arrivals;
    ARRAY(struct convoy) bound_for; /* by region */
    ARRAY(size_t *) queued;         /* the count of the queue that each message has joined */
    struct id_map leaving;
    ARRAY(uint32_t) last_tables; /* by rank: the index of the latest that it has been told of */
    ARRAY(weft_value) modules;   /* of a table that is being told of */

    struct balancing balancing;
};

/* The cells in today's box. An axis that the space lacks has one. */
struct lattice {
    const struct cutting *cutting;
    double count[AXES], low[AXES], scale[AXES], width[AXES];
    bool wraps[AXES];
};

weft_status weft__regions_check(const weft_space *space);
/* Gives the world the space's regions, unless it has them. */
weft_status weft__regions_prepare(weft_world *world, const weft_space *space);
/* Takes back regions that no call has used. */
void weft__regions_abandon(weft_world *world);
/* Frees what placing keeps. */
void weft__cutting_trim(struct heap *heap, struct cutting *cutting);
/* After a restore. */
void weft__regions_forget_places(weft_world *world);
struct lattice weft__lattice_of(const weft_world *world);
double weft__regions_slack(const weft_world *world);

/* Rounds that replace each follower's index among the targets by its region. */
weft_status weft__find_leaders(weft_world *world);
/* Rounds that move the units, to the ranks that `cuts` says. They move on all ranks or on none. */
weft_status weft__migrate(weft_world *world, const struct move *moves, size_t count,
                          const uint32_t *cuts);
void weft__migration_trim(struct heap *heap, struct cutting *cutting);
/* Rounds that sort the rows of each of the family's tables by their positions. */
weft_status weft__sort_in_space(weft_world *world, struct table_list *tables);

static inline bool has_regions(const weft_space *space) {
    return space->regions[0] || space->regions[1] || space->regions[2];
}

static inline struct cutting *cutting_of(const weft_world *world) {
    return CONTAINER_OF(world->store.regions, struct cutting, regions);
}

/* In cells from the box's low end. */
static inline double lattice_coordinate(const struct lattice *lattice, size_t axis, double x) {
    return (x - lattice->low[axis]) * lattice->scale[axis];
}

static inline uint32_t lattice_cell(const struct lattice *lattice, size_t axis, double coordinate) {
    const double count = lattice->count[axis];
    if (lattice->wraps[axis] && (coordinate < 0 || coordinate >= count))
        coordinate -= count * floor(coordinate / count);
    return (uint32_t)clamp(coordinate, 0, count - 1);
}

static inline uint32_t region_of_cell(const struct cutting *cutting, struct cell cell) {
    return cutting
        ->region_of_cell[(cell.at[2] * cutting->cells.at[1] + cell.at[1]) * cutting->cells.at[0] +
                         cell.at[0]];
}

static inline uint32_t lattice_region(const struct lattice *lattice, const double at[AXES]) {
    struct cell cell;
    for (size_t axis = 0; axis < AXES; axis++)
        cell.at[axis] = lattice_cell(lattice, axis, lattice_coordinate(lattice, axis, at[axis]));
    return region_of_cell(lattice->cutting, cell);
}

/* The cells of one axis that may lie within `reach` of a coordinate. Across a seam they are
 * numbered on, below 0 or above the last. */
struct cell_range {
    int32_t first, last;
};

static inline struct cell_range lattice_range(const struct lattice *lattice, size_t axis,
                                              double coordinate, double reach) {
    const double count = lattice->count[axis],
                 cells = reach * lattice->scale[axis] * (1 + 1e-9) + 1e-9;
    const double least = lattice->wraps[axis] ? -count : 0,
                 most = lattice->wraps[axis] ? 2 * count - 1 : count - 1;
    return (struct cell_range){
        (int32_t)(clamp(coordinate - cells, least, most) + count) - (int32_t)count,
        (int32_t)(clamp(coordinate + cells, least, most) + count) - (int32_t)count};
}

#endif

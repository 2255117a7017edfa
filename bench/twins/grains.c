/* Grains in a chute, in flat C. They are sorted into small cells, and each lists the smaller grains
 * near it, with a skin. A list's entry holds the contact's history, which a rebuild carries over.
 * Births and deaths wait for the next rebuild. Threads work in place, on bands of columns: first
 * the even bands, and then the odd. */
#include "support.h"
#include "twins/twin.h"

#include <weft/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST 10.0
#define LANE 19.4
#define FEED 0.03
#define DAMPING 0.2
#define FRICTION 0.5
#define SHEAR (2.0 / 7)
#define DT 0.15
#define SKIN 0.6
#define CELL 4.0

struct grain {
    double at[2], radius; /* a radius of -INFINITY marks the dead, which then touch nothing */
    double velocity[2], spin;
    double force[2], torque;
};

/* What the loop over pairs does not need. */
struct record {
    double listed_at[2], floor_slip;
    uint64_t birth;            /* decides which of two equal grains lists the other */
    uint32_t band, begin, end; /* its list */
};

struct entry {
    uint32_t owner, other;
    double slip;
};

struct list {
    struct entry *entries;
    size_t count, room;
};

struct band {
    size_t begin, end;
    struct list now, before;
};

struct inlet {
    double y, edge;
    weft_rng rng;
};

struct chute {
    size_t count, lanes, columns, rows;
    unsigned threads;
    uint64_t births;
    double length, gravity;
    struct grain *grains, *spare_grains;
    struct record *records, *spare_records;
    uint32_t *cell_start, *places;
    size_t rooms[5]; /* of the five arrays with an item a grain */
    struct inlet *inlets;
    struct band *bands; /* two a thread */
};

struct contact {
    double normal, tangent;
};

static inline struct contact touch(double overlap, double parting, double sliding, double mass,
                                   double *slip) {
    const double normal = overlap - 2 * DAMPING * sqrt(mass) * parting;
    const double limit = FRICTION / SHEAR * (normal > 0 ? normal : 0),
                 wanted = *slip + sliding * DT;
    const double capped = wanted < limit ? wanted : limit;
    *slip = capped > -limit ? capped : -limit;
    return (struct contact){normal, -SHEAR * *slip};
}

static size_t cell_along(double place, size_t cells) {
    return smaller((size_t)(place > 0 ? place / CELL : 0), cells - 1);
}

static size_t column_at(const struct chute *chute, double x) {
    return cell_along(x + 2 * LANE, chute->columns);
}

/* Drops the dead, and leaves each grain's new index in `places`. */
static void sort_grains(struct chute *chute) {
    const size_t cells = chute->columns * chute->rows, count = chute->count;
    struct grain *grains = reserve(chute->spare_grains, &chute->rooms[2], count, sizeof *grains);
    struct record *records =
        reserve(chute->spare_records, &chute->rooms[3], count, sizeof *records);
    uint32_t *places = reserve(chute->places, &chute->rooms[4], count, sizeof *places);
#pragma omp parallel for num_threads(chute->threads) if (chute->threads > 1)
    for (size_t i = 0; i < count; i++) {
        const struct grain *grain = &chute->grains[i];
        const size_t cell =
            column_at(chute, grain->at[0]) * chute->rows + cell_along(grain->at[1], chute->rows);
        places[i] = (uint32_t)(grain->radius > 0 ? cell : cells);
    }
    memset(chute->cell_start, 0, (cells + 1) * sizeof *chute->cell_start);
    for (size_t i = 0; i < count; i++) chute->cell_start[places[i]]++;
    for (size_t cell = 0; cell < cells; cell++)
        chute->cell_start[cell + 1] += chute->cell_start[cell];
    for (size_t i = count; i--;) places[i] = --chute->cell_start[places[i]];
#pragma omp parallel for num_threads(chute->threads) if (chute->threads > 1)
    for (size_t i = 0; i < count; i++) {
        grains[places[i]] = chute->grains[i];
        records[places[i]] = chute->records[i];
        memcpy(records[places[i]].listed_at, chute->grains[i].at, sizeof grains->at);
    }
    chute->spare_grains = chute->grains;
    chute->spare_records = chute->records;
    chute->grains = grains;
    chute->records = records;
    chute->places = places;
    const size_t rooms[4] = {chute->rooms[2], chute->rooms[3], chute->rooms[0], chute->rooms[1]};
    memcpy(chute->rooms, rooms, sizeof rooms);
    chute->count = chute->cell_start[cells];
}

/* Each has about as many grains, and is too wide for lists from its two sides to meet. */
static void cut_bands(struct chute *chute) {
    const size_t bands = 2 * (size_t)chute->threads;
    const size_t narrowest = 2 * (size_t)ceil((2 * LARGEST + SKIN) / CELL);
    for (size_t index = 0, column = 0; index < bands; index++) {
        struct band *band = &chute->bands[index];
        const struct list spare = band->before;
        band->before = band->now;
        band->now = spare;
        band->begin = chute->cell_start[column * chute->rows];
        column = smaller(column + narrowest, chute->columns);
        while (chute->cell_start[column * chute->rows] < chute->count * (index + 1) / bands)
            column++;
        band->end = chute->cell_start[column * chute->rows];
    }
}

static void list_smaller(const struct chute *chute, uint32_t owner, struct list *list) {
    const struct grain own = chute->grains[owner];
    const double reach = 2 * own.radius + SKIN;
    const size_t low = cell_along(own.at[1] - reach, chute->rows);
    const size_t high = cell_along(own.at[1] + reach, chute->rows);
    const size_t last = column_at(chute, own.at[0] + reach);
    for (size_t column = column_at(chute, own.at[0] - reach); column <= last; column++) {
        const uint32_t *starts = chute->cell_start + column * chute->rows;
        const size_t most = list->count + starts[high + 1] - starts[low];
        list->entries = reserve(list->entries, &list->room, most, sizeof *list->entries);
        for (uint32_t j = starts[low]; j < starts[high + 1]; j++) {
            const struct grain *other = &chute->grains[j];
            const double dx = other->at[0] - own.at[0], dy = other->at[1] - own.at[1];
            const double range = own.radius + other->radius + SKIN;
            const bool younger = chute->records[j].birth > chute->records[owner].birth;
            const bool owns =
                (other->radius < own.radius) | ((other->radius == own.radius) & younger);
            list->entries[list->count] = (struct entry){owner, j, 0};
            list->count += owns & (dx * dx + dy * dy < range * range);
        }
    }
}

static void list_band(const struct chute *chute, uint32_t band) {
    struct list list = chute->bands[band].now;
    list.count = 0;
    for (size_t i = chute->bands[band].begin; i < chute->bands[band].end; i++) {
        struct record *record = &chute->records[i];
        const size_t begin = list.count;
        list_smaller(chute, (uint32_t)i, &list);
        for (size_t old = record->begin; old < record->end; old++) {
            const struct entry *entry = &chute->bands[record->band].before.entries[old];
            for (size_t n = begin; entry->slip != 0 && n < list.count; n++)
                if (list.entries[n].other == chute->places[entry->other])
                    list.entries[n].slip = entry->slip;
        }
        record->band = band;
        record->begin = (uint32_t)begin;
        record->end = (uint32_t)list.count;
    }
    chute->bands[band].now = list;
}

static void rebuild(struct chute *chute) {
    sort_grains(chute);
    cut_bands(chute);
#pragma omp parallel for num_threads(chute->threads) if (chute->threads > 1)
    for (uint32_t band = 0; band < 2 * chute->threads; band++) list_band(chute, band);
}

static inline bool touches(const struct grain *a, const struct grain *b) {
    const double dx = b->at[0] - a->at[0], dy = b->at[1] - a->at[1], range = a->radius + b->radius;
    return dx * dx + dy * dy < range * fabs(range);
}

static inline void collide(struct grain *a, struct grain *b, double *slip) {
    const double dx = b->at[0] - a->at[0], dy = b->at[1] - a->at[1];
    const double distance = sqrt(dx * dx + dy * dy), inverse = 1 / distance;
    const double nx = dx * inverse, ny = dy * inverse, overlap = a->radius + b->radius - distance;
    const double arm_a = a->radius - overlap / 2, arm_b = b->radius - overlap / 2;
    const double mass_a = a->radius * a->radius, mass_b = b->radius * b->radius;
    const double vx = b->velocity[0] - a->velocity[0], vy = b->velocity[1] - a->velocity[1];
    const double sliding = vy * nx - vx * ny - a->spin * arm_a - b->spin * arm_b;
    const struct contact force =
        touch(overlap, vx * nx + vy * ny, sliding, mass_a * mass_b / (mass_a + mass_b), slip);
    const double fx = force.normal * nx - force.tangent * ny;
    const double fy = force.normal * ny + force.tangent * nx;
    a->force[0] -= fx;
    a->force[1] -= fy;
    a->torque -= force.tangent * arm_a;
    b->force[0] += fx;
    b->force[1] += fy;
    b->torque -= force.tangent * arm_b;
}

/* The pairs that touch are picked out first, since a branch on that is hard to predict. */
static void collide_listed(struct grain *grains, const struct list *list) {
    enum { BATCH = 256 };
    for (size_t begin = 0; begin < list->count; begin += BATCH) {
        struct entry *touching[BATCH];
        size_t count = 0;
        for (size_t n = begin; n < smaller(begin + BATCH, list->count); n++) {
            struct entry *entry = &list->entries[n];
            const bool close = touches(&grains[entry->owner], &grains[entry->other]);
            entry->slip *= close;
            touching[count] = entry;
            count += close;
        }
        for (size_t n = 0; n < count; n++)
            collide(&grains[touching[n]->owner], &grains[touching[n]->other], &touching[n]->slip);
    }
}

static inline void load_by_floor(struct grain *grain, double *slip) {
    const double arm = grain->at[1], mass = grain->radius * grain->radius;
    if (arm >= grain->radius) {
        *slip = 0;
        return;
    }
    const double sliding = -grain->velocity[0] - grain->spin * arm;
    const struct contact force =
        touch(grain->radius - arm, grain->velocity[1], sliding, mass, slip);
    grain->force[0] -= force.tangent;
    grain->force[1] += force.normal;
    grain->torque -= force.tangent * arm;
}

/* Gives whether the lists are stale. */
static bool move(struct chute *chute) {
    const double gravity = chute->gravity, length = chute->length;
    int stale = 0;
#pragma omp parallel for num_threads(chute->threads) if (chute->threads > 1) reduction(| : stale)
    for (size_t i = 0; i < chute->count; i++) {
        struct grain *grain = &chute->grains[i];
        struct record *record = &chute->records[i];
        if (grain->radius < 0) continue;
        const double inverse = 1 / (grain->radius * grain->radius);
        const bool fed = grain->at[0] < 0;
        grain->velocity[0] = fed ? FEED : grain->velocity[0] + grain->force[0] * inverse * DT;
        grain->velocity[1] =
            fed ? 0 : grain->velocity[1] + (grain->force[1] * inverse - gravity) * DT;
        grain->spin = fed ? 0 : grain->spin + 2 * grain->torque * inverse * inverse * DT;
        double moved2 = 0;
        for (size_t k = 0; k < 2; k++) {
            grain->at[k] += grain->velocity[k] * DT;
            grain->force[k] = 0;
            moved2 += (grain->at[k] - record->listed_at[k]) * (grain->at[k] - record->listed_at[k]);
        }
        grain->torque = 0;
        load_by_floor(grain, &record->floor_slip);
        stale |= moved2 > SKIN * SKIN / 4;
        if (grain->at[0] > length) grain->radius = -INFINITY;
    }
    return stale;
}

/* The newborn touch only grains that the feeder holds, so they need no lists yet. */
static void add_grain(struct chute *chute, double x, double y, double radius) {
    const size_t index = chute->count++;
    chute->grains = reserve(chute->grains, &chute->rooms[0], index + 1, sizeof *chute->grains);
    chute->records = reserve(chute->records, &chute->rooms[1], index + 1, sizeof *chute->records);
    chute->grains[index] = (struct grain){.at = {x, y}, .radius = radius, .velocity = {FEED, 0}};
    chute->records[index] = (struct record){.listed_at = {x, y}, .birth = chute->births++};
}

static void feed(struct chute *chute, struct inlet *inlet) {
    inlet->edge += FEED * DT;
    while (inlet->edge > -LANE) {
        const uint64_t count = 1 + weft_rng_below(&inlet->rng, 10);
        const double pitch = LANE / (double)count;
        for (uint64_t n = 0; n < count; n++) {
            const double x = inlet->edge - pitch * (0.49 + 0.02 * weft_rng_uniform(&inlet->rng));
            add_grain(chute, x, inlet->y + pitch * ((double)n + 0.5), LARGEST / (double)count);
        }
        inlet->edge -= pitch;
    }
}

static void step(void *state) {
    struct chute *chute = state;
    const bool stale = move(chute);
    for (size_t lane = 0; lane < chute->lanes; lane++) feed(chute, &chute->inlets[lane]);
    if (stale) rebuild(chute);
#pragma omp parallel num_threads(chute->threads) if (chute->threads > 1)
    for (unsigned odd = 0; odd < 2; odd++) {
#pragma omp for
        for (unsigned thread = 0; thread < chute->threads; thread++)
            collide_listed(chute->grains, &chute->bands[2 * thread + odd].now);
    }
}

static void measure(void *state, double readings[MOST_READINGS]) {
    struct chute *chute = state;
    rebuild(chute);
    memset(readings, 0, MOST_READINGS * sizeof *readings);
    readings[0] = (double)chute->count;
    for (const struct grain *grain = chute->grains; grain < chute->grains + chute->count; grain++) {
        const double mass = grain->radius * grain->radius, *v = grain->velocity;
        readings[1] += mass;
        readings[2] += mass * v[0];
        readings[3] +=
            mass * (v[0] * v[0] + v[1] * v[1] + mass / 2 * grain->spin * grain->spin) / 2;
    }
    for (unsigned band = 0; band < 2 * chute->threads; band++)
        for (size_t n = 0; n < chute->bands[band].now.count; n++) {
            const struct entry *entry = &chute->bands[band].now.entries[n];
            readings[4] += touches(&chute->grains[entry->owner], &chute->grains[entry->other]);
        }
}

static void *create(size_t grains, const struct variant *variant, unsigned threads) {
    (void)variant;
    struct chute *chute = allocate(1, sizeof *chute);
    const double area = 20 * (double)grains, lanes = ceil(sqrt(area / 2.5) / LANE);
    chute->threads = threads;
    chute->lanes = (size_t)lanes;
    chute->length = fmax(area / (lanes * LANE) - LANE, LANE);
    chute->gravity = 0.02 / (lanes * LANE);
    chute->columns = (size_t)((chute->length + 2 * LANE) / CELL) + 1;
    chute->rows = (size_t)(1.25 * lanes * LANE / CELL) + 1;
    chute->cell_start = allocate(chute->columns * chute->rows + 1, sizeof *chute->cell_start);
    chute->bands = allocate(2 * (size_t)threads, sizeof *chute->bands);
    chute->inlets = allocate(chute->lanes, sizeof *chute->inlets);
    for (size_t lane = 0; lane < chute->lanes; lane++) {
        chute->inlets[lane] =
            (struct inlet){(double)lane * LANE, chute->length, weft_rng_seeded(0, lane)};
        feed(chute, &chute->inlets[lane]);
    }
    rebuild(chute);
    return chute;
}

static void destroy(void *state) {
    struct chute *chute = state;
    for (unsigned band = 0; band < 2 * chute->threads; band++) {
        free(chute->bands[band].now.entries);
        free(chute->bands[band].before.entries);
    }
    void *blocks[] = {chute->grains,        chute->spare_grains, chute->records,
                      chute->spare_records, chute->cell_start,   chute->places,
                      chute->inlets,        chute->bands,        chute};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

const struct twin twin_grains = {create, step, measure, destroy};

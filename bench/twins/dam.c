/* A breaking dam in flat C. The drops are sorted by column of cells, and have half lists with a
 * skin. The density pass keeps the pairs in range for the force pass. Threads work in place, on
 * bands of columns: first the even bands, and then the odd. */
#include "support.h"
#include "twins/twin.h"

#include <weft/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 0.5
#define TANK 2.0
#define SOUND 14.0
#define VISCOSITY 0.1
#define SUPPORT 2.6 /* spacings */
#define SKIN 0.5    /* spacings */

typedef double vector[2];

struct flow {
    vector velocity;
    double pressure; /* over the density squared */
};

struct pair {
    uint32_t a, b;
};

/* Its pairs have their first end in it, and their second in it or in the next. */
struct band {
    size_t begin, end;
    struct pair *listed, *close;
    double *gaps; /* of the close pairs: 1 - distance / range */
    size_t listed_count, close_count, listed_room, close_room, gaps_room;
};

struct dam {
    size_t drops, columns, rows;
    unsigned threads;
    double spacing, range, mass, dt;
    vector *at, *listed_at, *acceleration;
    struct flow *flow, *spare_flow;
    double *density;
    uint32_t *cell_start, *cell_of;
    struct band *bands; /* two a thread */
    bool stale;
};

static inline double weight_at(double gap) {
    return gap * gap * gap * gap * (5 - 4 * gap);
}

/* The first and last cells of each column stay empty, as does the last column. */
static uint32_t cell_at(const struct dam *dam, const vector at) {
    const double scale = 1 / (dam->range + SKIN * dam->spacing);
    const size_t column = smaller((size_t)(at[0] > 0 ? at[0] * scale : 0), dam->columns - 2);
    const size_t row = smaller((size_t)(at[1] > 0 ? at[1] * scale : 0), dam->rows - 3);
    return (uint32_t)(column * dam->rows + row + 1);
}

static void sort_drops(struct dam *dam) {
    const size_t cells = dam->columns * dam->rows;
#pragma omp parallel for num_threads(dam->threads) if (dam->threads > 1)
    for (size_t i = 0; i < dam->drops; i++) dam->cell_of[i] = cell_at(dam, dam->at[i]);
    memset(dam->cell_start, 0, (cells + 1) * sizeof *dam->cell_start);
    for (size_t i = 0; i < dam->drops; i++) dam->cell_start[dam->cell_of[i]]++;
    for (size_t cell = 0; cell < cells; cell++) dam->cell_start[cell + 1] += dam->cell_start[cell];
    uint32_t *places = dam->cell_of;
    for (size_t i = dam->drops; i--;) places[i] = --dam->cell_start[dam->cell_of[i]];
    struct flow *sorted = dam->spare_flow;
#pragma omp parallel for num_threads(dam->threads) if (dam->threads > 1)
    for (size_t i = 0; i < dam->drops; i++) {
        memcpy(dam->listed_at[places[i]], dam->at[i], sizeof(vector));
        sorted[places[i]] = dam->flow[i];
    }
    dam->spare_flow = dam->flow;
    dam->flow = sorted;
    memcpy(dam->at, dam->listed_at, dam->drops * sizeof(vector));
}

/* Each has about as many drops, and at least one column. */
static void cut_bands(struct dam *dam) {
    const size_t bands = 2 * (size_t)dam->threads;
    for (size_t band = 0, column = 0; band < bands; band++) {
        const size_t wanted = dam->drops * (band + 1) / bands;
        dam->bands[band].begin = dam->cell_start[column * dam->rows];
        column = smaller(column + 1, dam->columns);
        while (dam->cell_start[column * dam->rows] < wanted) column++;
        dam->bands[band].end = dam->cell_start[column * dam->rows];
    }
}

static void list_pairs(const struct dam *dam, struct band *band) {
    const double reach = dam->range + SKIN * dam->spacing;
    size_t count = 0;
    for (uint32_t a = (uint32_t)band->begin; a < band->end; a++) {
        const uint32_t *own = dam->cell_start + cell_at(dam, dam->at[a]), *next = own + dam->rows;
        const uint32_t runs[2][2] = {{a + 1, own[2]}, {next[-1], next[2]}};
        const size_t most = count + (own[2] - a) + (next[2] - next[-1]);
        band->listed = reserve(band->listed, &band->listed_room, most, sizeof *band->listed);
        for (size_t run = 0; run < 2; run++)
            for (uint32_t b = runs[run][0]; b < runs[run][1]; b++) {
                const double dx = dam->at[b][0] - dam->at[a][0], dy = dam->at[b][1] - dam->at[a][1];
                band->listed[count] = (struct pair){a, b};
                count += dx * dx + dy * dy < reach * reach;
            }
    }
    band->listed_count = count;
    band->close = reserve(band->close, &band->close_room, count, sizeof *band->close);
    band->gaps = reserve(band->gaps, &band->gaps_room, count, sizeof *band->gaps);
}

static void sum_density(const struct dam *dam, struct band *band) {
    if (dam->stale) list_pairs(dam, band);
    const double range2 = dam->range * dam->range, inverse = 1 / dam->range;
    double *gaps = band->gaps;
    size_t count = 0;
    for (size_t n = 0; n < band->listed_count; n++) {
        const struct pair pair = band->listed[n];
        const double *a = dam->at[pair.a], *b = dam->at[pair.b];
        const double distance2 = (b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1]);
        band->close[count] = pair;
        gaps[count] = distance2;
        count += distance2 < range2;
    }
    band->close_count = count;
    for (size_t n = 0; n < count; n++) gaps[n] = 1 - sqrt(gaps[n]) * inverse;
    for (size_t n = 0; n < count; n++) {
        const double weight = weight_at(gaps[n]);
        dam->density[band->close[n].a] += weight;
        dam->density[band->close[n].b] += weight;
    }
}

static void push_apart(const struct dam *dam, struct band *band) {
    const double range = dam->range, slope = 20 * dam->mass / (range * range);
    const double drag = VISCOSITY * SOUND * range / 2, softening = range * range / 400;
    for (size_t n = 0; n < band->close_count; n++) {
        const uint32_t a = band->close[n].a, b = band->close[n].b;
        const struct flow *first = &dam->flow[a], *second = &dam->flow[b];
        const double dx = dam->at[b][0] - dam->at[a][0], dy = dam->at[b][1] - dam->at[a][1];
        const double closing = (first->velocity[0] - second->velocity[0]) * dx +
                               (first->velocity[1] - second->velocity[1]) * dy;
        const double viscous =
            drag * (closing + fabs(closing)) / 2 / (dx * dx + dy * dy + softening);
        const double gap = band->gaps[n];
        const double push =
            (first->pressure + second->pressure + viscous) * slope * gap * gap * gap;
        dam->acceleration[a][0] -= push * dx;
        dam->acceleration[a][1] -= push * dy;
        dam->acceleration[b][0] += push * dx;
        dam->acceleration[b][1] += push * dy;
    }
}

static void for_each_band(struct dam *dam, void (*run)(const struct dam *, struct band *)) {
#pragma omp parallel num_threads(dam->threads) if (dam->threads > 1)
    for (unsigned odd = 0; odd < 2; odd++) {
#pragma omp for
        for (unsigned thread = 0; thread < dam->threads; thread++)
            run(dam, &dam->bands[2 * thread + odd]);
    }
}

static inline double positive_part(double value) {
    return value > 0 ? value : 0;
}

static void find_pressure(struct dam *dam) {
    const double margin = dam->spacing / 2, wall = SOUND * SOUND / (8 * margin * margin);
    const double mass = dam->mass;
#pragma omp parallel for num_threads(dam->threads) if (dam->threads > 1)
    for (size_t i = 0; i < dam->drops; i++) {
        const double density = mass * (1 + dam->density[i]), *at = dam->at[i];
        dam->density[i] = 0;
        dam->flow[i].pressure = SOUND * SOUND * positive_part(density - 1) / (density * density);
        dam->acceleration[i][0] =
            wall * (positive_part(margin - at[0]) - positive_part(at[0] + margin - TANK));
        dam->acceleration[i][1] = wall * positive_part(margin - at[1]) - 1;
    }
}

static double safe_step(double range, double speed2, double acceleration2) {
    return fmin(0.2 * range / (SOUND + sqrt(speed2)), 0.2 * sqrt(range / sqrt(acceleration2)));
}

static void move(struct dam *dam) {
    const double dt = dam->dt;
    double speed2 = 0, acceleration2 = 0, moved2 = 0;
#pragma omp parallel for num_threads(dam->threads) if (dam->threads > 1) \
    reduction(max                                                        \
              : speed2, acceleration2, moved2)
    for (size_t i = 0; i < dam->drops; i++) {
        double *velocity = dam->flow[i].velocity, squares[3] = {0};
        for (size_t k = 0; k < 2; k++) {
            velocity[k] += dam->acceleration[i][k] * dt;
            dam->at[i][k] += velocity[k] * dt;
            const double moved = dam->at[i][k] - dam->listed_at[i][k];
            squares[0] += velocity[k] * velocity[k];
            squares[1] += dam->acceleration[i][k] * dam->acceleration[i][k];
            squares[2] += moved * moved;
        }
        speed2 = squares[0] > speed2 ? squares[0] : speed2;
        acceleration2 = squares[1] > acceleration2 ? squares[1] : acceleration2;
        moved2 = squares[2] > moved2 ? squares[2] : moved2;
    }
    dam->stale = 2 * sqrt(moved2) > SKIN * dam->spacing;
    dam->dt = safe_step(dam->range, speed2, acceleration2);
}

static void step(void *state) {
    struct dam *dam = state;
    if (dam->stale) {
        sort_drops(dam);
        cut_bands(dam);
    }
    for_each_band(dam, sum_density);
    find_pressure(dam);
    for_each_band(dam, push_apart);
    move(dam);
}

static void measure(void *state, double readings[MOST_READINGS]) {
    const struct dam *dam = state;
    memset(readings, 0, MOST_READINGS * sizeof *readings);
    for (size_t i = 0; i < dam->drops; i++) {
        const double *velocity = dam->flow[i].velocity, each = 1 / (double)dam->drops;
        readings[0] = fmax(readings[0], dam->at[i][0]);
        readings[1] += dam->at[i][1] * each;
        readings[2] += (velocity[0] * velocity[0] + velocity[1] * velocity[1]) / 2 * each;
        readings[3] += dam->flow[i].pressure * each;
    }
    readings[4] = dam->dt;
}

/* That which gives a square lattice a density of 1. */
static double lattice_mass(void) {
    double sum = 0;
    for (int x = -2; x <= 2; x++)
        for (int y = -2; y <= 2; y++) sum += weight_at(positive_part(1 - hypot(x, y) / SUPPORT));
    return 1 / sum;
}

static void place_drops(struct dam *dam, size_t across, double surge) {
    for (size_t i = 0; i < dam->drops; i++) {
        weft_rng rng = weft_rng_seeded(0, i);
        const size_t site[2] = {i % across, i / across};
        for (size_t k = 0; k < 2; k++)
            dam->at[i][k] = ((double)site[k] + 0.5 + 0.002 * weft_rng_uniform(&rng)) * dam->spacing;
        dam->flow[i] = (struct flow){.velocity = {surge * dam->at[i][0], -surge * dam->at[i][1]}};
    }
}

static void *create(size_t drops, const struct variant *variant, unsigned threads) {
    const size_t across = (size_t)round(sqrt((double)drops * WIDTH));
    struct dam *dam = allocate(1, sizeof *dam);
    dam->drops = drops;
    dam->threads = threads;
    dam->spacing = WIDTH / (double)across;
    dam->range = SUPPORT * dam->spacing;
    dam->mass = lattice_mass();
    dam->dt = safe_step(dam->range, 0, 1);
    dam->columns = (size_t)(TANK / ((SUPPORT + SKIN) * dam->spacing)) + 2;
    dam->rows = (size_t)(1.25 / ((SUPPORT + SKIN) * dam->spacing)) + 3;
    dam->at = allocate(drops, sizeof(vector));
    dam->listed_at = allocate(drops, sizeof(vector));
    dam->acceleration = allocate(drops, sizeof(vector));
    dam->flow = allocate(drops, sizeof *dam->flow);
    dam->spare_flow = allocate(drops, sizeof *dam->flow);
    dam->density = allocate(drops, sizeof *dam->density);
    dam->cell_start = allocate(dam->columns * dam->rows + 1, sizeof *dam->cell_start);
    dam->cell_of = allocate(drops, sizeof *dam->cell_of);
    dam->bands = allocate(2 * (size_t)threads, sizeof *dam->bands);
    dam->stale = true;
    place_drops(dam, across, variant->surge);
    return dam;
}

static void destroy(void *state) {
    struct dam *dam = state;
    for (unsigned band = 0; band < 2 * dam->threads; band++) {
        free(dam->bands[band].listed);
        free(dam->bands[band].close);
        free(dam->bands[band].gaps);
    }
    void *blocks[] = {dam->at,      dam->listed_at,  dam->acceleration, dam->flow,  dam->spare_flow,
                      dam->density, dam->cell_start, dam->cell_of,      dam->bands, dam};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

const struct twin twin_dam = {create, step, measure, destroy};

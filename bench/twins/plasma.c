/* Two streams of electrons in flat C. One loop samples, pushes and deposits. The electrons are
 * sorted by cell whenever they have fallen out of order. Each thread deposits on a mesh of its own,
 * and only the rows that it touched are added up. The field is solved once, at the start. */
#include "support.h"
#include "twins/twin.h"

#include <weft/random.h>

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WAVE 0.61237243569579452 /* sqrt(3/8) */
#define EDGE (2 * M_PI / WAVE)
#define RIPPLE 1e-4
#define DT 0.1

struct electron {
    double at[2], velocity[2]; /* `at` is in the box */
};

struct share {
    double *density;
    bool *touched; /* for each row of the mesh */
};

struct plasma {
    size_t count, nodes;
    unsigned threads;
    struct electron *electrons;
    fftw_complex *field;  /* the acceleration's x and y */
    struct share *shares; /* the first ends with the whole density */
};

/* The four nodes around a point, and their weights. */
struct corners {
    size_t rows[2], index[4];
    double weight[4];
};

static inline struct corners corners_of(const double at[2], size_t nodes, double scale) {
    const double x = at[0] * scale, y = at[1] * scale;
    const int whole_x = (int)x, whole_y = (int)y;
    const double right = x - whole_x, up = y - whole_y;
    const size_t x0 = (size_t)whole_x < nodes ? (size_t)whole_x : 0,
                 x1 = x0 + 1 < nodes ? x0 + 1 : 0;
    const size_t y0 = (size_t)whole_y < nodes ? (size_t)whole_y : 0,
                 y1 = y0 + 1 < nodes ? y0 + 1 : 0;
    return (struct corners){
        {y0, y1},
        {y0 * nodes + x0, y0 * nodes + x1, y1 * nodes + x0, y1 * nodes + x1},
        {(1 - right) * (1 - up), right * (1 - up), (1 - right) * up, right * up}};
}

static inline double wrapped(double place) {
    return place >= 0 && place < EDGE ? place : place - EDGE * floor(place / EDGE);
}

static void push_block(const struct plasma *plasma, size_t begin, size_t end, double dt) {
    const size_t nodes = plasma->nodes;
    const double scale = (double)nodes / EDGE;
    fftw_complex *field = plasma->field;
    struct electron *electrons = plasma->electrons;
    for (size_t i = begin; i < end; i++) {
        struct electron electron = electrons[i];
        const struct corners from = corners_of(electron.at, nodes, scale);
        for (size_t k = 0; k < 2; k++) {
            double acceleration = from.weight[0] * field[from.index[0]][k];
            for (size_t n = 1; n < 4; n++) acceleration += from.weight[n] * field[from.index[n]][k];
            electron.velocity[k] += acceleration * dt;
            electron.at[k] = wrapped(electron.at[k] + electron.velocity[k] * dt);
        }
        electrons[i] = electron;
    }
}

/* Gives how many electrons were far from the one before them. */
static size_t deposit_block(const struct plasma *plasma, struct share share, size_t begin,
                            size_t end) {
    const size_t nodes = plasma->nodes;
    const double scale = (double)nodes / EDGE,
                 charge = (double)(nodes * nodes) / (double)plasma->count;
    const struct electron *electrons = plasma->electrons;
    size_t strays = 0, row = SIZE_MAX;
    for (size_t i = begin; i < end; i++) {
        const struct corners to = corners_of(electrons[i].at, nodes, scale);
        for (size_t n = 0; n < 4; n++) share.density[to.index[n]] += charge * to.weight[n];
        if (to.rows[0] == row) continue;
        strays += i > begin && to.rows[0] + 2 - row > 4;
        row = to.rows[0];
        share.touched[row] = true;
        share.touched[to.rows[1]] = true;
    }
    return strays;
}

/* Two short loops over a block that stays in the cache are quicker than one long one. */
static size_t push_share(const struct plasma *plasma, unsigned thread, double dt) {
    enum { BLOCK = 512 };
    const size_t end = plasma->count * (thread + 1) / plasma->threads;
    size_t strays = 0;
    for (size_t i = plasma->count * thread / plasma->threads; i < end; i += BLOCK) {
        push_block(plasma, i, smaller(i + BLOCK, end), dt);
        strays += deposit_block(plasma, plasma->shares[thread], i, smaller(i + BLOCK, end));
    }
    return strays;
}

static void add_up_row(const struct plasma *plasma, size_t row) {
    double *total = plasma->shares[0].density + row * plasma->nodes;
    for (unsigned thread = 1; thread < plasma->threads; thread++) {
        const struct share *share = &plasma->shares[thread];
        if (!share->touched[row]) continue;
        double *part = share->density + row * plasma->nodes;
        for (size_t x = 0; x < plasma->nodes; x++) total[x] += part[x];
        memset(part, 0, plasma->nodes * sizeof *part);
        share->touched[row] = false;
    }
}

static void sort_electrons(struct plasma *plasma) {
    const size_t nodes = plasma->nodes;
    const double scale = (double)nodes / EDGE;
    struct electron *sorted = allocate(plasma->count, sizeof *sorted);
    uint32_t *starts = allocate(nodes * nodes + 1, sizeof *starts);
    for (size_t i = 0; i < plasma->count; i++)
        starts[corners_of(plasma->electrons[i].at, nodes, scale).index[0] + 1]++;
    for (size_t cell = 0; cell < nodes * nodes; cell++) starts[cell + 1] += starts[cell];
    for (size_t i = 0; i < plasma->count; i++) {
        const size_t cell = corners_of(plasma->electrons[i].at, nodes, scale).index[0];
        sorted[starts[cell]++] = plasma->electrons[i];
    }
    free(starts);
    free(plasma->electrons);
    plasma->electrons = sorted;
}

/* Gives whether the electrons are out of order. */
static bool advance(struct plasma *plasma, double dt) {
    const size_t nodes = plasma->nodes;
    size_t strays = 0;
#pragma omp parallel num_threads(plasma->threads) if (plasma->threads > 1)
    {
#pragma omp for
        for (size_t row = 0; row < nodes; row++)
            memset(plasma->shares[0].density + row * nodes, 0, nodes * sizeof(double));
#pragma omp for reduction(+ : strays)
        for (unsigned thread = 0; thread < plasma->threads; thread++)
            strays += push_share(plasma, thread, dt);
#pragma omp for schedule(static, 8)
        for (size_t row = 0; row < nodes; row++) add_up_row(plasma, row);
    }
    return strays > plasma->count / 4;
}

static void step(void *state) {
    if (advance(state, DT)) sort_electrons(state);
}

static void transform(fftw_complex *values, size_t nodes, int sign) {
    fftw_plan plan = fftw_plan_dft_2d((int)nodes, (int)nodes, values, values, sign, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}

static double wave_number(size_t index, size_t nodes) {
    return WAVE * (2 * index < nodes ? (double)index : (double)index - (double)nodes);
}

static void solve(const struct plasma *plasma) {
    const size_t nodes = plasma->nodes;
    fftw_complex *field = plasma->field;
    for (size_t i = 0; i < nodes * nodes; i++) {
        field[i][0] = plasma->shares[0].density[i] / (double)(nodes * nodes);
        field[i][1] = 0;
    }
    transform(field, nodes, FFTW_FORWARD);
    for (size_t i = 0; i < nodes * nodes; i++) {
        const size_t x = i % nodes, y = i / nodes;
        const double kx = wave_number(x, nodes), ky = wave_number(y, nodes);
        const double scale =
            i == 0 || 2 * x == nodes || 2 * y == nodes ? 0 : 1 / (kx * kx + ky * ky);
        const double real = field[i][0] * scale, imaginary = field[i][1] * scale;
        field[i][0] = ky * real + kx * imaginary;
        field[i][1] = ky * imaginary - kx * real;
    }
    transform(field, nodes, FFTW_BACKWARD);
}

static void measure(void *state, double readings[MOST_READINGS]) {
    const struct plasma *plasma = state;
    const size_t nodes = plasma->nodes;
    const double each = 1 / (double)(nodes * nodes), *density = plasma->shares[0].density;
    double squares = 0, field_squares = 0, mode[2] = {0};
    for (size_t i = 0; i < plasma->count; i++)
        for (size_t k = 0; k < 2; k++)
            squares += plasma->electrons[i].velocity[k] * plasma->electrons[i].velocity[k];
    for (size_t i = 0; i < nodes * nodes; i++) {
        const double angle = 2 * M_PI * (double)(i % nodes) / (double)nodes;
        for (size_t k = 0; k < 2; k++) field_squares += plasma->field[i][k] * plasma->field[i][k];
        mode[0] += (density[i] - 1) * cos(angle);
        mode[1] += (density[i] - 1) * sin(angle);
    }
    readings[0] = squares / 2 / (double)plasma->count;
    readings[1] = field_squares / 2 * each;
    readings[2] = 2 * hypot(mode[0], mode[1]) * each;
}

static void place_electrons(struct plasma *plasma, size_t side) {
    weft_rng rng = weft_rng_seeded(0, 0);
    const double phase = 2 * M_PI * weft_rng_uniform(&rng), spacing = EDGE / (double)side;
    for (size_t i = 0; i < plasma->count; i++) {
        const size_t column = i / 2 % side, row = i / 2 / side;
        const double x = ((double)column + 0.5) * spacing, y = ((double)row + 0.5) * spacing;
        plasma->electrons[i] = (struct electron){
            {wrapped(x + RIPPLE / WAVE * sin(WAVE * x + phase)), y}, {i % 2 ? 1 : -1, 0}};
    }
}

static void shuffle(struct plasma *plasma) {
    weft_rng rng = weft_rng_seeded(0, 1);
    for (size_t left = plasma->count; left > 1; left--) {
        const size_t chosen = weft_rng_below(&rng, left);
        const struct electron electron = plasma->electrons[chosen];
        plasma->electrons[chosen] = plasma->electrons[left - 1];
        plasma->electrons[left - 1] = electron;
    }
}

static void *create(size_t electrons, const struct variant *variant, unsigned threads) {
    const size_t side = (size_t)round(sqrt((double)electrons / 2)), nodes = variant->nodes;
    struct plasma *plasma = allocate(1, sizeof *plasma);
    *plasma = (struct plasma){.count = 2 * side * side, .nodes = nodes, .threads = threads};
    plasma->electrons = allocate(plasma->count, sizeof *plasma->electrons);
    plasma->field = allocate(nodes * nodes, sizeof *plasma->field);
    plasma->shares = allocate(threads, sizeof *plasma->shares);
    for (unsigned thread = 0; thread < threads; thread++)
        plasma->shares[thread] =
            (struct share){allocate(nodes * nodes, sizeof(double)), allocate(nodes, sizeof(bool))};
    place_electrons(plasma, side);
    advance(plasma, 0);
    solve(plasma);
    if (variant->shuffled) shuffle(plasma);
    return plasma;
}

static void destroy(void *state) {
    struct plasma *plasma = state;
    for (unsigned thread = 0; thread < plasma->threads; thread++) {
        free(plasma->shares[thread].density);
        free(plasma->shares[thread].touched);
    }
    free(plasma->electrons);
    free(plasma->field);
    free(plasma->shares);
    free(plasma);
}

const struct twin twin_plasma = {create, step, measure, destroy};

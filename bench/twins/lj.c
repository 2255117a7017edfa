/* Lennard-Jones atoms in flat C. The atoms are sorted by cell, and have half lists with a skin,
 * which are rebuilt when one has crossed half of it. Each thread adds to forces of its own. */
#include "support.h"
#include "twins/twin.h"

#include <weft/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DENSITY 0.8442
#define TEMPERATURE 1.44
#define CUTOFF 2.5
#define SKIN 0.3
#define DT 0.005

/* An entry of a list is an atom's index, above the number of its periodic image. */
enum { IMAGES = 27, OWN_IMAGE = 13, IMAGE_BITS = 5, IMAGE_MASK = 31 };
enum { BATCH = 128 }; /* pairs */

typedef double vector[3];

/* One thread's atoms. */
struct share {
    size_t begin, end, capacity;
    uint32_t *entries;
    vector *force;
};

struct lj {
    size_t atoms, cells; /* along an edge */
    unsigned threads;
    double edge;
    vector shifts[IMAGES], *at, *velocity, *listed_at;
    uint32_t *cell_start, *cell_of, *list_end;
    struct share *shares;
};

static inline double push_at(double distance2) {
    const double inverse2 = 1 / distance2, inverse6 = inverse2 * inverse2 * inverse2;
    return 48 * inverse6 * (inverse6 - 0.5) * inverse2;
}

static uint32_t cell_at(const struct lj *lj, const vector at) {
    size_t cell = 0;
    for (size_t k = 3; k--;) {
        const size_t place = (size_t)(at[k] * ((double)lj->cells / lj->edge));
        cell = cell * lj->cells + smaller(place, lj->cells - 1);
    }
    return (uint32_t)cell;
}

/* `listed_at` serves as the spare array. */
static void move_to_places(struct lj *lj, vector **values, const uint32_t *places) {
    vector *from = *values, *to = lj->listed_at;
#pragma omp parallel for num_threads(lj->threads) if (lj->threads > 1)
    for (size_t i = 0; i < lj->atoms; i++) memcpy(to[places[i]], from[i], sizeof(vector));
    *values = to;
    lj->listed_at = from;
}

static void sort_atoms(struct lj *lj) {
    const size_t cells = lj->cells * lj->cells * lj->cells;
#pragma omp parallel for num_threads(lj->threads) if (lj->threads > 1)
    for (size_t i = 0; i < lj->atoms; i++) {
        for (size_t k = 0; k < 3; k++) lj->at[i][k] -= lj->edge * floor(lj->at[i][k] / lj->edge);
        lj->cell_of[i] = cell_at(lj, lj->at[i]);
    }
    memset(lj->cell_start, 0, (cells + 1) * sizeof *lj->cell_start);
    for (size_t i = 0; i < lj->atoms; i++) lj->cell_start[lj->cell_of[i]]++;
    for (size_t cell = 0; cell < cells; cell++) lj->cell_start[cell + 1] += lj->cell_start[cell];
    uint32_t *places = lj->cell_of;
    for (size_t i = lj->atoms; i--;) places[i] = --lj->cell_start[lj->cell_of[i]];
    move_to_places(lj, &lj->at, places);
    move_to_places(lj, &lj->velocity, places);
    memcpy(lj->listed_at, lj->at, lj->atoms * sizeof(vector));
}

/* A cell, and the 13 that come after it among those that touch it. */
struct stencil {
    uint32_t cell, atoms;
    struct {
        uint32_t begin, end, image;
    } parts[IMAGES - OWN_IMAGE];
};

static struct stencil stencil_of(const struct lj *lj, uint32_t cell) {
    struct stencil stencil = {.cell = cell};
    const uint32_t cells = (uint32_t)lj->cells;
    const uint32_t own[3] = {cell % cells, cell / cells % cells, cell / cells / cells};
    for (uint32_t part = 0; part < COUNT_OF(stencil.parts); part++) {
        const uint32_t way = OWN_IMAGE + part, steps[3] = {way % 3, way / 3 % 3, way / 9};
        uint32_t other = 0, image = 0;
        for (size_t k = 3; k--;) {
            const uint32_t place = own[k] + cells + steps[k] - 1;
            other = other * cells + place % cells;
            image = image * 3 + place / cells;
        }
        stencil.parts[part].begin = lj->cell_start[other];
        stencil.parts[part].end = lj->cell_start[other + 1];
        stencil.parts[part].image = image;
        stencil.atoms += lj->cell_start[other + 1] - lj->cell_start[other];
    }
    return stencil;
}

static void list_neighbours(const struct lj *lj, struct share *share) {
    struct stencil stencil = {.cell = UINT32_MAX};
    size_t count = 0;
    for (size_t i = share->begin; i < share->end; i++) {
        const uint32_t cell = cell_at(lj, lj->at[i]);
        if (cell != stencil.cell) stencil = stencil_of(lj, cell);
        uint32_t *entries =
            reserve(share->entries, &share->capacity, count + stencil.atoms, sizeof *entries);
        share->entries = entries;
        stencil.parts[0].begin = (uint32_t)i + 1;
        for (size_t part = 0; part < COUNT_OF(stencil.parts); part++) {
            const uint32_t image = stencil.parts[part].image, end = stencil.parts[part].end;
            const double *shift = lj->shifts[image], *at = lj->at[i];
            const double x = at[0] - shift[0], y = at[1] - shift[1], z = at[2] - shift[2];
            for (uint32_t j = stencil.parts[part].begin; j < end; j++) {
                const double dx = lj->at[j][0] - x, dy = lj->at[j][1] - y, dz = lj->at[j][2] - z;
                entries[count] = j << IMAGE_BITS | image;
                count += dx * dx + dy * dy + dz * dz < (CUTOFF + SKIN) * (CUTOFF + SKIN);
            }
        }
        lj->list_end[i] = (uint32_t)count;
    }
}

static inline double separate(const struct lj *lj, const vector at, uint32_t entry, vector offset) {
    const double *other = lj->at[entry >> IMAGE_BITS], *shift = lj->shifts[entry & IMAGE_MASK];
    for (size_t k = 0; k < 3; k++) offset[k] = other[k] + shift[k] - at[k];
    return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

/* The pairs in range are picked out first, so that the loop with the division vectorises. */
static void push_batch(const struct lj *lj, size_t atom, const uint32_t *entries, size_t count,
                       vector *force) {
    vector offsets[BATCH], sum = {0};
    double pushes[BATCH];
    uint32_t others[BATCH];
    size_t close = 0;
    for (size_t n = 0; n < count; n++) {
        others[close] = entries[n] >> IMAGE_BITS;
        const double distance2 = separate(lj, lj->at[atom], entries[n], offsets[close]);
        pushes[close] = distance2;
        close += distance2 < CUTOFF * CUTOFF ? 1 : 0;
    }
    for (size_t n = 0; n < close; n++) pushes[n] = push_at(pushes[n]);
    for (size_t n = 0; n < close; n++)
        for (size_t k = 0; k < 3; k++) {
            force[others[n]][k] += pushes[n] * offsets[n][k];
            sum[k] += pushes[n] * offsets[n][k];
        }
    for (size_t k = 0; k < 3; k++) force[atom][k] -= sum[k];
}

static void find_forces(struct lj *lj, bool stale) {
    if (stale) sort_atoms(lj);
#pragma omp parallel for num_threads(lj->threads) if (lj->threads > 1)
    for (unsigned thread = 0; thread < lj->threads; thread++) {
        struct share *share = &lj->shares[thread];
        if (stale) list_neighbours(lj, share);
        memset(share->force, 0, lj->atoms * sizeof(vector));
        for (size_t i = share->begin, next = 0; i < share->end; i++)
            while (next < lj->list_end[i]) {
                const size_t count = smaller(lj->list_end[i] - next, BATCH);
                push_batch(lj, i, share->entries + next, count, share->force);
                next += count;
            }
    }
}

/* Leaves the whole force with the first share. */
static void total_and_kick(struct lj *lj, double time) {
    vector *force = lj->shares[0].force;
#pragma omp parallel for num_threads(lj->threads) if (lj->threads > 1)
    for (size_t i = 0; i < lj->atoms; i++) {
        for (unsigned thread = 1; thread < lj->threads; thread++)
            for (size_t k = 0; k < 3; k++) force[i][k] += lj->shares[thread].force[i][k];
        for (size_t k = 0; k < 3; k++) lj->velocity[i][k] += force[i][k] * time;
    }
}

static void step(void *state) {
    struct lj *lj = state;
    vector *force = lj->shares[0].force;
    int stale = 0;
#pragma omp parallel for num_threads(lj->threads) if (lj->threads > 1) reduction(| : stale)
    for (size_t i = 0; i < lj->atoms; i++) {
        double moved2 = 0;
        for (size_t k = 0; k < 3; k++) {
            lj->velocity[i][k] += force[i][k] * (DT / 2);
            lj->at[i][k] += lj->velocity[i][k] * DT;
            moved2 += (lj->at[i][k] - lj->listed_at[i][k]) * (lj->at[i][k] - lj->listed_at[i][k]);
        }
        stale |= moved2 > SKIN * SKIN / 4;
    }
    find_forces(lj, stale);
    total_and_kick(lj, DT / 2);
}

static void measure(void *state, double readings[MOST_READINGS]) {
    const struct lj *lj = state;
    double energy = 0, kinetic = 0, virial = 0;
    for (const struct share *share = lj->shares; share < lj->shares + lj->threads; share++)
        for (size_t i = share->begin, next = 0; i < share->end; i++) {
            for (size_t k = 0; k < 3; k++) kinetic += lj->velocity[i][k] * lj->velocity[i][k] / 2;
            for (; next < lj->list_end[i]; next++) {
                vector offset;
                const double distance2 = separate(lj, lj->at[i], share->entries[next], offset);
                if (distance2 >= CUTOFF * CUTOFF) continue;
                const double inverse6 = 1 / (distance2 * distance2 * distance2);
                energy += 4 * inverse6 * (inverse6 - 1);
                virial += push_at(distance2) * distance2;
            }
        }
    readings[0] = energy;
    readings[1] = kinetic;
    readings[2] = virial;
    readings[3] = 2 * kinetic / (3 * (double)(lj->atoms - 1));
    readings[4] = (2 * kinetic + virial) / (3 * lj->edge * lj->edge * lj->edge);
}

static void place_atoms(struct lj *lj, size_t lattice_cells) {
    static const vector basis[4] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    const double spacing = lj->edge / (double)lattice_cells, atoms = (double)lj->atoms;
    double mean[3] = {0}, squares = 0;
    for (size_t i = 0; i < lj->atoms; i++) {
        weft_rng rng = weft_rng_seeded(0, i);
        for (size_t k = 0, cell = i / 4; k < 3; k++, cell /= lattice_cells) {
            lj->at[i][k] = ((double)(cell % lattice_cells) + basis[i % 4][k]) * spacing;
            lj->velocity[i][k] = weft_rng_uniform(&rng) - 0.5;
            mean[k] += lj->velocity[i][k] / atoms;
            squares += lj->velocity[i][k] * lj->velocity[i][k];
        }
    }
    for (size_t k = 0; k < 3; k++) squares -= atoms * mean[k] * mean[k];
    const double scale = sqrt(TEMPERATURE * 3 * (atoms - 1) / squares);
    for (size_t i = 0; i < lj->atoms; i++)
        for (size_t k = 0; k < 3; k++) lj->velocity[i][k] = (lj->velocity[i][k] - mean[k]) * scale;
}

static void *create(size_t lattice_cells, const struct variant *variant, unsigned threads) {
    (void)variant;
    struct lj *lj = allocate(1, sizeof *lj);
    lj->threads = threads;
    lj->atoms = 4 * lattice_cells * lattice_cells * lattice_cells;
    if (lj->atoms > UINT32_MAX / 64) fail("flat lj has 32-bit lists: ask for fewer --units");
    lj->edge = (double)lattice_cells * cbrt(4 / DENSITY);
    lj->cells = (size_t)(lj->edge / (CUTOFF + SKIN));
    for (size_t image = 0; image < IMAGES; image++)
        for (size_t k = 0, digits = image; k < 3; k++, digits /= 3)
            lj->shifts[image][k] = ((double)(digits % 3) - 1) * lj->edge;
    lj->at = allocate(lj->atoms, sizeof(vector));
    lj->velocity = allocate(lj->atoms, sizeof(vector));
    lj->listed_at = allocate(lj->atoms, sizeof(vector));
    lj->cell_start = allocate(lj->cells * lj->cells * lj->cells + 1, sizeof(uint32_t));
    lj->cell_of = allocate(lj->atoms, sizeof(uint32_t));
    lj->list_end = allocate(lj->atoms, sizeof(uint32_t));
    lj->shares = allocate(threads, sizeof *lj->shares);
    for (unsigned thread = 0; thread < threads; thread++)
        lj->shares[thread] = (struct share){.begin = lj->atoms * thread / threads,
                                            .end = lj->atoms * (thread + 1) / threads,
                                            .force = allocate(lj->atoms, sizeof(vector))};
    place_atoms(lj, lattice_cells);
    find_forces(lj, true);
    total_and_kick(lj, 0);
    return lj;
}

static void destroy(void *state) {
    struct lj *lj = state;
    for (unsigned thread = 0; thread < lj->threads; thread++) {
        free(lj->shares[thread].entries);
        free(lj->shares[thread].force);
    }
    void *blocks[] = {lj->at,      lj->velocity, lj->listed_at, lj->cell_start,
                      lj->cell_of, lj->list_end, lj->shares,    lj};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

const struct twin twin_lj = {create, step, measure, destroy};

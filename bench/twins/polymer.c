/* A melt of bead-spring chains in flat C. The beads are sorted by cell, and have a half list with a
 * skin, which is rebuilt when one has crossed half of it. Each thread adds to forces of its own. */
#include "support.h"
#include "twins/twin.h"

#include <weft/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DENSITY 0.8442
#define CUTOFF 1.122462048309373 /* 2^(1/6) */
#define SPRING 30.0
#define LONGEST2 2.25
#define DRAG 0.1
#define SKIN 0.4
#define DT 0.012

enum { LENGTH = 100, SQUEEZE_EVERY = 10, BATCH = 256 };
/* A pair's second end is a bead's index, above the number of its periodic image. */
enum { IMAGES = 27, OWN_IMAGE = 13, IMAGE_BITS = 5, IMAGE_MASK = 31 };

typedef double vector[3];

struct pair {
    uint32_t a, b;
};

/* One thread's beads. */
struct share {
    size_t begin, end, count, room;
    struct pair *pairs;
    vector *force;
};

struct melt {
    size_t beads, cells; /* along an edge */
    unsigned threads;
    uint64_t frame;
    double edge, stiffness, pressure;
    double reach; /* of the list, which shrinks with the box */
    vector shifts[IMAGES], *at, *velocity, *listed_at;
    uint32_t *number, *index_of; /* a bead's place along the chains, and the reverse */
    uint32_t *cell_start, *cell_of;
    struct share *shares;
};

static inline double repulsion(double distance2) {
    const double inverse2 = 1 / distance2, inverse6 = inverse2 * inverse2 * inverse2;
    return 48 * inverse6 * (inverse6 - 0.5) * inverse2;
}

static inline double tension(double distance2) {
    return -SPRING * LONGEST2 / (LONGEST2 - distance2);
}

static inline double dot(const vector a, const vector b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Three numbers of mean 0 and variance 1/12. The example's first bead is unit 1. */
static inline void draw_noise(uint64_t round, uint32_t number, vector noise) {
    weft_rng rng = weft_rng_seeded(round << 32, number + UINT64_C(1));
    const uint64_t bits = weft_rng_next(&rng);
    for (size_t k = 0; k < 3; k++)
        noise[k] = ((double)(bits >> 21 * k & 0x1fffff) + 0.5) * 0x1p-21 - 0.5;
}

static void set_edge(struct melt *melt, double edge) {
    melt->edge = edge;
    for (size_t image = 0; image < IMAGES; image++)
        for (size_t k = 0, digits = image; k < 3; k++, digits /= 3)
            melt->shifts[image][k] = ((double)(digits % 3) - 1) * edge;
}

static uint32_t cell_at(const struct melt *melt, const vector at) {
    size_t cell = 0;
    for (size_t k = 3; k--;) {
        const size_t place = (size_t)(at[k] * ((double)melt->cells / melt->edge));
        cell = cell * melt->cells + smaller(place, melt->cells - 1);
    }
    return (uint32_t)cell;
}

/* `listed_at` serves as the spare array. */
static void move_to_places(struct melt *melt, vector **values, const uint32_t *places) {
    vector *from = *values, *to = melt->listed_at;
#pragma omp parallel for num_threads(melt->threads) if (melt->threads > 1)
    for (size_t i = 0; i < melt->beads; i++) memcpy(to[places[i]], from[i], sizeof(vector));
    *values = to;
    melt->listed_at = from;
}

/* There are never more cells than beads. */
static void sort_beads(struct melt *melt) {
    melt->reach = CUTOFF + SKIN;
    melt->cells = (size_t)fmin(melt->edge / melt->reach, cbrt((double)melt->beads));
    const size_t cells = melt->cells * melt->cells * melt->cells;
#pragma omp parallel for num_threads(melt->threads) if (melt->threads > 1)
    for (size_t i = 0; i < melt->beads; i++) {
        double *at = melt->at[i];
        for (size_t k = 0; k < 3; k++)
            at[k] += at[k] < 0 ? melt->edge : at[k] >= melt->edge ? -melt->edge : 0;
        melt->cell_of[i] = cell_at(melt, at);
    }
    uint32_t *starts = melt->cell_start, *places = melt->cell_of;
    memset(starts, 0, (cells + 1) * sizeof *starts);
    for (size_t i = 0; i < melt->beads; i++) starts[melt->cell_of[i]]++;
    for (size_t cell = 0; cell < cells; cell++) starts[cell + 1] += starts[cell];
    for (size_t i = melt->beads; i--;) places[i] = --starts[melt->cell_of[i]];
    move_to_places(melt, &melt->at, places);
    move_to_places(melt, &melt->velocity, places);
    memcpy(melt->listed_at, melt->at, melt->beads * sizeof(vector));
    for (uint32_t number = 0; number < melt->beads; number++) {
        melt->index_of[number] = places[melt->index_of[number]];
        melt->number[melt->index_of[number]] = number;
    }
}

/* A cell, and the 13 that come after it among those that touch it, as runs of beads. */
struct stencil {
    uint32_t cell, beads, count;
    struct run {
        uint32_t begin, end, image;
    } runs[IMAGES - OWN_IMAGE];
};

static void find_stencil(const struct melt *melt, uint32_t cell, struct stencil *stencil) {
    const uint32_t cells = (uint32_t)melt->cells;
    const uint32_t own[3] = {cell % cells, cell / cells % cells, cell / cells / cells};
    *stencil = (struct stencil){.cell = cell};
    for (uint32_t way = OWN_IMAGE; way < IMAGES; way++) {
        const uint32_t steps[3] = {way % 3, way / 3 % 3, way / 9};
        uint32_t other = 0, image = 0;
        for (size_t k = 3; k--;) {
            const uint32_t place = own[k] + steps[k],
                           wraps = (uint32_t)(place > 0) + (place > cells);
            other = other * cells + place + cells - 1 - wraps * cells;
            image = image * 3 + wraps;
        }
        const struct run run = {melt->cell_start[other], melt->cell_start[other + 1], image};
        struct run *last = stencil->count ? &stencil->runs[stencil->count - 1] : NULL;
        stencil->beads += run.end - run.begin;
        if (last && last->end == run.begin && last->image == image)
            last->end = run.end;
        else
            stencil->runs[stencil->count++] = run;
    }
}

static void list_pairs(const struct melt *melt, struct share *share) {
    struct stencil stencil = {.cell = UINT32_MAX};
    size_t count = 0;
    for (uint32_t a = (uint32_t)share->begin; a < share->end; a++) {
        const uint32_t cell = cell_at(melt, melt->at[a]);
        if (cell != stencil.cell) find_stencil(melt, cell, &stencil);
        struct pair *pairs =
            reserve(share->pairs, &share->room, count + stencil.beads, sizeof *pairs);
        share->pairs = pairs;
        stencil.runs[0].begin = a + 1;
        for (size_t n = 0; n < stencil.count; n++) {
            const struct run run = stencil.runs[n];
            const double *shift = melt->shifts[run.image], *at = melt->at[a];
            const double x = at[0] - shift[0], y = at[1] - shift[1], z = at[2] - shift[2];
            for (uint32_t b = run.begin; b < run.end; b++) {
                const vector offset = {melt->at[b][0] - x, melt->at[b][1] - y, melt->at[b][2] - z};
                pairs[count] = (struct pair){a, b << IMAGE_BITS | run.image};
                count += dot(offset, offset) < (CUTOFF + SKIN) * (CUTOFF + SKIN);
            }
        }
    }
    share->count = count;
}

static inline double separate(const struct melt *melt, struct pair pair, vector offset) {
    const double *other = melt->at[pair.b >> IMAGE_BITS],
                 *shift = melt->shifts[pair.b & IMAGE_MASK];
    for (size_t k = 0; k < 3; k++) offset[k] = other[k] + shift[k] - melt->at[pair.a][k];
    return dot(offset, offset);
}

static inline double separate_linked(const struct melt *melt, size_t a, size_t b, vector offset) {
    for (size_t k = 0; k < 3; k++) {
        offset[k] = melt->at[b][k] - melt->at[a][k];
        if (fabs(offset[k]) > melt->edge / 2) offset[k] -= copysign(melt->edge, offset[k]);
    }
    return dot(offset, offset);
}

static inline void push(vector *force, size_t a, size_t b, double amount, const vector offset) {
    for (size_t k = 0; k < 3; k++) {
        force[a][k] -= amount * offset[k];
        force[b][k] += amount * offset[k];
    }
}

/* The pairs in range are picked out first, so that the loop with the division vectorises. */
static void repel(const struct melt *melt, const struct pair *pairs, size_t count, vector *force) {
    vector offsets[BATCH];
    double amounts[BATCH];
    struct pair close[BATCH];
    size_t found = 0;
    for (size_t n = 0; n < count; n++) {
        close[found] = pairs[n];
        const double distance2 = separate(melt, pairs[n], offsets[found]);
        amounts[found] = distance2;
        found += distance2 < CUTOFF * CUTOFF ? 1 : 0;
    }
    for (size_t n = 0; n < found; n++) amounts[n] = repulsion(amounts[n]);
    for (size_t n = 0; n < found; n++)
        push(force, close[n].a, close[n].b >> IMAGE_BITS, amounts[n], offsets[n]);
}

/* The bond from a bead to the next, and the angle at the bead. */
static inline void pull_and_bend(const struct melt *melt, size_t bead, vector *force) {
    const uint32_t number = melt->number[bead];
    if (number % LENGTH == LENGTH - 1) return;
    const size_t next = melt->index_of[number + 1];
    vector ahead, behind;
    const double ahead2 = separate_linked(melt, bead, next, ahead);
    push(force, bead, next, tension(ahead2), ahead);
    if (melt->stiffness == 0 || number % LENGTH == 0) return;
    const size_t previous = melt->index_of[number - 1];
    const double behind2 = separate_linked(melt, bead, previous, behind);
    const double scale = melt->stiffness / sqrt(ahead2 * behind2), along = dot(ahead, behind);
    for (size_t k = 0; k < 3; k++) {
        const double on_previous = scale * (along / behind2 * behind[k] - ahead[k]);
        const double on_next = scale * (along / ahead2 * ahead[k] - behind[k]);
        force[previous][k] += on_previous;
        force[next][k] += on_next;
        force[bead][k] -= on_previous + on_next;
    }
}

static void find_forces(struct melt *melt, bool stale) {
    if (stale) sort_beads(melt);
#pragma omp parallel for num_threads(melt->threads) if (melt->threads > 1)
    for (unsigned thread = 0; thread < melt->threads; thread++) {
        struct share *share = &melt->shares[thread];
        if (stale) list_pairs(melt, share);
        memset(share->force, 0, melt->beads * sizeof(vector));
        for (size_t n = 0; n < share->count; n += BATCH)
            repel(melt, share->pairs + n, smaller(share->count - n, BATCH), share->force);
        for (size_t i = share->begin; i < share->end; i++) pull_and_bend(melt, i, share->force);
    }
}

/* Adds the heat bath's force, and leaves the whole force with the first share. */
static void total_and_kick(struct melt *melt) {
    vector *force = melt->shares[0].force;
    const double strength = sqrt(24 * DRAG / DT);
#pragma omp parallel for num_threads(melt->threads) if (melt->threads > 1)
    for (size_t i = 0; i < melt->beads; i++) {
        vector noise;
        draw_noise(melt->frame + 1, melt->number[i], noise);
        for (unsigned thread = 1; thread < melt->threads; thread++)
            for (size_t k = 0; k < 3; k++) force[i][k] += melt->shares[thread].force[i][k];
        for (size_t k = 0; k < 3; k++) {
            force[i][k] += strength * noise[k] - DRAG * melt->velocity[i][k];
            melt->velocity[i][k] += force[i][k] * (DT / 2);
        }
    }
}

/* Gives whether the list is stale. */
static bool kick_and_drift(struct melt *melt) {
    vector *force = melt->shares[0].force;
    double most2 = 0;
#pragma omp parallel for num_threads(melt->threads) if (melt->threads > 1) reduction(max : most2)
    for (size_t i = 0; i < melt->beads; i++) {
        vector moved;
        for (size_t k = 0; k < 3; k++) {
            melt->velocity[i][k] += force[i][k] * (DT / 2);
            melt->at[i][k] += melt->velocity[i][k] * DT;
            moved[k] = melt->at[i][k] - melt->listed_at[i][k];
        }
        most2 = dot(moved, moved) > most2 ? dot(moved, moved) : most2;
    }
    return 2 * sqrt(most2) > melt->reach - CUTOFF;
}

static void measure(void *state, double readings[MOST_READINGS]) {
    const struct melt *melt = state;
    double squares = 0, virial = 0, lengths = 0, cosines = 0;
#pragma omp parallel for num_threads(melt->threads) if (melt->threads > 1) \
    reduction(+ : squares, virial, lengths, cosines)
    for (unsigned thread = 0; thread < melt->threads; thread++) {
        const struct share *share = &melt->shares[thread];
        vector ahead, behind;
        for (size_t n = 0; n < share->count; n++) {
            const double distance2 = separate(melt, share->pairs[n], ahead);
            if (distance2 < CUTOFF * CUTOFF) virial += repulsion(distance2) * distance2;
        }
        for (size_t i = share->begin; i < share->end; i++) {
            const uint32_t number = melt->number[i];
            squares += dot(melt->velocity[i], melt->velocity[i]);
            if (number % LENGTH == LENGTH - 1) continue;
            const double ahead2 = separate_linked(melt, i, melt->index_of[number + 1], ahead);
            virial += tension(ahead2) * ahead2;
            lengths += sqrt(ahead2);
            if (melt->stiffness == 0 || number % LENGTH == 0) continue;
            const double behind2 = separate_linked(melt, i, melt->index_of[number - 1], behind);
            cosines -= dot(ahead, behind) / sqrt(ahead2 * behind2);
        }
    }
    const double beads = (double)melt->beads, volume = melt->edge * melt->edge * melt->edge;
    readings[0] = squares / (3 * beads);
    readings[1] = (squares + virial) / (3 * volume);
    readings[2] = beads / volume;
    readings[3] = lengths / (beads / LENGTH * (LENGTH - 1));
    readings[4] = cosines / (beads / LENGTH * (LENGTH - 2));
}

static void squeeze(struct melt *melt) {
    double readings[MOST_READINGS];
    measure(melt, readings);
    const double scale = 1 + SQUEEZE_EVERY * DT * 0.005 * (readings[1] - melt->pressure);
#pragma omp parallel for num_threads(melt->threads) if (melt->threads > 1)
    for (size_t i = 0; i < melt->beads; i++)
        for (size_t k = 0; k < 3; k++) {
            melt->at[i][k] *= scale;
            melt->listed_at[i][k] *= scale;
        }
    melt->reach *= scale;
    set_edge(melt, melt->edge * scale);
}

static void step(void *state) {
    struct melt *melt = state;
    if (melt->pressure != 0 && melt->frame % SQUEEZE_EVERY == 0) squeeze(melt);
    find_forces(melt, kick_and_drift(melt));
    total_and_kick(melt);
    melt->frame++;
}

/* One path winds through a cubic lattice, and is cut into the chains. */
static void place_beads(struct melt *melt) {
    const size_t side = (size_t)ceil(cbrt((double)melt->beads) - 1e-9);
    const double spacing = fmin(melt->edge / (double)side, 1.06);
    for (uint32_t i = 0; i < melt->beads; i++) {
        draw_noise(0, i, melt->velocity[i]);
        for (size_t k = 0, rest = i; k < 3; k++, rest /= side) {
            const size_t site = rest / side % 2 ? side - 1 - rest % side : rest % side;
            melt->at[i][k] = ((double)site + 0.5) * spacing;
            melt->velocity[i][k] *= sqrt(12);
        }
        melt->index_of[i] = i;
    }
}

static void *create(size_t chains, const struct variant *variant, unsigned threads) {
    const size_t beads = chains * LENGTH;
    if (beads > UINT32_MAX >> IMAGE_BITS)
        fail("flat polymer has 32-bit lists: ask for fewer --units");
    struct melt *melt = allocate(1, sizeof *melt);
    *melt = (struct melt){.beads = beads,
                          .threads = threads,
                          .stiffness = variant->stiffness,
                          .pressure = variant->pressure};
    set_edge(melt, cbrt((double)beads / DENSITY));
    melt->at = allocate(beads, sizeof(vector));
    melt->velocity = allocate(beads, sizeof(vector));
    melt->listed_at = allocate(beads, sizeof(vector));
    melt->number = allocate(beads, sizeof(uint32_t));
    melt->index_of = allocate(beads, sizeof(uint32_t));
    melt->cell_start = allocate(beads + 1, sizeof(uint32_t));
    melt->cell_of = allocate(beads, sizeof(uint32_t));
    melt->shares = allocate(threads, sizeof *melt->shares);
    for (unsigned thread = 0; thread < threads; thread++)
        melt->shares[thread] = (struct share){.begin = beads * thread / threads,
                                              .end = beads * (thread + 1) / threads,
                                              .force = allocate(beads, sizeof(vector))};
    place_beads(melt);
    sort_beads(melt);
    for (unsigned thread = 0; thread < threads; thread++) list_pairs(melt, &melt->shares[thread]);
    return melt;
}

static void destroy(void *state) {
    struct melt *melt = state;
    for (unsigned thread = 0; thread < melt->threads; thread++) {
        free(melt->shares[thread].pairs);
        free(melt->shares[thread].force);
    }
    void *blocks[] = {melt->at,      melt->velocity, melt->listed_at,
                      melt->number,  melt->index_of, melt->cell_start,
                      melt->cell_of, melt->shares,   melt};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

const struct twin twin_polymer = {create, step, measure, destroy};

/* Velocity Verlet: a frame is half a kick, a drift, new forces, and the other half of the kick.
 * Each atom adds up its own force over a full neighbour list. That works each pair out twice, but
 * no two threads ever add to one atom, so the sums have one order. */
#include "common/model.h"
#include "lj/lists.h"
#include "lj/setup.h"

#include <math.h>

WEFT_MODULE(Atom, .fields = WEFT_FIELDS(WEFT_FIELD(Atom, at)));
WEFT_MODULE(Motion, .fields = WEFT_FIELDS(WEFT_FIELD(Motion, velocity), WEFT_FIELD(Motion, force)));
WEFT_MODULE(Box, .fields = WEFT_FIELDS(WEFT_FIELD(Box, edge), WEFT_FIELD(Box, cutoff),
                                       WEFT_FIELD(Box, atoms), WEFT_FIELD(Box, rebuild)));

/* Two neighbours at a time, which every 64-bit CPU does in one instruction. The width is fixed, so
 * the order of the sums is too. */
typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_mask __attribute__((vector_size(16)));

typedef struct separation {
    pair dx, dy, dz; /* atom - neighbour */
    pair distance2;
} separation;

static inline pair nearest_image(pair offset, double edge) {
    const double rounder = 0x1.8p52; /* adding it rounds to a whole number */
    return offset - edge * (offset * (1 / edge) + rounder - rounder);
}

/* `wraps` is a constant, so there are two versions of the loop. */
static inline void separate_with(const lists *all, const Box *box, size_t atom, size_t pairs,
                                 bool wraps, separation *restrict out) {
    const uint32_t *list = all->neighbours + atom * all->stride;
    const double *at = all->at[atom];
    for (size_t j = 0; j < pairs; j++) {
        const double *a = all->at[list[2 * j]], *b = all->at[list[2 * j + 1]];
        pair dx = at[0] - (pair){a[0], b[0]}, dy = at[1] - (pair){a[1], b[1]},
             dz = at[2] - (pair){a[2], b[2]};
        if (wraps) {
            dx = nearest_image(dx, box->edge[0]);
            dy = nearest_image(dy, box->edge[1]);
            dz = nearest_image(dz, box->edge[2]);
        }
        out[j] = (separation){dx, dy, dz, dx * dx + dy * dy + dz * dz};
    }
}

/* Gives how many pairs it wrote. A loop of its own is faster than one that goes on to the force:
 * that would be one chain of steps, too long for the CPU to overlap with the next. */
static inline size_t separate(const lists *all, const Box *box, size_t atom, separation *out) {
    const size_t count = all->counts[atom], pairs = (count + 1) / 2;
    bool near_a_face = false;
    for (size_t k = 0; k < 3; k++)
        near_a_face |= fabs(all->at[atom][k]) + box->cutoff >= box->edge[k] / 2;
    if (near_a_face)
        separate_with(all, box, atom, pairs, true, out);
    else
        separate_with(all, box, atom, pairs, false, out);
    if (count % 2) out[pairs - 1].distance2[1] = INFINITY; /* the atom itself made up the pair */
    return pairs;
}

/* 0 beyond the cutoff. */
static inline pair inverse_square(pair distance2, double cutoff) {
    return (pair)((pair_mask)(1 / distance2) & (distance2 < cutoff * cutoff));
}

static void find_forces(weft_chunk *chunk) {
    const lists *all = chunk->context;
    const Box box = *weft_read_resource(chunk, Box);
    Motion *motions = weft_write(chunk, Motion);
    separation *apart = weft_scratch(chunk, all->stride * sizeof *apart);
    for (size_t i = 0; apart && i < chunk->count; i++) {
        const size_t pairs = separate(all, &box, chunk->first + i, apart);
        pair fx = {0}, fy = {0}, fz = {0};
        for (size_t j = 0; j < pairs; j++) {
            const pair inverse2 = inverse_square(apart[j].distance2, box.cutoff);
            const pair inverse4 = inverse2 * inverse2;
            const pair push = inverse4 * inverse4 * (inverse4 * inverse2 - 0.5);
            fx += apart[j].dx * push;
            fy += apart[j].dy * push;
            fz += apart[j].dz * push;
        }
        motions[i].force[0] = 48 * (fx[0] + fx[1]);
        motions[i].force[1] = 48 * (fy[0] + fy[1]);
        motions[i].force[2] = 48 * (fz[0] + fz[1]);
    }
}

static void half_kick(weft_chunk *chunk) {
    Motion *motions = weft_write(chunk, Motion);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++)
            motions[i].velocity[k] += motions[i].force[k] * (chunk->dt / 2);
}

static void drift(weft_chunk *chunk) {
    const Motion *motions = weft_read(chunk, Motion);
    Atom *atoms = weft_write(chunk, Atom);
    double longest = 0;
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++) {
            double step = motions[i].velocity[k] * chunk->dt;
            atoms[i].at[k] += step;
            longest = fabs(step) <= longest ? longest : fabs(step);
        }
    if (!(longest < 1))
        weft_fail(chunk,
                  "an atom jumped more than its own width: atoms overlap, or dt is too long");
}

typedef struct Sums {
    double pair_energy, kinetic_energy, virial;
} Sums;

static void add_sums(void *total, const void *part) {
    Sums *sum = total;
    const Sums *more = part;
    sum->pair_energy += more->pair_energy;
    sum->kinetic_energy += more->kinetic_energy;
    sum->virial += more->virial;
}
WEFT_STATIC_MODULE(Sums, .combine = add_sums);

/* Each atom takes half of each of its pairs. */
static void sum_up(weft_chunk *chunk) {
    const lists *all = chunk->context;
    const Box box = *weft_read_resource(chunk, Box);
    const Motion *motions = weft_read(chunk, Motion);
    separation *apart = weft_scratch(chunk, all->stride * sizeof *apart);
    pair energy = {0}, virial = {0};
    double squares = 0;
    for (size_t i = 0; apart && i < chunk->count; i++) {
        const size_t pairs = separate(all, &box, chunk->first + i, apart);
        for (size_t k = 0; k < 3; k++) squares += motions[i].velocity[k] * motions[i].velocity[k];
        for (size_t j = 0; j < pairs; j++) {
            const pair inverse2 = inverse_square(apart[j].distance2, box.cutoff);
            const pair inverse6 = inverse2 * inverse2 * inverse2;
            energy += 2 * inverse6 * (inverse6 - 1);
            virial += 24 * inverse6 * (inverse6 - 0.5);
        }
    }
    *weft_partial(chunk, Sums) = (Sums){energy[0] + energy[1], squares / 2, virial[0] + virial[1]};
}

weft_status lj_measure(weft_world *world, lj_report *report) {
    Sums sums;
    weft_status status = lists_update(world);
    if (status == WEFT_OK) status = weft_run_group(world, "measure", 0);
    if (status == WEFT_OK) status = take_total(world, WEFT_TYPE(Sums), &sums);
    if (status != WEFT_OK) return status;
    const Box *box = weft_resource(world, Box);
    const double freedoms = fmax(3 * (double)(box->atoms - 1), 1); /* the momentum is fixed */
    const double volume = box->edge[0] * box->edge[1] * box->edge[2];
    *report = (lj_report){.pair_energy = sums.pair_energy,
                          .kinetic_energy = sums.kinetic_energy,
                          .virial = sums.virial,
                          .temperature = 2 * sums.kinetic_energy / freedoms,
                          .pressure = (2 * sums.kinetic_energy + sums.virial) / (3 * volume)};
    return WEFT_OK;
}

static bool add_dynamics(weft_world *world) {
    /* clang-format off */
    static const weft_system_desc before[] = {
        {.name = "first kick", .run = half_kick, .node = WEFT_NODE(WEFT_WRITES(Motion))},
        {.name = "drift", .run = drift, .node = WEFT_NODE(WEFT_READS(Motion), WEFT_WRITES(Atom))},
    };
    lists *all = add_systems(world, before, COUNT_OF(before)) ? lists_add(world) : NULL;
    const weft_system_desc after[] = {
        {.name = "find forces", .run = find_forces, .context = all,
         .node = WEFT_NODE(WEFT_WRITES(Motion), WEFT_READS_RESOURCE(Lists), WEFT_READS_RESOURCE(Box))},
        {.name = "second kick", .run = half_kick, .node = WEFT_NODE(WEFT_WRITES(Motion))},
        {.name = "sum up", .run = sum_up, .group = "measure", .context = all,
         .node = WEFT_NODE(WEFT_READS(Motion), WEFT_READS_RESOURCE(Lists), WEFT_READS_RESOURCE(Box),
                           WEFT_REDUCES(Sums))},
    };
    /* clang-format on */
    return all && add_systems(world, after, COUNT_OF(after)) && lists_update(world) == WEFT_OK &&
           weft_run(world, &after[0]) == WEFT_OK;
}

weft_world *lj_create(const lj_desc *desc) {
    const lj_desc full = lj_with_defaults(desc);
    weft_world *world = weft_world_create(&full.world);
    if (!world || (lj_populate(world, &full) && add_dynamics(world))) return world;
    weft_world_destroy(world);
    return NULL;
}

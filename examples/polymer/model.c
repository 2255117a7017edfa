/* All beads repel each other, bonds are springs of finite length, and angles straighten. Time goes
 * by velocity Verlet, with Langevin's heat bath and Berendsen's control of the pressure. */
#include "polymer.h"

#include <math.h>

#define CUTOFF 1.122462048309373 /* 2^(1/6), where the Lennard-Jones force stops repelling */
#define SPRING 30.0
#define LONGEST2 2.25 /* the squared length at which a bond's force is infinite */
#define DRAG 0.1
#define YIELDING 0.005 /* the box's rate of strain, for an excess pressure of 1 */

enum { SQUEEZE_EVERY = 10 };

typedef struct Velocity {
    double along[3];
} Velocity;

typedef struct Force {
    double along[3];
} Force;

typedef struct Bond {
    weft_unit beads[2];
} Bond;

typedef struct Angle {
    weft_unit beads[3]; /* the middle one first */
} Angle;

typedef struct Bath {
    uint64_t seed;
} Bath;

typedef struct Totals {
    double count, sum, virial;
} Totals;

WEFT_MODULE(Bead, .fields = WEFT_FIELDS(WEFT_FIELD(Bead, at)));
WEFT_MODULE(Melt, .fields = WEFT_FIELDS(WEFT_FIELD(Melt, chains), WEFT_FIELD(Melt, length),
                                        WEFT_FIELD(Melt, stiffness), WEFT_FIELD(Melt, pressure)));
WEFT_STATIC_MODULE(Velocity, .fields = WEFT_FIELDS(WEFT_FIELD(Velocity, along)));
WEFT_STATIC_MODULE(Force, .fields = WEFT_FIELDS(WEFT_FIELD(Force, along)));
WEFT_STATIC_MODULE(Bond, .ends = 2, .cascades = true,
                   .fields = WEFT_FIELDS(WEFT_FIELD_AS(Bond, beads, WEFT_KIND_UNIT)));
WEFT_STATIC_MODULE(Angle, .ends = 3, .cascades = true,
                   .fields = WEFT_FIELDS(WEFT_FIELD_AS(Angle, beads, WEFT_KIND_UNIT)));
WEFT_STATIC_MODULE(Bath, .fields = WEFT_FIELDS(WEFT_FIELD(Bath, seed)));
WEFT_STATIC_MODULE(Totals, .reduction = WEFT_SUM,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Totals, count), WEFT_FIELD(Totals, sum),
                                         WEFT_FIELD(Totals, virial)));
WEFT_STATIC_TAG(Close);

/* These two are forces, over the distance. */
static double repulsion(double distance2) {
    const double inverse2 = 1 / distance2, inverse6 = inverse2 * inverse2 * inverse2;
    return 48 * inverse6 * (inverse6 - 0.5) * inverse2;
}

static double tension(double distance2) {
    return -SPRING * LONGEST2 / (LONGEST2 - distance2);
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Three numbers of mean 0 and variance 1/12, from one draw. */
static void draw_noise(uint64_t seed, uint64_t round, weft_unit bead, double noise[3]) {
    weft_rng rng = weft_rng_seeded(seed + (round << 32), bead);
    const uint64_t bits = weft_rng_next(&rng);
    for (size_t k = 0; k < 3; k++)
        noise[k] = ((double)(bits >> 21 * k & 0x1fffff) + 0.5) * 0x1p-21 - 0.5;
}

static void kick_and_drift(weft_chunk *chunk) {
    Bead *beads = weft_write(chunk, Bead);
    Velocity *velocities = weft_write(chunk, Velocity);
    Force *forces = weft_write(chunk, Force);
    const double dt = chunk->dt;
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++) {
            velocities[i].along[k] += forces[i].along[k] * (dt / 2);
            beads[i].at[k] += velocities[i].along[k] * dt;
            forces[i].along[k] = 0;
        }
}

static void repel(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    double *push = weft_push(chunk, Force);
    for (size_t i = 0; i < chunk->count; i++) push[i] = repulsion(distance2[i]);
}

static void pull(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    double *push = weft_push(chunk, Force);
    bool broken = false;
    for (size_t i = 0; i < chunk->count; i++) push[i] = tension(distance2[i]);
    for (size_t i = 0; i < chunk->count; i++) broken |= distance2[i] >= LONGEST2;
    if (broken) weft_fail(chunk, "a bond broke: dt is too long");
}

static void bend(weft_chunk *chunk) {
    const double stiffness = weft_read_resource(chunk, Melt)->stiffness;
    const double *ax = weft_offset(chunk, 1, 0), *bx = weft_offset(chunk, 2, 0);
    const double *ay = weft_offset(chunk, 1, 1), *by = weft_offset(chunk, 2, 1);
    const double *az = weft_offset(chunk, 1, 2), *bz = weft_offset(chunk, 2, 2);
    const uint32_t *middle = weft_end(chunk, 0), *first = weft_end(chunk, 1),
                   *last = weft_end(chunk, 2);
    Force *forces = weft_add_to_ends(chunk, Force);
    for (size_t i = 0; i < chunk->count; i++) {
        const double a[3] = {ax[i], ay[i], az[i]}, b[3] = {bx[i], by[i], bz[i]};
        const double a2 = dot(a, a), b2 = dot(b, b), along = dot(a, b);
        const double scale = stiffness / sqrt(a2 * b2);
        for (size_t k = 0; k < 3; k++) {
            const double on_first = scale * (along / a2 * a[k] - b[k]);
            const double on_last = scale * (along / b2 * b[k] - a[k]);
            forces[first[i]].along[k] += on_first;
            forces[last[i]].along[k] += on_last;
            forces[middle[i]].along[k] -= on_first + on_last;
        }
    }
}

static void heat_and_kick(weft_chunk *chunk) {
    const uint64_t seed = weft_read_resource(chunk, Bath)->seed;
    Velocity *velocities = weft_write(chunk, Velocity);
    Force *forces = weft_write(chunk, Force);
    const double dt = chunk->dt, strength = sqrt(24 * DRAG / dt);
    for (size_t i = 0; i < chunk->count; i++) {
        double noise[3];
        draw_noise(seed, chunk->frame + 1, chunk->units[i], noise);
        for (size_t k = 0; k < 3; k++) {
            forces[i].along[k] += strength * noise[k] - DRAG * velocities[i].along[k];
            velocities[i].along[k] += forces[i].along[k] * (dt / 2);
        }
    }
}

static void sum_beads(weft_chunk *chunk) {
    const Velocity *velocities = weft_read(chunk, Velocity);
    Totals *totals = weft_partial(chunk, Totals);
    totals->count += (double)chunk->count;
    for (size_t i = 0; i < chunk->count; i++)
        totals->sum += dot(velocities[i].along, velocities[i].along);
}

static void sum_pairs(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    Totals *totals = weft_partial(chunk, Totals);
    for (size_t i = 0; i < chunk->count; i++)
        totals->virial += repulsion(distance2[i]) * distance2[i];
}

static void sum_bonds(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    Totals *totals = weft_partial(chunk, Totals);
    totals->count += (double)chunk->count;
    for (size_t i = 0; i < chunk->count; i++) {
        totals->sum += sqrt(distance2[i]);
        totals->virial += tension(distance2[i]) * distance2[i];
    }
}

/* An angle has no virial, since stretching the box does not change it. */
static void sum_angles(weft_chunk *chunk) {
    const double *ax = weft_offset(chunk, 1, 0), *bx = weft_offset(chunk, 2, 0);
    const double *ay = weft_offset(chunk, 1, 1), *by = weft_offset(chunk, 2, 1);
    const double *az = weft_offset(chunk, 1, 2), *bz = weft_offset(chunk, 2, 2);
    Totals *totals = weft_partial(chunk, Totals);
    totals->count += (double)chunk->count;
    for (size_t i = 0; i < chunk->count; i++) {
        const double a[3] = {ax[i], ay[i], az[i]}, b[3] = {bx[i], by[i], bz[i]};
        totals->sum -= dot(a, b) / sqrt(dot(a, a) * dot(b, b));
    }
}

weft_status polymer_measure(weft_world *world, polymer_report *report) {
    enum { BEADS, PAIRS, BONDS, ANGLES, KINDS };
    /* clang-format off */
    static const weft_system_desc sums[KINDS] = {
        {.name = "sum beads", .run = sum_beads, .node = WEFT_NODE(WEFT_READS(Velocity), WEFT_REDUCES(Totals))},
        {.name = "sum pairs", .run = sum_pairs, .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_REDUCES(Totals))},
        {.name = "sum bonds", .run = sum_bonds, .node = WEFT_NODE(WEFT_LINKS(Bond), WEFT_REDUCES(Totals))},
        {.name = "sum angles", .run = sum_angles, .node = WEFT_NODE(WEFT_LINKS(Angle), WEFT_REDUCES(Totals))},
    };
    /* clang-format on */
    Totals of[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++) {
        const weft_status status = weft_measure(world, &sums[kind], WEFT_TYPE(Totals), &of[kind]);
        if (status != WEFT_OK) return status;
    }
    const double edge = weft_world_space(world).high[0], volume = edge * edge * edge;
    *report = (polymer_report){.temperature = of[BEADS].sum / (3 * of[BEADS].count),
                               .pressure = (of[BEADS].sum + of[PAIRS].virial + of[BONDS].virial) /
                                           (3 * volume),
                               .density = of[BEADS].count / volume,
                               .bond_length = of[BONDS].sum / fmax(of[BONDS].count, 1),
                               .alignment = of[ANGLES].sum / fmax(of[ANGLES].count, 1)};
    return WEFT_OK;
}

static void stretch(weft_chunk *chunk) {
    const double scale = *(const double *)chunk->context;
    Bead *beads = weft_write(chunk, Bead);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++) beads[i].at[k] *= scale;
}

static void squeeze(weft_world *world, void *context) {
    (void)context;
    polymer_report report = {0};
    weft_status status = polymer_measure(world, &report);
    const double excess = report.pressure - weft_resource(world, Melt)->pressure;
    double scale = 1 + SQUEEZE_EVERY * weft_world_dt(world) * YIELDING * excess;
    const weft_system_desc stretching = {
        .name = "stretch", .run = stretch, .context = &scale, .node = WEFT_NODE(WEFT_WRITES(Bead))};
    weft_space space = weft_world_space(world);
    for (size_t k = 0; k < 3; k++) space.high[k] *= scale;
    if (status == WEFT_OK) status = weft_space_set(world, &space);
    if (status == WEFT_OK) status = weft_run(world, &stretching);
    if (status != WEFT_OK) weft_world_fail(world, weft_last_error());
}

/* clang-format off */
static const weft_system_desc systems[] = {
    {.name = "squeeze", .exclusive = squeeze, .every = SQUEEZE_EVERY},
    {.name = "kick and drift", .run = kick_and_drift,
     .node = WEFT_NODE(WEFT_WRITES(Bead), WEFT_WRITES(Velocity), WEFT_WRITES(Force))},
    {.name = "repel", .run = repel, .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_ADDS_TO_ENDS(Force))},
    {.name = "pull", .run = pull, .node = WEFT_NODE(WEFT_LINKS(Bond), WEFT_ADDS_TO_ENDS(Force))},
    {.name = "bend", .run = bend,
     .node = WEFT_NODE(WEFT_LINKS(Angle), WEFT_ADDS_TO_ENDS(Force), WEFT_READS_RESOURCE(Melt))},
    {.name = "heat and kick", .run = heat_and_kick,
     .node = WEFT_NODE(WEFT_WRITES(Velocity), WEFT_WRITES(Force), WEFT_READS_RESOURCE(Bath))},
};
/* clang-format on */

typedef struct start {
    weft_unit first;
    uint64_t seed, side;
    double spacing;
} start;

/* One path winds through a cubic lattice, and is cut into the chains. */
static void place(weft_chunk *chunk) {
    const start *from = chunk->context;
    const Melt melt = *weft_read_resource(chunk, Melt);
    const size_t side = from->side;
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit bead = chunk->units[i];
        double *at = weft_write(chunk, Bead)[i].at,
               *velocity = weft_write(chunk, Velocity)[i].along;
        draw_noise(from->seed, 0, bead, velocity);
        for (size_t k = 0, rest = bead - from->first; k < 3; k++, rest /= side) {
            const size_t site = rest / side % 2 ? side - 1 - rest % side : rest % side;
            at[k] = ((double)site + 0.5) * from->spacing;
            velocity[k] *= sqrt(12);
        }
        const size_t before = (bead - from->first) % melt.length;
        if (before >= 1) weft_cmd_spawn(chunk, WEFT_VALUE(Bond, {{bead - 1, bead}}));
        if (before >= 2 && melt.stiffness != 0)
            weft_cmd_spawn(chunk, WEFT_VALUE(Angle, {{bead - 1, bead - 2, bead}}));
    }
}

static bool add_chains(weft_world *world, size_t beads, double edge) {
    const double side = ceil(weft_pow((double)beads, 1.0 / 3) - 1e-9);
    start from = {weft_spawn_many(world, beads, WEFT_DEFAULT(Bead), WEFT_DEFAULT(Velocity),
                                  WEFT_DEFAULT(Force)),
                  weft_world_seed(world), (size_t)side, fmin(edge / side, 1.06)};
    /* clang-format off */
    const weft_system_desc placing = {.name = "place", .run = place, .context = &from, .spawns = true,
        .node = WEFT_NODE(WEFT_WRITES(Bead), WEFT_WRITES(Velocity), WEFT_READS_RESOURCE(Melt))};
    /* clang-format on */
    return from.first && weft_run(world, &placing) == WEFT_OK;
}

bool polymer_set_up(weft_world *world, const polymer_desc *desc) {
    const Melt melt = desc->melt;
    const double edge = weft_pow((double)(melt.chains * melt.length) / POLYMER_DENSITY, 1.0 / 3);
    const weft_space space = {.position = WEFT_TYPE(Bead),
                              .kind = WEFT_KIND_F64,
                              .dimensions = 3,
                              .high = {edge, edge, edge},
                              .wraps = {true, true, true},
                              .regions = {desc->regions, desc->regions, desc->regions}};
    const weft_pairs_desc pairs = {.pairs = WEFT_TYPE(Close), .range = CUTOFF};
    if (weft_world_set_dt(world, desc->world.dt != 0 ? desc->world.dt : 0.012) != WEFT_OK ||
        weft_space_set(world, &space) != WEFT_OK || weft_pairs_add(world, &pairs) != WEFT_OK ||
        weft_resource_set(world, WEFT_VALUE(Melt, melt)) != WEFT_OK ||
        weft_resource_set(world, WEFT_VALUE(Bath, {weft_world_seed(world)})) != WEFT_OK)
        return false;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
        if (weft_system_add(world, &systems[i]) != WEFT_OK) return false;
    return weft_system_enable(world, "squeeze", melt.pressure != 0) == WEFT_OK &&
           add_chains(world, melt.chains * melt.length, edge);
}

weft_world *polymer_create(const polymer_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || polymer_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}

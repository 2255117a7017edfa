/* Velocity Verlet: a frame is half a kick, a drift, new forces, and the other half of the kick. */
#include "lj.h"

#include <math.h>

WEFT_MODULE(Atom, .fields = WEFT_FIELDS(WEFT_FIELD(Atom, at)));
WEFT_MODULE(AtomVelocity, .fields = WEFT_FIELDS(WEFT_FIELD(AtomVelocity, along)));
WEFT_MODULE(AtomForce, .fields = WEFT_FIELDS(WEFT_FIELD(AtomForce, along)));
WEFT_MODULE(Box, .fields = WEFT_FIELDS(WEFT_FIELD(Box, edge), WEFT_FIELD(Box, cutoff),
                                       WEFT_FIELD(Box, atoms)));
WEFT_STATIC_TAG(Close);

/* The force, over the distance. */
static double push_at(double distance2) {
    const double inverse2 = 1 / distance2, inverse6 = inverse2 * inverse2 * inverse2;
    return 48 * inverse6 * (inverse6 - 0.5) * inverse2;
}

static void kick_and_drift(weft_chunk *chunk) {
    Atom *atoms = weft_write(chunk, Atom);
    AtomVelocity *velocities = weft_write(chunk, AtomVelocity);
    AtomForce *forces = weft_write(chunk, AtomForce);
    const double dt = chunk->dt;
    bool jumped = false;
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++) {
            velocities[i].along[k] += forces[i].along[k] * (dt / 2);
            const double step = velocities[i].along[k] * dt;
            atoms[i].at[k] += step;
            forces[i].along[k] = 0;
            jumped |= !(fabs(step) < 1);
        }
    if (jumped)
        weft_fail(chunk,
                  "an atom jumped more than its own width: atoms overlap, or dt is too long");
}

static void find_forces(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    double *push = weft_push(chunk, AtomForce);
    for (size_t i = 0; i < chunk->count; i++) push[i] = push_at(distance2[i]);
}

static void kick(weft_chunk *chunk) {
    const AtomForce *forces = weft_read(chunk, AtomForce);
    AtomVelocity *velocities = weft_write(chunk, AtomVelocity);
    const double dt = chunk->dt;
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++) velocities[i].along[k] += forces[i].along[k] * (dt / 2);
}

/* clang-format off */
static const weft_system_desc systems[] = {
    {.name = "kick and drift", .run = kick_and_drift,
     .node = WEFT_NODE(WEFT_WRITES(Atom), WEFT_WRITES(AtomVelocity), WEFT_WRITES(AtomForce))},
    {.name = "find forces", .run = find_forces,
     .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_ADDS_TO_ENDS(AtomForce))},
    {.name = "kick", .run = kick, .node = WEFT_NODE(WEFT_READS(AtomForce), WEFT_WRITES(AtomVelocity))},
};
/* clang-format on */

typedef struct Totals {
    double energy, virial;
} Totals;
WEFT_STATIC_MODULE(Totals, .reduction = WEFT_SUM,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Totals, energy), WEFT_FIELD(Totals, virial)));

static void sum_pairs(weft_chunk *chunk) {
    const double *distance2 = weft_distance2(chunk);
    Totals *totals = weft_partial(chunk, Totals);
    for (size_t i = 0; i < chunk->count; i++) {
        const double inverse6 = 1 / (distance2[i] * distance2[i] * distance2[i]);
        totals->energy += 4 * inverse6 * (inverse6 - 1);
        totals->virial += push_at(distance2[i]) * distance2[i];
    }
}

static void sum_atoms(weft_chunk *chunk) {
    const AtomVelocity *velocities = weft_read(chunk, AtomVelocity);
    Totals *totals = weft_partial(chunk, Totals);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++)
            totals->energy += velocities[i].along[k] * velocities[i].along[k] / 2;
}

weft_status lj_measure(weft_world *world, lj_report *report) {
    /* clang-format off */
    static const weft_system_desc over_pairs = {.name = "sum pairs", .run = sum_pairs,
        .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_REDUCES(Totals))};
    static const weft_system_desc over_atoms = {.name = "sum atoms", .run = sum_atoms,
        .node = WEFT_NODE(WEFT_READS(AtomVelocity), WEFT_REDUCES(Totals))};
    /* clang-format on */
    Totals pairs, atoms;
    weft_status status = weft_measure(world, &over_pairs, WEFT_TYPE(Totals), &pairs);
    if (status == WEFT_OK) status = weft_measure(world, &over_atoms, WEFT_TYPE(Totals), &atoms);
    if (status != WEFT_OK) return status;
    const Box *box = weft_resource(world, Box);
    const double freedoms = fmax(3 * (double)(box->atoms - 1), 1); /* the momentum is fixed */
    const double volume = box->edge[0] * box->edge[1] * box->edge[2];
    *report = (lj_report){.pair_energy = pairs.energy,
                          .kinetic_energy = atoms.energy,
                          .virial = pairs.virial,
                          .temperature = 2 * atoms.energy / freedoms,
                          .pressure = (2 * atoms.energy + pairs.virial) / (3 * volume)};
    return WEFT_OK;
}

lj_desc lj_with_defaults(const lj_desc *desc) {
    lj_desc full = *desc;
    if (full.world.dt == 0) full.world.dt = 0.005;
    if (full.cells == 0) full.cells = 20;
    if (full.density == 0) full.density = 0.8442;
    if (full.temperature == 0) full.temperature = 1.44;
    if (full.cutoff == 0) full.cutoff = 2.5;
    return full;
}

Box lj_box(const lj_desc *desc) {
    const lj_desc full = lj_with_defaults(desc);
    Box box = {.cutoff = full.cutoff};
    box.atoms = full.positions ? full.count : 4 * full.cells * full.cells * full.cells;
    const double lattice_edge = (double)full.cells * weft_pow(4 / full.density, 1.0 / 3);
    for (size_t k = 0; k < 3; k++) box.edge[k] = full.positions ? full.box[k] : lattice_edge;
    return box;
}

typedef struct start {
    lj_desc desc;
    Box box;
    weft_unit first;
    uint64_t seed;
    double drift[3], scale; /* of the velocities */
} start;

typedef struct Moments {
    double sum[3], squares;
} Moments;
WEFT_STATIC_MODULE(Moments, .reduction = WEFT_SUM,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Moments, sum), WEFT_FIELD(Moments, squares)));

static void place(weft_chunk *chunk) {
    static const double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    const start *from = chunk->context;
    const size_t cells = from->desc.cells;
    const double spacing = from->box.edge[0] / (double)cells, *given = from->desc.positions;
    Atom *atoms = weft_write(chunk, Atom);
    AtomVelocity *velocities = weft_write(chunk, AtomVelocity);
    Moments *moments = weft_partial(chunk, Moments);
    for (size_t i = 0; i < chunk->count; i++) {
        const size_t index = chunk->units[i] - from->first;
        weft_rng rng = weft_rng_seeded(from->seed, index);
        for (size_t k = 0, cell = index / 4; k < 3; k++, cell /= cells) {
            const double site = ((double)(cell % cells) + basis[index % 4][k]) * spacing;
            const double velocity = from->desc.at_rest ? 0 : weft_rng_uniform(&rng) - 0.5;
            atoms[i].at[k] = given ? given[3 * index + k] : site;
            velocities[i].along[k] = velocity;
            moments->sum[k] += velocity;
            moments->squares += velocity * velocity;
        }
    }
}

static void heat(weft_chunk *chunk) {
    const start *from = chunk->context;
    AtomVelocity *velocities = weft_write(chunk, AtomVelocity);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++)
            velocities[i].along[k] = (velocities[i].along[k] - from->drift[k]) * from->scale;
}

/* The velocities are random, with no momentum in all, and exactly the temperature. */
static bool add_atoms(weft_world *world, start *from) {
    /* clang-format off */
    const weft_system_desc placing = {.name = "place", .run = place, .context = from,
        .node = WEFT_NODE(WEFT_WRITES(Atom), WEFT_WRITES(AtomVelocity), WEFT_REDUCES(Moments))};
    const weft_system_desc heating = {.name = "heat", .run = heat, .context = from,
        .node = WEFT_NODE(WEFT_WRITES(AtomVelocity))};
    /* clang-format on */
    const double count = (double)from->box.atoms;
    Moments moments;
    from->first = weft_spawn_many(world, from->box.atoms, WEFT_DEFAULT(Atom),
                                  WEFT_DEFAULT(AtomVelocity), WEFT_DEFAULT(AtomForce));
    if (!from->first || weft_measure(world, &placing, WEFT_TYPE(Moments), &moments) != WEFT_OK)
        return false;
    for (size_t k = 0; k < 3; k++) {
        from->drift[k] = moments.sum[k] / count;
        moments.squares -= moments.sum[k] * from->drift[k];
    }
    if (moments.squares > 0)
        from->scale = sqrt(from->desc.temperature * 3 * (count - 1) / moments.squares);
    return weft_run(world, &heating) == WEFT_OK;
}

bool lj_set_up(weft_world *world, const lj_desc *desc) {
    start from = {lj_with_defaults(desc), lj_box(desc), .seed = weft_world_seed(world)};
    const weft_space space = {.position = WEFT_TYPE(Atom),
                              .kind = WEFT_KIND_F64,
                              .dimensions = 3,
                              .high = {from.box.edge[0], from.box.edge[1], from.box.edge[2]},
                              .wraps = {true, true, true},
                              .regions = {desc->regions, desc->regions, desc->regions}};
    const weft_pairs_desc pairs = {.pairs = WEFT_TYPE(Close), .range = from.box.cutoff};
    if (weft_world_set_dt(world, from.desc.world.dt) != WEFT_OK ||
        weft_space_set(world, &space) != WEFT_OK || weft_pairs_add(world, &pairs) != WEFT_OK ||
        weft_resource_set(world, WEFT_VALUE(Box, from.box)) != WEFT_OK)
        return false;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
        if (weft_system_add(world, &systems[i]) != WEFT_OK) return false;
    /* The first kick needs forces. */
    return add_atoms(world, &from) && weft_run(world, &systems[1]) == WEFT_OK;
}

weft_world *lj_create(const lj_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || lj_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}

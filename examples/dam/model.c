/* Weakly compressible water, with Wendland's weight and Monaghan's artificial viscosity. A frame
 * sums each drop's density, turns that into pressure, pushes the drops apart and moves them. The
 * fastest drop and the hardest push then choose the next step. The walls are springs. */
#include "dam.h"

#include <math.h>

#define SOUND 14.0 /* ten times the speed of a fall from the top */
#define VISCOSITY 0.1
#define SUPPORT 2.6 /* the range, in spacings */

typedef struct Weight {
    double sum; /* of the neighbours' */
} Weight;

typedef struct Acceleration {
    double along[2];
} Acceleration;

typedef struct Peaks {
    double speed2, acceleration2;
} Peaks;

WEFT_MODULE(Drop, .fields = WEFT_FIELDS(WEFT_FIELD(Drop, at)));
WEFT_MODULE(Flow, .fields = WEFT_FIELDS(WEFT_FIELD(Flow, velocity), WEFT_FIELD(Flow, pressure)));
WEFT_MODULE(Tank, .fields = WEFT_FIELDS(WEFT_FIELD(Tank, drops), WEFT_FIELD(Tank, length),
                                        WEFT_FIELD(Tank, spacing), WEFT_FIELD(Tank, range),
                                        WEFT_FIELD(Tank, mass)));
WEFT_STATIC_MODULE(Weight, .fields = WEFT_FIELDS(WEFT_FIELD(Weight, sum)));
WEFT_STATIC_MODULE(Acceleration, .fields = WEFT_FIELDS(WEFT_FIELD(Acceleration, along)));
WEFT_STATIC_MODULE(Peaks, .reduction = WEFT_MAX,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Peaks, speed2),
                                         WEFT_FIELD(Peaks, acceleration2)));
WEFT_STATIC_TAG(Close);

/* Unlike fmax, it is no call. */
static double larger(double a, double b) {
    return a > b ? a : b;
}

/* `gap` is 1 - distance / range. */
static double weight_at(double gap) {
    return gap * gap * gap * gap * (5 - 4 * gap);
}

static void sum_weights(weft_chunk *chunk) {
    const double inverse = 1 / weft_read_resource(chunk, Tank)->range;
    const double *distance = weft_distance(chunk);
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    Weight *weights = weft_add_to_ends(chunk, Weight);
    for (size_t i = 0; i < chunk->count; i++) {
        const double weight = weight_at(1 - distance[i] * inverse);
        weights[a[i]].sum += weight;
        weights[b[i]].sum += weight;
    }
}

/* It also starts each acceleration, with gravity and the walls. */
static void find_pressure(weft_chunk *chunk) {
    const Tank tank = *weft_read_resource(chunk, Tank);
    const double margin = tank.spacing / 2, wall = SOUND * SOUND / (8 * margin * margin);
    const Drop *drops = weft_read(chunk, Drop);
    Weight *weights = weft_write(chunk, Weight);
    Flow *flows = weft_write(chunk, Flow);
    Acceleration *accelerations = weft_write(chunk, Acceleration);
    for (size_t i = 0; i < chunk->count; i++) {
        const double density = tank.mass * (1 + weights[i].sum), x = drops[i].at[0],
                     y = drops[i].at[1];
        weights[i].sum = 0;
        flows[i].pressure = SOUND * SOUND * larger(density - 1, 0) / (density * density);
        accelerations[i].along[0] =
            wall * (larger(margin - x, 0) - larger(x + margin - tank.length, 0));
        accelerations[i].along[1] = wall * larger(margin - y, 0) - 1;
    }
}

static void push_apart(weft_chunk *chunk) {
    const Tank tank = *weft_read_resource(chunk, Tank);
    const double inverse = 1 / tank.range, slope = 20 * tank.mass / (tank.range * tank.range);
    const double drag = VISCOSITY * SOUND * tank.range / 2,
                 softening = tank.range * tank.range / 400;
    const double *dx = weft_offset(chunk, 1, 0), *dy = weft_offset(chunk, 1, 1);
    const double *distance = weft_distance(chunk), *distance2 = weft_distance2(chunk);
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const Flow *flows = weft_read_ends(chunk, Flow);
    double *push = weft_push(chunk, Acceleration);
    for (size_t i = 0; i < chunk->count; i++) {
        const Flow *first = &flows[a[i]], *second = &flows[b[i]];
        const double closing = (first->velocity[0] - second->velocity[0]) * dx[i] +
                               (first->velocity[1] - second->velocity[1]) * dy[i];
        const double viscous = drag * (closing + fabs(closing)) / 2 / (distance2[i] + softening);
        const double gap = 1 - distance[i] * inverse;
        push[i] = (first->pressure + second->pressure + viscous) * slope * gap * gap * gap;
    }
}

static void move(weft_chunk *chunk) {
    const Acceleration *accelerations = weft_read(chunk, Acceleration);
    Drop *drops = weft_write(chunk, Drop);
    Flow *flows = weft_write(chunk, Flow);
    const double dt = chunk->dt;
    Peaks peaks = {0};
    for (size_t i = 0; i < chunk->count; i++) {
        const double *a = accelerations[i].along;
        double *v = flows[i].velocity;
        for (size_t k = 0; k < 2; k++) {
            v[k] += a[k] * dt;
            drops[i].at[k] += v[k] * dt;
        }
        peaks.speed2 = larger(v[0] * v[0] + v[1] * v[1], peaks.speed2);
        peaks.acceleration2 = larger(a[0] * a[0] + a[1] * a[1], peaks.acceleration2);
    }
    *weft_partial(chunk, Peaks) = peaks;
}

static double safe_step(double range, Peaks peaks) {
    return fmin(0.2 * range / (SOUND + sqrt(peaks.speed2)),
                0.2 * sqrt(range / sqrt(peaks.acceleration2)));
}

static void choose_step(weft_world *world, void *context) {
    (void)context;
    const double dt = safe_step(weft_resource(world, Tank)->range, *weft_resource(world, Peaks));
    if (weft_world_set_dt(world, dt) != WEFT_OK) weft_world_fail(world, weft_last_error());
}

/* clang-format off */
static const weft_system_desc systems[] = {
    {.name = "sum weights", .run = sum_weights,
     .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_ADDS_TO_ENDS(Weight), WEFT_READS_RESOURCE(Tank))},
    {.name = "find pressure", .run = find_pressure,
     .node = WEFT_NODE(WEFT_READS(Drop), WEFT_WRITES(Weight), WEFT_WRITES(Flow),
                       WEFT_WRITES(Acceleration), WEFT_READS_RESOURCE(Tank))},
    {.name = "push apart", .run = push_apart,
     .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_READS_ENDS(Flow), WEFT_ADDS_TO_ENDS(Acceleration),
                       WEFT_READS_RESOURCE(Tank))},
    {.name = "move", .run = move,
     .node = WEFT_NODE(WEFT_READS(Acceleration), WEFT_WRITES(Drop), WEFT_WRITES(Flow),
                       WEFT_REDUCES(Peaks))},
    {.name = "choose step", .exclusive = choose_step},
};
/* clang-format on */

typedef dam_report Survey;

static void add_surveys(void *total, const void *part) {
    Survey *sum = total;
    const Survey *more = part;
    sum->front = larger(sum->front, more->front);
    sum->height += more->height;
    sum->kinetic_energy += more->kinetic_energy;
    sum->pressure += more->pressure;
}
WEFT_STATIC_MODULE(Survey, .combine = add_surveys);

static void survey(weft_chunk *chunk) {
    const double each = 1 / (double)weft_read_resource(chunk, Tank)->drops;
    const Drop *drops = weft_read(chunk, Drop);
    const Flow *flows = weft_read(chunk, Flow);
    Survey *sum = weft_partial(chunk, Survey);
    for (size_t i = 0; i < chunk->count; i++) {
        const double *v = flows[i].velocity;
        sum->front = larger(sum->front, drops[i].at[0]);
        sum->height += drops[i].at[1] * each;
        sum->kinetic_energy += (v[0] * v[0] + v[1] * v[1]) / 2 * each;
        sum->pressure += flows[i].pressure * each;
    }
}

weft_status dam_measure(weft_world *world, dam_report *report) {
    /* clang-format off */
    static const weft_system_desc over_drops = {.name = "survey", .run = survey,
        .node = WEFT_NODE(WEFT_READS(Drop), WEFT_READS(Flow), WEFT_READS_RESOURCE(Tank),
                          WEFT_REDUCES(Survey))};
    /* clang-format on */
    const weft_status status = weft_measure(world, &over_drops, WEFT_TYPE(Survey), report);
    report->dt = weft_world_dt(world);
    return status;
}

static double lattice_mass(void) {
    double sum = 0;
    for (int x = -2; x <= 2; x++)
        for (int y = -2; y <= 2; y++)
            sum += weight_at(larger(1 - sqrt(x * x + y * y) / SUPPORT, 0));
    return 1 / sum;
}

typedef struct start {
    weft_unit first;
    uint64_t seed, across;
    double surge;
} start;

/* A square lattice, a little disturbed. */
static void place(weft_chunk *chunk) {
    const start *from = chunk->context;
    const double spacing = weft_read_resource(chunk, Tank)->spacing;
    Drop *drops = weft_write(chunk, Drop);
    Flow *flows = weft_write(chunk, Flow);
    for (size_t i = 0; i < chunk->count; i++) {
        const size_t index = chunk->units[i] - from->first;
        const size_t site[2] = {index % from->across, index / from->across};
        weft_rng rng = weft_rng_seeded(from->seed, index);
        double *at = drops[i].at;
        for (size_t k = 0; k < 2; k++)
            at[k] = ((double)site[k] + 0.5 + 0.002 * weft_rng_uniform(&rng)) * spacing;
        flows[i] = (Flow){.velocity = {from->surge * at[0], -from->surge * at[1]}};
    }
}

static bool add_drops(weft_world *world, const dam_desc *desc, size_t across) {
    start from = {weft_spawn_many(world, desc->drops, WEFT_DEFAULT(Drop), WEFT_DEFAULT(Flow),
                                  WEFT_DEFAULT(Weight), WEFT_DEFAULT(Acceleration)),
                  weft_world_seed(world), across, desc->surge};
    /* clang-format off */
    const weft_system_desc placing = {.name = "place", .run = place, .context = &from,
        .node = WEFT_NODE(WEFT_WRITES(Drop), WEFT_WRITES(Flow), WEFT_READS_RESOURCE(Tank))};
    /* clang-format on */
    return from.first && weft_run(world, &placing) == WEFT_OK;
}

bool dam_set_up(weft_world *world, const dam_desc *desc) {
    const double across = larger(round(sqrt((double)desc->drops * DAM_WIDTH)), 1);
    const double spacing = DAM_WIDTH / across, length = desc->tank != 0 ? desc->tank : 2;
    const Tank tank = {desc->drops, length, spacing, SUPPORT * spacing, lattice_mass()};
    const weft_space space = {.position = WEFT_TYPE(Drop),
                              .kind = WEFT_KIND_F64,
                              .dimensions = 2,
                              .high = {length, 1},
                              .regions = {desc->regions, desc->regions}};
    const weft_pairs_desc pairs = {.pairs = WEFT_TYPE(Close), .range = tank.range};
    if (weft_space_set(world, &space) != WEFT_OK || weft_pairs_add(world, &pairs) != WEFT_OK ||
        weft_resource_set(world, WEFT_VALUE(Tank, tank)) != WEFT_OK ||
        weft_world_set_dt(world, safe_step(tank.range, (Peaks){.acceleration2 = 1})) != WEFT_OK)
        return false;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
        if (weft_system_add(world, &systems[i]) != WEFT_OK) return false;
    return add_drops(world, desc, (size_t)across);
}

weft_world *dam_create(const dam_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || dam_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}

/* Cundall and Strack's contact: a damped spring along the line of centres, and a second spring
 * across it, which slips at Coulomb's limit. That one's stretch is the history of the pair. */
#include "grains.h"

#include <math.h>

#define LARGEST 10.0 /* radius */
#define LANE 19.4    /* an inlet's height: under two radii, so the grains come pressed together */
#define FEED 0.03    /* the feeder's speed */
#define SHEAR (2.0 / 7) /* the second spring's stiffness */

typedef struct Load {
    double force[2], torque;
} Load;

typedef struct Contact {
    double slip;
} Contact;
typedef Contact FloorContact;

typedef struct Inlet {
    double y, edge; /* the lane's bottom, and the x at which its grains end */
    weft_rng rng;
} Inlet;

WEFT_MODULE(Grain, .fields = WEFT_FIELDS(WEFT_FIELD(Grain, at)));
WEFT_MODULE(Size, .fields = WEFT_FIELDS(WEFT_FIELD(Size, radius)));
WEFT_MODULE(Movement,
            .fields = WEFT_FIELDS(WEFT_FIELD(Movement, velocity), WEFT_FIELD(Movement, spin)));
WEFT_MODULE(Chute, .fields = WEFT_FIELDS(WEFT_FIELD(Chute, length), WEFT_FIELD(Chute, height),
                                         WEFT_FIELD(Chute, gravity)));
WEFT_STATIC_MODULE(Load, .fields = WEFT_FIELDS(WEFT_FIELD(Load, force), WEFT_FIELD(Load, torque)));
WEFT_STATIC_MODULE(Contact, .fields = WEFT_FIELDS(WEFT_FIELD(Contact, slip)));
WEFT_STATIC_MODULE(FloorContact, .fields = WEFT_FIELDS(WEFT_FIELD(FloorContact, slip)));
WEFT_STATIC_MODULE(Inlet, .fields = WEFT_FIELDS(WEFT_FIELD(Inlet, y), WEFT_FIELD(Inlet, edge),
                                                WEFT_FIELD_AS(Inlet, rng, WEFT_KIND_U32)));

typedef struct reaction {
    double normal, tangent;
} reaction;

/* `parting` is a speed, and `slid` how far the surfaces slid in this frame. */
static reaction touch(double overlap, double parting, double slid, double mass, Contact *contact) {
    const double normal = overlap - 2 * GRAINS_DAMPING * sqrt(mass) * parting;
    const double limit = GRAINS_FRICTION / SHEAR * (normal > 0 ? normal : 0);
    const double wanted = contact->slip + slid, capped = wanted < limit ? wanted : limit;
    contact->slip = capped > -limit ? capped : -limit;
    return (reaction){normal, -SHEAR * contact->slip};
}

static void collide(weft_chunk *chunk) {
    const double *dx = weft_offset(chunk, 1, 0), *dy = weft_offset(chunk, 1, 1);
    const double *distances = weft_distance(chunk), dt = chunk->dt;
    const uint32_t *first = weft_end(chunk, 0), *second = weft_end(chunk, 1);
    const Size *sizes = weft_read_ends(chunk, Size);
    const Movement *movements = weft_read_ends(chunk, Movement);
    Load *loads = weft_add_to_ends(chunk, Load);
    Contact *contacts = weft_write(chunk, Contact);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint32_t a = first[i], b = second[i];
        const double radius_a = sizes[a].radius, radius_b = sizes[b].radius;
        const double distance = distances[i], inverse = 1 / distance;
        const double nx = dx[i] * inverse, ny = dy[i] * inverse;
        const double overlap = radius_a + radius_b - distance;
        const double arm_a = radius_a - overlap / 2, arm_b = radius_b - overlap / 2;
        const double mass_a = radius_a * radius_a, mass_b = radius_b * radius_b;
        const double vx = movements[b].velocity[0] - movements[a].velocity[0];
        const double vy = movements[b].velocity[1] - movements[a].velocity[1];
        const double sliding =
            vy * nx - vx * ny - movements[a].spin * arm_a - movements[b].spin * arm_b;
        const reaction on_b = touch(overlap, vx * nx + vy * ny, sliding * dt,
                                    mass_a * mass_b / (mass_a + mass_b), &contacts[i]);
        const double fx = on_b.normal * nx - on_b.tangent * ny;
        const double fy = on_b.normal * ny + on_b.tangent * nx;
        loads[a].force[0] -= fx;
        loads[a].force[1] -= fy;
        loads[a].torque -= on_b.tangent * arm_a;
        loads[b].force[0] += fx;
        loads[b].force[1] += fy;
        loads[b].torque -= on_b.tangent * arm_b;
    }
}

/* The feeder holds the grains that are left of 0. Those past the end of the floor are gone. */
static void move(weft_chunk *chunk) {
    const Chute chute = *weft_read_resource(chunk, Chute);
    const Size *sizes = weft_read(chunk, Size);
    const Load *loads = weft_read(chunk, Load);
    Grain *grains = weft_write(chunk, Grain);
    Movement *movements = weft_write(chunk, Movement);
    const double dt = chunk->dt;
    for (size_t i = 0; i < chunk->count; i++) {
        const double inverse = 1 / (sizes[i].radius * sizes[i].radius);
        Movement *movement = &movements[i];
        movement->velocity[0] += loads[i].force[0] * inverse * dt;
        movement->velocity[1] += (loads[i].force[1] * inverse - chute.gravity) * dt;
        movement->spin += 2 * loads[i].torque * inverse * inverse * dt;
        if (grains[i].at[0] < 0) *movement = (Movement){.velocity = {FEED, 0}};
        for (size_t k = 0; k < 2; k++) grains[i].at[k] += movement->velocity[k] * dt;
        if (grains[i].at[0] > chute.length) weft_cmd_destroy(chunk, chunk->units[i]);
    }
}

/* It starts each load afresh. */
static void touch_floor(weft_chunk *chunk) {
    const Grain *grains = weft_read(chunk, Grain);
    const Size *sizes = weft_read(chunk, Size);
    const Movement *movements = weft_read(chunk, Movement);
    FloorContact *contacts = weft_write(chunk, FloorContact);
    Load *loads = weft_write(chunk, Load);
    for (size_t i = 0; i < chunk->count; i++) {
        const double arm = grains[i].at[1], radius = sizes[i].radius, *v = movements[i].velocity;
        const double slid = (-v[0] - movements[i].spin * arm) * chunk->dt;
        reaction floor = {0};
        if (arm < radius)
            floor = touch(radius - arm, v[1], slid, radius * radius, &contacts[i]);
        else
            contacts[i].slip = 0;
        loads[i] = (Load){{-floor.tangent, floor.normal}, -floor.tangent * arm};
    }
}

/* Whenever its lane has room, an inlet adds a stack of 1 to 10 equal grains, as high as the lane.
 */
static void feed(weft_chunk *chunk) {
    Inlet *inlets = weft_write(chunk, Inlet);
    for (Inlet *inlet = inlets; inlet < inlets + chunk->count; inlet++) {
        inlet->edge += FEED * chunk->dt;
        while (inlet->edge > -LANE) {
            const uint64_t count = 1 + weft_rng_below(&inlet->rng, 10);
            const double pitch = LANE / (double)count;
            for (uint64_t n = 0; n < count; n++) {
                const double x =
                    inlet->edge - pitch * (0.49 + 0.02 * weft_rng_uniform(&inlet->rng));
                const Grain grain = {{x, inlet->y + pitch * ((double)n + 0.5)}};
                weft_cmd_spawn(chunk, WEFT_VALUE(Grain, grain),
                               WEFT_VALUE(Size, {LARGEST / (double)count}),
                               WEFT_VALUE(Movement, {.velocity = {FEED, 0}}), WEFT_DEFAULT(Load),
                               WEFT_DEFAULT(FloorContact));
            }
            inlet->edge -= pitch;
        }
    }
}

/* clang-format off */
static const weft_system_desc systems[] = {
    {.name = "feed", .run = feed, .spawns = true, .node = WEFT_NODE(WEFT_WRITES(Inlet))},
    {.name = "move", .run = move,
     .node = WEFT_NODE(WEFT_READS(Size), WEFT_READS(Load), WEFT_WRITES(Grain),
                       WEFT_WRITES(Movement), WEFT_READS_RESOURCE(Chute))},
    {.name = "touch floor", .run = touch_floor,
     .node = WEFT_NODE(WEFT_READS(Grain), WEFT_READS(Size), WEFT_READS(Movement),
                       WEFT_WRITES(FloorContact), WEFT_WRITES(Load))},
    {.name = "collide", .run = collide, .phase = 1, /* after the births and deaths */
     .node = WEFT_NODE(WEFT_PAIRS(Contact), WEFT_READS_ENDS(Size), WEFT_READS_ENDS(Movement),
                       WEFT_ADDS_TO_ENDS(Load))},
};
/* clang-format on */

typedef grains_report Totals;
WEFT_STATIC_MODULE(Totals, .reduction = WEFT_SUM,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Totals, grains), WEFT_FIELD(Totals, mass),
                                         WEFT_FIELD(Totals, momentum),
                                         WEFT_FIELD(Totals, kinetic_energy),
                                         WEFT_FIELD(Totals, contacts)));

static void sum_grains(weft_chunk *chunk) {
    const Size *sizes = weft_read(chunk, Size);
    const Movement *movements = weft_read(chunk, Movement);
    Totals *totals = weft_partial(chunk, Totals);
    for (size_t i = 0; i < chunk->count; i++) {
        const double mass = sizes[i].radius * sizes[i].radius;
        const double *v = movements[i].velocity, spin = movements[i].spin;
        totals->grains++;
        totals->mass += mass;
        totals->momentum += mass * v[0];
        totals->kinetic_energy += mass * (v[0] * v[0] + v[1] * v[1] + mass / 2 * spin * spin) / 2;
    }
}

static void count_contacts(weft_chunk *chunk) {
    weft_partial(chunk, Totals)->contacts += (double)chunk->count;
}

weft_status grains_measure(weft_world *world, grains_report *report) {
    /* clang-format off */
    static const weft_system_desc over_grains = {.name = "sum grains", .run = sum_grains,
        .node = WEFT_NODE(WEFT_READS(Size), WEFT_READS(Movement), WEFT_REDUCES(Totals))};
    static const weft_system_desc over_pairs = {.name = "count contacts", .run = count_contacts,
        .node = WEFT_NODE(WEFT_PAIRS(Contact), WEFT_REDUCES(Totals))};
    /* clang-format on */
    Totals pairs = {0};
    weft_status status = weft_measure(world, &over_grains, WEFT_TYPE(Totals), report);
    if (status == WEFT_OK) status = weft_measure(world, &over_pairs, WEFT_TYPE(Totals), &pairs);
    report->contacts = pairs.contacts;
    return status;
}

weft_unit grains_add(weft_world *world, Grain grain, Size size, Movement movement) {
    return weft_spawn(world, WEFT_VALUE(Grain, grain), WEFT_VALUE(Size, size),
                      WEFT_VALUE(Movement, movement), WEFT_DEFAULT(Load),
                      WEFT_DEFAULT(FloorContact));
}

/* The inlets start with the whole chute to fill. A grain takes up an area of about 20. */
bool grains_set_up(weft_world *world, const grains_desc *desc) {
    const double area = 20 * (double)desc->grains, lanes = fmax(ceil(sqrt(area / 2.5) / LANE), 1);
    const double height = lanes * LANE;
    const Chute chute = {fmax(area / height - LANE, LANE), height, 0.02 / height};
    const weft_space space = {.position = WEFT_TYPE(Grain),
                              .kind = WEFT_KIND_F64,
                              .dimensions = 2,
                              .low = {-2 * LANE, 0},
                              .high = {chute.length, height},
                              .regions = {desc->regions, desc->regions}};
    const weft_pairs_desc pairs = {.pairs = WEFT_TYPE(Contact), .radius = WEFT_TYPE(Size)};
    if (weft_world_set_dt(world, desc->world.dt != 0 ? desc->world.dt : 0.15) != WEFT_OK ||
        weft_space_set(world, &space) != WEFT_OK || weft_pairs_add(world, &pairs) != WEFT_OK ||
        weft_resource_set(world, WEFT_VALUE(Chute, chute)) != WEFT_OK)
        return false;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
        if (weft_system_add(world, &systems[i]) != WEFT_OK) return false;
    for (size_t lane = 0; lane < (size_t)lanes; lane++) {
        const Inlet inlet = {(double)lane * LANE, chute.length,
                             weft_rng_seeded(weft_world_seed(world), lane)};
        if (!weft_spawn(world, WEFT_VALUE(Inlet, inlet))) return false;
    }
    return weft_run(world, &systems[0]) == WEFT_OK;
}

weft_world *grains_create(const grains_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || grains_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}

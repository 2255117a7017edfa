/* A frame updates every velocity, merges the pairs that touch, and then updates every position. */
#include "common/model.h"
#include "nbody/nbody.h"

#include <math.h>
#include <stdlib.h>

WEFT_MODULE(Body, .fields = WEFT_FIELDS(WEFT_FIELD(Body, mass), WEFT_FIELD(Body, radius),
                                        WEFT_FIELD(Body, position), WEFT_FIELD(Body, velocity)));

typedef struct Contact {
    weft_unit nearest; /* of the bodies that it touches, if any */
} Contact;
WEFT_STATIC_MODULE(Contact, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Contact, nearest, WEFT_KIND_UNIT)));

/* Every body acts on every other, so each frame copies them into one array, in NodeList order.
 * The array lives outside the world; the tag tells the scheduler who fills it and who reads it. */
WEFT_STATIC_TAG(Sources);

typedef struct source {
    double x, y, z, mass, radius;
    weft_unit unit;
} source;

typedef struct sources {
    weft_family *bodies;
    source *items;
    size_t count, capacity;
} sources;

static void free_sources(void *context) {
    sources *all = context;
    free(all->items);
    free(all);
}

static void size_sources(weft_chunk *chunk) {
    sources *all = chunk->context;
    all->count = weft_family_count(all->bodies);
    if (all->count <= all->capacity) return;
    free(all->items);
    all->items = malloc(all->count * sizeof *all->items);
    all->capacity = all->count = all->items ? all->count : 0;
    if (!all->items) weft_fail(chunk, "out of memory for the bodies");
}

static void copy_sources(weft_chunk *chunk) {
    const sources *all = chunk->context;
    const Body *bodies = weft_read(chunk, Body);
    for (size_t i = 0; all->count && i < chunk->count; i++) {
        const double *at = bodies[i].position;
        all->items[chunk->first + i] =
            (source){at[0], at[1], at[2], bodies[i].mass, bodies[i].radius, chunk->units[i]};
    }
}

/* A chunk's bodies, an array for each number, so that a loop across them vectorises. */
enum { GRAIN = 32 };
typedef struct targets {
    double x[GRAIN], y[GRAIN], z[GRAIN], radius[GRAIN];
    double ax[GRAIN], ay[GRAIN], az[GRAIN];
    double touches[GRAIN]; /* itself too */
} targets;

/* The vector runs across targets, never across sources. Each target therefore adds up its sources
 * one by one, in order, whatever the width of the vectors. Bodies that touch do not pull. */
static void pull(targets *restrict on, size_t count, const sources *all) {
    for (size_t j = 0; j < all->count; j++) {
        const source from = all->items[j];
        for (size_t i = 0; i < count; i++) {
            double dx = from.x - on->x[i], dy = from.y - on->y[i], dz = from.z - on->z[i];
            double distance2 = dx * dx + dy * dy + dz * dz, reach = from.radius + on->radius[i];
            double strength = from.mass / (distance2 * sqrt(distance2));
            bool touch = distance2 <= reach * reach;
            strength = touch ? 0 : strength;
            on->touches[i] += touch ? 1.0 : 0.0;
            on->ax[i] += dx * strength;
            on->ay[i] += dy * strength;
            on->az[i] += dz * strength;
        }
    }
}

static double distance2_to(const source *other, const double at[3]) {
    double dx = other->x - at[0], dy = other->y - at[1], dz = other->z - at[2];
    return dx * dx + dy * dy + dz * dz;
}

static weft_unit nearest_touching(const sources *all, const Body *body, weft_unit self) {
    weft_unit nearest = WEFT_NO_UNIT;
    double least = INFINITY;
    for (const source *other = all->items; other < all->items + all->count; other++) {
        double distance2 = distance2_to(other, body->position),
               reach = other->radius + body->radius;
        if (other->unit == self || distance2 > reach * reach || distance2 >= least) continue;
        nearest = other->unit;
        least = distance2;
    }
    return nearest;
}

static void attract(weft_chunk *chunk) {
    const sources *all = chunk->context;
    Body *bodies = weft_write(chunk, Body);
    Contact *contacts = weft_write(chunk, Contact);
    targets on = {0};
    for (size_t i = 0; i < chunk->count; i++) {
        on.x[i] = bodies[i].position[0];
        on.y[i] = bodies[i].position[1];
        on.z[i] = bodies[i].position[2];
        on.radius[i] = bodies[i].radius;
    }
    pull(&on, chunk->count, all);
    for (size_t i = 0; i < chunk->count; i++) {
        bodies[i].velocity[0] += on.ax[i] * chunk->dt;
        bodies[i].velocity[1] += on.ay[i] * chunk->dt;
        bodies[i].velocity[2] += on.az[i] * chunk->dt;
        contacts[i].nearest =
            on.touches[i] > 1 ? nearest_touching(all, &bodies[i], chunk->units[i]) : WEFT_NO_UNIT;
    }
}

/* Keeps their mass, momentum and volume. */
static Body merged(const Body *a, const Body *b) {
    const double cubes = weft_pow(a->radius, 3) + weft_pow(b->radius, 3);
    Body both = {.mass = a->mass + b->mass, .radius = weft_pow(cubes, 1.0 / 3)};
    const double share = both.mass > 0 ? b->mass / both.mass : 0.5;
    for (size_t k = 0; k < 3; k++) {
        both.position[k] = a->position[k] + (b->position[k] - a->position[k]) * share;
        both.velocity[k] = a->velocity[k] + (b->velocity[k] - a->velocity[k]) * share;
    }
    return both;
}

/* Two bodies merge when each is the other's nearest, so none is in two mergers at once. A heap of
 * them takes several frames. The older unit of the pair lives on. */
static void merge(weft_chunk *chunk) {
    const Body *bodies = weft_read(chunk, Body);
    const Contact *contacts = weft_read(chunk, Contact);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit self = chunk->units[i], other = contacts[i].nearest;
        if (other < self || weft_look_up(chunk, other, Contact)->nearest != self) continue;
        Body both = merged(&bodies[i], weft_look_up(chunk, other, Body));
        weft_cmd_set(chunk, self, WEFT_VALUE(Body, both));
        weft_cmd_destroy(chunk, other);
    }
}

static void move(weft_chunk *chunk) {
    Body *bodies = weft_write(chunk, Body);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++) {
            bodies[i].position[k] += bodies[i].velocity[k] * chunk->dt;
            if (isfinite(bodies[i].position[k])) continue;
            weft_fail(chunk,
                      "two points came so close that their pull overflowed: give them a radius");
            return;
        }
}

typedef nbody_report Totals;

static void add_totals(void *total, const void *part) {
    Totals *sum = total;
    const Totals *more = part;
    sum->mass += more->mass;
    sum->energy += more->energy;
    for (size_t k = 0; k < 3; k++) sum->momentum[k] += more->momentum[k];
}
WEFT_STATIC_MODULE(Totals, .combine = add_totals);

static void sum_totals(weft_chunk *chunk) {
    const sources *all = chunk->context;
    const Body *bodies = weft_read(chunk, Body);
    Totals *sum = weft_partial(chunk, Totals);
    for (size_t i = 0; i < chunk->count; i++) {
        const Body *body = &bodies[i];
        sum->mass += body->mass;
        for (size_t k = 0; k < 3; k++) {
            sum->momentum[k] += body->mass * body->velocity[k];
            sum->energy += body->mass * body->velocity[k] * body->velocity[k] / 2;
        }
        for (size_t j = chunk->first + i + 1; j < all->count; j++) {
            const source *other = &all->items[j];
            double distance = sqrt(distance2_to(other, body->position));
            double reach = body->radius + other->radius;
            if (distance > 0)
                sum->energy -= body->mass * other->mass / (distance > reach ? distance : reach);
        }
    }
}

static void gather(weft_world *world, void *context) {
    (void)context;
    require(world, weft_run_group(world, "gather", 0));
}

weft_status nbody_measure(weft_world *world, nbody_report *report) {
    weft_status status = weft_run_group(world, "gather", 0);
    if (status == WEFT_OK) status = weft_run_group(world, "measure", 0);
    return status == WEFT_OK ? take_total(world, WEFT_TYPE(Totals), report) : status;
}

static bool add_gravity(weft_world *world) {
    sources *all = calloc(1, sizeof *all);
    if (!all) return false;
    all->bodies = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Body)));
    /* clang-format off */
    const weft_system_desc owner = {
        .name = "size sources", .run = size_sources, .group = "gather",
        .node = WEFT_NODE(WEFT_WRITES_RESOURCE(Sources)), .context = all, .release = free_sources};
    const weft_system_desc systems[] = {
        {.name = "copy sources", .run = copy_sources, .group = "gather", .context = all,
         .node = WEFT_NODE(WEFT_READS(Body), WEFT_FILLS_RESOURCE(Sources))},
        {.name = "sum totals", .run = sum_totals, .group = "measure", .context = all, .grain = GRAIN,
         .node = WEFT_NODE(WEFT_READS(Body), WEFT_READS_RESOURCE(Sources), WEFT_REDUCES(Totals))},

        {.name = "gather", .exclusive = gather},
        {.name = "attract", .run = attract, .context = all, .grain = GRAIN,
         .node = WEFT_NODE(WEFT_WRITES(Body), WEFT_WRITES(Contact), WEFT_READS_RESOURCE(Sources))},
        {.name = "merge", .run = merge,
         .node = WEFT_NODE(WEFT_READS(Body), WEFT_READS(Contact),
                           WEFT_LOOKS_UP(Body), WEFT_LOOKS_UP(Contact))},
        {.name = "move", .run = move, .phase = 1, .node = WEFT_NODE(WEFT_WRITES(Body))},
    };
    /* clang-format on */
    if (all->bodies && weft_system_add(world, &owner) == WEFT_OK)
        return add_systems(world, systems, COUNT_OF(systems));
    free(all);
    return false;
}

weft_world *nbody_create(const weft_world_desc *desc) {
    weft_world *world = weft_world_create(desc);
    if (!world || add_gravity(world)) return world;
    weft_world_destroy(world);
    return NULL;
}

bool nbody_add(weft_world *world, Body body) {
    return weft_spawn(world, WEFT_VALUE(Body, body), WEFT_DEFAULT(Contact)) != WEFT_NO_UNIT;
}

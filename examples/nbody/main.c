#include "common/example.h"
#include "nbody/nbody.h"

#include <weft/data.h>

#include <err.h>
#include <math.h>

#define MOST_BODIES 1000000

static struct {
    uint64_t count;
    bool count_given, solar;
    const char *file;
    double dt;
} chosen = {.count = 4096, .dt = 0.01};

#define COLUMN(member, names) \
    { names, WEFT_KIND_F64, offsetof(Body, member), sizeof(double) }

/* The last name of each is the one that --export gives it. */
static const weft_field columns[] = {
    COLUMN(mass, "mass|m|gm|Body.mass"),
    COLUMN(position[0], "x|px|rx|pos x|x pos|position x|x position|Body.position.0"),
    COLUMN(position[1], "y|py|ry|pos y|y pos|position y|y position|Body.position.1"),
    COLUMN(position[2], "z|pz|rz|pos z|z pos|position z|z position|Body.position.2"),
    COLUMN(velocity[0], "vx|vel x|x vel|velocity x|x velocity|Body.velocity.0"),
    COLUMN(velocity[1], "vy|vel y|y vel|velocity y|y velocity|Body.velocity.1"),
    COLUMN(velocity[2], "vz|vel z|z vel|velocity z|z velocity|Body.velocity.2"),
    COLUMN(radius, "radius|Body.radius"),
    {0},
};

static double largest_number(const Body *body) {
    double largest = fmax(body->mass, body->radius);
    for (size_t k = 0; k < 3; k++)
        largest = fmax(largest, fmax(fabs(body->position[k]), fabs(body->velocity[k])));
    return largest;
}

static bool add_from_file(weft_world *world, const char *path) {
    static const weft_rows_desc row = {columns, .optional = 1, .finite = true};
    weft_rows *file = weft_rows_open(world, path);
    size_t count = 0;
    for (Body body = {.radius = NAN}; weft_rows_next(file, &row, &body); body.radius = NAN) {
        if (body.mass < 0 || body.radius < 0)
            weft_rows_reject(file, "the %s is negative", body.mass < 0 ? "mass" : "radius");
        else if (largest_number(&body) > 1e60)
            weft_rows_reject(file, "a number is beyond 1e60, and would overflow: use larger units");
        else if (++count > MOST_BODIES)
            weft_rows_reject(file, "there are more than %d bodies", MOST_BODIES);
        if (isnan(body.radius)) body.radius = nbody_radius(body.mass);
        if (!nbody_add(world, body)) weft_rows_reject(file, "the body could not be added");
    }
    if (count == 0) weft_rows_reject(file, "no bodies: each line needs mass x y z vx vy vz");
    return weft_rows_close(file) == WEFT_OK;
}

static weft_world *create(const weft_world_desc *desc) {
    if (chosen.count_given + chosen.solar + (chosen.file != NULL) > 1) {
        warnx("choose one of --disc, --solar and --bodies");
        return NULL;
    }
    weft_world_desc settings = *desc;
    settings.dt = chosen.dt;
    weft_world *world = nbody_create(&settings);
    if (!world) return NULL;
    if (chosen.file    ? add_from_file(world, chosen.file)
        : chosen.solar ? nbody_add_solar_system(world)
                       : nbody_add_disc(world, chosen.count, desc->seed))
        return world;
    weft_world_destroy(world);
    return NULL;
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    nbody_report report = {0};
    const weft_status status = nbody_measure(world, &report);
    readings[0] = (double)weft_world_stats(world).units;
    readings[1] = report.mass;
    for (size_t k = 0; k < 3; k++) readings[2 + k] = report.momentum[k];
    readings[5] = report.energy;
    return status;
}

typedef struct overview {
    double centre[3], lightest, heaviest;
    double spread; /* the geometric mean of the distances, which strays hardly move */
} overview;

static overview survey(weft_family *family) {
    overview all = {.lightest = INFINITY};
    double logs = 0, counted = 0;
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);)
        for (const Body *body = weft_read(&chunk, Body), *end = body + chunk.count; body < end;
             body++) {
            if (body->mass > 0) all.lightest = fmin(all.lightest, body->mass);
            if (body->mass <= all.heaviest) continue;
            all.heaviest = body->mass;
            for (size_t k = 0; k < 3; k++) all.centre[k] = body->position[k];
        }
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);)
        for (const Body *body = weft_read(&chunk, Body), *end = body + chunk.count; body < end;
             body++) {
            double distance =
                hypot(body->position[0] - all.centre[0], body->position[1] - all.centre[1]);
            logs += distance > 0 ? log(distance) : 0;
            counted += distance > 0;
        }
    all.spread = counted > 0 ? exp(logs / counted) : 1;
    return all;
}

/* Seen from 30 degrees above the plane, around the heaviest body. Mass shows as size and warmth. */
static void draw(weft_world *world, stage *on) {
    weft_family *family = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Body)));
    const overview all = survey(family);
    on->camera.height = 2.05 * all.spread;
    const double dot = fmax(on->camera.height / 300, stage_pixel(on));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);)
        for (const Body *body = weft_read(&chunk, Body), *end = body + chunk.count; body < end;
             body++) {
            const double *at = body->position, bulk = fmax(log(body->mass / all.lightest), 0);
            const double x = at[0] - all.centre[0];
            const double y = (at[1] - all.centre[1]) / 2 + (at[2] - all.centre[2]) * sqrt(0.75);
            const double size = dot * (1 + bulk * bulk / 12), halo = size * 9;
            weft_colour colour = colour_of_heat(0.1 + bulk / 6);
            stage_add(on, (weft_transform){.position = {x, y}, .scale = {size, size}},
                      WEFT_SHAPE_CIRCLE, colour_of_heat(0.25 + bulk / 5), 1);
            colour.a = (uint8_t)fmin(50 + 25 * bulk, 255);
            stage_add(on, (weft_transform){.position = {x, y}, .scale = {halo, halo}},
                      WEFT_SHAPE_GLOW, colour, 0);
        }
}

int main(int argc, char **argv) {
    /* clang-format off */
    static const option_spec options[] = {
        {"disc", "N", "a star in a disc, with this many bodies in all",
         .count = &chosen.count, .least = 1, .most = MOST_BODIES, .flag = &chosen.count_given},
        {"solar", NULL, "or the outer solar system", .flag = &chosen.solar},
        {"bodies", "FILE", "or a table of mass x y z vx vy vz", .text = &chosen.file},
        {"dt", "TIME", "the step", .number = &chosen.dt, .least = 1e-9, .most = 1e9},
        {0},
    };
    /* clang-format on */
    static const weft_node bodies = WEFT_NODE(WEFT_READS(Body));
    static const example nbody = {
        .name = "nbody",
        .summary = "Gravity between all pairs, with G = 1. Bodies that touch merge.",
        .options = options,
        .frames = 300,
        .create = create,
        .readings = {"bodies", "mass", "momentum_x", "momentum_y", "momentum_z", "energy"},
        .measure = measure,
        .exported = &bodies,
        .draw = draw};
    return example_main(&nbody, argc, argv);
}

#include "common/example.h"
#include "common/table.h"
#include "nbody/nbody.h"

#include <err.h>
#include <math.h>

#define MOST_BODIES 1000000

static struct {
    uint64_t count;
    bool count_given, solar;
    const char *file;
    double dt;
} chosen = {.count = 4096, .dt = 0.01};

static bool add_from_file(weft_world *world, const char *path) {
    static const table_layout layout = {
        {"mass|m|gm", "x|px|rx|posx|xpos|positionx", "y|py|ry|posy|ypos|positiony",
         "z|pz|rz|posz|zpos|positionz", "vx|velx|xvel|velocityx", "vy|vely|yvel|velocityy",
         "vz|velz|zvel|velocityz", "radius"},
        .required = 7};
    table *file = table_open(path);
    if (!file) return false;
    size_t count = 0;
    for (double v[MOST_COLUMNS]; table_next(file, &layout, v); count++) {
        const Body body = {
            v[0], isnan(v[7]) ? nbody_radius(v[0]) : v[7], {v[1], v[2], v[3]}, {v[4], v[5], v[6]}};
        bool huge = false;
        for (size_t k = 0; k < MOST_COLUMNS; k++) huge |= fabs(v[k]) > 1e60;
        if (body.mass < 0 || body.radius < 0)
            table_reject(file, "the %s is negative", body.mass < 0 ? "mass" : "radius");
        else if (huge)
            table_reject(file, "a number is beyond 1e60, and would overflow: use larger units");
        else if (count == MOST_BODIES)
            table_reject(file, "there are more than %d bodies", MOST_BODIES);
        else if (!nbody_add(world, body))
            table_reject(file, "the body could not be added");
    }
    if (count == 0) table_reject(file, "no bodies: each line needs mass x y z vx vy vz");
    return table_close(file);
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
    static const example nbody = {
        .name = "nbody",
        .summary = "Gravity between all pairs, with G = 1. Bodies that touch merge.",
        .options = options,
        .frames = 300,
        .create = create,
        .readings = {"bodies", "mass", "momentum_x", "momentum_y", "momentum_z", "energy"},
        .measure = measure,
        .draw = draw};
    return example_main(&nbody, argc, argv);
}

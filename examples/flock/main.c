#include "common/example.h"
#include "flock/flock.h"

#include <math.h>

static uint64_t bird_count = 100000;

static weft_world *create(const weft_world_desc *desc) {
    return flock_create(&(flock_desc){.world = *desc, .birds = bird_count});
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    flock_report report = {0};
    const weft_status status = flock_measure(world, &report);
    readings[0] = (double)weft_world_stats(world).units;
    readings[1] = report.neighbours;
    readings[2] = report.alignment;
    return status;
}

/* Colour shows direction. A small canvas shows only the middle, so that birds stay apart. */
static void draw(weft_world *world, stage *on) {
    const Sky *sky = weft_resource(world, Sky);
    const double pixel = fmin(
        0.2, fmin(sky->width / (double)on->canvas.width, sky->height / (double)on->canvas.height));
    on->camera.centre[0] = sky->width / 2;
    on->camera.centre[1] = sky->height / 2;
    on->camera.height = pixel * (double)on->canvas.height;
    weft_family *family =
        weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Bird), WEFT_READS(Flight)));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const Bird *birds = weft_read(&chunk, Bird);
        const Flight *flights = weft_read(&chunk, Flight);
        for (size_t i = 0; i < chunk.count; i++) {
            const double angle = atan2f(flights[i].y, flights[i].x);
            const weft_transform where = {
                .position = {birds[i].x, birds[i].y}, .rotation = angle, .scale = {0.46, 0.2}};
            stage_add(on, where, WEFT_SHAPE_TRIANGLE, colour_of_angle(angle), 0);
        }
    }
}

int main(int argc, char **argv) {
    static const option_spec options[] = {
        {"birds", "N", "how many", .count = &bird_count, .least = 1, .most = 1e8},
        {0},
    };
    static const example flock = {.name = "flock",
                                  .summary = "Boids on a torus.",
                                  .options = options,
                                  .frames = 200,
                                  .create = create,
                                  .settings = WEFT_TYPE(Sky),
                                  .readings = {"birds", "neighbours", "alignment"},
                                  .measure = measure,
                                  .draw = draw};
    return example_main(&flock, argc, argv);
}

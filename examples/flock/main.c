#include "common/example.h"
#include "flock/flock.h"

#include <math.h>

static uint64_t bird_count = 100000;

static bool set_up(weft_world *world, unsigned regions) {
    return flock_set_up(world, &(flock_desc){.birds = bird_count, .regions = regions});
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    flock_report report = {0};
    const weft_status status = flock_measure(world, &report);
    readings[0] = (double)weft_world_stats(world).units;
    readings[1] = report.neighbours;
    readings[2] = report.alignment;
    return status;
}

/* Colour shows direction. */
static void draw_birds(stage *on, weft_chunk *chunk, const void *unused) {
    (void)unused;
    const Bird *birds = weft_read(chunk, Bird);
    const Flight *flights = weft_read(chunk, Flight);
    for (size_t i = 0; i < chunk->count; i++) {
        const double angle = atan2f(flights[i].y, flights[i].x);
        const weft_transform where = {
            .position = {birds[i].x, birds[i].y}, .rotation = angle, .scale = {0.46, 0.2}};
        stage_add(on, where, WEFT_SHAPE_TRIANGLE, colour_of_angle(angle), 0);
    }
}

/* A small canvas shows only the middle, so that birds stay apart. */
static void draw(weft_world *world, stage *on) {
    static const weft_node birds = WEFT_NODE(WEFT_READS(Bird), WEFT_READS(Flight));
    const Sky *sky = weft_resource(world, Sky);
    const double pixel = fmin(
        0.2, fmin(sky->width / (double)on->canvas.width, sky->height / (double)on->canvas.height));
    on->camera.centre[0] = sky->width / 2;
    on->camera.centre[1] = sky->height / 2;
    on->camera.height = pixel * (double)on->canvas.height;
    stage_show(on, world, &birds, draw_birds, NULL);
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
                                  .set_up = set_up,
                                  .settings = WEFT_TYPE(Sky),
                                  .readings = {"birds", "neighbours", "alignment"},
                                  .measure = measure,
                                  .draw = draw};
    return example_main(&flock, argc, argv);
}

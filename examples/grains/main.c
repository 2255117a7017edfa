#include "common/example.h"
#include "grains/grains.h"

#include <math.h>

static uint64_t grain_count = 10000;

static bool set_up(weft_world *world, unsigned regions) {
    return grains_set_up(world, &(grains_desc){.grains = grain_count, .regions = regions});
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    grains_report report = {0};
    const weft_status status = grains_measure(world, &report);
    readings[0] = report.grains;
    readings[1] = report.mass;
    readings[2] = report.momentum;
    readings[3] = report.kinetic_energy;
    readings[4] = report.contacts;
    return status;
}

/* Colour shows speed. */
static void draw_grains(stage *on, weft_chunk *chunk, const void *unused) {
    (void)unused;
    const Grain *grains = weft_read(chunk, Grain);
    const Size *sizes = weft_read(chunk, Size);
    const Movement *movements = weft_read(chunk, Movement);
    for (size_t i = 0; i < chunk->count; i++) {
        const double speed = hypot(movements[i].velocity[0], movements[i].velocity[1]);
        const double size = 2 * sizes[i].radius - 0.2; /* leaves a line between grains */
        const weft_transform where = {.position = {grains[i].at[0], grains[i].at[1]},
                                      .scale = {size, size}};
        stage_add(on, where, WEFT_SHAPE_CIRCLE, colour_of_heat(speed / 0.1), 0);
    }
}

static void draw(weft_world *world, stage *on) {
    static const weft_node grains =
        WEFT_NODE(WEFT_READS(Grain), WEFT_READS(Size), WEFT_READS(Movement));
    const Chute *chute = weft_resource(world, Chute);
    const double shape = (double)on->canvas.height / (double)on->canvas.width;
    on->camera.height = fmax(1.1 * chute->height, chute->length * shape);
    on->camera.centre[0] = chute->length / 2;
    on->camera.centre[1] = on->camera.height / 2;
    stage_show(on, world, &grains, draw_grains, NULL);
}

int main(int argc, char **argv) {
    static const option_spec options[] = {
        {"grains", "N", "about how many at the start", .count = &grain_count, .least = 1,
         .most = 1e8},
        {0},
    };
    static const example grains = {
        .name = "grains",
        .summary = "Rough grains of radii 1 to 10, fed along a chute.",
        .options = options,
        .frames = 5000,
        .set_up = set_up,
        .settings = WEFT_TYPE(Chute),
        .readings = {"grains", "mass", "momentum", "kinetic_energy", "contacts"},
        .measure = measure,
        .draw = draw};
    return example_main(&grains, argc, argv);
}

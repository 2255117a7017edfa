#include "common/example.h"
#include "grains/grains.h"

#include <math.h>

static uint64_t grain_count = 10000;

static weft_world *create(const weft_world_desc *desc) {
    return grains_create(&(grains_desc){.world = *desc, .grains = grain_count});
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
static void draw(weft_world *world, stage *on) {
    const Chute *chute = weft_resource(world, Chute);
    const double shape = (double)on->canvas.height / (double)on->canvas.width;
    on->camera.height = fmax(1.1 * chute->height, chute->length * shape);
    on->camera.centre[0] = chute->length / 2;
    on->camera.centre[1] = on->camera.height / 2;
    weft_family *family = weft_family_get(
        world, &(weft_node)WEFT_NODE(WEFT_READS(Grain), WEFT_READS(Size), WEFT_READS(Movement)));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const Grain *grains = weft_read(&chunk, Grain);
        const Size *sizes = weft_read(&chunk, Size);
        const Movement *movements = weft_read(&chunk, Movement);
        for (size_t i = 0; i < chunk.count; i++) {
            const double speed = hypot(movements[i].velocity[0], movements[i].velocity[1]);
            const double size = 2 * sizes[i].radius - 0.2; /* leaves a line between grains */
            const weft_transform where = {.position = {grains[i].at[0], grains[i].at[1]},
                                          .scale = {size, size}};
            stage_add(on, where, WEFT_SHAPE_CIRCLE, colour_of_heat(speed / 0.1), 0);
        }
    }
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
        .create = create,
        .settings = WEFT_TYPE(Chute),
        .readings = {"grains", "mass", "momentum", "kinetic_energy", "contacts"},
        .measure = measure,
        .draw = draw};
    return example_main(&grains, argc, argv);
}

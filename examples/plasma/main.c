#include "common/example.h"
#include "plasma/plasma.h"

#include <math.h>

enum { MOST_DRAWN = 200000 };

static struct {
    uint64_t electrons, nodes;
    double dt;
} chosen = {.electrons = 2097152, .nodes = 64, .dt = 0.1};

static weft_world *create(const weft_world_desc *desc) {
    plasma_desc model = {.world = *desc, .electrons = chosen.electrons, .nodes = chosen.nodes};
    model.world.dt = chosen.dt;
    return plasma_create(&model);
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    plasma_report report = {0};
    const weft_status status = plasma_measure(world, &report);
    readings[0] = (double)weft_world_stats(world).units;
    readings[1] = report.kinetic_energy;
    readings[2] = report.field_energy;
    readings[3] = report.kinetic_energy + report.field_energy;
    readings[4] = report.ripple;
    return status;
}

/* Velocity against x, over two boxes. Colour shows the stream, by the order of the ids. */
static void draw(weft_world *world, stage *on) {
    static const weft_colour colours[] = {{255, 170, 80, 255}, {80, 170, 255, 255}};
    const uint64_t stride = weft_resource(world, Plasma)->electrons / MOST_DRAWN | 1;
    on->camera.height = 2 * PLASMA_EDGE * (double)on->canvas.height / (double)on->canvas.width;
    const double size = fmax(0.05, stage_pixel(on)), stretch = on->camera.height / 6;
    weft_family *family =
        weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Electron), WEFT_READS(Stream)));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const Electron *electrons = weft_read(&chunk, Electron);
        const Stream *streams = weft_read(&chunk, Stream);
        for (size_t i = 0; i < chunk.count; i++) {
            if (chunk.units[i] % stride) continue;
            const double x = remainder(electrons[i].at[0], PLASMA_EDGE);
            const double y = stretch * streams[i].velocity[0];
            const double images[] = {x, x - copysign(PLASMA_EDGE, x)};
            for (size_t n = 0; n < 2; n++)
                stage_add(on, (weft_transform){.position = {images[n], y}, .scale = {size, size}},
                          WEFT_SHAPE_CIRCLE, colours[chunk.units[i] % 2], 0);
        }
    }
}

int main(int argc, char **argv) {
    /* clang-format off */
    static const option_spec options[] = {
        {"electrons", "N", "rounded to twice a square",
         .count = &chosen.electrons, .least = 2, .most = 1e9},
        {"nodes", "N", "along each edge of the mesh",
         .count = &chosen.nodes, .least = 4, .most = 16384},
        {"dt", "TIME", "the step", .number = &chosen.dt, .least = 1e-9, .most = 1},
        {0},
    };
    /* clang-format on */
    static const example plasma = {
        .name = "plasma",
        .summary = "The two-stream instability, by particle in cell.",
        .options = options,
        .frames = 400,
        .create = create,
        .settings = WEFT_TYPE(Plasma),
        .readings = {"electrons", "kinetic_energy", "field_energy", "total_energy", "ripple"},
        .measure = measure,
        .draw = draw};
    return example_main(&plasma, argc, argv);
}

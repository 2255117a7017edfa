#include "common/example.h"
#include "plasma/plasma.h"

#include <math.h>

enum { MOST_DRAWN = 200000 };

static struct {
    uint64_t electrons, nodes;
    double dt;
} chosen = {.electrons = 2097152, .nodes = 64, .dt = 0.1};

static bool set_up(weft_world *world, unsigned regions) {
    return plasma_set_up(
        world, &(plasma_desc){{.dt = chosen.dt}, chosen.electrons, chosen.nodes, regions});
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
static void draw_electrons(stage *on, weft_chunk *chunk, const void *plasma) {
    static const weft_colour colours[] = {{255, 170, 80, 255}, {80, 170, 255, 255}};
    const uint64_t stride = ((const Plasma *)plasma)->electrons / MOST_DRAWN | 1;
    const double size = fmax(0.05, stage_pixel(on)), stretch = on->camera.height / 6;
    const Electron *electrons = weft_read(chunk, Electron);
    const Stream *streams = weft_read(chunk, Stream);
    for (size_t i = 0; i < chunk->count; i++) {
        if (chunk->units[i] % stride) continue;
        const double x = remainder(electrons[i].at[0], PLASMA_EDGE);
        const double y = stretch * streams[i].velocity[0];
        const double images[] = {x, x - copysign(PLASMA_EDGE, x)};
        for (size_t n = 0; n < 2; n++)
            stage_add(on, (weft_transform){.position = {images[n], y}, .scale = {size, size}},
                      WEFT_SHAPE_CIRCLE, colours[chunk->units[i] % 2], 0);
    }
}

static void draw(weft_world *world, stage *on) {
    static const weft_node electrons = WEFT_NODE(WEFT_READS(Electron), WEFT_READS(Stream));
    on->camera.height = 2 * PLASMA_EDGE * (double)on->canvas.height / (double)on->canvas.width;
    stage_show(on, world, &electrons, draw_electrons, weft_resource(world, Plasma));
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
        .set_up = set_up,
        .settings = WEFT_TYPE(Plasma),
        .readings = {"electrons", "kinetic_energy", "field_energy", "total_energy", "ripple"},
        .measure = measure,
        .draw = draw};
    return example_main(&plasma, argc, argv);
}

#include "common/example.h"
#include "dam/dam.h"

#include <math.h>

static struct {
    uint64_t drops;
    double tank, surge;
} chosen = {.drops = 20000, .tank = 2};

static bool set_up(weft_world *world, unsigned regions) {
    return dam_set_up(world, &(dam_desc){.drops = chosen.drops,
                                         .tank = chosen.tank,
                                         .surge = chosen.surge,
                                         .regions = regions});
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    dam_report report = {0};
    const weft_status status = dam_measure(world, &report);
    readings[0] = (double)weft_world_stats(world).units;
    readings[1] = report.front;
    readings[2] = report.height;
    readings[3] = report.kinetic_energy;
    readings[4] = report.pressure;
    readings[5] = report.dt;
    return status;
}

/* Colour shows speed. */
static void draw_drops(stage *on, weft_chunk *chunk, const void *tank) {
    const double size = 1.4 * ((const Tank *)tank)->spacing;
    const Drop *drops = weft_read(chunk, Drop);
    const Flow *flows = weft_read(chunk, Flow);
    for (size_t i = 0; i < chunk->count; i++) {
        const double speed = hypot(flows[i].velocity[0], flows[i].velocity[1]);
        const weft_transform where = {.position = {drops[i].at[0], drops[i].at[1]},
                                      .scale = {size, size}};
        stage_add(on, where, WEFT_SHAPE_CIRCLE, colour_of_heat(speed / 1.4), 0);
    }
}

static void draw(weft_world *world, stage *on) {
    static const weft_node drops = WEFT_NODE(WEFT_READS(Drop), WEFT_READS(Flow));
    const Tank *tank = weft_resource(world, Tank);
    const double shape = (double)on->canvas.height / (double)on->canvas.width;
    on->camera.height = fmax(1, tank->length * shape);
    on->camera.centre[0] = tank->length / 2;
    on->camera.centre[1] = on->camera.height / 2;
    stage_show(on, world, &drops, draw_drops, tank);
}

int main(int argc, char **argv) {
    /* clang-format off */
    static const option_spec options[] = {
        {"drops", "N", "how many", .count = &chosen.drops, .least = 8, .most = 1e8},
        {"tank", "LENGTH", "in heights of the column",
         .number = &chosen.tank, .least = DAM_WIDTH, .most = 100},
        {"surge", "RATE", "at which the column is already spreading",
         .number = &chosen.surge, .most = 2},
        {0},
    };
    /* clang-format on */
    static const example dam = {
        .name = "dam",
        .summary = "A breaking dam, by smoothed particle hydrodynamics.",
        .options = options,
        .frames = 2000,
        .set_up = set_up,
        .settings = WEFT_TYPE(Tank),
        .readings = {"drops", "front", "height", "kinetic_energy", "pressure", "dt"},
        .measure = measure,
        .draw = draw};
    return example_main(&dam, argc, argv);
}

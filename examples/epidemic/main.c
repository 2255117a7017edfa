#include "common/example.h"
#include "epidemic/epidemic.h"

static struct {
    uint64_t people;
    double spread;
    bool mixed;
    const char *from;
} chosen = {.people = 1000000, .spread = 0.9};

/* A replica has the checkpoint's past, and a future of its own seed's. */
static bool set_up(weft_world *world, unsigned regions) {
    const uint64_t seed = weft_world_seed(world);
    const epidemic_desc model = {
        .people = chosen.from ? 1 : chosen.people, chosen.spread, chosen.mixed, regions};
    return epidemic_set_up(world, &model) &&
           (!chosen.from || (weft_load(world, chosen.from, NULL) == WEFT_OK &&
                             weft_world_set_seed(world, seed) == WEFT_OK));
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    epidemic_report report = {0};
    const weft_status status = epidemic_measure(world, &report);
    readings[0] = report.people;
    readings[1] = report.infectious;
    readings[2] = report.recovered;
    return status;
}

static const weft_colour colours[] = {[SUSCEPTIBLE] = {22, 32, 48, 255},
                                      [INFECTIOUS] = {255, 120, 60, 255},
                                      [RECOVERED] = {70, 110, 130, 255}};

static void draw_cases(stage *on, weft_chunk *chunk, const void *unused) {
    (void)unused;
    const Person *people = weft_read(chunk, Person);
    const Home *homes = weft_read(chunk, Home);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_transform where = {.position = {homes[i].x + 0.5, homes[i].y + 0.5},
                                      .scale = {1.5, 1.5}};
        if (people[i].stage == INFECTIOUS || people[i].stage == RECOVERED)
            stage_add(on, where, WEFT_SHAPE_SQUARE, colours[people[i].stage],
                      people[i].stage == INFECTIOUS);
    }
}

static void draw(weft_world *world, stage *on) {
    static const weft_node people = WEFT_NODE(WEFT_READS(Person), WEFT_READS(Home));
    const double side = (double)weft_resource(world, Town)->side;
    on->camera = (weft_camera){{side / 2, side / 2}, side, colours[SUSCEPTIBLE]};
    stage_show(on, world, &people, draw_cases, NULL);
}

int main(int argc, char **argv) {
    /* clang-format off */
    static const option_spec options[] = {
        {"people", "N", "how many", .count = &chosen.people, .least = 1, .most = 1e8},
        {"spread", "X", "contacts that a case exposes, of 8", .number = &chosen.spread, .least = 0.01, .most = 8},
        {"mixed", NULL, "no households, and contacts anywhere", .flag = &chosen.mixed},
        {"from", "FILE", "a replica: go on from this checkpoint, with --seed", .text = &chosen.from},
        {0},
    };
    /* clang-format on */
    static const example epidemic = {
        .name = "epidemic",
        .summary = "An infection in households and along a network of contacts.",
        .options = options,
        .frames = 300,
        .set_up = set_up,
        .readings = {"people", "infectious", "recovered"},
        .measure = measure,
        .draw = draw};
    return example_main(&epidemic, argc, argv);
}

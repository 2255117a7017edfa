#include "common/example.h"
#include "wolves/wolves.h"

static struct { uint64_t animals, stride; } chosen = {.animals = 100000, .stride = 3};

static bool set_up(weft_world *world, unsigned regions) {
    return wolves_set_up(world, &(wolves_desc){.animals = chosen.animals,
                                               .stride = (unsigned)chosen.stride,
                                               .regions = regions});
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    wolves_report report = {0};
    const weft_status status = wolves_measure(world, &report);
    readings[0] = (double)(report.sheep + report.wolves);
    readings[1] = (double)report.sheep;
    readings[2] = (double)report.wolves;
    readings[3] = (double)report.grass;
    return status;
}

static weft_transform on_patch(double x, double y) {
    return (weft_transform){.position = {x + 0.5, y + 0.5}, .scale = {1, 1}};
}

static void draw_earth(stage *on, weft_chunk *chunk, const void *context) {
    static const weft_colour earth = {70, 62, 44, 255};
    const Pasture *pasture = context;
    const Patch *patches = weft_read(chunk, Patch);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint64_t index = chunk->units[i] - pasture->first_patch, row = index / pasture->width;
        if (patches[i].regrowth > 0)
            stage_add(on, on_patch((double)(index % pasture->width), (double)row),
                      WEFT_SHAPE_SQUARE, earth, 0);
    }
}

static void draw_animals(stage *on, weft_chunk *chunk, const void *unused) {
    static const weft_colour fleece = {245, 240, 220, 255}, fur = {235, 85, 60, 255};
    (void)unused;
    const Animal *animals = weft_read(chunk, Animal);
    const bool wolf = weft_chunk_has(chunk, WEFT_TYPE(Wolf));
    for (size_t i = 0; i < chunk->count; i++)
        stage_add(on, on_patch(animals[i].x, animals[i].y), WEFT_SHAPE_CIRCLE, wolf ? fur : fleece,
                  1 + wolf);
}

static void draw(weft_world *world, stage *on) {
    static const weft_colour grass = {30, 74, 58, 255};
    const Pasture *pasture = weft_resource(world, Pasture);
    on->camera =
        (weft_camera){{pasture->width / 2.0, pasture->height / 2.0}, pasture->height, grass};
    stage_show(on, world, &(weft_node)WEFT_NODE(WEFT_READS(Patch)), draw_earth, pasture);
    stage_show(on, world, &(weft_node)WEFT_NODE(WEFT_READS(Animal)), draw_animals, NULL);
}

int main(int argc, char **argv) {
    /* clang-format off */
    static const option_spec options[] = {
        {"animals", "N", "how many, at the start", .count = &chosen.animals, .least = 2, .most = 1e8},
        {"stride", "N", "a sheep's step; 1 makes waves", .count = &chosen.stride, .least = 1, .most = 100},
        {0},
    };
    /* clang-format on */
    static const weft_node animals = WEFT_NODE(WEFT_READS(Animal), WEFT_MAY_READ(Wolf));
    static const example wolves = {.name = "wolves",
                                   .summary = "Wolves, sheep and grass.",
                                   .options = options,
                                   .frames = 500,
                                   .set_up = set_up,
                                   .readings = {"animals", "sheep", "wolves", "grass"},
                                   .measure = measure,
                                   .exported = &animals,
                                   .draw = draw};
    return example_main(&wolves, argc, argv);
}

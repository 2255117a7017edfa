#include "common/example.h"
#include "wolves/wolves.h"

static struct { uint64_t animals, stride; } chosen = {.animals = 100000, .stride = 3};

static weft_world *create(const weft_world_desc *desc) {
    return wolves_create(&(wolves_desc){
        .world = *desc, .animals = chosen.animals, .stride = (unsigned)chosen.stride});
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

static void draw(weft_world *world, stage *on) {
    static const weft_colour grass = {30, 74, 58, 255}, earth = {70, 62, 44, 255};
    static const weft_colour fleece = {245, 240, 220, 255}, fur = {235, 85, 60, 255};
    const Pasture *pasture = weft_resource(world, Pasture);
    on->camera =
        (weft_camera){{pasture->width / 2.0, pasture->height / 2.0}, pasture->height, grass};
    weft_unit patch = pasture->first_patch;
    for (uint32_t y = 0; y < pasture->height; y++)
        for (uint32_t x = 0; x < pasture->width; x++)
            if (weft_peek(world, patch++, Patch)->regrowth > 0)
                stage_add(on, on_patch(x, y), WEFT_SHAPE_SQUARE, earth, 0);
    weft_family *family = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Animal)));
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const Animal *animals = weft_read(&chunk, Animal);
        const bool wolf = weft_chunk_has(&chunk, WEFT_TYPE(Wolf));
        for (size_t i = 0; i < chunk.count; i++)
            stage_add(on, on_patch(animals[i].x, animals[i].y), WEFT_SHAPE_CIRCLE,
                      wolf ? fur : fleece, 1 + wolf);
    }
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
                                   .create = create,
                                   .readings = {"animals", "sheep", "wolves", "grass"},
                                   .measure = measure,
                                   .exported = &animals,
                                   .draw = draw};
    return example_main(&wolves, argc, argv);
}

#include "scene/file.h"

#include "common/example.h"
#include "common/model.h"

#include <weft/json.h>

/* A module that moves its unit, so that a scene has something to play. */
typedef struct Drift {
    double velocity[2]; /* in the unit's own frame, so with `spin` it goes round in a circle */
    double spin;        /* radians a second */
} Drift;
WEFT_DECLARE(Drift);

static void drift(weft_chunk *chunk) {
    const Drift *drifts = weft_read(chunk, Drift);
    weft_transform *transforms = weft_write(chunk, weft_transform);
    for (size_t i = 0; i < chunk->count; i++) {
        const double *facing = transforms[i].facing, *velocity = drifts[i].velocity;
        transforms[i].position[0] +=
            (velocity[0] * facing[0] - velocity[1] * facing[1]) * chunk->dt;
        transforms[i].position[1] +=
            (velocity[0] * facing[1] + velocity[1] * facing[0]) * chunk->dt;
        transforms[i].rotation += drifts[i].spin * chunk->dt;
    }
}

WEFT_MODULE(Drift, .fields = WEFT_FIELDS(WEFT_FIELD(Drift, velocity), WEFT_FIELD(Drift, spin)),
            .start = drift,
            .start_desc = &(const weft_system_desc){
                .node = WEFT_NODE(WEFT_WRITES(weft_transform))});

static const char *path;

static weft_status load(weft_world *world) {
    static const weft_module *const modules[] = {WEFT_TYPE(weft_transform),
                                                 WEFT_TYPE(weft_renderer), WEFT_TYPE(Drift)};
    static const weft_json_desc known = {.modules = modules, .count = COUNT_OF(modules)};
    if (path) return weft_json_load(world, path, &known);
    weft_unit lone = weft_spawn(world, WEFT_DEFAULT(weft_transform), WEFT_DEFAULT(weft_renderer),
                                WEFT_DEFAULT(Drift));
    return lone ? WEFT_OK : weft_last_status();
}

static weft_world *create(const weft_world_desc *desc) {
    weft_world *world = weft_world_create(desc);
    if (!world || load(world) == WEFT_OK) return world;
    weft_world_destroy(world);
    return NULL;
}

static weft_status measure(weft_world *world, double readings[MOST_READINGS]) {
    readings[0] = (double)weft_world_stats(world).units;
    return WEFT_OK;
}

int play_scene_file(int argc, char **argv) {
    static const example scene = {.name = "scene",
                                  .summary =
                                      "Plays the JSON scene in FILE, or one unit, and draws it.\n"
                                      "Its modules are weft_transform, weft_renderer and Drift.",
                                  .file = &path,
                                  .frames = 60,
                                  .create = create,
                                  .readings = {"units"},
                                  .measure = measure};
    return example_main(&scene, argc, argv);
}

#include "plug_in.h"

typedef struct Point {
    double x, y;
} Point;
WEFT_STATIC_MODULE(Point);
WEFT_STATIC_TAG(Crowd);
WEFT_STATIC_TAG(Pressed);

/* The grid is built in every fourth frame, so a resumed run needs its saved contents. */
static void push(weft_chunk *chunk) {
    Point *points = weft_write(chunk, Point);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        const size_t near = weft_near(chunk, WEFT_TYPE(Crowd), &points[i], 1, unit).count;
        weft_rng rng = weft_rng_for(chunk, unit);
        points[i].x += 0.05 * (double)near * weft_rng_uniform(&rng);
        weft_cmd_state(chunk, unit, near > 4 ? "pressed" : NULL);
    }
}

static bool furnish(weft_world *world) {
    for (int row = 0; row < 20; row++)
        for (int column = 0; column < 20; column++)
            if (!weft_spawn(world, WEFT_VALUE(Point, {0.7 * column, 0.7 * row}))) return false;
    const weft_grid_desc grid = {WEFT_TYPE(Crowd), WEFT_TYPE(Point), WEFT_KIND_F64, 2,
                                 .radius = 1,      .every = 4};
    const weft_system_desc system = {
        .name = "push", .node = WEFT_NODE(WEFT_WRITES(Point), WEFT_NEAR(Crowd)), .run = push};
    return weft_grid_add(world, &grid) == WEFT_OK && weft_system_add(world, &system) == WEFT_OK &&
           weft_state_add(world, "pressed", WEFT_DEFAULT(Pressed)) == WEFT_OK &&
           weft_world_state_add(world, "pushing", &system.name, 1) == WEFT_OK &&
           weft_world_state_set(world, "pushing") == WEFT_OK;
}

const struct plug_in plug_in = {furnish, weft_step, weft_spawn_values};

/* The smallest program: one unit, with the two built-in modules, played for a second. */
#include "scene/file.h"

#include <weft/weft.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc > 1) return play_scene_file(argc, argv);

    weft_world *world = weft_world_create(&(weft_world_desc){.name = "Scene"});
    weft_unit made = weft_unit_create(world, "u1");
    weft_add(world, made, WEFT_DEFAULT(weft_transform));
    weft_add(world, made, WEFT_DEFAULT(weft_renderer));

    weft_unit u1 = weft_find(world, "u1");
    weft_set(world, u1, WEFT_VALUE(weft_transform, {.position = {22.5, 33.4}, .scale = {1, 1}}));

    weft_status status = weft_play(world, &(weft_play_desc){.frames = 60});
    if (status == WEFT_OK) {
        const double *at = weft_peek(world, u1, weft_transform)->position;
        const weft_renderer *look = weft_peek(world, u1, weft_renderer);
        printf("%s: %s is at (%g, %g), and covers (%g, %g) to (%g, %g)\n", weft_world_name(world),
               weft_name(world, u1), at[0], at[1], look->low[0], look->low[1], look->high[0],
               look->high[1]);
    }
    weft_world_destroy(world);
    return status != WEFT_OK;
}

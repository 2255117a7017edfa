/* A user's program. It crosses each boundary between the libraries. */
#include <weft/weft.h>

#include <string.h>

typedef struct Speed {
    double x;
} Speed;
WEFT_MODULE(Speed);

static void move(weft_chunk *chunk) {
    weft_transform *transform = weft_write(chunk, weft_transform);
    const Speed *speed = weft_read(chunk, Speed);
    for (size_t i = 0; i < chunk->count; i++) transform[i].position[0] += speed[i].x * chunk->dt;
}

int main(void) {
    weft_world *world = weft_world_create(&(weft_world_desc){.dt = 0.5, .threads = 2});
    const weft_unit first =
        weft_spawn_many(world, 50000, WEFT_DEFAULT(weft_transform), WEFT_VALUE(Speed, {3}));
    weft_system_add(world, &(weft_system_desc){
                               .name = "move",
                               .node = WEFT_NODE(WEFT_WRITES(weft_transform), WEFT_READS(Speed)),
                               .run = move,
                           });
    const bool moved =
        weft_play(world, &(weft_play_desc){.frames = 4, .unpaced = true}) == WEFT_OK &&
        weft_peek(world, first + 49999, weft_transform)->position[0] == 6;
    const bool one_last_error = !weft_find(world, "nobody") && strstr(weft_last_error(), "nobody");
    weft_world_destroy(world);
    return moved && one_last_error && WEFT_VERSION >= 10100 && weft_version() == WEFT_VERSION ? 0
                                                                                              : 1;
}

/* The yardstick for snapshots: one memcpy of as many bytes as a snapshot holds, between buffers
 * that are mapped already. Its checksum is that of a world which was never restored. */
#include "contestants/world.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

struct copy {
    char *from, *to;
    size_t size;
    uint64_t checksum;
};

static void *create(const struct setup *setup) {
    weft_world *world = world_create(setup);
    world_populate(world, setup, NULL);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    world_require(snapshot != NULL);
    const size_t size = weft_snapshot_bytes(snapshot);
    weft_snapshot_destroy(snapshot);

    struct copy *copy = allocate(1, sizeof *copy);
    *copy = (struct copy){memset(allocate(size, 1), 1, size), memset(allocate(size, 1), 2, size),
                          size, world_checksum(world)};
    weft_world_destroy(world);
    return copy;
}

static void frame(void *state) {
    const struct copy *copy = state;
    memcpy(copy->to, copy->from, copy->size);
}

static uint64_t checksum(void *state) {
    const struct copy *copy = state;
    return copy->checksum;
}

static void destroy(void *state) {
    struct copy *copy = state;
    free(copy->from);
    free(copy->to);
    free(copy);
}

struct entry enter_memcpy(const struct scene *scene) {
    if (scene->kind == SCENE_ROLLBACK) return enter_rollback(true);
    return (struct entry){.create = create,
                          .frame = frame,
                          .checksum = checksum,
                          .destroy = destroy,
                          .one_thread = true};
}

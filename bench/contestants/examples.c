/* The examples' models. They have no peers, so their hashes must agree among thread counts. */
#include "contestants/world.h"

#include "flock/flock.h"
#include "lj/lj.h"
#include "wolves/wolves.h"

#include <math.h>

/* Along each edge of the lattice, at four atoms a cell. */
static unsigned lattice_cells(size_t atoms) {
    return (unsigned)fmax(3, round(cbrt((double)atoms / 4)));
}

static weft_world *create_model(const struct setup *setup) {
    const weft_world_desc world = {.threads = setup->threads};
    switch (setup->scene->kind) {
    case SCENE_LJ:
        return lj_create(&(lj_desc){.world = world, .cells = lattice_cells(setup->units)});
    case SCENE_FLOCK: return flock_create(&(flock_desc){.world = world, .birds = setup->units});
    default: return wolves_create(&(wolves_desc){.world = world, .animals = setup->units});
    }
}

static void *create(const struct setup *setup) {
    weft_world *world = create_model(setup);
    world_require(world != NULL);
    return world;
}

static void step(void *world) {
    world_require(weft_step(world) == WEFT_OK);
}

static uint64_t checksum(void *world) {
    return weft_world_hash(world);
}

static void destroy(void *world) {
    weft_world_destroy(world);
}

static weft_world *world_of(void *world) {
    return world;
}

struct entry enter_example(const struct scene *scene) {
    (void)scene;
    return (struct entry){.create = create,
                          .frame = step,
                          .checksum = checksum,
                          .destroy = destroy,
                          .world = world_of};
}

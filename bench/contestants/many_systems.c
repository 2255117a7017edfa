/* `systems`: thousands of light systems that share nothing, and so make one wave. */
#include "contestants/world.h"
#include "support.h"

enum { SYSTEMS = 4000 };

/* Each system writes a velocity of its own kind. */
static struct kind {
    char name[16];
    weft_module module;
} kinds[SYSTEMS];

static void damp(weft_chunk *chunk) {
    kernel_damp(weft_write_raw(chunk, chunk->context), NULL, chunk->count);
}

static void *create(const struct setup *setup) {
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = setup->threads});
    world_require(world != NULL);
    for (struct kind *kind = kinds; kind < kinds + SYSTEMS; kind++) {
        snprintf(kind->name, sizeof kind->name, "Kind%04d", (int)(kind - kinds));
        kind->module = (weft_module){
            .name = kind->name, .size = sizeof(Velocity), .align = _Alignof(Velocity)};
        const weft_system_desc damping = {.name = kind->name,
                                          .node.terms = {{&kind->module, WEFT_ACCESS_WRITE}},
                                          .run = damp,
                                          .context = &kind->module};
        world_require(weft_system_add(world, &damping) == WEFT_OK &&
                      weft_spawn_values(world, larger(setup->units / SYSTEMS, 1),
                                        &(weft_value){&kind->module, NULL}, 1));
    }
    return world;
}

struct entry enter_many_systems(const struct scene *scene) {
    (void)scene;
    return world_entry(create);
}

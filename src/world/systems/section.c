/* Which systems are enabled. The systems themselves are the program's, and are not saved. */
#include "world/sections.h"

enum { ENABLED = 1, IS_START = 2 };

struct staged_system {
    struct system *system;
    bool enabled;
};

typedef ARRAY(struct staged_system) staged_systems;

static void write_all(const weft_world *world, struct writer *writer) {
    for (size_t i = 0; i < world->systems.all.count; i++) {
        const struct system *system = world->systems.all.items[i];
        if (weft__system_is_unmet(system)) continue;
        write_text(writer, system->desc.name);
        write_number(writer, (system->enabled ? ENABLED : 0U) | (system->start_of ? IS_START : 0U));
        if (system->start_of) write_module_hint(writer, system->start_of);
    }
}

static void read_one(weft_world *world, struct reader *reader, staged_systems *staged) {
    struct text name;
    weft__read_name(reader, &name);
    const uint64_t flags = weft__read_number(reader);
    const weft_module *start_of =
        flags & IS_START ? weft__read_module_hint(reader, name.bytes) : NULL;
    if (start_of && !weft__types_learn(&world->store.types, start_of))
        weft__reader_check(reader, weft_last_status());
    if (!reader_ok(reader)) return;

    struct system *system = weft__systems_find(&world->systems, name.bytes);
    if (system && weft__reader_need(reader, array_make_room(&world->heap, staged)))
        array_push(staged, ((struct staged_system){system, flags & ENABLED}));
    if (!system && !(flags & ENABLED))
        weft__reader_notice(reader, "system " NAME " was disabled, and the world does not have it",
                            name.bytes);
}

static void prepare(weft_world *world, struct reader *reader, void *staged) {
    while (reader_has_more(reader)) read_one(world, reader, staged);
}

/* A start system that was not saved had not been met yet, and would have come enabled. */
static void commit(weft_world *world, void *context) {
    const staged_systems *staged = context;
    for (size_t i = 0; i < world->systems.all.count; i++) {
        struct system *system = world->systems.all.items[i];
        if (!system->start_of) continue;
        weft__system_set_enabled(system, true);
        system->unmet_at = system->starters->list.rows || world->store.regions
                               ? 0
                               : system->starters->list.version + 1;
    }
    for (size_t i = 0; i < staged->count; i++) {
        weft__system_set_enabled(staged->items[i].system, staged->items[i].enabled);
        staged->items[i].system->unmet_at = 0;
    }
}

static void release(weft_world *world, void *staged) {
    array_free(&world->heap, (staged_systems *)staged);
}

const struct section weft__systems_section = {
    "systems", write_all, NULL, NULL, sizeof(staged_systems), prepare, commit, .release = release};

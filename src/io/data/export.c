/* A world as the source of an export. */
#include "io/data/source.h"
#include "io/data/terms.h"

#include <weft/data.h>
#include <weft/unit.h>
#include <weft/weft.h>

struct world_source {
    struct unit_source source;
    weft_world *world;
    struct id_walk walk;
    ARRAY(const weft_module *) modules;
    ARRAY(bool) optional;
};

static struct world_source *world_source_of(struct unit_source *source) {
    return CONTAINER_OF(source, struct world_source, source);
}

static void rewind_walk(struct unit_source *source) {
    id_walk_rewind(&world_source_of(source)->walk);
}

static void next_units(struct unit_source *source, const weft_module *const *modules, size_t count,
                       struct unit_batch *batch) {
    weft__id_walk_next(&world_source_of(source)->walk, modules, count, batch);
}

static const char *find_value(struct unit_source *source, weft_unit unit,
                              const weft_module *module) {
    return weft__unit_value(world_source_of(source)->world, unit, module);
}

static bool reserve_modules(struct world_source *from, size_t count) {
    return array_reserve(from->source.heap, &from->modules, count) &&
           array_reserve(from->source.heap, &from->optional, count);
}

static void add_module(struct world_source *from, const weft_module *module, bool optional) {
    array_push(&from->modules, module);
    array_push(&from->optional, optional);
}

static bool take_named_modules(struct world_source *from, const weft_node *node) {
    struct named_module named[WEFT_MAX_TERMS];
    const size_t count = named_modules(node, named);
    if (!reserve_modules(from, count)) return false;
    for (size_t i = 0; i < count; i++) {
        if (named[i].is_read) add_module(from, named[i].module, !named[i].is_required);
        if (named[i].is_required && named[i].module->ends == 2 && !from->source.link)
            from->source.link = named[i].module;
    }
    return true;
}

/* Those that some unit has, and that can be shown. */
static bool take_all_modules(struct world_source *from, weft_family *everything) {
    const size_t count = weft_world_modules(from->world, NULL, 0);
    if (!reserve_modules(from, count)) return false;
    weft_world_modules(from->world, from->modules.items, count);
    for (size_t i = 0; i < count; i++) {
        const weft_module *module = from->modules.items[i];
        const size_t units = weft__count_with(everything, module);
        if (units && (has_fields(module) || !module->size))
            add_module(from, module, units < from->source.count);
    }
    return true;
}

weft_status weft_export(weft_world *world, const weft_node *node, const char *path) {
    weft_status status = weft__world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const weft_node every_unit = WEFT_NODE(WEFT_MAY_READ(weft_disabled));
    weft_family *family = weft_family_get(world, node ? node : &every_unit);
    if (!family) return weft_last_status();

    const weft_stats stats = weft_world_stats(world);
    struct world_source from = {.source = {.heap = weft__world_heap(world),
                                           .count = weft_family_count(family),
                                           .space = weft_world_space(world),
                                           .frame = stats.frames,
                                           .time = stats.time,
                                           .rewind = rewind_walk,
                                           .next = next_units,
                                           .find = find_value},
                                .world = world};
    const bool ready = (node ? take_named_modules(&from, node) : take_all_modules(&from, family)) &&
                       weft__id_walk_begin(&from.walk, family);
    from.source.module_count = from.modules.count;
    from.source.modules = from.modules.items;
    from.source.optional = from.optional.items;
    status = ready ? weft__export_units(&from.source, path) : WEFT_NO_MEMORY;

    weft__id_walk_end(&from.walk);
    array_free(from.source.heap, &from.modules);
    array_free(from.source.heap, &from.optional);
    return status == WEFT_OK ? WEFT_OK : weft__world_report(world);
}

weft_status weft_export_mesh(weft_world *world, const weft_module *mesh, const char *path) {
    const weft_status status = weft__world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const weft_stats stats = weft_world_stats(world);
    struct mesh_source source = {.heap = weft__world_heap(world),
                                 .module = mesh,
                                 .space = weft_world_space(world),
                                 .frame = stats.frames,
                                 .time = stats.time};
    source.values = weft__mesh_view(world, mesh, source.nodes);
    return source.values && weft__export_mesh(&source, path) == WEFT_OK ? WEFT_OK
                                                                        : weft__world_report(world);
}

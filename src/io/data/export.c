/* A world as the source of an export. */
#include "io/bulk/gather.h"
#include "io/data/source.h"
#include "io/data/terms.h"

#include <weft/data.h>
#include <weft/unit.h>
#include <weft/weft.h>

struct world_source {
    struct unit_source source;
    weft_world *world;
    struct id_walk walk;
    struct gathering gathering; /* if ranks share the units */
    ARRAY(uint64_t) counts;     /* for each module, of the units that have it */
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

static void rewind_gathering(struct unit_source *source) {
    weft__gather_rewind(&world_source_of(source)->gathering);
}

static void next_gathered(struct unit_source *source, const weft_module *const *modules,
                          size_t count, struct unit_batch *batch) {
    weft__gather_next(&world_source_of(source)->gathering, modules, count, batch);
}

/* A writer looks for nothing but the positions of its batch's ends. */
static const char *find_gathered(struct unit_source *source, weft_unit unit,
                                 const weft_module *module) {
    ASSERT(module == source->space.position);
    return weft__gather_end(&world_source_of(source)->gathering, unit);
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
static bool list_all_modules(struct world_source *from, weft_family *everything) {
    const size_t count = weft_world_modules(from->world, NULL, 0);
    if (!reserve_modules(from, count) || !array_renew(from->source.heap, &from->counts, count))
        return false;
    weft_world_modules(from->world, from->modules.items, count);
    for (size_t i = 0; i < count; i++)
        from->counts.items[i] = weft__count_with(everything, from->modules.items[i]);
    return true;
}

/* Those that some unit has, and that can be shown. */
static void take_listed_modules(struct world_source *from) {
    weft__world_sum(from->world, from->counts.items, from->counts.count);
    for (size_t i = 0; i < from->counts.count; i++) {
        const weft_module *module = from->modules.items[i];
        const uint64_t units = from->counts.items[i];
        if (units && (has_fields(module) || !module->size))
            add_module(from, module, units < from->source.count);
    }
}

static weft_status export_together(struct world_source *from, const char *path) {
    struct unit_source *source = &from->source;
    struct gathering *gathering = &from->gathering;
    *gathering =
        (struct gathering){from->world,     &from->walk,  source->module_count,
                           source->modules, source->link, .position = source->space.position};
    source->rewind = rewind_gathering;
    source->next = next_gathered;
    source->find = find_gathered;
    source->status = &gathering->status;
    const bool writes = weft_world_rank(from->world) == 0;
    weft_status status = writes ? weft__export_units(source, path) : weft__gather_serve(gathering);
    if (writes && status == WEFT_OK) status = weft__gather_dismiss(gathering);
    weft__gather_free(gathering);
    return status;
}

static weft_status export_units(struct world_source *from, const char *path) {
    take_listed_modules(from);
    from->source.module_count = from->modules.count;
    from->source.modules = from->modules.items;
    from->source.optional = from->optional.items;
    if (weft__world_is_shared(from->world)) return export_together(from, path);
    return weft_world_rank(from->world) == 0 ? weft__export_units(&from->source, path) : WEFT_OK;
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
    const bool ready = (node ? take_named_modules(&from, node) : list_all_modules(&from, family)) &&
                       weft__id_walk_begin(&from.walk, family);
    status = weft__world_agree(world, ready ? WEFT_OK : WEFT_NO_MEMORY, __func__, path);
    if (status == WEFT_OK)
        status = weft__world_agree(world, export_units(&from, path), __func__, path);

    weft__id_walk_end(&from.walk);
    array_free(from.source.heap, &from.modules);
    array_free(from.source.heap, &from.optional);
    array_free(from.source.heap, &from.counts);
    return status;
}

weft_status weft_export_mesh(weft_world *world, const weft_module *mesh, const char *path) {
    weft_status status = weft__world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const weft_stats stats = weft_world_stats(world);
    struct mesh_source source = {.heap = weft__world_heap(world),
                                 .module = mesh,
                                 .space = weft_world_space(world),
                                 .frame = stats.frames,
                                 .time = stats.time};
    source.values = weft__mesh_view(world, mesh, source.nodes);
    if (!source.values)
        status = weft_last_status();
    else if (weft_world_rank(world) == 0)
        status = weft__export_mesh(&source, path);
    return weft__world_agree(world, status, __func__, path);
}

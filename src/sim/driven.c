/* Which driver a node type needs. */
#include "sim/driven.h"

#include "sim/mesh/deposits.h"
#include "world/world.h"
#include <weft/unit.h>

static bool has_term(const weft_node *node, unsigned accesses) {
    for (const weft_term *term = node->terms; term < node->terms + WEFT_MAX_TERMS && term->module;
         term++)
        if (weft__access_macro(term->access) && (accesses >> term->access & 1)) return true;
    return false;
}

weft_status weft__drivers_complete_node(const weft_world *world, weft_node *node) {
    if (!has_term(node, USES_MESH) || has_term(node, HAS_ENDS)) return WEFT_OK;
    const struct space *space = weft__space_of(world);
    return space ? weft__node_append(node, space->given.position, WEFT_ACCESS_READ)
                 : weft__space_missing("its meshes");
}

/* The terms that need a driver of their own. */
static weft_status check_alone(const struct uses *uses, const char *what, unsigned others,
                               const char *cure) {
    if (!(uses->accesses & others)) return WEFT_OK;
    return error_set(WEFT_INVALID, "it has %s, so it cannot have %s: %s", what,
                     weft__access_macro((weft_access)__builtin_ctz(uses->accesses & others)), cure);
}

static weft_status check_parents_first(const struct uses *uses) {
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++)
        if ((use->accesses & ACCESS(LINKS)) && !module_is_parent(use->module))
            return error_set(WEFT_INVALID,
                             "it has parents_first, so its ends are its parents: use another "
                             "system for WEFT_LINKS(%s)",
                             use->module->name);
    return check_alone(uses, "parents_first", ACCESS(PAIRS) | USES_MESH | PICKS,
                       "use a system for each");
}

static weft_status check_ends(const struct uses *uses) {
    size_t sources = 0;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++)
        sources += (size_t)__builtin_popcount(use->accesses & HAS_ENDS);
    if (sources > 1)
        return error_set(WEFT_INVALID,
                         "it has more than one WEFT_PAIRS or WEFT_LINKS: use a system for each");
    if (!sources && (uses->accesses & USES_ENDS))
        return error_set(
            WEFT_INVALID,
            "it uses ends, and has none: add WEFT_PAIRS or WEFT_LINKS to its node type");
    if (sources && (uses->accesses & ACCESS(SAMPLE)))
        return error_set(WEFT_INVALID, "pairs and links have no position to sample a mesh at: "
                                       "sample it in a system over units");
    if ((uses->accesses & ACCESS(PAIRS)) && (uses->accesses & SELECTS))
        return error_set(
            WEFT_INVALID,
            "its rows are pairs, so it cannot have %s: use WEFT_READS_ENDS and WEFT_ADDS_TO_ENDS, "
            "and choose the members in weft_pairs_add",
            weft__access_macro((weft_access)__builtin_ctz(uses->accesses & SELECTS)));
    return WEFT_OK;
}

weft_status weft__drivers_choose(const weft_system_desc *desc, const struct uses *uses,
                                 const struct driver **driver) {
    static const struct driver by_depth = {weft__links_prepare, weft__links_run, weft_last_error,
                                           "parents first, alone"};
    static const struct driver picking = {weft__picks_prepare, weft__picks_run, weft_last_error,
                                          "over the rows that it picks, alone"};
    static const struct driver over_pairs = {weft__pairs_prepare, weft__pairs_run, weft_last_error,
                                             "over pairs, alone"};
    static const struct driver over_links = {weft__links_prepare, weft__links_run, weft_last_error,
                                             "over links, alone"};
    static const struct driver depositing = {weft__meshes_prepare, weft__deposits_run,
                                             weft_last_error, "deposits, alone"};
    static const struct driver sampling = {weft__meshes_prepare, .last_error = weft_last_error};
    if (uses->accesses & ACCESS(SAMPLE)) *driver = &sampling;
    if (uses->accesses & ACCESS(DEPOSIT)) *driver = &depositing;
    if (uses->accesses & ACCESS(LINKS)) *driver = &over_links;
    if (uses->accesses & ACCESS(PAIRS)) *driver = &over_pairs;
    if (uses->accesses & PICKS) *driver = &picking;
    if (desc->parents_first) *driver = &by_depth;
    if (desc->parents_first) return check_parents_first(uses);
    if ((uses->accesses & PICKS) &&
        check_alone(uses, "a WEFT_WHEN term", HAS_ENDS | ACCESS(DEPOSIT),
                    "use WEFT_RECEIVES or WEFT_READS, or look the ends up") != WEFT_OK)
        return WEFT_INVALID;
    return check_ends(uses);
}

static void release_memory(struct driver_memory *header, struct heap *heap) {
    struct run_memory *memory = CONTAINER_OF(header, struct run_memory, header);
    for (size_t i = 0; i < WEFT_MAX_TERMS; i++) {
        weft__value_array_free(heap, &memory->reads[i]);
        weft__value_array_free(heap, &memory->sums[i]);
    }
    array_free(heap, &memory->places);
    array_free(heap, &memory->points);
    weft__halo_free(heap, &memory->halo);
    weft__id_map_free(heap, &memory->borrowed);
    weft__bucket_sort_free(heap, &memory->by_owner);
    weft__value_array_free(heap, &memory->samples);
    array_free(heap, &memory->logs);
    weft__picks_free(heap, &memory->picks);
    weft__depths_free(heap, &memory->depths);
    weft__heap_release(heap, memory, sizeof *memory);
}

struct run_memory *weft__run_memory_of(struct system *system, struct heap *heap) {
    if (system->driver_memory) return system_memory(system);
    struct run_memory *memory = weft__heap_allocate(heap, sizeof *memory);
    if (!memory) return NULL;
    memory->header.release = release_memory;
    system->driver_memory = &memory->header;
    return memory;
}

struct chunk_context *weft__chunk_with_use(const weft_chunk *chunk, const char *verb,
                                           const weft_module *module, weft_access access,
                                           size_t *use) {
    struct chunk_context *context = chunk_context(chunk, weft__access_macro(access));
    if (!context) return NULL;
    const struct use *found = uses_find(&context->callback->uses, module, 1U << access);
    if (!found) return weft__chunk_refuse(context, verb, module, access);
    *use = (size_t)(found - context->callback->uses.items);
    return context;
}

void weft__run_chunks_loop(const struct system *system, const struct workers *workers,
                           const struct loop *loop, bool worth_sharing) {
    if (system->desc.serial || (system->callback.uses.accesses & ACCESS(WRITE_RESOURCE)))
        weft__loop_run_alone(loop);
    else
        weft__workers_run(workers, "chunks", loop, worth_sharing);
}

void *weft__hold_memory(const struct chunk_context *context, size_t size, size_t align) {
    contexts_note_use(context->contexts, context->thread);
    void *memory = arena_take(&context->thread->held, &context->contexts->pages, size,
                              max_size(align, CACHE_LINE));
    if (!memory) weft__chunk_fail(context);
    return memory;
}

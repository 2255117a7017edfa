/* The public calls on families and observers. */
#include "world/notify.h"

static weft_status admit(const weft_family *family, const char *call) {
    return family ? world_admit(world_of_family(family), call)
                  : world_result(NULL, error_null(call, "the family"));
}

/* On many ranks, all must have it before its units can be counted. */
static weft_status count_family(weft_world *world, weft_family *family, const struct uses *uses) {
    struct routing *routing = &world->routing;
    if (family && (family->counted || !ranks_are_many(&world->ranks))) return WEFT_OK;
    const weft_status status = !family ? weft_last_status()
                               : array_make_room(&world->heap, &routing->counted) ? WEFT_OK
                                                                                  : WEFT_NO_MEMORY;
    if (world_agree(world, status, "weft_family_get",
                    uses->count ? module_name_key(uses->items[0].module) : 0) != WEFT_OK ||
        !family)
        return weft_last_status();
    family->counted = true;
    array_push(&routing->counted, family);
    weft__routing_recount(routing);
    return WEFT_OK;
}

weft_family *weft_family_get(weft_world *world, const weft_node *node) {
    if (world_admit(world, __func__) != WEFT_OK) return NULL;
    struct uses uses;
    weft_family *family = weft__uses_read(&uses, node, &world->store.types) == WEFT_OK
                              ? weft__families_get(&world->families, &uses)
                              : NULL;
    return count_family(world, family, &uses) == WEFT_OK ? family : NULL;
}

size_t weft_family_count(const weft_family *family) {
    if (!family) admit(family, __func__);
    return family ? family->list.rows + family->elsewhere : 0;
}

uint64_t weft_family_version(const weft_family *family) {
    if (!family) admit(family, __func__);
    return family ? family->list.version : 0;
}

static weft_status check_loop(const weft_world *world, const weft_chunk *chunk) {
    if (!chunk) return error_null("weft_family_next", "the chunk");
    if (!chunk->internal[CHUNK_CONTEXT]) return WEFT_OK;
    if (chunk->internal[CHUNK_CONTEXT] != &world->walk_context)
        return error_set(
            WEFT_INVALID,
            "weft_family_next: the chunk is not of this loop: start with one that is {0}");
    if (!weft__chunk_is_stale(chunk)) return WEFT_OK;
    return error_set(WEFT_BUSY, "weft_family_next: a structural change has ended the loop over the "
                                "family: use weft_run and commands");
}

bool weft_family_next(weft_family *family, weft_chunk *chunk) {
    weft_world *world = world_of_family(family);
    if (admit(family, __func__) != WEFT_OK ||
        world_result(world, check_loop(world, chunk)) != WEFT_OK)
        return false;
    const size_t index = chunk->internal[CHUNK_CONTEXT] ? chunk->first + chunk->count : 0;
    if (index >= family->list.rows) return false;

    weft__table_list_update(&family->list);
    const struct listed_table *listed = weft__table_list_at(&family->list, index);
    const size_t row = index - listed->first;
    const uint32_t walk = chunk->internal[CHUNK_CONTEXT] ? chunk_walk(chunk) : ++world->walks;
    *chunk = weft__chunk_open(&world->walk_context, &world->runner.now, listed, row,
                              table_run(listed->table, row, listed->table->count));
    chunk_set_walk(chunk, walk);
    return true;
}

/* Only the walks that draw are counted, so that one that merely reads changes no result. */
uint64_t weft__world_walk_stream(weft_world *world, const weft_chunk *chunk) {
    struct runner *runner = &world->runner;
    if (world->store.regions) {
        world_result(world, error_set(WEFT_INVALID,
                                      "weft_rng_for: with regions a walk sees only some units, so "
                                      "its numbers would follow the ranks: use weft_run"));
        return 0;
    }
    if (world->drawing_walk != chunk_walk(chunk) || !runner->drawing_walks) runner->drawing_walks++;
    world->drawing_walk = chunk_walk(chunk);
    return stream_key(runner->seed, runner->now.frame, 0, runner->drawing_walks - 1);
}

weft_status weft_family_sort(weft_family *family, const weft_module *module,
                             int (*compare)(const void *a, const void *b, void *context),
                             void *context) {
    weft_world *world = world_of_family(family);
    weft_status status = admit(family, __func__);
    if (status != WEFT_OK) return status;
    if (!module || !compare) return world_null(world, module ? "compare" : "the module type");
    if (!weft__family_requires(family, module))
        return world_result(world, error_set(WEFT_INVALID,
                                             "weft_family_sort: the family does not require module "
                                             "%.255s: sort by one that all its units have",
                                             weft__module_name(module)));
    world_announce(world, __func__, module_name_key(module));
    weft__world_begin_callbacks(world);
    status = weft__family_sort(family, module, compare, context);
    weft__world_end_callbacks(world);
    return world_conclude(world, world_result(world, status));
}

/* It counts as a walk that draws, so that no two of a frame are alike. */
weft_status weft_family_shuffle(weft_family *family) {
    weft_world *world = world_of_family(family);
    weft_status status = admit(family, __func__);
    if (status != WEFT_OK) return status;
    struct runner *runner = &world->runner;
    status = weft__family_shuffle(
        family, stream_key(runner->seed, runner->now.frame, 1, runner->drawing_walks));
    runner->drawing_walks += status == WEFT_OK;
    return world_conclude(world, world_result(world, status));
}

weft_observer *weft_observer_add(weft_family *family, const weft_observer_desc *desc) {
    weft_world *world = world_of_family(family);
    if (admit(family, __func__) != WEFT_OK) return NULL;
    weft_observer *observer = weft__observers_add(&world->observers, family, desc);
    if (world_agree(world, observer ? WEFT_OK : weft_last_status(), __func__, 0) != WEFT_OK ||
        !observer) {
        if (observer) weft__observers_remove(&world->observers, observer);
        return NULL;
    }

    weft__world_begin_callbacks(world);
    weft__observer_notify_all(&world->observers, observer, ENTERING);
    weft__world_end_callbacks(world);
    if (world_conclude(world, world_settle(world, NULL)) == WEFT_OK) return observer;
    weft__observers_remove(&world->observers, observer);
    return NULL;
}

weft_status weft_observer_remove(weft_observer *observer) {
    if (!observer) return world_null(NULL, "the observer");
    const weft_status status = admit(observer->family, __func__);
    if (status == WEFT_OK)
        weft__observers_remove(&world_of_family(observer->family)->observers, observer);
    return status;
}

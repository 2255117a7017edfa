/* A world's sets of pairs. */
#include "sim/pairs/pairs.h"

#include "sim/pairs/regions/lists.h"
#include "types/combine.h"

#include <float.h>

static void free_tiles(struct heap *heap, struct pair_list *list) {
    for (struct tile *tile = list->tiles.items; tile < array_end(&list->tiles); tile++) {
        array_free(heap, &tile->border);
        array_free(heap, &tile->images);
        array_free(heap, &tile->candidates);
        weft__value_array_free(heap, &tile->values);
    }
    array_free(heap, &list->tiles);
    array_free(heap, &list->trees[0].boxes);
    array_free(heap, &list->trees[1].boxes);
    weft__bucket_sort_free(heap, &list->by_owner);
    array_free(heap, &list->owners);
    array_free(heap, &list->now);
    array_free(heap, &list->places);
    array_free(heap, &list->late);
}

void weft__pair_list_free(struct heap *heap, struct pair_list *list) {
    free_tiles(heap, list);
    array_free(heap, &list->units);
    array_free(heap, &list->anchors);
    array_free(heap, &list->holders);
    weft__history_free(heap, &list->history);
    *list = (struct pair_list){0};
}

static void free_spare(struct heap *heap, struct pairs *pairs) {
    if (pairs->trial) weft__pair_list_free(heap, pairs->trial);
    weft__regional_pairs_trim(pairs);
    array_free(heap, &pairs->items);
    array_free(heap, &pairs->found);
}

static void destroy(struct heap *heap, struct pairs *pairs) {
    free_spare(heap, pairs);
    if (pairs->kept) weft__pair_list_free(heap, pairs->kept);
    weft__regional_pairs_free(pairs);
    weft__heap_release(heap, pairs->kept, sizeof *pairs->kept);
    weft__heap_release(heap, pairs->trial, sizeof *pairs->trial);
    weft__value_array_free(heap, &pairs->initial);
    weft__map_free(heap, &pairs->writers);
    weft__heap_release(heap, pairs, sizeof *pairs);
}

static void release_sets(weft_world *world, void *state) {
    pair_sets *sets = state;
    for (size_t i = 0; i < sets->count; i++) destroy(&world->heap, sets->items[i]);
    array_free(&world->heap, sets);
}

/* Moves what is saved of the list into no more memory than it needs, and frees the rest. */
static bool trim_list(struct heap *heap, const struct pairs *pairs, struct pair_list *list) {
    const size_t count = list->anchored;
    struct pair_list smaller = {.terms = list->terms, .anchored = count};
    memcpy(smaller.largest_radius, list->largest_radius, sizeof list->largest_radius);
    const bool fits = array_renew(heap, &smaller.units, count) &&
                      array_renew(heap, &smaller.anchors, count) &&
                      weft__history_collect(pairs, list, &smaller);
    if (fits && count) {
        memcpy(smaller.units.items, list->units.items, count * sizeof(weft_unit));
        memcpy(smaller.anchors.items, list->anchors.items, count * sizeof(struct sphere));
    }
    if (fits) SWAP(struct pair_list, *list, smaller);
    weft__pair_list_free(heap, &smaller);
    return fits;
}

static weft_status trim_sets(weft_world *world, void *state) {
    const pair_sets *sets = state;
    for (size_t i = 0; i < sets->count; i++) {
        free_spare(&world->heap, sets->items[i]);
        if (!trim_list(&world->heap, sets->items[i], sets->items[i]->kept)) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

static weft_status reorder_scattered(weft_world *world, void *state) {
    (void)world;
    const pair_sets *sets = state;
    for (size_t i = 0; i < sets->count; i++) {
        struct pair_list *list = sets->items[i]->kept;
        if (list->terms.scattered && !list->terms.provisional &&
            weft__pair_list_reorder_rows(sets->items[i], list) != WEFT_OK)
            return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

static const struct attachment_kind kind = {"pairs", sizeof(pair_sets), release_sets, trim_sets,
                                            reorder_scattered};

pair_sets *weft__pair_sets_of(const weft_world *world) {
    return world_attachment(world, &kind);
}

struct pairs *weft__pairs_find(const weft_world *world, const weft_module *module) {
    const pair_sets *sets = weft__pair_sets_of(world);
    for (size_t i = 0; sets && i < sets->count; i++)
        if (pairs_module(sets->items[i]) == module) return sets->items[i];
    return NULL;
}

static weft_status check_length(const struct space *space, const char *what, double length) {
    const double largest = space->given.kind == WEFT_KIND_F32 ? FLT_MAX : DBL_MAX;
    if (isfinite(length) && length >= 0 && length <= sqrt(largest) / 4) return WEFT_OK;
    return error_set(WEFT_INVALID,
                     "the %s is %g: give one from 0 whose square the space's kind can hold", what,
                     length);
}

static weft_status check_description(const struct space *space, const weft_pairs_desc *desc) {
    if (check_length(space, "range", desc->range) != WEFT_OK ||
        check_length(space, "skin", desc->skin) != WEFT_OK)
        return WEFT_INVALID;
    if (desc->range == 0 && !desc->radius)
        return error_set(
            WEFT_INVALID,
            "the range is 0 and there is no radius, so nothing is a pair: give one of them");
    for (unsigned i = 0; i < AXES; i++)
        if (space->period[i] > 0 && desc->range > space->period[i] / 2)
            return error_set(
                WEFT_INVALID,
                "the range, %g, is over half of axis %u's period, %g: shorten it, or widen the box",
                desc->range, i, space->period[i]);
    if (module_owns(desc->pairs) || desc->pairs->copy || desc->pairs->save || desc->pairs->ends)
        return error_set(WEFT_INVALID, "that module has hooks, ends or items, and a pair's value "
                                       "may own nothing: use a plain one");
    if (desc->radius &&
        !weft__module_may_begin_with(desc->radius, space->given.kind, space->real_size))
        return error_set(WEFT_INVALID,
                         "the radius, %.255s, does not begin with a number of the space's kind: "
                         "begin it with a %s, and list that among its fields",
                         weft__module_name(desc->radius), real_name(space));
    return weft__node_check_members(&desc->members);
}

/* NULL on failure. */
static weft_family *get_members(weft_world *world, const struct space *space,
                                const weft_pairs_desc *desc) {
    weft_node node = desc->members;
    struct uses uses;
    weft_status status = weft__node_append(&node, space->given.position, WEFT_ACCESS_WITH);
    if (status == WEFT_OK && desc->radius)
        status = weft__node_append(&node, desc->radius, WEFT_ACCESS_WITH);
    if (status == WEFT_OK) status = weft__uses_read(&uses, &node, &world->store.types);
    return status == WEFT_OK ? weft__families_get(&world->families, &uses) : NULL;
}

static weft_status add_set(weft_world *world, struct pairs described) {
    struct heap *heap = &world->heap;
    pair_sets *sets = weft__world_attach(world, &kind);
    struct pairs *pairs =
        sets && array_make_room(heap, sets) ? weft__heap_allocate(heap, sizeof *pairs) : NULL;
    if (!pairs) return WEFT_NO_MEMORY;
    *pairs = described;
    pairs->kept = weft__heap_allocate(heap, sizeof *pairs->kept);
    pairs->trial = weft__heap_allocate(heap, sizeof *pairs->trial);
    if (!pairs->kept || !pairs->trial ||
        (world->store.regions && !weft__regional_pairs_create(pairs)) ||
        !weft__value_array_reserve(heap, &pairs->initial, pairs_module(pairs), 0, 1)) {
        destroy(heap, pairs);
        return WEFT_NO_MEMORY;
    }
    value_reset(pairs->initial.bytes, pairs_module(pairs));
    size_t index = sets->count;
    while (index &&
           strcmp(pairs_module(sets->items[index - 1])->name, pairs_module(pairs)->name) > 0)
        index--;
    array_insert(sets, index, pairs);
    return WEFT_OK;
}

static weft_status add_pairs(weft_world *world, const weft_pairs_desc *desc) {
    const struct space *space = weft__space_of(world);
    if (!space) return weft__space_missing("them");
    if (weft__pairs_find(world, desc->pairs))
        return error_set(WEFT_DUPLICATE,
                         "the world has them already: name others by another module");
    const struct type *type = weft__types_declare(&world->store.types, desc->pairs);
    if (!type || check_description(space, desc) != WEFT_OK) return weft_last_status();
    weft_family *members = get_members(world, space, desc);
    if (!members) return weft_last_status();
    return add_set(world, (struct pairs){.world = world,
                                         .store = &world->store,
                                         .type = type,
                                         .radius = desc->radius,
                                         .range = desc->range,
                                         .skin = desc->skin,
                                         .members = members});
}

/* For those that another rank has failed to add. */
static void remove_pairs(weft_world *world, const weft_module *module) {
    pair_sets *sets = weft__pair_sets_of(world);
    size_t index = 0;
    while (pairs_module(sets->items[index]) != module) index++;
    destroy(&world->heap, sets->items[index]);
    array_remove(sets, index);
}

weft_status weft_pairs_add(weft_world *world, const weft_pairs_desc *desc) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!desc || !desc->pairs)
        return world_null(world, desc ? "the module that names the pairs" : "the description");
    const weft_status own = add_pairs(world, desc);
    if (own != WEFT_OK) weft__error_explain("pairs %.255s", weft__module_name(desc->pairs));
    const weft_status agreed = world_agree(
        world, own, __func__,
        mix64(module_name_key(desc->pairs) + bits_of_real(desc->range)) + bits_of_real(desc->skin));
    if (own == WEFT_OK && agreed != WEFT_OK) remove_pairs(world, desc->pairs);
    return agreed;
}

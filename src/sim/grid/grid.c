/* Adding a grid to a world, and sorting its members' tables by it. */
#include "sim/grid/grid.h"

#include "storage/reorder.h"

#include <float.h>

static weft_status rebuild(void *context) {
    struct grid *grid = context;
    grid->tag->searched = grid;
    return weft__grid_build(grid, &grid->contents, NULL);
}

/* Builds it again from its own records, in no more memory than they need. */
static weft_status trim(void *context) {
    struct grid *grid = context;
    struct grid_contents smaller = {0};
    weft_status status = WEFT_OK;
    if (grid->contents.count) {
        const struct grid_record first = grid_record(grid, &grid->contents, 0);
        const size_t stride = grid_record_size(grid);
        status = weft__grid_build(grid, &smaller,
                                  &(struct grid_members){grid->contents.count,
                                                         {first.unit, stride},
                                                         {first.point, stride},
                                                         {first.carried, stride}});
    }
    if (status == WEFT_OK) SWAP(struct grid_contents, grid->contents, smaller);
    weft__grid_contents_free(grid->store->heap, &smaller);
    return status;
}

static const struct builder grid_builder = {rebuild, trim};

struct grid *weft__grid_of_system(const struct system *system) {
    return system && system->builder == &grid_builder ? system->desc.context : NULL;
}

static void release_grid(void *context) {
    struct grid *grid = context;
    if (grid->tag->grid == grid) grid->tag->grid = NULL;
    if (grid->tag->searched == grid) grid->tag->searched = NULL;
    weft__grid_contents_free(grid->store->heap, &grid->contents);
    weft__heap_release(grid->store->heap, grid, sizeof *grid);
}

static weft_status check_space(const weft_grid_desc *desc) {
    if (desc->kind != WEFT_KIND_F32 && desc->kind != WEFT_KIND_F64)
        return error_set(WEFT_INVALID,
                         "its kind is not a float's: give WEFT_KIND_F32 or WEFT_KIND_F64");
    if (desc->dimensions != 2 && desc->dimensions != 3)
        return error_set(WEFT_INVALID, "it has %u dimensions: give 2 or 3", desc->dimensions);
    const bool narrow = desc->kind == WEFT_KIND_F32;
    const double square = desc->radius * desc->radius, largest = narrow ? FLT_MAX : DBL_MAX;
    if (!(desc->radius > 0 && square >= (narrow ? FLT_MIN : DBL_MIN) && square <= largest))
        return error_set(WEFT_INVALID,
                         "its radius is %g: give a positive one whose square its kind can hold",
                         desc->radius);
    for (unsigned i = 0; i < desc->dimensions; i++)
        if (desc->period[i] != 0 &&
            !(desc->period[i] >= 2 * desc->radius && desc->period[i] <= largest))
            return error_set(
                WEFT_INVALID,
                "period[%u] is %g: give at least twice the radius, %g, or 0 for an open axis", i,
                desc->period[i], desc->radius);
    for (unsigned i = 0; i < desc->dimensions; i++)
        if (desc->period[i] / desc->radius > MAX_PERIOD_RADII)
            return error_set(WEFT_LIMIT,
                             "period[%u] is %g: the limit is %g radii. Give 0 for an open axis", i,
                             desc->period[i], MAX_PERIOD_RADII);
    return WEFT_OK;
}

static weft_status check_modules(const weft_grid_desc *desc) {
    if (desc->grid->size)
        return error_set(WEFT_INVALID, "that module has a value: name the grid with a WEFT_TAG");
    if (!desc->position)
        return error_set(WEFT_INVALID,
                         "its position is NULL: name the module that holds the coordinates");
    if (desc->position->size < desc->dimensions * weft_kind_size(desc->kind))
        return error_set(WEFT_INVALID,
                         "its position, %.255s, is too small for %u coordinates of its kind",
                         weft__module_name(desc->position), desc->dimensions);
    if (desc->carry && desc->carry->destroy)
        return error_set(WEFT_INVALID,
                         "it would carry %.255s, which has a destroy hook: carry a plain module",
                         weft__module_name(desc->carry));
    for (const weft_term *term = desc->members.terms;
         term < desc->members.terms + WEFT_MAX_TERMS && term->access; term++)
        if (term->access != WEFT_ACCESS_WITH && term->access != WEFT_ACCESS_WITHOUT)
            return error_set(WEFT_INVALID,
                             "its members have a term for %.255s that is not WEFT_WITH or "
                             "WEFT_WITHOUT: use only those",
                             weft__module_name(term->module));
    return WEFT_OK;
}

static weft_status describe_system(const weft_grid_desc *desc, weft_system_desc *system) {
    *system = (weft_system_desc){.name = desc->grid->name,
                                 .node = desc->members,
                                 .release = release_grid,
                                 .group = desc->group,
                                 .phase = desc->phase,
                                 .priority = desc->priority,
                                 .every = desc->every};
    weft_status status = check_space(desc);
    if (status == WEFT_OK) status = check_modules(desc);
    if (status == WEFT_OK)
        status = weft__node_append(&system->node, desc->position, WEFT_ACCESS_READ);
    if (status == WEFT_OK && desc->carry)
        status = weft__node_append(&system->node, desc->carry, WEFT_ACCESS_READ);
    if (status == WEFT_OK) status = weft__node_append(&system->node, desc->grid, WEFT_ACCESS_NEAR);
    if (status != WEFT_OK) weft__error_explain("grid %.255s", weft__module_name(desc->grid));
    return status;
}

static weft_status add_grid(weft_world *world, const weft_grid_desc *desc) {
    if (!desc || !desc->grid)
        return error_null("weft_grid_add", desc ? "the grid's tag" : "the description");
    weft_system_desc system_desc;
    const weft_status status = describe_system(desc, &system_desc);
    if (status != WEFT_OK) return status;
    struct grid *grid = system_desc.context = weft__heap_allocate(&world->heap, sizeof *grid);
    const struct system *system =
        grid ? weft__systems_add(&world->systems, &system_desc, &grid_builder) : NULL;
    if (!system) {
        weft__heap_release(&world->heap, grid, sizeof *grid);
        return weft_last_status();
    }
    *grid =
        (struct grid){.store = &world->store,
                      .tag = types_find(&world->store.types, desc->grid),
                      .position = desc->position,
                      .carry = desc->carry,
                      .shape = {desc->dimensions, weft_kind_size(desc->kind), desc->radius, {0}},
                      .members = system->family};
    memcpy(grid->shape.period, desc->period, desc->dimensions * sizeof *desc->period);
    grid->tag->grid = grid;
    return WEFT_OK;
}

weft_status weft_grid_add(weft_world *world, const weft_grid_desc *desc) {
    const weft_status status = world_admit(world, __func__);
    return status == WEFT_OK ? world_result(world, add_grid(world, desc)) : status;
}

/* Deals the NodeList's order out to its tables. The sort's keys are free to hold the result. */
static weft_status reorder_tables(const struct grid *grid, const struct bucket_sort *sort) {
    struct store *store = grid->store;
    const struct table_list *list = &grid->members->list;
    const size_t count_bytes = list->occupied.count * sizeof(size_t),
                 bytes = count_bytes + weft__table_reorder_bytes(list);
    size_t *dealt = weft__heap_allocate_aligned(store->heap, bytes, CACHE_LINE);
    if (!dealt) return WEFT_NO_MEMORY;
    memset(dealt, 0, count_bytes);

    const uint32_t *rows = list->occupied.count == 1 ? sort->order.items : sort->keys.items;
    for (size_t i = 0; list->occupied.count > 1 && i < list->rows; i++) {
        const struct listed_table *listed = weft__table_list_at(list, sort->order.items[i]);
        sort->keys.items[listed->first + dealt[listed - list->occupied.items]++] =
            sort->order.items[i] - (uint32_t)listed->first;
    }
    for (size_t i = 0; i < list->occupied.count; i++)
        weft__table_reorder(store, list->occupied.items[i].table,
                            rows + list->occupied.items[i].first, (char *)dealt + count_bytes);
    weft__heap_release(store->heap, dealt, bytes);
    return WEFT_OK;
}

weft_status weft_grid_sort(weft_world *world, const weft_module *grid) {
    weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!grid) return world_null(world, "the grid's tag");
    const struct type *tag = types_find(&world->store.types, grid);
    if (!tag || !tag->grid) return world_result(world, grid_unknown(grid));

    struct grid bare = *(struct grid *)tag->grid;
    bare.carry = NULL;
    struct grid_contents now = {0};
    status = weft__grid_sort_members(&bare, &now, NULL);
    if (status == WEFT_OK && now.count) status = reorder_tables(&bare, &now.sort);
    weft__grid_contents_free(&world->heap, &now);
    return world_result(world, status);
}

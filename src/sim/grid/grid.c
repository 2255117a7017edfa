/* Adding a grid to a world, and sorting its members' tables by it. */
#include "sim/grid/grid.h"

#include "schedule/driver.h"
#include "sim/regions/cutting.h"
#include "storage/reorder.h"

#include <float.h>

static weft_status rebuild(struct system *system, const struct pass *pass,
                           const struct job_context *job_context) {
    (void)pass, (void)job_context;
    struct grid *grid = system->desc.context;
    grid->name->built = grid;
    if (grid->follows_space) {
        struct shape shape = grid->shape;
        memcpy(shape.period, weft__space_of(grid->world)->period, sizeof shape.period);
        grid->contents.count = 0;
        if (weft__shape_check(&shape) != WEFT_OK) return weft_last_status();
        grid->shape = shape;
    }
    return grid->store->regions ? weft__grid_build_parts(grid)
                                : weft__grid_build(grid, &grid->contents, FROM_FAMILY);
}

/* Builds it again from its own records, in no more memory than they need. */
static weft_status trim_grid(struct grid *grid) {
    const size_t count = grid->contents.count;
    struct grid_contents smaller = {0};
    weft_status status =
        !count || weft__grid_reserve(grid, &smaller, count) ? WEFT_OK : WEFT_NO_MEMORY;
    if (status == WEFT_OK && count) {
        memcpy(smaller.records.bytes, grid->contents.records.bytes, count * grid->record.size);
        status = weft__grid_build(grid, &smaller, FROM_RECORDS);
    }
    if (status == WEFT_OK) SWAP(struct grid_contents, grid->contents, smaller);
    weft__grid_contents_free(grid->store->heap, &smaller);
    return status;
}

static weft_status trim_grids(weft_world *world, void *state) {
    (void)world;
    const struct map *names = state;
    for (size_t i = 0; i < names->capacity; i++) {
        const struct grid_name *name = (const struct grid_name *)names->entries[i].value;
        if (name && name->added && trim_grid(name->added) != WEFT_OK) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

static void release_names(weft_world *world, void *state) {
    struct map *names = state;
    for (size_t i = 0; i < names->capacity; i++)
        weft__heap_release(&world->heap, (void *)names->entries[i].value, sizeof(struct grid_name));
    weft__map_free(&world->heap, names);
}

/* From each tag to its grid_name. */
static const struct attachment_kind kind = {"grids", sizeof(struct map), release_names,
                                            .trim = trim_grids};

struct grid_name *weft__grid_name_find(const weft_world *world, const weft_module *tag) {
    const struct map *names = world_attachment(world, &kind);
    return names ? (struct grid_name *)map_get(names, (uintptr_t)tag) : NULL;
}

bool weft__world_has_grids(const weft_world *world) {
    return world_attachment(world, &kind) != NULL;
}

/* NULL: no memory. */
static struct grid_name *get_name(weft_world *world, const weft_module *tag) {
    struct grid_name *name = weft__grid_name_find(world, tag);
    if (name) return name;
    struct map *names = weft__world_attach(world, &kind);
    if (!names || !weft__map_reserve(&world->heap, names, 1)) return NULL;
    name = weft__heap_allocate(&world->heap, sizeof *name);
    if (!name) return NULL;
    name->tag = tag;
    weft__map_insert(names, (uintptr_t)tag, (uintptr_t)name);
    return name;
}

static const struct driver grid_builder = {NULL, rebuild, weft_last_error,
                                           "builds a grid, in parallel"};

static void release_grid(void *context) {
    struct grid *grid = context;
    if (grid->name->added == grid) grid->name->added = NULL;
    if (grid->name->built == grid) grid->name->built = NULL;
    weft__grid_free_parts(grid, true);
    weft__grid_contents_free(grid->store->heap, &grid->contents);
    weft__heap_release(grid->store->heap, grid, sizeof *grid);
}

weft_status weft__shape_check(const struct shape *shape) {
    const bool narrow = shape->coordinate_size == sizeof(float);
    const double square = shape->radius * shape->radius, largest = narrow ? FLT_MAX : DBL_MAX;
    if (!(shape->radius > 0 && square >= (narrow ? FLT_MIN : DBL_MIN) && square <= largest))
        return error_set(WEFT_INVALID,
                         "its radius is %g: give a positive one whose square its kind can hold",
                         shape->radius);
    for (unsigned i = 0; i < shape->dimensions; i++)
        if (shape->period[i] != 0 &&
            !(shape->period[i] >= 2 * shape->radius && shape->period[i] <= largest))
            return error_set(
                WEFT_INVALID,
                "period[%u] is %g: give at least twice the radius, %g, or 0 for an open axis", i,
                shape->period[i], shape->radius);
    for (unsigned i = 0; i < shape->dimensions; i++)
        if (shape->period[i] / shape->radius > MAX_PERIOD_RADII)
            return error_set(WEFT_LIMIT,
                             "period[%u] is %g: the limit is %g radii. Give 0 for an open axis", i,
                             shape->period[i], MAX_PERIOD_RADII);
    return WEFT_OK;
}

static struct shape shape_of(const weft_grid_desc *desc) {
    struct shape shape = {desc->dimensions, weft_kind_size(desc->kind), desc->radius, {0}};
    memcpy(shape.period, desc->period, desc->dimensions * sizeof *desc->period);
    return shape;
}

/* Fills in what a grid with no position takes from the world's space, if there is one. */
static weft_status take_space(const struct space *space, weft_grid_desc *desc) {
    if (desc->position || !space) return WEFT_OK;
    if ((desc->kind && desc->kind != space->given.kind) ||
        (desc->dimensions && desc->dimensions != space->given.dimensions) || desc->period[0] != 0 ||
        desc->period[1] != 0 || desc->period[2] != 0)
        return error_set(WEFT_INVALID, "its position is NULL, so it follows the world's space: "
                                       "leave out kind, dimensions and period");
    desc->position = space->given.position;
    desc->kind = space->given.kind;
    desc->dimensions = space->given.dimensions;
    memcpy(desc->period, space->period, sizeof desc->period);
    return WEFT_OK;
}

static weft_status check_modules(const weft_grid_desc *desc) {
    if (desc->grid->size)
        return error_set(WEFT_INVALID, "that module has a value: name the grid with a WEFT_TAG");
    if (desc->carry && module_owns(desc->carry))
        return error_set(WEFT_INVALID, "it would carry %.255s, which %s: carry a plain module",
                         weft__module_name(desc->carry), how_module_owns(desc->carry));
    return weft__node_check_members(&desc->members);
}

static weft_status describe_system(const struct space *space, weft_grid_desc *desc,
                                   weft_system_desc *system) {
    *system = (weft_system_desc){.name = desc->grid->name,
                                 .node = desc->members,
                                 .release = release_grid,
                                 .group = desc->group,
                                 .phase = desc->phase,
                                 .priority = desc->priority,
                                 .every = desc->every};
    weft_status status = take_space(space, desc);
    if (status == WEFT_OK && !desc->position)
        status = error_set(WEFT_INVALID, "its position is NULL: name the module that holds the "
                                         "coordinates, or call weft_space_set first");
    if (status == WEFT_OK)
        status = weft__check_coordinates(desc->position, desc->kind, desc->dimensions);
    if (status == WEFT_OK) {
        const struct shape shape = shape_of(desc);
        status = weft__shape_check(&shape);
    }
    if (status == WEFT_OK) status = check_modules(desc);
    if (status == WEFT_OK)
        status = weft__node_append(&system->node, desc->position, WEFT_ACCESS_READ);
    if (status == WEFT_OK && desc->carry)
        status = weft__node_append(&system->node, desc->carry, WEFT_ACCESS_READ);
    if (status == WEFT_OK) status = weft__node_append(&system->node, desc->grid, WEFT_ACCESS_NEAR);
    if (status != WEFT_OK) weft__error_explain("grid %.255s", weft__module_name(desc->grid));
    return status;
}

/* A carried value is aligned, since a save hook may be given it. */
static void lay_out_record(struct grid *grid) {
    grid->record.align = grid->carry ? module_align(grid->carry) : 1;
    grid->carry_offset = align_up(sizeof(weft_unit) + grid_point_size(grid), grid->record.align);
    grid->record.size = grid->carry_offset + grid_carry_size(grid);
}

static weft_status add_grid(weft_world *world, const weft_grid_desc *given) {
    if (!given || !given->grid)
        return error_null("weft_grid_add", given ? "the grid's tag" : "the description");
    weft_grid_desc complete = *given, *desc = &complete;
    weft_system_desc system_desc;
    if (world->store.regions && given->position)
        return error_set(WEFT_INVALID,
                         "grid %.255s has a position of its own, and with regions it must lie in "
                         "the space: leave out position, kind, dimensions and period",
                         weft__module_name(desc->grid));
    const weft_status status = describe_system(weft__space_of(world), desc, &system_desc);
    if (status != WEFT_OK) return status;
    struct grid_name *name = get_name(world, desc->grid);
    struct grid *grid = name ? weft__heap_allocate(&world->heap, sizeof *grid) : NULL;
    system_desc.context = grid;
    const struct system *system =
        grid ? weft__systems_add(&world->systems, &system_desc, &grid_builder) : NULL;
    if (!system) {
        weft__heap_release(&world->heap, grid, sizeof *grid);
        return weft_last_status();
    }
    *grid = (struct grid){.world = world,
                          .store = &world->store,
                          .follows_space = !given->position,
                          .name = name,
                          .position = desc->position,
                          .carry = desc->carry,
                          .shape = shape_of(desc),
                          .members = system->family};
    lay_out_record(grid);
    name->added = grid;
    return WEFT_OK;
}

weft_status weft_grid_add(weft_world *world, const weft_grid_desc *desc) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const weft_status own = add_grid(world, desc);
    const weft_status agreed = world_agree(
        world, own, __func__, desc ? module_name_key(desc->grid) + bits_of_real(desc->radius) : 0);
    if (own == WEFT_OK && agreed != WEFT_OK && desc) weft_system_remove(world, desc->grid->name);
    return agreed;
}

weft_status weft_grid_sort(weft_world *world, const weft_module *grid) {
    weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!grid) return world_null(world, "the grid's tag");
    const struct grid_name *name = weft__grid_name_find(world, grid);
    if (!name || !name->added) return world_result(world, grid_unknown(grid));
    if (world->store.regions)
        return world_conclude(
            world, world_result(world, weft__sort_in_space(world, &name->added->members->list)));
    struct grid bare = *name->added;
    bare.carry = NULL;
    lay_out_record(&bare);
    if (bare.follows_space)
        memcpy(bare.shape.period, weft__space_of(world)->period, sizeof bare.shape.period);
    if (weft__shape_check(&bare.shape) != WEFT_OK) return weft__world_report(world);
    struct grid_contents now = {0};
    status = weft__grid_sort_members(&bare, &now, FROM_FAMILY);
    if (status == WEFT_OK && now.count)
        status = weft__table_list_reorder(&world->store, &bare.members->list, now.sort.order.items);
    weft__grid_contents_free(&world->heap, &now);
    return world_result(world, status);
}

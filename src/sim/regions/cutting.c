/* Giving a world its regions. */
#include "sim/regions/cutting.h"
#include "sim/grid/grid.h"
#include "sim/pairs/pairs.h"

#include <stdio.h>

static size_t count_of(struct cell cells) {
    return (size_t)cells.at[0] * cells.at[1] * cells.at[2];
}

static struct cell cells_of(const weft_space *space) {
    struct cell cells;
    for (size_t axis = 0; axis < AXES; axis++)
        cells.at[axis] =
            (uint32_t)min_size(max_size(space->regions[axis], 1), WEFT_MAX_REGIONS + 1);
    return cells;
}

weft_status weft__regions_check(const weft_space *space) {
    if (count_of(cells_of(space)) > WEFT_MAX_REGIONS)
        return error_set(WEFT_LIMIT, "%u by %u by %u regions are too many: the limit is %d",
                         space->regions[0], space->regions[1], space->regions[2], WEFT_MAX_REGIONS);
    for (unsigned axis = 0; axis < AXES; axis++)
        if (space->regions[axis] > 1 &&
            (axis >= space->dimensions || !isnormal(space->high[axis] - space->low[axis])))
            return error_set(
                WEFT_INVALID,
                "axis %u has %u regions and no length: give it low and high, or leave it one", axis,
                space->regions[axis]);
    return WEFT_OK;
}

void weft__cutting_trim(struct heap *heap, struct cutting *cutting) {
    array_free(heap, &cutting->targets);
    array_free(heap, &cutting->followers);
    weft__query_free(heap, &cutting->query);
    array_free(heap, &cutting->moves);
    array_free(heap, &cutting->sorting);
    weft__migration_trim(heap, cutting);
}

static weft_status trim(weft_world *world, void *state) {
    struct cutting *cutting = state;
    struct borrowed *borrowed = &cutting->regions.borrowed;
    weft__cutting_trim(&world->heap, cutting);
    for (size_t i = 0; i < sizeof borrowed->columns / sizeof *borrowed->columns; i++) {
        weft__value_array_free(&world->heap, &borrowed->columns[i].values);
        weft__value_array_free(&world->heap, &borrowed->columns[i].sums);
    }
    array_free(&world->heap, &borrowed->facts);
    weft__value_array_free(&world->heap, &borrowed->returned);
    return WEFT_OK;
}

static void release(weft_world *world, void *state) {
    struct heap *heap = &world->heap;
    struct cutting *cutting = state;
    const size_t count = cutting->regions.count;
    trim(world, cutting);
    weft__heap_release(heap, cutting->regions.all, count * sizeof(struct region));
    weft__heap_release(heap, cutting->regions.cuts,
                       2 * sizeof(uint32_t) * (world->ranks.count + 1));
    weft__heap_release(heap, cutting->cell_of_region, count * sizeof(struct cell));
    weft__heap_release(heap, cutting->region_of_cell, count * sizeof(uint32_t));
    *cutting = (struct cutting){0};
}

static const struct attachment_kind kind = {"regions", sizeof(struct cutting), release,
                                            .trim = trim};

/* The cells from `low` up to `high` get the numbers from `first` on. */
static void number_cells(struct cutting *cutting, struct cell low, struct cell high,
                         uint32_t first) {
    size_t longest = 0;
    for (size_t axis = 1; axis < AXES; axis++)
        if (high.at[axis] - low.at[axis] >= high.at[longest] - low.at[longest]) longest = axis;
    if (high.at[longest] - low.at[longest] == 1) {
        cutting->cell_of_region[first] = low;
        cutting
            ->region_of_cell[(low.at[2] * cutting->cells.at[1] + low.at[1]) * cutting->cells.at[0] +
                             low.at[0]] = first;
        return;
    }
    struct cell lower_end = high, upper_begin = low, lower;
    lower_end.at[longest] = upper_begin.at[longest] = (low.at[longest] + high.at[longest]) / 2;
    for (size_t axis = 0; axis < AXES; axis++) lower.at[axis] = lower_end.at[axis] - low.at[axis];
    number_cells(cutting, low, lower_end, first);
    number_cells(cutting, upper_begin, high, first + (uint32_t)count_of(lower));
}

static void make_tag(struct types *types, struct region *region, uint32_t number) {
    snprintf(region->tag_name, sizeof region->tag_name, "\1region %05u", (uint16_t)number);
    region->tag.name = region->tag_name;
    region->type = (struct type){&region->tag, number, .announced = true, .is_region = true};
    region->next_unit = first_id_of_region(number);
    weft__map_insert(&types->by_module, (uintptr_t)&region->tag, (uintptr_t)&region->type);
}

static bool reserve(weft_world *world, struct cutting *cutting, const weft_module *position) {
    struct heap *heap = &world->heap;
    struct regions *regions = &cutting->regions;
    cutting->positioned = weft__families_with(&world->families, position);
    return cutting->positioned && weft__ranks_reserve(&world->ranks) &&
           weft__map_reserve(heap, &world->store.types.by_module, regions->count) &&
           (regions->all = weft__heap_allocate(heap, regions->count * sizeof *regions->all)) &&
           (regions->cuts =
                weft__heap_allocate(heap, 2 * sizeof(uint32_t) * (world->ranks.count + 1))) &&
           (cutting->cell_of_region =
                weft__heap_allocate(heap, regions->count * sizeof(struct cell))) &&
           (cutting->region_of_cell = weft__heap_allocate(heap, regions->count * sizeof(uint32_t)));
}

static weft_status create(weft_world *world, const weft_space *space) {
    struct cutting *cutting = weft__world_attach(world, &kind);
    if (!cutting) return WEFT_NO_MEMORY;
    struct regions *regions = &cutting->regions;
    cutting->cells = cells_of(space);
    *regions = (struct regions){&world->ranks, (uint32_t)count_of(cutting->cells),
                                .position = space->position};
    if (!reserve(world, cutting, space->position)) {
        release(world, cutting);
        return WEFT_NO_MEMORY;
    }

    number_cells(cutting, (struct cell){{0}}, cutting->cells, 0);
    for (uint32_t i = 0; i < regions->count; i++)
        make_tag(&world->store.types, &regions->all[i], i);
    regions->next_cuts = regions->cuts + world->ranks.count + 1;
    for (uint32_t rank = 0; rank <= world->ranks.count; rank++)
        regions->next_cuts[rank] =
            (uint32_t)divide_up((size_t)regions->count * rank, world->ranks.count);
    weft__regions_take_cuts(regions);
    world->store.regions = regions;
    world->store.last_spawn.table = NULL;
    for (struct group *group = &world->systems.frame; group; group = group->next)
        group->current = false;
    return WEFT_OK;
}

/* What the world has already must be possible with regions. */
static weft_status check_world(const weft_world *world) {
    if (store_unit_count(&world->store) || world->runner.depth || weft__world_has_grids(world) ||
        weft__pair_sets_of(world))
        return error_set(WEFT_INVALID, "the world has units, grids or pairs already, or is "
                                       "running: give the space its regions first");
    for (size_t i = 0; i < world->systems.all.count; i++)
        if (weft__system_check_regions(world->systems.all.items[i]) != WEFT_OK) return WEFT_INVALID;
    return WEFT_OK;
}

weft_status weft__regions_prepare(weft_world *world, const weft_space *space) {
    weft_status status = WEFT_OK;
    const struct cell cells = cells_of(space);
    if (world->store.regions &&
        (!has_regions(space) || memcmp(&cells, &cutting_of(world)->cells, sizeof cells) != 0))
        status = error_set(
            WEFT_INVALID,
            "the world's has other regions, which cannot change: change only low and high");
    else if (!world->store.regions && has_regions(space))
        status = check_world(world) == WEFT_OK ? create(world, space) : WEFT_INVALID;
    if (status != WEFT_OK) weft__error_explain("the space");
    return status;
}

void weft__regions_abandon(weft_world *world) {
    struct regions *regions = world->store.regions;
    if (!regions) return;
    for (struct region *region = regions->all; region < regions->all + regions->count; region++)
        weft__map_remove(&world->store.types.by_module, (uintptr_t)&region->tag,
                         (uintptr_t)&region->type);
    release(world, cutting_of(world));
    world->store.regions = NULL;
}

void weft__regions_forget_places(weft_world *world) {
    struct cutting *cutting = cutting_of(world);
    cutting->placed_version = cutting->followed_version = 0;
    world->links.watched = false;
    weft__locator_reset(&world->routing.locator);
}

struct lattice weft__lattice_of(const weft_world *world) {
    const weft_space *space = &weft__space_of(world)->given;
    struct lattice lattice = {.cutting = cutting_of(world)};
    for (size_t axis = 0; axis < AXES; axis++) {
        const double length = space->high[axis] - space->low[axis];
        lattice.count[axis] = lattice.cutting->cells.at[axis];
        lattice.low[axis] = space->low[axis];
        lattice.scale[axis] = isnormal(length) ? lattice.count[axis] / length : 0;
        lattice.width[axis] = length / lattice.count[axis];
        lattice.wraps[axis] = space->wraps[axis];
    }
    return lattice;
}

double weft__regions_slack(const weft_world *world) {
    const pair_sets *sets = weft__pair_sets_of(world);
    return sets && sets->count ? PAIRS_SLACK : 0;
}

uint32_t weft__region_of_position(const weft_world *world, const void *position) {
    const struct lattice lattice = weft__lattice_of(world);
    double at[AXES];
    space_read(weft__space_of(world), position, at);
    return is_finite_point(at) ? lattice_region(&lattice, at) : NO_REGION;
}

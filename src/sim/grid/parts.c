/* Grids in a world with regions. */
#include "sim/grid/grid.h"
#include "sim/regions/cutting.h"

struct grid *weft__grid_part(struct grid *grid, uint32_t region) {
    struct heap *heap = grid->store->heap;
    if (!array_reserve(heap, &grid->parts, grid->store->regions->count)) return NULL;
    while (grid->parts.count < grid->store->regions->count) array_push(&grid->parts, NULL);
    if (grid->parts.items[region]) return grid->parts.items[region];

    struct grid *part = weft__heap_allocate(heap, sizeof *part);
    if (!part) return NULL;
    *part = *grid;
    memset(&part->parts, 0, sizeof part->parts);
    return grid->parts.items[region] = part;
}

void weft__grid_free_parts(struct grid *grid, bool all) {
    struct heap *heap = grid->store->heap;
    for (uint32_t region = 0; region < grid->parts.count; region++) {
        if (!grid->parts.items[region] || (!all && holds_region(grid->store->regions, region)))
            continue;
        weft__grid_contents_free(heap, &grid->parts.items[region]->contents);
        weft__heap_release(heap, grid->parts.items[region], sizeof *grid);
        grid->parts.items[region] = NULL;
    }
    if (all) array_free(heap, &grid->parts);
}

/* How far outside a region its units may search from: they may have strayed, and moved since. */
static double margin_of(const struct grid *grid, const struct lattice *lattice, size_t axis) {
    return grid->shape.radius + weft__regions_slack(grid->world) * lattice->width[axis];
}

static struct cover cover_of(const struct grid *grid, const struct lattice *lattice,
                             uint32_t region) {
    struct cover cover;
    for (size_t axis = 0; axis < AXES; axis++) {
        const double cell = lattice->cutting->cell_of_region[region].at[axis],
                     margin = margin_of(grid, lattice, axis);
        const bool wraps = lattice->wraps[axis];
        cover.low[axis] = wraps || cell > 0
                              ? lattice->low[axis] + cell * lattice->width[axis] - margin
                              : -INFINITY;
        cover.high[axis] = wraps || cell + 1 < lattice->count[axis]
                               ? lattice->low[axis] + (cell + 1) * lattice->width[axis] + margin
                               : INFINITY;
        cover.period[axis] = grid->shape.period[axis];
    }
    return cover;
}

struct grid *weft__grid_part_to_search(struct grid *grid, const struct chunk_context *context,
                                       const double point[AXES]) {
    const uint32_t region = chunk_region(context);
    struct grid *part = region < grid->parts.count ? grid->parts.items[region] : NULL;
    bool covered = region != NO_REGION;
    for (size_t axis = 0; part && part->has_cover && axis < grid->shape.dimensions; axis++) {
        const struct cover *cover = &part->cover;
        if (point[axis] >= cover->low[axis] && point[axis] <= cover->high[axis]) continue;
        const double x = cover->period[axis] > 0
                             ? image_near(point[axis], cover->low[axis] / 2 + cover->high[axis] / 2,
                                          cover->period[axis])
                             : point[axis];
        covered &= x >= cover->low[axis] && x <= cover->high[axis];
    }
    if (covered) return part ? part : grid;
    weft__error_format(
        WEFT_INVALID,
        "it searches grid %s at a point that is more than the grid's radius outside its chunk's "
        "region, where the members may be on another rank: search around the chunk's own units",
        grid->name->tag->name);
    return NULL;
}

struct spreading {
    const struct grid *grid;
    const struct space *space;
    struct lattice lattice;
    double reach[AXES];
};

/* Where a member's values are. */
struct member {
    const weft_unit *unit;
    const char *position, *carry;
};

static void put_member(const struct grid *grid, uint32_t region, const struct member *member) {
    char *bytes =
        weft__parcel_extend(grid->store->ranks, rank_of_region(grid->store->regions, region),
                            sizeof region + grid->record.size);
    if (!bytes) return;
    memcpy(bytes, &region, sizeof region);
    char *record = memset(bytes + sizeof region, 0, grid->record.size);
    memcpy(record, member->unit, sizeof(weft_unit));
    copy_bytes(record + sizeof(weft_unit), member->position, grid_point_size(grid));
    if (grid->carry) copy_bytes(record + grid->carry_offset, member->carry, grid->carry->size);
}

/* A cell that may be numbered across a seam. */
static uint32_t wrap_cell(int32_t cell, uint32_t count) {
    return (uint32_t)cell + (cell < 0 ? count : 0) - (cell >= (int32_t)count ? count : 0);
}

/* To each region whose searches may find it, once. */
static weft_status spread_member(const struct spreading *spreading, const struct member *member) {
    const struct lattice *lattice = &spreading->lattice;
    const uint32_t *cells = lattice->cutting->cells.at;
    double at[AXES];
    space_read(spreading->space, member->position, at);
    if (!is_finite_point(at)) return weft__space_not_finite(spreading->grid->world, *member->unit);
    struct cell_range near[AXES] = {0};
    for (size_t axis = 0; axis < AXES; axis++) {
        if (cells[axis] == 1) continue;
        const double period = spreading->space->period[axis],
                     x = image_near(at[axis], lattice->low[axis] + period / 2, period);
        near[axis] = lattice_range(lattice, axis, lattice_coordinate(lattice, axis, x),
                                   spreading->reach[axis]);
        if (near[axis].last - near[axis].first >= (int32_t)cells[axis])
            near[axis].last = near[axis].first + (int32_t)cells[axis] - 1;
    }
    for (int32_t z = near[2].first; z <= near[2].last; z++)
        for (int32_t y = near[1].first; y <= near[1].last; y++)
            for (int32_t x = near[0].first; x <= near[0].last; x++) {
                const struct cell cell = {
                    {wrap_cell(x, cells[0]), wrap_cell(y, cells[1]), wrap_cell(z, cells[2])}};
                put_member(spreading->grid, region_of_cell(lattice->cutting, cell), member);
            }
    return WEFT_OK;
}

static weft_status spread_table(const struct spreading *spreading, const struct table *table) {
    const struct grid *grid = spreading->grid;
    for (size_t row = 0, run; row < table->count; row += run) {
        run = table_run(table, row, table->count);
        struct member member = {table_units(table, row), table_value(table, grid->position, row),
                                grid->carry ? table_value(table, grid->carry, row) : NULL};
        for (size_t i = 0; i < run; i++, member.unit++) {
            if (spread_member(spreading, &member) != WEFT_OK) return WEFT_INVALID;
            member.position += grid->position->size;
            if (grid->carry) member.carry += grid->carry->size;
        }
    }
    return WEFT_OK;
}

static weft_status spread_members(const struct grid *grid, const struct lattice *lattice) {
    struct spreading spreading = {grid, weft__space_of(grid->world), .lattice = *lattice};
    /* Floats round a wrapped point by a part of the period. */
    for (size_t axis = 0; axis < AXES; axis++)
        spreading.reach[axis] = margin_of(grid, lattice, axis) + 1.001 * grid->shape.radius +
                                1e-6 * grid->shape.period[axis];
    struct table_list *tables = &grid->members->list;
    weft__table_list_update(tables);
    for (size_t i = 0; i < tables->occupied.count; i++)
        if (spread_table(&spreading, tables->occupied.items[i].table) != WEFT_OK)
            return WEFT_INVALID;
    return weft__ranks_exchange(grid->store->ranks, "spread a grid's members", NULL);
}

/* Runs twice: to count each part's records, and once they have room to fill them in. */
static void take_members(const struct grid *grid, bool fills) {
    WHILE_ARRIVED(reading, grid->store->ranks) {
        uint32_t region;
        memcpy(&region, reading_take(&reading, sizeof region), sizeof region);
        struct grid_contents *contents = &grid->parts.items[region]->contents;
        const char *record = reading_take(&reading, grid->record.size);
        if (fills)
            copy_bytes(grid_record(grid, contents, contents->count).unit, record,
                       grid->record.size);
        contents->count++;
    }
}

static weft_status build_parts(struct grid *grid) {
    const struct regions *regions = grid->store->regions;
    const struct lattice lattice = weft__lattice_of(grid->world);
    for (uint32_t region = regions->first; region < regions->end; region++) {
        struct grid *part = weft__grid_part(grid, region);
        if (!part) return WEFT_NO_MEMORY;
        part->shape = grid->shape;
        part->cover = cover_of(grid, &lattice, region);
        part->has_cover = true;
        part->contents.count = 0;
    }
    if (spread_members(grid, &lattice) != WEFT_OK) return weft_last_status();

    take_members(grid, false);
    for (uint32_t region = regions->first; region < regions->end; region++) {
        struct grid_contents *contents = &grid->parts.items[region]->contents;
        if (!weft__grid_reserve(grid, contents, contents->count)) return WEFT_NO_MEMORY;
        contents->count = 0;
    }
    take_members(grid, true);
    weft_status status = WEFT_OK;
    for (uint32_t region = regions->first; status == WEFT_OK && region < regions->end; region++)
        status = weft__grid_build(grid->parts.items[region], &grid->parts.items[region]->contents,
                                  FROM_RECORDS);
    return status;
}

/* After a failure on any rank, all are empty. */
weft_status weft__grid_build_parts(struct grid *grid) {
    weft__workers_begin_stages(grid->store->workers);
    const weft_status own = build_parts(grid);
    weft__workers_end_stages(grid->store->workers);
    const weft_status status = weft__ranks_agree(grid->store->ranks, own, "build a grid", NULL);
    if (status != WEFT_OK) weft__grid_free_parts(grid, true);
    return status;
}

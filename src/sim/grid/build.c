/* Building a grid in parallel: copy the members, choose the cells, sort by key, and gather. */
#include "sim/grid/grid.h"

enum { MEMBERS_A_JOB = 2048, AHEAD = 16 };

/* What one job learned of its members. */
struct staged {
    struct bounds bounds;
    weft_unit lost; /* the first whose position is not finite */
};

struct building {
    const struct grid *grid;
    struct grid_contents *contents;
    enum grid_source source;
};

static const struct bounds no_bounds = {{INFINITY, INFINITY, INFINITY},
                                        {-INFINITY, -INFINITY, -INFINITY}};

static void widen(struct bounds *bounds, const double *low, const double *high) {
    for (size_t i = 0; i < AXES; i++) {
        bounds->low[i] = low[i] < bounds->low[i] ? low[i] : bounds->low[i];
        bounds->high[i] = high[i] > bounds->high[i] ? high[i] : bounds->high[i];
    }
}

static void write_point(const struct shape *shape, char *to, const double *point) {
    for (size_t i = 0; i < shape->dimensions; i++) {
        if (shape->coordinate_size == sizeof(double)) {
            memcpy(to + i * sizeof(double), &point[i], sizeof(double));
            continue;
        }
        const float narrow = (float)point[i];
        memcpy(to + i * sizeof narrow, &narrow, sizeof narrow);
    }
}

static void copy_members(const struct building *building, size_t begin, size_t end) {
    const struct grid *grid = building->grid;
    const size_t point_size = grid_point_size(grid), carry_size = grid_carry_size(grid);
    while (begin < end) {
        const struct listed_table *listed = weft__table_list_at(&grid->members->list, begin);
        const struct table *table = listed->table;
        const size_t row = begin - listed->first;
        const size_t count = table_run(table, row, min_size(end - listed->first, table->count));
        const weft_unit *units = table_units(table, row);
        const char *points = table_value(table, grid->position, row);
        const char *carried = table_value(table, grid->carry, row);
        for (size_t i = 0; i < count; i++) {
            const struct grid_record record = grid_record(grid, building->contents, begin + i);
            memcpy(record.unit, &units[i], sizeof(weft_unit));
            copy_bytes(record.point, points + i * grid->position->size, point_size);
            if (carry_size) copy_bytes(record.carried, carried + i * carry_size, carry_size);
        }
        begin += count;
    }
}

/* Wraps their points, and finds their bounds. */
static void stage_members(void *context, size_t begin, size_t end) {
    const struct building *building = context;
    const struct grid *grid = building->grid;
    struct staged staged = {.bounds = no_bounds};
    if (building->source == FROM_FAMILY) copy_members(building, begin, end);
    for (size_t i = begin; i < end; i++) {
        const struct grid_record record = grid_record(grid, building->contents, i);
        double point[AXES] = {0};
        if (shape_read_point(&grid->shape, record.point, point)) {
            write_point(&grid->shape, record.point, point);
            widen(&staged.bounds, point, point);
        } else if (!staged.lost) {
            memcpy(&staged.lost, record.unit, sizeof(weft_unit));
        }
    }
    building->contents->staged.items[begin / MEMBERS_A_JOB] = staged;
}

bool weft__grid_reserve(const struct grid *grid, struct grid_contents *contents, size_t count) {
    const bool reserved =
        weft__value_array_reserve(grid->store->heap, &contents->records, &grid->record, 0, count);
    contents->count = reserved ? count : 0;
    return reserved;
}

static void key_members(void *context, size_t begin, size_t end) {
    const struct building *building = context;
    const struct grid_contents *contents = building->contents;
    for (size_t i = begin; i < end; i++) {
        double point[AXES] = {0};
        shape_read_point(&building->grid->shape, grid_record(building->grid, contents, i).point,
                         point);
        contents->sort.keys.items[i] = weft__cells_key(&contents->cells, point);
    }
}

static weft_status sort_members(const struct grid *grid, struct grid_contents *contents,
                                enum grid_source source) {
    const struct store *store = grid->store;
    weft__table_list_update(&grid->members->list);
    const size_t count = source == FROM_FAMILY ? grid->members->list.rows : contents->count;
    if (count && source == FROM_FAMILY && !weft__grid_reserve(grid, contents, count))
        return WEFT_NO_MEMORY;
    contents->count = contents->sort.starts.count = contents->has_tree = 0;
    if (count == 0) return WEFT_OK;
    /* Room for the most keys, so that members that spread out allocate nothing. */
    if (!array_renew(store->heap, &contents->staged, divide_up(count, MEMBERS_A_JOB)) ||
        !array_reserve(store->heap, &contents->sort.starts, weft__cells_most_keys(count) + 1))
        return WEFT_NO_MEMORY;

    struct building building = {grid, contents, source};
    weft__workers_split(store->workers, "copy members", count, MEMBERS_A_JOB, stage_members,
                        &building);
    struct bounds bounds = no_bounds;
    for (const struct staged *staged = contents->staged.items;
         staged < contents->staged.items + contents->staged.count; staged++) {
        if (staged->lost)
            return error_set(
                WEFT_INVALID,
                "the %s of " UNIT
                " is NaN or infinite, so grid %s cannot place it: find the system that wrote it",
                grid->position->name, staged->lost, grid->name->tag->name);
        widen(&bounds, staged->bounds.low, staged->bounds.high);
    }
    contents->cells = weft__cells_choose(&grid->shape, &bounds, count);
    if (!weft__bucket_sort_reserve(store->heap, &contents->sort, count, contents->cells.key_count))
        return WEFT_NO_MEMORY;
    weft__workers_split(store->workers, "find cells", count, MEMBERS_A_JOB, key_members, &building);
    weft__bucket_sort_run(store->workers, &contents->sort);
    contents->count = count;
    return WEFT_OK;
}

weft_status weft__grid_sort_members(const struct grid *grid, struct grid_contents *contents,
                                    enum grid_source source) {
    weft__workers_begin_stages(grid->store->workers);
    const weft_status status = sort_members(grid, contents, source);
    weft__workers_end_stages(grid->store->workers);
    return status;
}

static void gather_members(void *context, size_t begin, size_t end) {
    const struct building *building = context;
    const struct grid *grid = building->grid;
    const struct grid_contents *contents = building->contents;
    const size_t size = grid->shape.coordinate_size, carry_size = grid_carry_size(grid);
    for (size_t i = begin; i < end; i++) {
        __builtin_prefetch(
            grid_record(grid, contents, contents->sort.order.items[min_size(i + AHEAD, end - 1)])
                .unit);
        const struct grid_record record =
            grid_record(grid, contents, contents->sort.order.items[i]);
        memcpy(&contents->units.items[i], record.unit, sizeof(weft_unit));
        for (size_t axis = 0; axis < grid->shape.dimensions; axis++)
            copy_bytes(contents->coordinates[axis].items + i * size, record.point + axis * size,
                       size);
        if (carry_size)
            copy_bytes(contents->carried.bytes + i * carry_size, record.carried, carry_size);
    }
}

static bool reserve_sorted(const struct grid *grid, struct grid_contents *contents) {
    struct heap *heap = grid->store->heap;
    const size_t size = grid->shape.coordinate_size;
    for (size_t axis = 0; axis < grid->shape.dimensions; axis++) {
        if (!array_renew(heap, &contents->coordinates[axis], (contents->count + MOST_LANES) * size))
            return false;
        memset(contents->coordinates[axis].items + contents->count * size, 0, MOST_LANES * size);
    }
    return array_renew(heap, &contents->units, contents->count) &&
           (!grid->carry ||
            weft__value_array_reserve(heap, &contents->carried, grid->carry, 0, contents->count));
}

static weft_status gather_sorted(const struct grid *grid, struct grid_contents *contents,
                                 enum grid_source source) {
    if (!reserve_sorted(grid, contents)) {
        contents->count = 0;
        return WEFT_NO_MEMORY;
    }
    weft__workers_split(grid->store->workers, "gather members", contents->count, MEMBERS_A_JOB,
                        gather_members, &(struct building){grid, contents, source});
    return WEFT_OK;
}

weft_status weft__grid_build(const struct grid *grid, struct grid_contents *contents,
                             enum grid_source source) {
    weft__workers_begin_stages(grid->store->workers);
    weft_status status = sort_members(grid, contents, source);
    if (status == WEFT_OK && contents->count) status = gather_sorted(grid, contents, source);
    weft__workers_end_stages(grid->store->workers);
    return status;
}

void weft__grid_contents_free(struct heap *heap, struct grid_contents *contents) {
    weft__value_array_free(heap, &contents->records);
    array_free(heap, &contents->staged);
    weft__bucket_sort_free(heap, &contents->sort);
    array_free(heap, &contents->units);
    for (size_t axis = 0; axis < AXES; axis++) array_free(heap, &contents->coordinates[axis]);
    weft__value_array_free(heap, &contents->carried);
    array_free(heap, &contents->items);
    array_free(heap, &contents->spheres);
    array_free(heap, &contents->tree.boxes);
    contents->count = 0;
}

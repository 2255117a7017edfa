/* Making many units, each with values of its own, in one change. */
#include "io/bulk/bulk.h"
#include "storage/row.h"
#include "world/together.h"

enum { ROWS_A_JOB = 8192 };

struct filling {
    const struct packed_rows *rows;
    const struct directory *directory;
    const struct table *table;
    size_t first_row;
    weft_unit first_unit;
};

static void row_values(const void *context, size_t index, weft_value *values) {
    const struct packed_rows *rows = context;
    for (size_t m = 0; m < rows->module_count; m++)
        values[m] = (weft_value){rows->modules[m], packed_row(rows, index) + rows->offsets[m]};
}

static void fill_rows(void *context, size_t begin, size_t end) {
    const struct filling *filling = context;
    const struct packed_rows rows = *filling->rows;
    const struct table *table = filling->table;
    weft_value values[WEFT_MAX_TERMS];
    for (size_t i = begin; i < end; i++) {
        const size_t row = filling->first_row + i;
        row_values(&rows, i, values);
        directory_insert(filling->directory, filling->first_unit + i,
                         (struct place){table->index, (uint32_t)row});
        row_begin(table, table_row(table, row), filling->first_unit + i);
        row_write(table, table_row(table, row), values, rows.module_count);
    }
}

/* NULL on failure. */
static struct table *reserve(struct store *store, const struct packed_rows *rows) {
    weft_value values[WEFT_MAX_TERMS] = {{0}};
    for (size_t m = 0; m < rows->module_count; m++) values[m].module = rows->modules[m];
    struct table *table = weft__store_table(store, values, rows->module_count);
    const bool reserved =
        table &&
        weft__store_reserve_ids(store, store->next_unit, store->next_unit + rows->count,
                                rows->count) == WEFT_OK &&
        store_reserve_rows(store, table, table->count + rows->count) == WEFT_OK;
    return reserved ? table : NULL;
}

bool weft__keeps_row(const weft_world *world, size_t index) {
    const struct store *store = &world->store;
    return !store_is_shared(store) ||
           holds_region(store->regions,
                        weft__birth_region(store->regions, store->next_unit + index));
}

/* The units are dealt out by id, and move to their positions' regions before anything runs. */
static weft_status spawn_in_regions(weft_world *world, const struct packed_rows *rows,
                                    weft_unit *first) {
    weft_value values[WEFT_MAX_TERMS] = {{0}};
    for (size_t m = 0; m < rows->module_count; m++) values[m].module = rows->modules[m];
    return weft__spawn_rows_together(world, rows->count + rows->passed_over, values,
                                     rows->module_count, (struct row_source){row_values, rows},
                                     first);
}

weft_status weft__spawn_packed_rows(weft_world *world, const struct packed_rows *rows,
                                    weft_unit *first) {
    struct store *store = &world->store;
    if (store->regions) return spawn_in_regions(world, rows, first);
    struct table *table = reserve(store, rows); /* the last step that can fail */
    if (!table) return weft__world_report(world);

    struct filling filling = {rows, &store->directory, table, table->count, store->next_unit};
    weft__table_set_count(table, table->count + rows->count);
    weft__workers_split(store->workers, "fill rows", rows->count, ROWS_A_JOB, fill_rows, &filling);
    *first = store->next_unit;
    store->next_unit += rows->count;
    world_touch(world, table, *first, rows->count);
    world_notify(world, ENTERING, (struct row_move){NULL, table, filling.first_row, rows->count});
    return world_settle(world, NULL);
}

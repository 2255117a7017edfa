/* Keeping the rows of each table near each other in memory if they are near in space. */
#include "sim/regions/cutting.h"
#include "sim/space/tree.h"
#include "storage/reorder.h"

static void sort_table(weft_world *world, const struct table *table, struct tree_item *items,
                       uint32_t *order, void *buffer) {
    const struct space *space = weft__space_of(world);
    const struct column *positions = table_column(table, space->given.position);
    for (size_t row = 0; row < table->count; row++) {
        struct tree_item *item = &items[row];
        space_read(space, table_cell(table, positions, row), item->at);
        if (!is_finite_point(item->at)) *item = (struct tree_item){0};
        for (size_t axis = 0; axis < AXES; axis++)
            item->at[axis] =
                image_near(item->at[axis], space->given.low[axis] + space->period[axis] / 2,
                           space->period[axis]);
        item->key = row;
    }
    weft__tree_sort(&world->workers, items, table->count);
    for (size_t row = 0; row < table->count; row++) order[row] = (uint32_t)items[row].key;
    weft__table_reorder(&world->store, table, order, buffer);
}

weft_status weft__sort_in_space(weft_world *world, struct table_list *tables) {
    weft__table_list_update(tables);
    size_t rows = 0;
    for (size_t i = 0; i < tables->occupied.count; i++)
        rows = max_size(rows, tables->occupied.items[i].table->count);
    const size_t bytes =
        rows * (sizeof(struct tree_item) + sizeof(uint32_t)) + weft__table_reorder_bytes(tables);
    struct cutting *cutting = cutting_of(world);
    if (weft__ranks_agree(&world->ranks,
                          array_renew(&world->heap, &cutting->sorting, bytes) ? WEFT_OK
                                                                              : WEFT_NO_MEMORY,
                          "sort in space", NULL) != WEFT_OK)
        return weft_last_status();

    for (size_t i = 0; i < tables->occupied.count; i++) {
        struct tree_item *items = (struct tree_item *)(void *)cutting->sorting.items;
        uint32_t *order = (uint32_t *)(void *)(items + rows);
        sort_table(world, tables->occupied.items[i].table, items, order, order + rows);
    }
    return WEFT_OK;
}

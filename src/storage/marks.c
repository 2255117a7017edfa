#include "storage/marks.h"

static void forget_seen(struct store *store, const weft_module *watch) {
    for (size_t i = 0; i < store->tables.count; i++) {
        struct table *table = store->tables.items[i];
        const struct column *column = table_column(table, watch);
        if (!column) continue;
        const struct sequence marks = weft__table_sequence(table, column);
        EACH_RUN(run, &marks) memset(run.bytes, UNSEEN, run.count);
        table->quiet.count = 0;
    }
}

const weft_module *weft__watch_open(struct store *store, const weft_module *module) {
    struct type *type = types_find(&store->types, module);
    for (struct watch_slot *watch = type->watches.items; watch < array_end(&type->watches);
         watch++) {
        if (watch->taken) continue;
        forget_seen(store, watch->column);
        watch->taken = true;
        return watch->column;
    }
    if (!array_make_room(store->heap, &type->watches)) return NULL;
    const weft_module *column = weft__store_add_hidden(store, module, 1);
    if (column) array_push(&type->watches, ((struct watch_slot){column, true}));
    store->watched = true;
    return column;
}

void weft__watch_close(struct store *store, const weft_module *module, const weft_module *column) {
    struct type *type = types_find(&store->types, module);
    for (struct watch_slot *watch = type->watches.items; watch < array_end(&type->watches); watch++)
        if (watch->column == column) watch->taken = false;
}

void weft__marks_write(const struct table *table, const struct type *type, size_t row,
                       size_t count) {
    ASSERT(table_run(table, row, row + count) == count);
    if (!type->watches.count || !count) return;
    for (const struct watch_slot *watch = type->watches.items; watch < array_end(&type->watches);
         watch++)
        if (watch->taken) memset(table_value(table, watch->column, row), UNSEEN, count);
    for (size_t group = row / GROUP_ROWS; group * GROUP_ROWS < row + count; group++)
        table_stir(table, group * GROUP_ROWS);
}

void weft__marks_write_unit(const struct store *store, weft_unit unit, const weft_module *module) {
    const struct slot *slot = directory_find(&store->directory, unit);
    const struct table *table = slot ? store_table_at(store, slot->place) : NULL;
    const struct column *column = table ? table_column(table, module) : NULL;
    if (column) weft__marks_write(table, column->type, slot->place.row, 1);
}

/* The product moves the low bit of each of eight bytes into its top byte. */
static uint64_t unseen_in(const struct table *table, const struct column *column, size_t group) {
    const size_t first = group * GROUP_ROWS, end = min_size(first + GROUP_ROWS, table->count);
    uint64_t unseen = 0;
    size_t row = first;
    for (; table_block_rows(table) >= 8 && row + 8 <= end; row += 8) {
        uint64_t marks;
        memcpy(&marks, table_cell(table, column, row), sizeof marks);
        marks = ~marks & UINT64_C(0x0101010101010101);
        unseen |= (marks * UINT64_C(0x0102040810204080) >> 56) << (row - first);
    }
    for (; row < end; row++)
        unseen |= (uint64_t)(*(const char *)table_cell(table, column, row) == UNSEEN)
                  << (row - first);
    return unseen;
}

/* With no memory for more, the rest are looked at every time. */
static void extend_quiet(struct heap *heap, struct table *table) {
    const size_t groups = table->count / GROUP_ROWS;
    if (groups == table->quiet.count || !array_reserve(heap, &table->quiet, groups)) return;
    memset(table->quiet.items + table->quiet.count, 0, groups - table->quiet.count);
    table->quiet.count = groups;
}

static bool eight_are_quiet(const struct table *table, size_t group, uint8_t bit) {
    uint64_t bytes;
    if (!bit || group + sizeof bytes > table->quiet.count) return false;
    memcpy(&bytes, table->quiet.items + group, sizeof bytes);
    return !(~bytes & bit * UINT64_C(0x0101010101010101));
}

void weft__marks_find(struct heap *heap, struct table *table, const weft_module *watch,
                      void (*found)(void *context, size_t group, uint64_t rows), void *context) {
    const struct column *column = table_column(table, watch);
    const size_t position = (size_t)(column - table_ids(table)) - 1;
    const uint8_t bit = (uint8_t)(position < 8 ? 1U << position : 0);
    extend_quiet(heap, table);
    for (size_t group = 0; group * GROUP_ROWS < table->count; group++) {
        while (eight_are_quiet(table, group, bit)) group += 8;
        if (group < table->quiet.count) {
            if (table->quiet.items[group] & bit) continue;
            table->quiet.items[group] |= bit;
        }
        const uint64_t unseen = unseen_in(table, column, group);
        if (unseen) found(context, group, unseen);
    }
}

/* Immediate calls that make and destroy units. */
#include "links/hierarchy.h"
#include "storage/list_space.h"
#include "storage/row.h"
#include "world/together.h"

#include <weft/commands.h>
#include <weft/unit.h>

enum { ROWS_A_JOB = 8192 };

/* New rows at the end of a table, with consecutive ids. */
struct new_rows {
    struct store *store;
    struct table *table;
    size_t first_row, count;
    weft_unit first_unit;
    const weft_value *values; /* one for each column */
};

static ALWAYS_INLINE weft_status reserve_rows(struct new_rows *rows) {
    struct store *store = rows->store;
    weft_status status = weft__store_reserve_ids(store, store->next_unit,
                                                 store->next_unit + rows->count, rows->count);
    rows->first_row = rows->table->count;
    rows->first_unit = store->next_unit;
    if (status == WEFT_OK)
        status = store_reserve_rows(store, rows->table, rows->first_row + rows->count);
    if (status == WEFT_OK) weft__table_set_count(rows->table, rows->first_row + rows->count);
    return status;
}

static ALWAYS_INLINE void fill_row(const struct new_rows *rows, size_t index) {
    const struct table *table = rows->table;
    const size_t row = rows->first_row + index;
    directory_insert(&rows->store->directory, rows->first_unit + index,
                     (struct place){table->index, (uint32_t)row});
    row_begin(table, table_row(table, row), rows->first_unit + index);
    ASSERT(rows->values || !table->column_count);
    row_write(table, table_row(table, row), rows->values, table->column_count);
}

static void fill_rows(void *context, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) fill_row(context, i);
}

static ALWAYS_INLINE weft_status announce(weft_world *world, const struct new_rows *rows) {
    world->store.next_unit += rows->count;
    world_touch(world, rows->table, rows->first_unit, rows->count);
    world_notify(world, ENTERING,
                 (struct row_move){NULL, rows->table, rows->first_row, rows->count});
    const weft_status status = world_settle(world, NULL);
    store_collect_lists(&world->store);
    return status;
}

static bool needs_copying(weft_value value) {
    return value.data && value.module->copy;
}

/* Runs the copy hook for each new row from `first` on, or else leaves no copy alive. */
static weft_status copy_values(const struct new_rows *rows, size_t first) {
    const size_t columns = rows->table->column_count;
    size_t made = first * columns; /* counts cells, row by row */
    for (; made < rows->count * columns; made++) {
        const weft_value value = rows->values[made % columns];
        if (needs_copying(value) && weft__values_copy(value.module,
                                                      table_value(rows->table, value.module,
                                                                  rows->first_row + made / columns),
                                                      value.data, 0, 1) != WEFT_OK)
            break;
    }
    if (made == rows->count * columns) return WEFT_OK;
    while (made-- > first * columns) {
        const weft_value value = rows->values[made % columns];
        if (needs_copying(value))
            weft__values_destroy(
                value.module,
                table_value(rows->table, value.module, rows->first_row + made / columns), 1);
    }
    return WEFT_NO_MEMORY;
}

static void undo_rows(const struct new_rows *rows) {
    const struct directory *directory = &rows->store->directory;
    for (size_t i = 0; i < rows->count; i++)
        slot_free(directory_find(directory, rows->first_unit + i));
    weft__table_set_count(rows->table, rows->first_row);
}

/* Until now the rows' lists have had the caller's items. */
static weft_status copy_lists(const struct new_rows *rows) {
    const struct table *table = rows->table;
    for (const struct column *column = table->columns; column < table_ids(table); column++)
        for (size_t i = 0; column->module->item && i < rows->count; i++)
            if (!weft__list_detach(&rows->store->lists, 0, column->module,
                                   table_cell(table, column, rows->first_row + i)))
                return WEFT_NO_MEMORY;
    return WEFT_OK;
}

static weft_status make_one(struct new_rows *rows) {
    weft_status status = reserve_rows(rows);
    if (status != WEFT_OK) return status;
    fill_row(rows, 0);
    if (rows->table->has_lists) status = copy_lists(rows);
    if (status != WEFT_OK) undo_rows(rows);
    return status;
}

/* The first `taken` rows, one or none, take the values themselves. The others get copies. */
static weft_status make_many(const weft_world *world, struct new_rows *rows, size_t taken) {
    if (rows->count == 0)
        return error_set(WEFT_INVALID, "0 copies are asked for: ask for at least 1");
    bool hooked = false;
    for (size_t i = 0; i < rows->table->column_count; i++) {
        const weft_value *value = &rows->values[i];
        if (value->data && weft__module_check_copyable(value->module) != WEFT_OK)
            return WEFT_INVALID;
        hooked |= needs_copying(*value);
    }
    weft_status status = reserve_rows(rows);
    if (status != WEFT_OK) return status;
    weft__workers_split(rows->store->workers, "fill rows", rows->count, ROWS_A_JOB, fill_rows,
                        rows);
    weft__world_begin_callbacks(world);
    status = copy_lists(rows);
    if (status == WEFT_OK && hooked) status = copy_values(rows, taken);
    weft__world_end_callbacks(world);
    if (status != WEFT_OK) undo_rows(rows);
    return status;
}

static void remember_spawn(struct last_spawn *last, const struct new_rows *rows, size_t count) {
    last->table = rows->table;
    for (size_t i = 0; i < count; i++)
        last->columns[i] = table_column(rows->table, rows->values[i].module);
}

/* Units are mostly spawned one after another into one table. This does that with no search for
 * the table, or else changes nothing and gives false. */
static ALWAYS_INLINE bool spawn_as_before(struct store *store, const weft_value *values,
                                          size_t count) {
    struct table *table = store->last_spawn.table;
    const struct column *const *columns = store->last_spawn.columns;
    if (!table || table->column_count != count || table->count == table->capacity ||
        !store_has_next_id(store))
        return false;
    for (size_t i = 0; i < count; i++)
        if (columns[i]->module != values[i].module) return false;

    const size_t row = table->count;
    const weft_unit unit = store->next_unit++;
    const struct row cells = table_row(table, row);
    weft__table_set_count(table, row + 1);
    directory_insert(&store->directory, unit, (struct place){table->index, (uint32_t)row});
    row_begin(table, cells, unit);
    for (size_t i = 0; i < count; i++) value_write(row_cell(cells, columns[i]), values[i]);
    return true;
}

static __attribute__((noinline)) weft_unit spawn(weft_world *world, size_t copies,
                                                 const weft_value *values, size_t count) {
    if (count && !values) {
        world_result(world, error_null("weft_spawn_values", "the array of values"));
        return WEFT_NO_UNIT;
    }
    if (world->store.regions) return weft__spawn_together(world, copies, values, count, NULL);
    struct new_rows rows = {.store = &world->store,
                            .table = weft__store_table(&world->store, values, count),
                            .count = copies,
                            .values = values};
    if (!rows.table || (copies == 1 ? make_one(&rows) : make_many(world, &rows, 1)) != WEFT_OK) {
        weft__world_report(world);
        return WEFT_NO_UNIT;
    }
    if (count <= QUICK_VALUES && !rows.table->has_links && !rows.table->has_lists)
        remember_spawn(&world->store.last_spawn, &rows, count);
    return announce(world, &rows) == WEFT_OK || rows.table->owning ? rows.first_unit : WEFT_NO_UNIT;
}

weft_unit weft_spawn_values(weft_world *world, size_t copies, const weft_value *values,
                            size_t count) {
    if (world_admit(world, "weft_spawn") != WEFT_OK) return WEFT_NO_UNIT;
    const bool is_plain =
        copies == 1 && values && !world->observers.all.count && !world->contexts.used;
    return is_plain && spawn_as_before(&world->store, values, count)
               ? world->store.next_unit - 1
               : spawn(world, copies, values, count);
}

static weft_status make_clones(const weft_world *world, struct new_rows *rows, weft_unit original) {
    struct store *store = rows->store;
    const struct slot *slot = directory_find(&store->directory, original);
    if (!slot) return weft__unit_unknown(original);
    rows->table = store_table_at(store, slot->place);
    const struct table *table = rows->table;
    weft_value *values = weft__heap_allocate(store->heap, table->column_count * sizeof *values);
    if (!values) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < table->column_count; i++)
        values[i] = (weft_value){table->columns[i].module,
                                 table_cell(table, &table->columns[i], slot->place.row)};
    rows->values = values;
    const weft_status status = make_many(world, rows, 0);
    weft__heap_release(store->heap, values, table->column_count * sizeof *values);
    return status;
}

/* A tree, and links that may have to be re-aimed, are a sync point's work. */
static COLD weft_unit clone_by_commands(weft_world *world, weft_unit original, size_t copies) {
    struct store *store = &world->store;
    const weft_unit first = store->next_unit;
    if (world_result(world, weft__store_reserve_ids(store, first, first + copies, copies)) !=
        WEFT_OK)
        return WEFT_NO_UNIT;
    struct own_commands own;
    weft__own_commands_begin(&own, &world->contexts, "weft_clone");
    own.callback.spawns = true;
    for (size_t i = 0; i < copies && weft_cmd_clone(&own.chunk, original); i++) continue;
    const uint64_t applied = world->sync.applied;
    if (world_settle_own(world, &own, copies) == WEFT_OK) return first;
    /* Only an observer's commands could have destroyed a copy that was born. */
    if (!directory_find(&store->directory, first) && world->sync.applied == applied)
        store->next_unit = first;
    return WEFT_NO_UNIT;
}

weft_unit weft_clone(weft_world *world, weft_unit original, size_t copies) {
    if (world_admit(world, __func__) != WEFT_OK) return WEFT_NO_UNIT;
    if (world->store.regions) return weft__clone_together(world, original, copies);
    const struct table *table = store_table_of(&world->store, original);
    if (table && copies) {
        const bool has_trees = hierarchy_has_units(&world->links);
        if (has_trees && !weft__links_index(&world->links)) {
            weft__world_report(world);
            return WEFT_NO_UNIT;
        }
        if (table->has_links || table->disabled ||
            (has_trees && weft__links_have_dependant(&world->links, original)))
            return clone_by_commands(world, original, copies);
    }
    struct new_rows rows = {.store = &world->store, .count = copies};
    if (world_result(world, make_clones(world, &rows, original)) != WEFT_OK) return WEFT_NO_UNIT;
    ASSERT(rows.table);
    return announce(world, &rows) == WEFT_OK ? rows.first_unit : WEFT_NO_UNIT;
}

weft_unit weft_unit_create(weft_world *world, const char *name) {
    if (world_admit(world, __func__) != WEFT_OK) return WEFT_NO_UNIT;
    if (world->store.regions) return weft__spawn_together(world, 1, NULL, 0, name);
    struct store *store = &world->store;
    struct new_rows rows = {.store = store, .count = 1};
    const char *copy = NULL;
    if (weft__store_prepare_name(store, WEFT_NO_UNIT, name, &copy) == WEFT_OK)
        rows.table = weft__store_table(store, NULL, 0);
    if (!rows.table || reserve_rows(&rows) != WEFT_OK) {
        weft__heap_release_text(store->heap, copy);
        weft__world_report(world);
        return WEFT_NO_UNIT;
    }
    fill_row(&rows, 0);
    weft__names_assign(store->heap, &store->names, rows.first_unit, copy);
    return announce(world, &rows) == WEFT_OK ? rows.first_unit : WEFT_NO_UNIT;
}

/* Links may have to go with it, which is a sync point's work. */
static COLD weft_status destroy_by_command(weft_world *world, weft_unit unit) {
    struct own_commands own;
    weft__own_commands_begin(&own, &world->contexts, "weft_destroy");
    weft_cmd_destroy(&own.chunk, unit);
    return world_settle_own(world, &own, 1);
}

weft_status weft_destroy(weft_world *world, weft_unit unit) {
    if (world_calls_together(world)) return weft__destroy_together(world, unit);
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    struct store *store = &world->store;
    struct slot *slot = directory_find(&store->directory, unit);
    if (!slot) return world_result(world, weft__unit_unknown(unit));
    if (UNLIKELY(world->links.types.count)) {
        if (!weft__links_index(&world->links)) return weft__world_report(world);
        if (weft__links_have_dependant(&world->links, unit)) return destroy_by_command(world, unit);
    }
    struct table *table = store_table_at(store, slot->place);
    const size_t row = slot->place.row;

    world_notify(world, LEAVING, (struct row_move){table, NULL, row, 1});
    if (table->owning) {
        weft__world_begin_callbacks(world);
        weft__table_destroy_values(table, row, row + 1);
        weft__world_end_callbacks(world);
    }
    if (store->names.texts.count) weft__names_assign(store->heap, &store->names, unit, NULL);
    slot_free(slot);
    weft__store_remove_row(store, table, row);
    return world_settle(world, NULL);
}

void weft__world_destroy_children(weft_world *world) {
    if (!world->links.hierarchy) return;
    struct table_list *tables = &world->links.hierarchy->family->list;
    bool heard = world->observers.all.count && tables->rows;
    weft__table_list_update(tables);
    for (size_t i = 0; i < tables->occupied.count; i++)
        heard |= tables->occupied.items[i].table->owning;
    if (world->store.regions && ranks_any(&world->ranks, "destroy children", &heard) != WEFT_OK)
        return;
    if (!heard) return;
    struct own_commands own;
    weft__own_commands_begin(&own, &world->contexts, "destroying all units");
    for (size_t i = 0; i < tables->occupied.count; i++)
        for (size_t row = 0; row < tables->occupied.items[i].table->count; row++)
            weft_cmd_destroy(&own.chunk, *table_units(tables->occupied.items[i].table, row));
    world_settle_own(world, &own, tables->rows);
}

weft_status weft_destroy_all(weft_world *world) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    world_announce(world, __func__, 0);
    weft__world_destroy_children(world);
    if (world_conclude(world, WEFT_OK) != WEFT_OK && world->ranks.parted) return weft_last_status();
    weft__world_begin_callbacks(world);
    weft__observers_notify_end(&world->observers);
    weft__store_clear(&world->store);
    weft__links_reset(&world->links);
    weft__world_end_callbacks(world);
    return weft__world_conclude_change(world, world_settle(world, NULL));
}

/* Immediate calls that make and destroy units. */
#include "world/notify.h"

#include <weft/unit.h>

enum { ROWS_A_JOB = 8192 };

/* New rows at the end of a table, with consecutive ids. */
struct births {
    struct store *store;
    struct table *table;
    size_t first_row, count;
    weft_unit first_unit;
    const weft_value *values; /* one for each column */
};

static ALWAYS_INLINE weft_status reserve_births(struct births *births) {
    struct store *store = births->store;
    weft_status status = store_reserve_units(store, births->count);
    births->first_row = births->table->count;
    births->first_unit = store->next_unit;
    if (status == WEFT_OK)
        status = store_reserve_rows(store, births->table, births->first_row + births->count);
    if (status == WEFT_OK) table_set_count(births->table, births->first_row + births->count);
    return status;
}

static ALWAYS_INLINE void fill_row(const struct births *births, size_t index) {
    const struct table *table = births->table;
    const size_t row = births->first_row + index;
    directory_insert(&births->store->directory, births->first_unit + index,
                     (struct place){table->index, (uint32_t)row});
    *table_units(table, row) = births->first_unit + index;
    const weft_value *value = births->values; /* NULL if there are none */
    for (size_t left = value ? table->column_count : 0; left; left--, value++)
        value_write(table_value(table, value->module, row), *value);
}

static void fill_rows(void *context, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) fill_row(context, i);
}

static ALWAYS_INLINE weft_status announce(weft_world *world, const struct births *births) {
    world->store.next_unit += births->count;
    world_notify(world, NEWS_ENTERED,
                 (struct passage){NULL, births->table, births->first_row, births->count});
    return world_settle(world, NULL);
}

static bool needs_copying(weft_value value) {
    return value.data && value.module->copy;
}

/* Runs the copy hook for each new row from `first` on, or else leaves no copy alive. */
static weft_status copy_values(const struct births *births, size_t first) {
    const size_t columns = births->table->column_count;
    size_t made = first * columns; /* counts cells, row by row */
    for (; made < births->count * columns; made++) {
        const weft_value value = births->values[made % columns];
        if (needs_copying(value) && values_copy(value.module,
                                                table_value(births->table, value.module,
                                                            births->first_row + made / columns),
                                                value.data, 0, 1) != WEFT_OK)
            break;
    }
    if (made == births->count * columns) return WEFT_OK;
    while (made-- > first * columns) {
        const weft_value value = births->values[made % columns];
        if (needs_copying(value))
            values_destroy(
                value.module,
                table_value(births->table, value.module, births->first_row + made / columns), 1);
    }
    return WEFT_NO_MEMORY;
}

static void undo_births(const struct births *births) {
    const struct directory *directory = &births->store->directory;
    for (size_t i = 0; i < births->count; i++)
        directory_remove(directory, directory_find(directory, births->first_unit + i));
    table_set_count(births->table, births->first_row);
}

/* The first `taken` rows, one or none, take the values themselves. The others get copies. */
static weft_status make_many(const weft_world *world, struct births *births, size_t taken) {
    if (births->count == 0)
        return error_set(WEFT_INVALID, "0 copies are asked for: ask for at least 1");
    bool hooked = false;
    for (size_t i = 0; i < births->table->column_count; i++) {
        const weft_value *value = &births->values[i];
        if (value->data && module_check_copyable(value->module) != WEFT_OK) return WEFT_INVALID;
        hooked |= needs_copying(*value);
    }
    weft_status status = reserve_births(births);
    if (status != WEFT_OK) return status;
    crew_split(births->store->crew, "fill rows", births->count, ROWS_A_JOB, fill_rows, births);
    world_begin_callbacks(world);
    status = hooked ? copy_values(births, taken) : WEFT_OK;
    world_end_callbacks(world);
    if (status != WEFT_OK) undo_births(births);
    return status;
}

static void remember_spawn(struct last_spawn *last, const struct births *births, size_t count) {
    last->table = births->table;
    for (size_t i = 0; i < count; i++)
        last->columns[i] = table_column(births->table, births->values[i].module);
}

/* Units are mostly spawned one after another into one table. This does that with no search for
 * the table, or else changes nothing and gives false. */
static ALWAYS_INLINE bool spawn_as_before(struct store *store, const weft_value *values,
                                          size_t count) {
    struct table *table = store->last_spawn.table;
    const struct column *const *columns = store->last_spawn.columns;
    if (!table || table->column_count != count || table->count == table->capacity ||
        !store_has_room(store, 1))
        return false;
    for (size_t i = 0; i < count; i++)
        if (columns[i]->module != values[i].module) return false;

    const size_t row = table->count;
    const weft_unit unit = store->next_unit++;
    const struct row cells = table_row(table, row);
    table_set_count(table, row + 1);
    directory_insert_alone(&store->directory, unit, (struct place){table->index, (uint32_t)row});
    *row_unit(cells, table) = unit;
    for (size_t i = 0; i < count; i++) value_write(row_cell(cells, columns[i]), values[i]);
    return true;
}

static __attribute__((noinline)) weft_unit spawn(weft_world *world, size_t copies,
                                                 const weft_value *values, size_t count) {
    if (count && !values)
        return world_result(world, error_null("weft_spawn_values", "the array of values")),
               WEFT_NO_UNIT;
    struct births births = {.store = &world->store,
                            .table = store_table(&world->store, values, count),
                            .count = copies,
                            .values = values};
    if (!births.table ||
        (copies == 1 ? reserve_births(&births) : make_many(world, &births, 1)) != WEFT_OK) {
        world_report(world);
        return WEFT_NO_UNIT;
    }
    if (copies == 1) fill_row(&births, 0);
    if (count <= QUICK_VALUES) remember_spawn(&world->store.last_spawn, &births, count);
    return announce(world, &births) == WEFT_OK || births.table->owning ? births.first_unit
                                                                       : WEFT_NO_UNIT;
}

weft_unit weft_spawn_values(weft_world *world, size_t copies, const weft_value *values,
                            size_t count) {
    if (world_admit(world, "weft_spawn") != WEFT_OK) return WEFT_NO_UNIT;
    const bool is_plain =
        copies == 1 && values && !world->observers.all.count && !world->workshop.used;
    return is_plain && spawn_as_before(&world->store, values, count)
               ? world->store.next_unit - 1
               : spawn(world, copies, values, count);
}

static weft_status make_clones(const weft_world *world, struct births *births, weft_unit original) {
    struct store *store = births->store;
    const struct slot *slot = directory_find(&store->directory, original);
    if (!slot) return unit_unknown(original);
    const struct table *table = births->table = store_table_at(store, slot->place);
    weft_value *values = heap_allocate(store->heap, table->column_count * sizeof *values);
    if (!values) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < table->column_count; i++)
        values[i] = (weft_value){table->columns[i].module,
                                 table_cell(table, &table->columns[i], slot->place.row)};
    births->values = values;
    const weft_status status = make_many(world, births, 0);
    heap_release(store->heap, values, table->column_count * sizeof *values);
    return status;
}

weft_unit weft_clone(weft_world *world, weft_unit original, size_t copies) {
    if (world_admit(world, __func__) != WEFT_OK) return WEFT_NO_UNIT;
    struct births births = {.store = &world->store, .count = copies};
    if (world_result(world, make_clones(world, &births, original)) != WEFT_OK) return WEFT_NO_UNIT;
    return announce(world, &births) == WEFT_OK ? births.first_unit : WEFT_NO_UNIT;
}

weft_unit weft_unit_create(weft_world *world, const char *name) {
    if (world_admit(world, __func__) != WEFT_OK) return WEFT_NO_UNIT;
    struct store *store = &world->store;
    struct births births = {.store = store, .count = 1};
    const char *copy = NULL;
    if (store_prepare_name(store, WEFT_NO_UNIT, name, &copy) != WEFT_OK ||
        !(births.table = store_table(store, NULL, 0)) || reserve_births(&births) != WEFT_OK) {
        heap_release_text(store->heap, copy);
        world_report(world);
        return WEFT_NO_UNIT;
    }
    fill_row(&births, 0);
    names_assign(store->heap, &store->names, births.first_unit, copy);
    return announce(world, &births) == WEFT_OK ? births.first_unit : WEFT_NO_UNIT;
}

weft_status weft_destroy(weft_world *world, weft_unit unit) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    struct store *store = &world->store;
    struct slot *slot = directory_find(&store->directory, unit);
    if (!slot) return world_result(world, unit_unknown(unit));
    struct table *table = store_table_at(store, slot->place);
    const size_t row = slot->place.row;

    world_notify(world, NEWS_LEFT, (struct passage){table, NULL, row, 1});
    if (table->owning) {
        world_begin_callbacks(world);
        table_destroy_values(table, row, row + 1);
        world_end_callbacks(world);
    }
    if (store->names.texts.count) names_assign(store->heap, &store->names, unit, NULL);
    directory_remove(&store->directory, slot);
    store_remove_row(store, table, row);
    return world_settle(world, NULL);
}

weft_status weft_destroy_all(weft_world *world) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    world_begin_callbacks(world);
    observers_tell_of_end(&world->observers);
    store_clear(&world->store);
    world_end_callbacks(world);
    store_reindex(&world->store);
    return world_settle(world, NULL);
}

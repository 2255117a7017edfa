/* The tables and their rows.
 *
 * A checkpoint's rows are read into a twin of each table, which then changes places with it. A
 * snapshot's are copied straight over the table's own, unless a copy hook could fail halfway. */
#include "storage/row.h"
#include "support/copies.h"
#include "world/sections.h"

struct staged_table {
    struct table *table;
    struct table *twin; /* NULL: the rows are among the copies */
    size_t rows;
    size_t whole_columns; /* of the twin, whose values it owns */
};

struct staged_units {
    ARRAY(struct staged_table) tables;
    struct map seen; /* the same tables */
    struct copies copies;
    id_runs ids;
    size_t unit_count;
    struct directory directory;

    /* Of the table that is being read. */
    ARRAY(struct saved_module) saved;
    ARRAY(weft_value) modules;
};

static void write_rows(const struct table *table, struct writer *writer) {
    write_number(writer, table->count);
    write_values(writer, weft__table_sequence(table, table_ids(table)));
    for (size_t i = 0; i < table->column_count; i++)
        if (!type_is_marker(table->columns[i].type))
            write_values(writer, weft__table_sequence(table, &table->columns[i]));
}

/* A state counts as one of the modules, by its tag. */
static void hash(const weft_world *world, struct writer *writer) {
    const struct table_list tables = tables_to_write(writer, &world->store), *list = &tables;
    write_number(writer, list->occupied.count);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        write_number(writer, table->column_count);
        for (size_t column = 0; column < table->column_count; column++)
            write_module(writer, table->columns[column].module);
        write_rows(table, writer);
    }
}

static void write_all(const weft_world *world, struct writer *writer) {
    const struct table_list tables = tables_to_write(writer, &world->store), *list = &tables;
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        if (table->region != NO_REGION) write_number(writer, table->region);
        write_text(writer, state_name(table->state));
        write_number(writer,
                     table->column_count - (table->state != NULL) - (table->region != NO_REGION));
        for (size_t column = 0; column < table->column_count; column++)
            if (!type_is_marker(table->columns[column].type))
                write_module(writer, table->columns[column].module);
        write_rows(table, writer);
    }
}

static bool read_modules(struct heap *heap, struct reader *reader, struct staged_units *staged) {
    const size_t count = weft__read_count(reader, sizeof(uint64_t));
    staged->saved.count = staged->modules.count = 0;
    if (!weft__reader_expect(reader, count <= WEFT_MAX_MODULES, "a table has too many modules") ||
        !weft__reader_need(reader, array_reserve(heap, &staged->saved, count) &&
                                       array_reserve(heap, &staged->modules, count + 2)))
        return false;
    for (const char *before = ""; staged->saved.count < count;) {
        const struct saved_module saved = weft__read_module(reader);
        if (!saved.module || !weft__reader_expect(reader, strcmp(before, saved.module->name) < 0,
                                                  "a table's modules are out of order"))
            return false;
        array_push(&staged->saved, saved);
        array_push(&staged->modules, (weft_value){.module = saved.module});
        before = saved.module->name;
    }
    return true;
}

/* NULL on failure. */
static struct table *read_table(struct store *store, struct reader *reader,
                                struct staged_units *staged) {
    const uint32_t region = store->regions ? weft__read_region(reader) : NO_REGION;
    struct text name;
    const struct state *state =
        *weft__read_text(reader, &name) ? weft__state_find(&store->types, name.bytes) : NULL;
    if (*name.bytes && !state) weft__reader_check(reader, weft__state_unknown(name.bytes));
    if (!read_modules(store->heap, reader, staged)) return NULL;
    if (state) array_push(&staged->modules, (weft_value){.module = &state->tag});
    if (store->regions)
        array_push(&staged->modules, (weft_value){.module = &store->regions->all[region].tag});

    struct table *table = weft__store_table(store, staged->modules.items, staged->modules.count);
    const bool is_new =
        weft__reader_check(reader, table ? WEFT_OK : weft_last_status()) &&
        weft__reader_need(reader, weft__map_reserve(store->heap, &staged->seen, 1)) &&
        weft__reader_expect(reader, weft__map_count_up(&staged->seen, (uintptr_t)table) == 0,
                            "a table stands twice");
    return is_new ? table : NULL;
}

static size_t read_row_count(struct reader *reader, struct staged_units *staged) {
    size_t row_bytes = sizeof(weft_unit);
    for (size_t i = 0; i < staged->saved.count; i++) row_bytes += staged->saved.items[i].size;
    const size_t rows = weft__read_count(reader, row_bytes);
    staged->unit_count += rows;
    weft__reader_expect(reader, rows > 0 && staged->unit_count <= WEFT_MAX_UNITS,
                        "a count of units is out of range");
    return rows;
}

static bool has_copy_hook(const struct table *table) {
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].module->copy) return true;
    return false;
}

static bool plan_copy(struct heap *heap, struct copies *copies, const struct staged_table *target,
                      const struct column *column, const char *from) {
    struct sequence to = weft__table_sequence(target->table, column);
    to.count = target->rows;
    EACH_RUN(run, &to) {
        const size_t size = run.count * column->size;
        if (!weft__copies_add(heap, copies, (struct copy){run.bytes, from, size})) return false;
        from += size;
    }
    return true;
}

static bool plan_copies(struct store *store, struct reader *reader, struct staged_units *staged,
                        const struct staged_table *target) {
    struct table *table = target->table;
    const struct sequence ids =
        sequence_of(&weft__id_module, reader->source->lend(reader), target->rows);
    bool planned = store_reserve_rows(store, table, target->rows) == WEFT_OK &&
                   weft__id_runs_add(store->heap, &staged->ids, &ids, table->index) &&
                   plan_copy(store->heap, &staged->copies, target, table_ids(table), ids.bytes);
    for (size_t i = 0; planned && i < staged->saved.count; i++)
        planned = plan_copy(store->heap, &staged->copies, target,
                            table_column(table, staged->saved.items[i].module),
                            reader->source->lend(reader));
    return planned;
}

static void read_twin(struct store *store, struct reader *reader, struct staged_units *staged,
                      struct staged_table *target) {
    struct table *twin = weft__store_make_twin(store, target->table);
    target->twin = twin;
    if (!weft__reader_need(reader, twin && weft__table_grow(store->heap, store->workers, twin,
                                                            target->rows, NULL)))
        return;
    weft__table_set_count(twin, target->rows);
    const struct sequence ids = weft__table_sequence(twin, table_ids(twin));
    if (weft__read_raw_values(reader, ids))
        weft__reader_need(reader,
                          weft__id_runs_add(store->heap, &staged->ids, &ids, target->table->index));
    for (const struct saved_module *saved = staged->saved.items;
         target->whole_columns < twin->column_count; target->whole_columns++) {
        const struct column *column = &twin->columns[target->whole_columns];
        if (!type_is_marker(column->type) &&
            !weft__read_values(reader, saved++, weft__table_sequence(twin, column)))
            return;
    }
}

static bool was_given(const struct store *store, const struct reader *reader, weft_unit unit) {
    if (!store->regions || !(unit >> COUNT_BITS))
        return unit != WEFT_NO_UNIT && unit < reader->next_unit;
    const uint64_t region = (unit >> COUNT_BITS) - 1;
    if (region < reader->first_region || region >= reader->end_region)
        return region < store->regions->count;
    return unit < reader->next_in_region[region - reader->first_region];
}

static void check_ids(const struct store *store, struct reader *reader,
                      const struct staged_units *staged) {
    bool sound = true;
    for (const struct id_run *run = staged->ids.items; run < array_end(&staged->ids); run++)
        for (size_t i = 0; i < run->count; i++) sound &= was_given(store, reader, run->units[i]);
    weft__reader_expect(reader, sound, "an id is out of range");
}

static void index_units(struct store *store, struct reader *reader, struct staged_units *staged) {
    const bool trusted = reader_is_snapshot(reader);
    if (!trusted) check_ids(store, reader, staged);
    if (!reader_ok(reader)) return;
    weft__reader_need(reader, weft__directory_build(store->heap, store->workers, &staged->directory,
                                                    staged->ids.items, staged->ids.count));
    weft__reader_expect(reader,
                        trusted || weft__directory_count(&staged->directory) == staged->unit_count,
                        "an id stands twice");
    reader->units = &staged->directory;
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    struct staged_units *staged = context;
    struct store *store = &world->store;
    while (reader_has_more(reader)) {
        struct table *table = read_table(store, reader, staged);
        const size_t rows = read_row_count(reader, staged);
        if (!reader_ok(reader) ||
            !weft__reader_need(reader, array_make_room(store->heap, &staged->tables)))
            return;
        array_push(&staged->tables, ((struct staged_table){.table = table, .rows = rows}));
        struct staged_table *target = array_end(&staged->tables) - 1;
        if (reader_is_snapshot(reader) && !has_copy_hook(table))
            weft__reader_need(reader, plan_copies(store, reader, staged, target));
        else
            read_twin(store, reader, staged, target);
    }
    index_units(store, reader, staged);
}

static void commit(weft_world *world, void *context) {
    struct staged_units *staged = context;
    struct store *store = &world->store;
    weft__store_clear(store);
    for (struct staged_table *target = staged->tables.items; target < array_end(&staged->tables);
         target++) {
        if (target->twin)
            weft__store_swap_rows(store, target->table, target->twin);
        else
            weft__table_set_count(target->table, target->rows);
        weft__rows_clear_hidden(target->table);
        target->whole_columns = 0;
    }
    weft__links_reset(&world->links);
    weft__copies_run(store->workers, &staged->copies);
    SWAP(struct directory, store->directory, staged->directory);
}

static void release(weft_world *world, void *context) {
    struct staged_units *staged = context;
    struct heap *heap = &world->heap;
    for (const struct staged_table *target = staged->tables.items;
         target < array_end(&staged->tables); target++) {
        for (size_t i = 0; i < target->whole_columns; i++) {
            const struct sequence values =
                weft__table_sequence(target->twin, &target->twin->columns[i]);
            weft__sequence_destroy(&values, values.count);
        }
        if (target->twin) weft__table_destroy(heap, target->twin);
    }
    array_free(heap, &staged->tables);
    weft__map_free(heap, &staged->seen);
    array_free(heap, &staged->copies.pieces);
    array_free(heap, &staged->ids);
    weft__directory_free(heap, &staged->directory);
    array_free(heap, &staged->saved);
    array_free(heap, &staged->modules);
}

const struct section weft__units_section = {
    "units", write_all, hash,    weft__units_differ, sizeof(struct staged_units),
    prepare, commit,    release, .regional = true};

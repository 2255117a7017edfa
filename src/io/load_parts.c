#include "io/load_parts.h"

#include "io/checkpoint.h"

#include <math.h>

enum { NUMBER = sizeof(uint64_t) };

/* The snapshot's copy. NULL for "", and on failure. */
static const char *keep_text(struct loader *loader, const char *text) {
    const char *copy = *text ? weft__snapshot_add_text(loader->snapshot, text) : NULL;
    weft__reader_need(&loader->reader, copy || !*text);
    return copy;
}

static void load_plain(struct loader *loader,
                       struct batch *(*add)(weft_snapshot *snapshot, size_t count), size_t count,
                       size_t size) {
    const char *bytes = weft__read_bytes(&loader->reader, count, size);
    const struct batch *batch = bytes ? add(loader->snapshot, count) : NULL;
    if (weft__reader_need(&loader->reader, batch != NULL) && batch)
        memcpy(batch->bytes, bytes, count * size);
}

static void load_units(struct loader *loader, size_t count) {
    if (weft__reader_expect(&loader->reader, count > 0 && count <= WEFT_MAX_UNITS,
                            "a count of units is out of range"))
        load_plain(loader, weft__snapshot_add_units, count, NUMBER);
}

/* Reads a count, and then so many items. */
static void load_each(struct loader *loader, void (*load)(struct loader *loader)) {
    for (size_t count = weft__read_count(&loader->reader, NUMBER);
         count && reader_ok(&loader->reader); count--) {
        loader->moves.count = 0;
        load(loader);
    }
}

static void load_run_count(struct loader *loader) {
    struct reader *reader = &loader->reader;
    struct map_entry entry = {.key = weft__read_number(reader)};
    entry.value = weft__read_number(reader);
    if (weft__reader_expect(reader, entry.value > 0 && entry.value < LAST_UNIT,
                            "a count of runs is out of range"))
        weft__reader_need(reader, snapshot_push(loader->snapshot, run_counts, entry));
}

static void load_time(struct loader *loader) {
    struct reader *reader = &loader->reader;
    weft_snapshot *snapshot = loader->snapshot;
    struct text state;
    snapshot->frame = weft__read_number(reader);
    const uint64_t dt = weft__read_number(reader);
    memcpy(&snapshot->dt, &dt, sizeof dt);
    snapshot->seed = weft__read_number(reader);
    snapshot->next_unit = weft__read_number(reader);
    weft__reader_expect(reader, snapshot->dt > 0 && isfinite(snapshot->dt),
                        "dt is not a positive number");
    weft__reader_expect(reader, snapshot->next_unit > 0 && snapshot->next_unit < 2 * LAST_UNIT,
                        "the next id is out of range");
    snapshot->state = keep_text(loader, weft__read_text(reader, &state));
    load_each(loader, load_run_count);
}

static void load_columns(struct loader *loader, size_t count) {
    struct reader *reader = &loader->reader;
    loader->columns.count = 0;
    if (!weft__reader_expect(reader, count <= WEFT_MAX_MODULES, "a table has too many modules") ||
        !weft__reader_need(reader, array_reserve(&loader->snapshot->heap, &loader->columns, count)))
        return;
    for (size_t i = 0; i < count && reader_ok(reader); i++) {
        const struct saved_module saved = weft__load_module(loader);
        if (reader_ok(reader) && i)
            weft__reader_expect(
                reader, strcmp(loader->columns.items[i - 1].module->name, saved.module->name) < 0,
                "a table's modules are out of order");
        array_push(&loader->columns, saved);
    }
}

static void load_table(struct loader *loader) {
    struct reader *reader = &loader->reader;
    weft_snapshot *snapshot = loader->snapshot;
    struct text state;
    struct table_image image = {.first_row = snapshot->unit_count,
                                .ids = snapshot->batches.count,
                                .state = keep_text(loader, weft__read_text(reader, &state))};
    image.column_count = weft__read_count(reader, NUMBER);
    load_columns(loader, image.column_count);
    const size_t rows = weft__read_count(reader, NUMBER);
    load_units(loader, rows);
    for (size_t i = 0; i < image.column_count && reader_ok(reader); i++)
        weft__load_values(loader, &loader->columns.items[i], rows);
    snapshot->unit_count += rows;
    if (weft__reader_expect(reader, snapshot->unit_count <= WEFT_MAX_UNITS,
                            "it has too many units"))
        weft__reader_need(reader, snapshot_push(snapshot, tables, image));
}

static void load_name(struct loader *loader) {
    struct text text;
    struct name_image name = {.unit = weft__read_number(&loader->reader)};
    name.text = keep_text(loader, weft__read_name(&loader->reader, &text));
    if (reader_ok(&loader->reader))
        weft__reader_need(&loader->reader, snapshot_push(loader->snapshot, names, name));
}

static void load_resource(struct loader *loader) {
    const size_t batch = loader->snapshot->batches.count;
    const struct saved_module saved = weft__load_module(loader);
    weft__load_values(loader, &saved, 1);
    if (reader_ok(&loader->reader))
        weft__reader_need(&loader->reader, snapshot_push(loader->snapshot, resources, batch));
}

/* Messages and what grids carry. */
static struct saved_module load_plain_module(struct loader *loader) {
    const struct saved_module saved = weft__load_module(loader);
    if (reader_ok(&loader->reader) && saved.module->destroy)
        weft__reader_check(
            &loader->reader,
            error_set(WEFT_INVALID,
                      "module %s was sent or carried, and now has a destroy hook: change it back",
                      saved.module->name));
    return saved;
}

static void load_grid(struct loader *loader, const char *name, size_t count) {
    struct reader *reader = &loader->reader;
    struct grid_image image = {.name = name,
                               .units = loader->snapshot->batches.count,
                               .dimensions = weft__read_number(reader)};
    image.coordinate_size = weft__read_number(reader);
    image.carries = weft__read_number(reader);
    if (!weft__reader_expect(
            reader,
            (image.dimensions == 2 || image.dimensions == 3) &&
                (image.coordinate_size == sizeof(float) || image.coordinate_size == sizeof(double)),
            "a grid has no known shape"))
        return;
    load_units(loader, count);
    for (size_t i = 0; reader_ok(reader) && i < count; i++)
        weft__reader_expect(
            reader,
            ((const weft_unit *)(void *)loader->snapshot->batches.items[image.units].bytes)[i] !=
                WEFT_NO_UNIT,
            "a member of a grid has no id");
    load_plain(loader, weft__snapshot_add_bytes, count * image.dimensions * image.coordinate_size,
               1);
    if (image.carries) {
        const struct saved_module saved = load_plain_module(loader);
        weft__load_values(loader, &saved, count);
    }
    if (reader_ok(reader)) weft__reader_need(reader, snapshot_push(loader->snapshot, grids, image));
}

static void load_system(struct loader *loader) {
    struct reader *reader = &loader->reader;
    struct text text;
    const char *name = keep_text(loader, weft__read_name(reader, &text));
    const uint64_t flags = weft__read_number(reader);
    const weft_module *start_of =
        flags & SYSTEM_IS_START ? weft__loader_find_module(loader, text.bytes) : NULL;
    const size_t members = weft__read_count(reader, NUMBER);
    if (members) load_grid(loader, name, members);
    if (reader_ok(reader))
        weft__reader_need(
            reader, snapshot_push(loader->snapshot, systems,
                                  (struct system_image){name, flags & SYSTEM_ENABLED, start_of}));
}

static void load_mailbox(struct loader *loader) {
    struct text text;
    const struct mail_image image = {keep_text(loader, weft__read_name(&loader->reader, &text)),
                                     loader->snapshot->batches.count};
    const struct saved_module saved = load_plain_module(loader);
    const size_t count = weft__read_count(&loader->reader, NUMBER);
    load_units(loader, count);
    weft__load_values(loader, &saved, count);
    if (reader_ok(&loader->reader))
        weft__reader_need(&loader->reader, snapshot_push(loader->snapshot, mail, image));
}

static void check_ids(struct loader *loader, const struct directory *seen) {
    struct reader *reader = &loader->reader;
    const weft_snapshot *snapshot = loader->snapshot;
    for (size_t i = 0; i < snapshot->tables.count; i++) {
        const struct batch *ids = &snapshot->batches.items[snapshot->tables.items[i].ids];
        for (const weft_unit *unit = (const weft_unit *)(void *)ids->bytes,
                             *end = unit + ids->count;
             unit < end; unit++) {
            if (!weft__reader_expect(
                    reader, *unit && *unit < snapshot->next_unit && !directory_find(seen, *unit),
                    "an id is out of range, or stands twice"))
                return;
            directory_insert(seen, *unit, (struct place){0});
        }
    }
    for (size_t i = 0; i < snapshot->names.count; i++)
        weft__reader_expect(reader, directory_find(seen, snapshot->names.items[i].unit) != NULL,
                            "a name belongs to no unit");
}

/* No two tables may have the same state and modules, whose keys add up as in a store. */
static void check_tables(struct loader *loader, struct map *seen) {
    const weft_snapshot *snapshot = loader->snapshot;
    for (const struct table_image *image = snapshot->tables.items;
         image < array_end(&snapshot->tables); image++) {
        uint64_t key = image->state ? weft__map_text_key(image->state) : 0;
        for (size_t i = 1; i <= image->column_count; i++)
            key += module_key(snapshot->batches.items[image->ids + i].module);
        weft__reader_expect(&loader->reader, weft__map_count_up(seen, key) == 0,
                            "a table stands twice");
    }
}

static void check_units(struct loader *loader) {
    struct heap *heap = &loader->snapshot->heap;
    struct directory ids = {0};
    struct map tables = {0};
    if (weft__reader_need(&loader->reader,
                          weft__directory_resize(heap, &loader->world->workers, &ids,
                                                 loader->snapshot->unit_count) &&
                              weft__map_reserve(heap, &tables, loader->snapshot->tables.count))) {
        check_ids(loader, &ids);
        check_tables(loader, &tables);
    }
    weft__directory_free(heap, &ids);
    weft__map_free(heap, &tables);
}

void weft__load_parts(struct loader *loader) {
    load_time(loader);
    load_each(loader, load_table);
    load_each(loader, load_name);
    load_each(loader, load_resource);
    load_each(loader, load_system);
    load_each(loader, load_mailbox);
    if (weft__reader_expect(&loader->reader, loader->reader.next == loader->reader.end,
                            "bytes follow its last part"))
        check_units(loader);
}

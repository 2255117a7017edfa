/* Writing a checkpoint, straight from the world. */
#include "io/checkpoint.h"
#include "io/mail.h"
#include "io/table_encoding.h"
#include "sim/grid/grid.h"
#include "sim/states.h"
#include "storage/state.h"

#include <weft/snapshot.h>

/* The stream remembers an error until weft__file_replace asks. */
struct writer {
    weft_sink sink;
    FILE *file;
    struct hasher checksum;
};

static void write_bytes(weft_sink *sink, const void *bytes, size_t size) {
    struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
    if (!size || ferror(writer->file)) return;
    writer->checksum.sink.write(&writer->checksum.sink, bytes, size);
    fwrite(bytes, 1, size, writer->file);
}

static void write_module(const weft_module *module, weft_sink *sink) {
    size_t field_count = 0;
    while (module->fields && module->fields[field_count].name) field_count++;
    weft__sink_text(sink, module->name);
    weft__sink_number(sink, module->size);
    weft__sink_number(sink, module->save != NULL);
    weft__sink_number(sink, field_count);
    for (size_t i = 0; i < field_count; i++) {
        weft__sink_text(sink, module->fields[i].name);
        weft__sink_number(sink, module->fields[i].kind);
        weft__sink_number(sink, module->fields[i].offset);
        weft__sink_number(sink, module->fields[i].size);
    }
}

static void write_tables(const struct store *store, weft_sink *sink) {
    const struct table_list *list = store_occupied(store);
    weft__sink_number(sink, list->occupied.count);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        weft__sink_text(sink, state_name(table->state));
        weft__sink_number(sink, table->column_count - (table->state != NULL));
        for (size_t column = 0; column < table->column_count; column++)
            if (!table->columns[column].type->state)
                write_module(table->columns[column].module, sink);
        weft__table_encode_rows(table, sink);
    }
}

static void write_resources(const weft_world *world, weft_sink *sink) {
    const struct types *types = &world->store.types;
    size_t count = 0;
    for (size_t i = 0; i < types->by_name.count; i++) count += types->by_name.items[i]->held;
    weft__sink_number(sink, count);
    for (size_t i = 0; i < types->by_name.count; i++) {
        const struct type *type = types->by_name.items[i];
        if (!type->held) continue;
        write_module(type->module, sink);
        weft__values_encode(type, type->resource, 1, sink);
    }
}

static void write_grid(const struct grid *grid, weft_sink *sink) {
    const size_t count = grid ? grid->contents.count : 0;
    weft__sink_number(sink, count);
    if (count == 0) return;
    const struct grid_contents *contents = &grid->contents;
    weft__sink_number(sink, grid->shape.dimensions);
    weft__sink_number(sink, grid->shape.coordinate_size);
    weft__sink_number(sink, grid->carry != NULL);
    for (size_t i = 0; i < count; i++)
        sink->write(sink, grid_record(grid, contents, i).unit, sizeof(weft_unit));
    for (size_t i = 0; i < count; i++)
        sink->write(sink, grid_record(grid, contents, i).point, grid_point_size(grid));
    if (!grid->carry) return;

    /* A save hook needs the aligned copies. The sort has finished with its keys, which can say
     * where they are. */
    const struct type *carry = types_find(&grid->store->types, grid->carry);
    uint32_t *places = contents->sort.keys.items;
    for (size_t i = 0; i < count; i++) places[contents->sort.order.items[i]] = (uint32_t)i;
    write_module(grid->carry, sink);
    for (size_t i = 0; i < count; i++)
        weft__values_encode_fields(carry, grid_record(grid, contents, i).carried, 1, sink);
    for (size_t i = 0; i < count; i++)
        weft__values_encode_extras(carry, contents->carried.bytes + places[i] * grid->carry->size,
                                   1, sink);
}

static void write_systems(const weft_world *world, weft_sink *sink) {
    weft__sink_number(sink, world->systems.all.count);
    for (size_t i = 0; i < world->systems.all.count; i++) {
        const struct system *system = world->systems.all.items[i];
        weft__sink_text(sink, system->desc.name);
        weft__sink_number(sink, (system->enabled ? SYSTEM_ENABLED : 0U) |
                                    (system->is_start ? SYSTEM_IS_START : 0U));
        write_grid(weft__grid_of_system(system), sink);
    }
}

static void write_mail(const weft_world *world, weft_sink *sink) {
    size_t count = 0;
    for (struct mail_walk walk = {0}; weft__mail_next(world, &walk);) count++;
    weft__sink_number(sink, count);
    for (struct mail_walk walk = {0}; weft__mail_next(world, &walk);) {
        weft__sink_text(sink, walk.system->desc.name);
        write_module(walk.mailbox->type, sink);
        weft__mail_encode(world, walk.mailbox, sink);
    }
}

static void write_time(const weft_world *world, weft_sink *sink) {
    const struct runner *runner = &world->runner;
    weft__sink_number(sink, runner->now.frame);
    sink->write(sink, &runner->now.dt, sizeof runner->now.dt);
    weft__sink_number(sink, runner->seed);
    weft__sink_number(sink, world->store.next_unit);
    weft__sink_text(sink, weft__world_state_name(world));
    weft__sink_number(sink, runner->run_counts.count);
    for (size_t i = 0; i < runner->run_counts.capacity; i++)
        if (runner->run_counts.entries[i].value)
            sink->write(sink, &runner->run_counts.entries[i], sizeof(struct map_entry));
}

static weft_status write_checkpoint(FILE *file, void *context) {
    const weft_world *world = context;
    struct writer writer = {.sink.write = write_bytes, .file = file};
    weft_sink *sink = &writer.sink;
    weft__hasher_init(&writer.checksum);
    sink->write(sink, CHECKPOINT_MAGIC, CHECKPOINT_MAGIC_SIZE);
    weft__sink_number(sink, CHECKPOINT_VERSION);
    write_time(world, sink);
    write_tables(&world->store, sink);
    weft__store_encode_names(&world->store, sink);
    write_resources(world, sink);
    write_systems(world, sink);
    write_mail(world, sink);
    weft__sink_number(sink, weft__hasher_result(&writer.checksum));
    return WEFT_OK;
}

static weft_status check_savable(const struct store *store) {
    const struct table_list *list = store_occupied(store);
    for (size_t i = 0; i < list->occupied.count; i++)
        for (size_t column = 0; column < list->occupied.items[i].table->column_count; column++)
            if (module_check_savable(list->occupied.items[i].table->columns[column].module) !=
                WEFT_OK)
                return WEFT_INVALID;
    for (size_t i = 0; i < store->types.by_name.count; i++)
        if (store->types.by_name.items[i]->held &&
            module_check_savable(store->types.by_name.items[i]->module) != WEFT_OK)
            return WEFT_INVALID;
    return WEFT_OK;
}

weft_status weft_save(const weft_world *world, const char *path) {
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    status = check_savable(&world->store);
    weft__world_begin_callbacks(world);
    if (status == WEFT_OK) status = weft__file_replace(path, write_checkpoint, (void *)world);
    weft__world_end_callbacks(world);
    return world_result(world, status);
}

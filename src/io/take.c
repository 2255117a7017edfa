/* Taking a snapshot. Each step gives false on failure, with the last error set. */
#include "io/mail.h"
#include "io/snapshot.h"
#include "sim/grid/grid.h"
#include "sim/states.h"
#include "storage/state.h"

static bool add_optional_text(weft_snapshot *snapshot, const char *text, const char **copy) {
    *copy = text ? weft__snapshot_add_text(snapshot, text) : NULL;
    return *copy || !text;
}

static bool add_copyable_batch(weft_snapshot *snapshot, const weft_module *module, size_t count) {
    return weft__module_check_copyable(module) == WEFT_OK &&
           weft__snapshot_add_batch(snapshot, module, count);
}

static bool lay_out_table(weft_snapshot *snapshot, const struct listed_table *listed) {
    const struct table *table = listed->table;
    struct table_image image = {.first_row = listed->first, .ids = snapshot->batches.count};
    if (!add_optional_text(snapshot, state_name(table->state), &image.state) ||
        !weft__snapshot_add_units(snapshot, table->count))
        return false;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].type->state) continue;
        if (!add_copyable_batch(snapshot, table->columns[i].module, table->count)) return false;
        image.column_count++;
    }
    return snapshot_push(snapshot, tables, image);
}

static bool run_copy_hooks(struct batch *batch, const struct table *table) {
    const weft_module *module = batch->module;
    for (size_t row = 0; module->copy && row < table->count; row = batch->owned) {
        const size_t count = table_run(table, row, table->count);
        if (weft__values_copy(module, batch->bytes + row * module->size,
                              table_value(table, module, row), module->size, count) != WEFT_OK)
            return false;
        batch->owned += count;
    }
    return true;
}

static bool take_rows(weft_snapshot *snapshot, const struct store *store) {
    const struct table_list *list = store_occupied(store);
    const size_t count = list->occupied.count;
    for (size_t i = 0; i < count; i++)
        if (!lay_out_table(snapshot, &list->occupied.items[i])) return false;
    struct table **tables = weft__heap_allocate(&snapshot->heap, count * sizeof *tables);
    if (!tables) return false;
    for (size_t i = 0; i < count; i++) tables[i] = list->occupied.items[i].table;
    snapshot->unit_count = list->rows;
    weft__snapshot_copy_rows(snapshot, store->workers, tables, snapshot->batches.items, false);
    weft__heap_release(&snapshot->heap, tables, count * sizeof *tables);

    for (size_t i = 0; i < count; i++)
        for (size_t column = 1; column <= snapshot->tables.items[i].column_count; column++)
            if (!run_copy_hooks(&snapshot->batches.items[snapshot->tables.items[i].ids + column],
                                list->occupied.items[i].table))
                return false;
    return true;
}

static bool take_names(weft_snapshot *snapshot, const struct names *names) {
    for (size_t i = 0; i < names->texts.capacity; i++) {
        const struct map_entry entry = names->texts.entries[i];
        if (!entry.value) continue;
        const char *text = weft__snapshot_add_text(snapshot, (const char *)entry.value);
        if (!text || !snapshot_push(snapshot, names, (struct name_image){entry.key, text}))
            return false;
    }
    return true;
}

static bool take_resources(weft_snapshot *snapshot, const struct types *types) {
    for (size_t i = 0; i < types->by_name.count; i++) {
        const struct type *type = types->by_name.items[i];
        if (!type->held) continue;
        const size_t index = snapshot->batches.count;
        if (!add_copyable_batch(snapshot, type->module, 1) ||
            !snapshot_push(snapshot, resources, index))
            return false;
        if (weft__values_copy(type->module, snapshot->batches.items[index].bytes, type->resource, 0,
                              1) != WEFT_OK)
            return false;
        snapshot->batches.items[index].owned = 1;
    }
    return true;
}

static bool take_grid(weft_snapshot *snapshot, const char *name, const struct grid *grid) {
    const size_t count = grid->contents.count, point_size = grid_point_size(grid),
                 carry_size = grid_carry_size(grid);
    const struct grid_image image = {name, grid->shape.dimensions, grid->shape.coordinate_size,
                                     grid->carry != NULL, snapshot->batches.count};
    if (!weft__snapshot_add_units(snapshot, count) ||
        !weft__snapshot_add_bytes(snapshot, count * point_size) ||
        (grid->carry && !weft__snapshot_add_batch(snapshot, grid->carry, count)))
        return false;
    const struct batch *batches = &snapshot->batches.items[image.units];
    for (size_t i = 0; i < count; i++) {
        const struct grid_record record = grid_record(grid, &grid->contents, i);
        memcpy(batches[0].bytes + i * sizeof(weft_unit), record.unit, sizeof(weft_unit));
        copy_bytes(batches[1].bytes + i * point_size, record.point, point_size);
        if (carry_size) copy_bytes(batches[2].bytes + i * carry_size, record.carried, carry_size);
    }
    return snapshot_push(snapshot, grids, image);
}

static bool take_systems(weft_snapshot *snapshot, const weft_world *world) {
    for (size_t i = 0; i < world->systems.all.count; i++) {
        const struct system *system = world->systems.all.items[i];
        const char *name = weft__snapshot_add_text(snapshot, system->desc.name);
        const weft_module *start_of =
            system->is_start ? weft__types_find_name(&world->store.types, system->desc.name)->module
                             : NULL;
        if (!name || !snapshot_push(snapshot, systems,
                                    (struct system_image){name, system->enabled, start_of}))
            return false;
        const struct grid *grid = weft__grid_of_system(system);
        if (grid && grid->contents.count && !take_grid(snapshot, name, grid)) return false;
    }
    return true;
}

static bool take_mail(weft_snapshot *snapshot, const weft_world *world) {
    for (struct mail_walk walk = {0}; weft__mail_next(world, &walk);) {
        const struct mailbox *mailbox = walk.mailbox;
        const size_t count = mailbox->recipients.count;
        const struct mail_image image = {snapshot->systems.items[walk.position].name,
                                         snapshot->batches.count};
        if (!weft__snapshot_add_units(snapshot, count) ||
            !weft__snapshot_add_batch(snapshot, mailbox->type, count) ||
            !snapshot_push(snapshot, mail, image))
            return false;
        memcpy(snapshot->batches.items[image.recipients].bytes, mailbox->recipients.items,
               count * sizeof(weft_unit));
        memcpy(snapshot->batches.items[image.recipients + 1].bytes, mailbox->messages.bytes,
               count * mailbox->type->size);
    }
    return true;
}

static bool take_time(weft_snapshot *snapshot, const weft_world *world) {
    const struct runner *runner = &world->runner;
    snapshot->frame = runner->now.frame;
    snapshot->dt = runner->now.dt;
    snapshot->seed = runner->seed;
    snapshot->next_unit = world->store.next_unit;
    for (size_t i = 0; i < runner->run_counts.capacity; i++)
        if (runner->run_counts.entries[i].value &&
            !snapshot_push(snapshot, run_counts, runner->run_counts.entries[i]))
            return false;
    return add_optional_text(snapshot, weft__world_state_name(world), &snapshot->state);
}

static bool take_all(weft_snapshot *snapshot, const weft_world *world) {
    return take_time(snapshot, world) && take_rows(snapshot, &world->store) &&
           take_names(snapshot, &world->store.names) &&
           take_resources(snapshot, &world->store.types) && take_systems(snapshot, world) &&
           take_mail(snapshot, world);
}

weft_snapshot *weft_snapshot_take(const weft_world *world) {
    if (weft__world_admit_between_frames(world, __func__) != WEFT_OK) return NULL;
    weft_snapshot *snapshot = weft__snapshot_create(world);
    weft__world_begin_callbacks(world);
    if (snapshot && !take_all(snapshot, world)) {
        weft_snapshot_destroy(snapshot);
        snapshot = NULL;
    }
    weft__world_end_callbacks(world);
    if (!snapshot) weft__world_report(world);
    return snapshot;
}

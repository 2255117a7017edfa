/* Restoring a snapshot: all that can fail, beside the world's state, and then the exchange. */
#include "io/snapshot.h"
#include "sim/grid/grid.h"
#include "sim/states.h"
#include "storage/state.h"

struct new_grid {
    struct grid *grid;
    struct grid_contents contents;
};

struct restoring {
    weft_world *world;
    const weft_snapshot *snapshot;
    const struct world_state *state;

    ARRAY(struct batch) batches;  /* the snapshot's, with copies for those that have a copy hook */
    ARRAY(struct table *) tables; /* for each image */
    ARRAY(weft_value) set;        /* scratch */
    ARRAY(struct new_grid) grids;
    struct directory directory; /* if the world's is too small */
    struct names names;
};

static weft_status check_states(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    restoring->state = weft__world_state_find(restoring->world, snapshot->state);
    if (snapshot->state && !restoring->state) return weft__world_state_unknown(snapshot->state);
    for (size_t i = 0; i < snapshot->tables.count; i++) {
        const char *state = snapshot->tables.items[i].state;
        if (state && !weft__state_find(&restoring->world->store.types, state))
            return weft__state_unknown(state);
    }
    return WEFT_OK;
}

static struct table *table_for(struct restoring *restoring, const struct table_image *image) {
    struct store *store = &restoring->world->store;
    restoring->set.count = 0;
    if (!array_reserve(store->heap, &restoring->set, image->column_count + 1)) return NULL;
    for (size_t i = 1; i <= image->column_count; i++)
        array_push(
            &restoring->set,
            (weft_value){.module = restoring->snapshot->batches.items[image->ids + i].module});
    if (image->state)
        array_push(&restoring->set,
                   (weft_value){.module = &weft__state_find(&store->types, image->state)->tag});
    return weft__store_table(store, restoring->set.items, restoring->set.count);
}

static weft_status reserve_rows(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    struct store *store = &restoring->world->store;
    if (!array_reserve(store->heap, &restoring->tables, snapshot->tables.count))
        return WEFT_NO_MEMORY;
    for (const struct table_image *image = snapshot->tables.items;
         image < array_end(&snapshot->tables); image++) {
        struct table *table = table_for(restoring, image);
        if (!table) return weft_last_status();
        if (store_reserve_rows(store, table, snapshot->batches.items[image->ids].count) != WEFT_OK)
            return WEFT_NO_MEMORY;
        array_push(&restoring->tables, table);
    }
    const bool fits = snapshot->unit_count <= directory_capacity(&store->directory);
    return fits || weft__directory_allocate(store->heap, &restoring->directory,
                                            snapshot->unit_count)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
}

static weft_status copy_names(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    struct heap *heap = &restoring->world->heap;
    if (!weft__names_reserve(heap, &restoring->names, snapshot->names.count)) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < snapshot->names.count; i++) {
        const struct name_image name = snapshot->names.items[i];
        if (weft__names_find(&restoring->names, name.text))
            return error_set(WEFT_CORRUPT, "two units are named " NAME, name.text);
        const char *copy = weft__heap_copy_text(heap, name.text);
        if (!copy) return WEFT_NO_MEMORY;
        weft__names_assign(heap, &restoring->names, name.unit, copy);
    }
    return WEFT_OK;
}

static weft_status reserve_resources(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    struct types *types = &restoring->world->store.types;
    for (size_t i = 0; i < snapshot->resources.count; i++) {
        struct type *type =
            weft__types_learn(types, snapshot->batches.items[snapshot->resources.items[i]].module);
        if (!type || weft__resource_reserve(types, type) != WEFT_OK) return weft_last_status();
    }
    return WEFT_OK;
}

static weft_status learn_start_systems(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    for (size_t i = 0; i < snapshot->systems.count; i++) {
        const weft_module *module = snapshot->systems.items[i].start_of;
        if (module && !weft__types_learn(&restoring->world->store.types, module))
            return weft_last_status();
    }
    return weft__map_reserve(&restoring->world->heap, &restoring->world->runner.run_counts,
                             snapshot->run_counts.count)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
}

static struct mailbox *mailbox_for(const struct restoring *restoring,
                                   const struct mail_image *image) {
    const struct system *system = weft__systems_find(&restoring->world->systems, image->system);
    const struct use *use =
        system ? uses_find(&system->callback.uses,
                           restoring->snapshot->batches.items[image->recipients + 1].module,
                           ACCESS(RECEIVE))
               : NULL;
    return use ? system->callback.mailboxes[use - system->callback.uses.items] : NULL;
}

static weft_status reserve_mail(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < snapshot->mail.count; i++) {
        const struct mail_image *image = &snapshot->mail.items[i];
        const struct batch *messages = &snapshot->batches.items[image->recipients + 1];
        struct mailbox *mailbox = mailbox_for(restoring, image);
        if (!mailbox)
            return error_set(WEFT_NOT_FOUND,
                             "messages of type %s wait for system " NAME
                             ", which the world lacks or which does not receive them: add it first",
                             messages->module->name, image->system);
        status = weft__mailbox_reserve(&restoring->world->heap, mailbox, messages->count);
    }
    return status;
}

static weft_status build_grids(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    if (!array_reserve(&restoring->world->heap, &restoring->grids, snapshot->grids.count))
        return WEFT_NO_MEMORY;
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < snapshot->grids.count; i++) {
        const struct grid_image *image = &snapshot->grids.items[i];
        const struct batch *batches = &snapshot->batches.items[image->units];
        struct grid *grid =
            weft__grid_of_system(weft__systems_find(&restoring->world->systems, image->name));
        if (!grid) continue;
        if (image->dimensions != grid->shape.dimensions ||
            image->coordinate_size != grid->shape.coordinate_size ||
            (image->carries ? batches[2].module : NULL) != grid->carry)
            return error_set(WEFT_INVALID,
                             "grid %s had other dimensions, another kind or another carried "
                             "module: add it as it was",
                             image->name);
        array_push(&restoring->grids, (struct new_grid){.grid = grid});
        const struct grid_members members = {
            batches[0].count,
            {batches[0].bytes, sizeof(weft_unit)},
            {batches[1].bytes, grid_point_size(grid)},
            {image->carries ? batches[2].bytes : NULL, grid_carry_size(grid)}};
        status = weft__grid_build(
            grid, &restoring->grids.items[restoring->grids.count - 1].contents, &members);
    }
    return status;
}

static weft_status copy_owned_values(struct restoring *restoring, bool takes_values) {
    const weft_snapshot *snapshot = restoring->snapshot;
    struct heap *heap = &restoring->world->heap;
    if (!array_reserve(heap, &restoring->batches, snapshot->batches.count)) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < snapshot->batches.count; i++) {
        const struct batch *original = &snapshot->batches.items[i];
        struct batch batch = *original;
        const bool copied = !takes_values && original->owned && original->module->copy;
        if (copied && !weft__batch_allocate(heap, &batch)) return WEFT_NO_MEMORY;
        const bool whole = !copied || weft__values_copy(batch.module, batch.bytes, original->bytes,
                                                        batch.module->size, batch.count) == WEFT_OK;
        batch.owned = whole ? batch.count : 0;
        array_push(&restoring->batches, batch);
        if (!whole) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

static void replace_units(struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    struct store *store = &restoring->world->store;
    weft__store_clear(store);
    for (size_t i = 0; i < snapshot->tables.count; i++)
        weft__table_set_count(restoring->tables.items[i],
                              snapshot->batches.items[snapshot->tables.items[i].ids].count);
    weft__snapshot_copy_rows(snapshot, store->workers, restoring->tables.items,
                             restoring->batches.items, true);
    if (restoring->directory.buckets)
        SWAP(struct directory, store->directory, restoring->directory);
    store->next_unit = snapshot->next_unit;
    weft__store_reindex(store);
    SWAP(struct names, store->names, restoring->names);
}

static void replace_resources(const struct restoring *restoring) {
    const struct types *types = &restoring->world->store.types;
    for (size_t i = 0; i < types->by_name.count; i++) weft__resource_drop(types->by_name.items[i]);
    for (size_t i = 0; i < restoring->snapshot->resources.count; i++) {
        const struct batch *batch =
            &restoring->batches.items[restoring->snapshot->resources.items[i]];
        weft__resource_replace(types_find(types, batch->module), batch->bytes);
    }
}

/* A start system that the snapshot lacks had not been met yet, and would have come enabled. */
static void reset_systems(const weft_world *world) {
    for (size_t i = 0; i < world->systems.all.count; i++) {
        struct system *system = world->systems.all.items[i];
        if (system->is_start) weft__system_set_enabled(system, true);
        if (weft__grid_of_system(system)) weft__grid_of_system(system)->contents.count = 0;
        for (size_t use = 0; use < system->callback.uses.count; use++)
            if (system->callback.mailboxes[use])
                system->callback.mailboxes[use]->recipients.count = 0;
    }
}

static void replace_systems(const struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    reset_systems(restoring->world);
    for (size_t i = 0; i < snapshot->systems.count; i++) {
        struct system *system =
            weft__systems_find(&restoring->world->systems, snapshot->systems.items[i].name);
        if (system) weft__system_set_enabled(system, snapshot->systems.items[i].enabled);
    }
    for (size_t i = 0; i < snapshot->mail.count; i++) {
        const struct batch *batches = &snapshot->batches.items[snapshot->mail.items[i].recipients];
        struct mailbox *mailbox = mailbox_for(restoring, &snapshot->mail.items[i]);
        mailbox->recipients.count = batches[0].count;
        memcpy(mailbox->recipients.items, batches[0].bytes, batches[0].count * sizeof(weft_unit));
        memcpy(mailbox->messages.bytes, batches[1].bytes, batches[1].count * mailbox->type->size);
    }
    for (size_t i = 0; i < restoring->grids.count; i++)
        SWAP(struct grid_contents, restoring->grids.items[i].grid->contents,
             restoring->grids.items[i].contents);
}

static void replace_time(const struct restoring *restoring) {
    const weft_snapshot *snapshot = restoring->snapshot;
    struct runner *runner = &restoring->world->runner;
    weft__runner_set_time(runner, snapshot->frame, snapshot->dt);
    runner->seed = snapshot->seed;
    weft__map_clear(&runner->run_counts);
    for (size_t i = 0; i < snapshot->run_counts.count; i++)
        weft__map_insert(&runner->run_counts, snapshot->run_counts.items[i].key,
                         snapshot->run_counts.items[i].value);
    weft__world_state_assume(restoring->world, restoring->state);
}

static void clean_up(struct restoring *restoring, bool restored) {
    struct heap *heap = &restoring->world->heap;
    for (size_t i = 0; i < restoring->batches.count; i++) {
        struct batch *batch = &restoring->batches.items[i];
        if (restored) batch->owned = 0;
        if (batch->bytes != restoring->snapshot->batches.items[i].bytes)
            weft__batch_free(heap, batch);
    }
    for (size_t i = 0; i < restoring->grids.count; i++)
        weft__grid_contents_free(heap, &restoring->grids.items[i].contents);
    array_free(heap, &restoring->batches);
    array_free(heap, &restoring->tables);
    array_free(heap, &restoring->set);
    array_free(heap, &restoring->grids);
    weft__directory_free(heap, &restoring->directory);
    weft__names_free(heap, &restoring->names);
}

weft_status weft__snapshot_restore(weft_world *world, const weft_snapshot *snapshot,
                                   bool takes_values) {
    static weft_status (*const steps[])(struct restoring * restoring) = {
        check_states, copy_names,        learn_start_systems, reserve_mail,
        build_grids,  reserve_resources, reserve_rows};
    struct restoring restoring = {.world = world, .snapshot = snapshot};
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < sizeof steps / sizeof *steps; i++)
        status = steps[i](&restoring);
    if (status == WEFT_OK) status = copy_owned_values(&restoring, takes_values);
    if (status == WEFT_OK) {
        replace_units(&restoring);
        replace_resources(&restoring);
        replace_systems(&restoring);
        replace_time(&restoring);
    }
    clean_up(&restoring, status == WEFT_OK);
    return status;
}

weft_status weft_snapshot_restore(weft_world *world, const weft_snapshot *snapshot) {
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    if (!snapshot) return world_null(world, "the snapshot");
    weft__world_begin_callbacks(world);
    status = weft__snapshot_restore(world, snapshot, false);
    weft__world_end_callbacks(world);
    return world_result(world, status);
}

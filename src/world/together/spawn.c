/* Making units in their regions. Every rank counts the ids, and makes only the units that it holds.
 */
#include "storage/row.h"
#include "world/together.h"

/* New rows at the end of a table, with consecutive ids. */
struct new_run {
    struct table *table;
    size_t first_row, count;
    weft_unit first_unit;
};

struct spawning {
    struct store *store;
    const weft_value *values;
    size_t value_count;
    weft_unit first, end;
    uint32_t region; /* that of the position which all are given. NO_REGION: they are dealt out */
    ARRAY(struct new_run) runs;
    struct row_source source; /* if the rows have values of their own */
    size_t written;           /* of its rows */
    size_t filled;            /* values, row by row, that own what they hold */
};

static weft_status choose_region(const weft_world *world, struct spawning *spawning) {
    const weft_module *position = spawning->store->regions->position;
    spawning->region = NO_REGION;
    for (const weft_value *value = spawning->values;
         value < spawning->values + spawning->value_count; value++) {
        if (value->module == position && value->data)
            spawning->region = weft__region_of_position(world, value->data);
        if (spawning->end - spawning->first > 1 && value->data &&
            weft__module_check_copyable(value->module) != WEFT_OK)
            return WEFT_INVALID;
    }
    return WEFT_OK;
}

static weft_status add_run(struct spawning *spawning, const struct table *plain, uint32_t region,
                           weft_unit first, weft_unit end) {
    struct store *store = spawning->store;
    struct table *table = weft__store_in_region(store, plain, region);
    if (!table || weft__store_check_room(store, end - first) != WEFT_OK ||
        !array_make_room(store->heap, &spawning->runs) ||
        store_reserve_rows(store, table, table->count + (end - first)) != WEFT_OK)
        return weft_last_status();
    const struct row_source *source = &spawning->source;
    weft_value own[WEFT_MAX_TERMS] = {{0}};
    const struct new_run run = {table, table->count, end - first, first};
    weft__table_set_count(table, table->count + run.count);
    array_push(&spawning->runs, run);
    for (size_t i = 0; i < run.count; i++) {
        row_begin(table, table_row(table, run.first_row + i), first + i);
        if (source->values) source->values(source->context, spawning->written++, own);
        row_write(table, table_row(table, run.first_row + i),
                  source->values ? own : spawning->values, spawning->value_count);
    }
    return WEFT_OK;
}

static weft_status add_runs(struct spawning *spawning, const struct table *plain) {
    const struct regions *regions = spawning->store->regions;
    for (weft_unit first = spawning->first, end; first < spawning->end; first = end) {
        const bool dealt = spawning->region == NO_REGION;
        const uint32_t region = dealt ? weft__birth_region(regions, first) : spawning->region;
        end = dealt ? min_size(weft__end_of_deal(regions, first), spawning->end) : spawning->end;
        if (holds_region(regions, region) &&
            add_run(spawning, plain, region, first, end) != WEFT_OK)
            return weft_last_status();
    }
    return WEFT_OK;
}

/* The first unit takes the values themselves, and the others get copies. Undoing destroys those. */
static weft_status own_value(struct spawning *spawning, weft_value value, void *cell,
                             weft_unit unit, bool undo) {
    const bool is_copy = value.data && value.module->copy && unit != spawning->first;
    if (undo && is_copy) weft__values_destroy(value.module, cell, 1);
    if (undo) return WEFT_OK;
    if (value.module->item && !weft__list_detach(&spawning->store->lists, 0, value.module, cell))
        return WEFT_NO_MEMORY;
    return is_copy ? weft__values_copy(value.module, cell, value.data, 0, 1) : WEFT_OK;
}

static weft_status own_values(struct spawning *spawning, bool undo) {
    size_t done = 0;
    for (const weft_value *value = spawning->values;
         value < spawning->values + spawning->value_count; value++)
        for (const struct new_run *run = spawning->runs.items;
             (value->module->item || value->module->copy) && run < array_end(&spawning->runs);
             run++)
            for (size_t i = 0; i < run->count; i++) {
                if (undo && done == spawning->filled) return WEFT_OK;
                if (own_value(spawning, *value,
                              table_value(run->table, value->module, run->first_row + i),
                              run->first_unit + i, undo) != WEFT_OK)
                    return WEFT_NO_MEMORY;
                done++;
                spawning->filled += !undo;
            }
    return WEFT_OK;
}

static bool reserve_ids(const struct spawning *spawning) {
    struct store *store = spawning->store;
    struct expected_ids expected = {0};
    for (const struct new_run *run = spawning->runs.items; run < array_end(&spawning->runs); run++)
        for (size_t i = 0; i < run->count; i++)
            if (!weft__directory_expect(store->heap, &store->directory, &expected,
                                        run->first_unit + i))
                return false;
    return weft__directory_reserve_expected(store->heap, &store->directory, &expected);
}

static weft_status reserve(weft_world *world, struct spawning *spawning,
                           const struct table *plain) {
    if (spawning->end == spawning->first)
        return error_set(WEFT_INVALID, "0 copies are asked for: ask for at least 1");
    if (spawning->end < spawning->first || spawning->end >> COUNT_BITS)
        return error_set(
            WEFT_LIMIT,
            "the world has too few ids left for so many units: with regions the limit is 2^%d",
            COUNT_BITS);
    weft_status status = weft__store_check_room(&world->store, (spawning->end - spawning->first) /
                                                                   world->ranks.count);
    if (status == WEFT_OK) status = choose_region(world, spawning);
    if (status == WEFT_OK) status = add_runs(spawning, plain);
    if (status == WEFT_OK) status = own_values(spawning, false);
    return status == WEFT_OK && !reserve_ids(spawning) ? WEFT_NO_MEMORY : status;
}

static void undo(struct spawning *spawning) {
    own_values(spawning, true);
    for (size_t i = spawning->runs.count; i--;)
        weft__table_set_count(spawning->runs.items[i].table, spawning->runs.items[i].first_row);
}

static void commit(weft_world *world, const struct spawning *spawning) {
    struct store *store = &world->store;
    for (const struct new_run *run = spawning->runs.items; run < array_end(&spawning->runs);
         run++) {
        for (size_t i = 0; i < run->count; i++) {
            const weft_unit unit = run->first_unit + i;
            directory_insert(&store->directory, unit,
                             (struct place){run->table->index, (uint32_t)(run->first_row + i)});
            if (spawning->region != NO_REGION)
                weft__locator_note(&world->routing.locator, unit, spawning->region, BIRTH_STAMP);
        }
        world_touch(world, run->table, run->first_unit, run->count);
    }
    store->next_unit = spawning->end;
    for (size_t i = 0;
         i < spawning->value_count && !directory_find(&store->directory, spawning->first); i++)
        if (spawning->values[i].data)
            weft__values_destroy(spawning->values[i].module, owned(spawning->values[i].data), 1);
}

/* The units stand unless it fails. */
static weft_status make_units(weft_world *world, struct spawning *spawning,
                              const struct table *plain, const char *name) {
    const char *copy = NULL;
    weft_status status = plain ? weft__store_prepare_name(&world->store, WEFT_NO_UNIT, name, &copy)
                               : weft_last_status();
    weft__world_begin_callbacks(world);
    if (status == WEFT_OK) status = reserve(world, spawning, plain);
    status = weft__ranks_agree(&world->ranks, status, "spawn", NULL);
    if (status == WEFT_OK)
        commit(world, spawning);
    else
        undo(spawning);
    weft__world_end_callbacks(world);
    if (status == WEFT_OK && copy)
        weft__names_assign(&world->heap, &world->store.names, spawning->first, copy);
    else
        weft__heap_release_text(&world->heap, copy);
    return world_result(world, status);
}

/* Sets `*first` if the units stand. */
static weft_status spawn(weft_world *world, struct spawning *spawning, const struct table *plain,
                         const char *name, weft_unit *first) {
    world_announce(
        world, "weft_spawn",
        mix64(spawning->end - spawning->first) + name_key(name) +
            weft__world_digest(world, spawning->values, plain ? spawning->value_count : 0));
    weft_status status = make_units(world, spawning, plain, name);
    const bool made = status == WEFT_OK;
    if (made) *first = spawning->first;
    if (made) weft__routing_recount(&world->routing);
    for (const struct new_run *run = spawning->runs.items; made && run < array_end(&spawning->runs);
         run++)
        world_notify(world, ENTERING,
                     (struct row_move){NULL, run->table, run->first_row, run->count});
    array_free(&world->heap, &spawning->runs);

    status = world_conclude(world, made ? world_settle(world, NULL) : status);
    store_collect_lists(&world->store);
    return status;
}

weft_unit weft__spawn_together(weft_world *world, size_t copies, const weft_value *values,
                               size_t count, const char *name) {
    struct store *store = &world->store;
    struct spawning spawning = {store, values ? values : &(weft_value){0}, values ? count : 0,
                                store->next_unit, .end = store->next_unit + copies};
    const struct table *plain = weft__store_table(store, values, count);
    weft_unit first = WEFT_NO_UNIT;
    const weft_status status = spawn(world, &spawning, plain, name, &first);
    return status == WEFT_OK || (first && plain->owning) ? first : WEFT_NO_UNIT;
}

weft_status weft__spawn_rows_together(weft_world *world, size_t copies, const weft_value *modules,
                                      size_t count, struct row_source source, weft_unit *first) {
    struct store *store = &world->store;
    struct spawning spawning = {
        store,           modules, count, store->next_unit, .end = store->next_unit + copies,
        .source = source};
    return spawn(world, &spawning, weft__store_table(store, modules, count), NULL, first);
}

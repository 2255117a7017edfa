#include "commands/sync.h"

enum { WORTH_SHARING = 1024 /* commands */, MAX_COMMANDS = NO_ENTRY };

void weft__sync_init(struct sync *sync, struct store *store) {
    *sync = (struct sync){.store = store, .mail.store = store};
}

void weft__sync_trim(struct sync *sync) {
    struct heap *heap = sync->store->heap;
    array_free(heap, &sync->parts);
    array_free(heap, &sync->entries);
    array_free(heap, &sync->deltas);
    array_free(heap, &sync->tables);
    array_free(heap, &sync->traffic);
    array_free(heap, &sync->held_values);
    array_free(heap, &sync->refills);
    array_free(heap, &sync->new_names);
}

void weft__sync_free(struct sync *sync) {
    weft__sync_trim(sync);
    weft__mail_free(&sync->mail);
}

void weft__sync_run_parts(struct sync *sync, const char *name, job_function *run) {
    const struct loop loop = {.jobs = sync->parts.count, .run = run, .context = sync};
    weft__workers_run(sync->store->workers, name, &loop, sync->command_count >= WORTH_SHARING);
}

/* Each region's are counted apart, so they are in no one range. */
static weft_status reserve_regional_ids(const struct sync *sync) {
    struct store *store = sync->store;
    if (weft__store_check_room(store, sync->spawns) != WEFT_OK) return WEFT_LIMIT;
    struct expected_ids expected = {0};
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (const struct command *command = part->segment->first; part->segment->spawns && command;
             command = command->next)
            if (command->kind == COMMAND_SPAWN &&
                !weft__directory_expect(store->heap, &store->directory, &expected, command->unit))
                return WEFT_NO_MEMORY;
    return weft__directory_reserve_expected(store->heap, &store->directory, &expected)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
}

static weft_status lay_out_parts(struct sync *sync, const struct journal *journal) {
    struct heap *heap = sync->store->heap;
    size_t count = 0;
    sync->parts.count = sync->tables.count = sync->spawns = sync->command_count = 0;
    sync->least_spawned = UINT64_MAX;
    sync->renames = sync->owning = sync->destroys = sync->links = false;
    for (struct segment *segment = journal->first; segment; segment = segment->next) {
        if (segment->message_type) continue;
        if (!array_make_room(heap, &sync->parts)) return WEFT_NO_MEMORY;
        array_push(&sync->parts, ((struct part){.segment = segment}));
        segment->base = count;
        count += segment->count;
        sync->command_count += segment->rows ? segment->spawns : segment->count;
        sync->spawns += segment->spawns;
        if (segment->spawns)
            sync->least_spawned = min_size(sync->least_spawned, segment->least_spawned);
        sync->renames |= segment->renames;
        sync->owning |= segment->owning;
        sync->destroys |= segment->destroys;
        sync->links |= segment->links;
    }
    if (count > MAX_COMMANDS)
        return error_set(WEFT_LIMIT, "%zu commands at one sync point are too many: the limit is %d",
                         count, MAX_COMMANDS);
    /* The number of parts varies with timing. Room for the most spares later frames. */
    const size_t parts_to_expect = min_size(count, (size_t)sync->store->workers->threads * 1024);
    if (!array_reserve(heap, &sync->parts, parts_to_expect) ||
        !array_renew(heap, &sync->entries, count) || !array_renew(heap, &sync->deltas, 2 * count))
        return WEFT_NO_MEMORY;

    for (struct part *part = sync->parts.items; part < array_end(&sync->parts); part++) {
        part->entries = sync->entries.items + part->segment->base;
        part->deltas = sync->deltas.items + 2 * part->segment->base;
    }
    if (!sync->spawns) return WEFT_OK;
    if (sync->store->regions) return reserve_regional_ids(sync);
    return weft__store_reserve_ids(sync->store, sync->least_spawned, sync->store->next_unit,
                                   sync->spawns);
}

static bool reserve_traffic(struct sync *sync) {
    const size_t tables = sync->store->tables.count;
    if (!array_reserve(sync->store->heap, &sync->traffic, tables)) return false;
    while (sync->traffic.count < tables) array_push(&sync->traffic, (struct traffic){0});
    return true;
}

/* Gives each part its run of rows at the end of each table. */
static bool give_out_rows(struct sync *sync) {
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (struct table_delta *delta = part->deltas; delta < part->deltas + part->delta_count;
             delta++) {
            if (!delta->arrivals && !delta->departures) continue;
            struct table *table = sync->store->tables.items[delta->table];
            struct traffic *traffic = &sync->traffic.items[delta->table];
            if (!traffic->arrivals && !traffic->departures) {
                if (!array_make_room(sync->store->heap, &sync->tables)) return false;
                array_push(&sync->tables, table);
            }
            delta->next_row = (uint32_t)(table->count + traffic->arrivals);
            traffic->arrivals += delta->arrivals;
            traffic->departures += delta->departures;
        }
    return true;
}

static weft_status reserve_rows(struct sync *sync) {
    if (!reserve_traffic(sync) || !give_out_rows(sync)) return WEFT_NO_MEMORY;
    size_t blocks = 0;
    for (size_t i = 0; i < sync->tables.count; i++) {
        struct table *table = sync->tables.items[i];
        const struct traffic traffic = sync->traffic.items[table->index];
        const size_t rows = table->count + traffic.arrivals;
        /* The slack lets a load that wavers settle without allocating. */
        const size_t slack = min_size(traffic.arrivals, traffic.departures) / 8;
        const bool grown =
            rows <= table->capacity ||
            (slack && weft__store_grow_table(sync->store, table, rows + slack) == WEFT_OK) ||
            store_reserve_rows(sync->store, table, rows) == WEFT_OK;
        if (!grown) return WEFT_NO_MEMORY;
        blocks += table->blocks.count;
    }
    return array_renew(sync->store->heap, &sync->refills, blocks) ? WEFT_OK : WEFT_NO_MEMORY;
}

static void forget_tables(struct sync *sync) {
    for (size_t i = 0; i < sync->tables.count; i++)
        sync->traffic.items[sync->tables.items[i]->index] = (struct traffic){0};
}

void weft__sync_abandon(struct sync *sync) {
    weft__sync_unlink(sync);
    weft__sync_drop_names(sync);
    forget_tables(sync);
}

weft_status weft__sync_plan(struct sync *sync, const struct journal *journal) {
    const weft_status status = lay_out_parts(sync, journal);
    if (status != WEFT_OK) return status;
    weft__sync_link(sync);
    return weft__sync_fold(sync);
}

weft_status weft__sync_reserve(struct sync *sync) {
    weft_status status = reserve_rows(sync);
    if (status == WEFT_OK && sync->renames) status = weft__sync_copy_names(sync);
    if (status == WEFT_OK && sync->owning) status = weft__sync_copy_states(sync);
    return status;
}

static void count_commands(struct sync *sync) {
    size_t applied = 0;
    for (size_t i = 0; i < sync->parts.count; i++) applied += sync->parts.items[i].applied;
    sync->applied += applied;
    sync->skipped += sync->command_count - applied;
}

void weft__sync_commit(struct sync *sync) {
    count_commands(sync);
    if (sync->renames) weft__sync_apply_names(sync);
    if (sync->owning) weft__sync_destroy_values(sync);
    weft__sync_move(sync);
    weft__sync_refill(sync);
    sync->linked = false;
    forget_tables(sync);
}

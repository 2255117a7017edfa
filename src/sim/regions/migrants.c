/* Units on their way to another rank, as bytes: their values, their marks and their mail. */
#include "routing/wire.h"
#include "sim/regions/migration.h"
#include "storage/marks.h"
#include "storage/row.h"
#include "world/mail/queues.h"

/* What comes next in a parcel. */
enum { NEXT_TABLE, NEXT_UNIT, NEXT_MESSAGE };

static void put_byte(struct ranks *ranks, uint32_t to, char byte) {
    weft__parcel_put(ranks, to, &byte, 1);
}

static void put_table(struct ranks *ranks, uint32_t to, const struct table *table) {
    put_byte(ranks, to, NEXT_TABLE);
    parcel_put_number(ranks, to, table->column_count - 1);
    for (const struct column *column = table->columns; column < table_ids(table); column++)
        if (!column->type->is_region) parcel_put_number(ranks, to, column->type->key);
}

/* Each value is followed by its marks for WEFT_WHEN_CHANGED. */
static void put_unit(const struct store *store, const struct departure *departure) {
    struct ranks *ranks = store->ranks;
    const struct table *table = store_table_at(store, departure->place);
    const struct row row = table_row(table, departure->place.row);
    put_byte(ranks, departure->rank, NEXT_UNIT);
    parcel_put_number(ranks, departure->rank, departure->unit);
    weft__parcel_put(ranks, departure->rank, &departure->region, sizeof departure->region);
    for (const struct column *column = table->columns; column < table_ids(table); column++) {
        const struct type *type = column->type;
        if (type->is_region) continue;
        weft__wire_put(ranks, departure->rank, type, row_cell(row, column));
        for (size_t i = 0; i < type->watches.count; i++)
            if (type->watches.items[i].taken)
                put_byte(ranks, departure->rank,
                         *(const char *)table_value(table, type->watches.items[i].column,
                                                    departure->place.row));
    }
}

/* A rank's units come table by table, so it is told of each table once. */
bool weft__migration_put(weft_world *world) {
    struct cutting *cutting = cutting_of(world);
    struct ranks *ranks = &world->ranks;
    if (!array_renew(&world->heap, &cutting->last_tables, ranks->count)) return false;
    memset(cutting->last_tables.items, 0xff, ranks->count * sizeof(uint32_t));
    weft__id_map_clear(&world->heap, &cutting->leaving, cutting->departures.count);
    const bool has_mail = world->sync.mail.mailboxes.count || world->sync.mail.later.root;
    for (const struct departure *departure = cutting->departures.items;
         departure < array_end(&cutting->departures); departure++) {
        if (departure->rank == ranks->own) continue;
        if (cutting->last_tables.items[departure->rank] != departure->place.table)
            put_table(ranks, departure->rank, store_table_at(&world->store, departure->place));
        cutting->last_tables.items[departure->rank] = departure->place.table;
        put_unit(&world->store, departure);
        uint32_t *rank = has_mail
                             ? weft__id_map_at(&world->heap, &cutting->leaving, departure->unit)
                             : &(uint32_t){0};
        if (!rank) return false;
        *rank = departure->rank + 1;
    }
    if (cutting->leaving.lines.count) weft__queues_put(world, &cutting->leaving, NEXT_MESSAGE);
    return true;
}

/* NULL: failure. */
static const struct table *take_table(struct store *store, struct cutting *cutting,
                                      struct reading *reading) {
    const size_t count = reading_number(reading);
    if (!array_renew(store->heap, &cutting->modules, count)) return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct type *type = weft__wire_take_type(reading, &store->types);
        if (!type) return NULL;
        cutting->modules.items[i] = (weft_value){type->module, NULL};
    }
    return weft__store_table(store, cutting->modules.items, count);
}

static weft_status take_unit(struct store *store, struct cutting *cutting, const struct table *like,
                             struct reading *reading) {
    const weft_unit unit = reading_number(reading);
    uint32_t region;
    memcpy(&region, reading_take(reading, sizeof region), sizeof region);
    const struct table *table = weft__migration_add_rows(store, cutting, like, region, 1);
    if (!table) return weft_last_status();

    struct arrival *arrival = array_end(&cutting->arrivals) - 1;
    const struct row row = table_row(table, arrival->place.row);
    row_begin(table, row, unit);
    for (const struct column *column = table->columns; column < table_ids(table);
         column++, arrival->owned++) {
        const struct type *type = column->type;
        if (type->is_region) continue;
        if (weft__wire_take(reading, type, row_cell(row, column)) != WEFT_OK ||
            (type->item &&
             !weft__list_detach(&store->lists, 0, type->module, row_cell(row, column))))
            return WEFT_NO_MEMORY;
        for (size_t i = 0; i < type->watches.count; i++)
            if (type->watches.items[i].taken)
                *(char *)table_value(table, type->watches.items[i].column, arrival->place.row) =
                    *reading_take(reading, 1);
    }
    return WEFT_OK;
}

static weft_status take_message(weft_world *world, struct cutting *cutting,
                                struct reading *reading) {
    size_t *count =
        array_make_room(&world->heap, &cutting->queued) ? weft__queues_take(world, reading) : NULL;
    if (!count) return weft_last_status();
    array_push(&cutting->queued, count);
    return WEFT_OK;
}

weft_status weft__migration_take(weft_world *world, struct reading reading) {
    struct cutting *cutting = cutting_of(world);
    const struct table *like = NULL;
    weft_status status = WEFT_OK;
    while (status == WEFT_OK && reading_has_more(&reading)) {
        const char next = *reading_take(&reading, 1);
        if (next == NEXT_TABLE) like = take_table(&world->store, cutting, &reading);
        if (!like) return weft_last_status();
        if (next == NEXT_UNIT) status = take_unit(&world->store, cutting, like, &reading);
        if (next == NEXT_MESSAGE) status = take_message(world, cutting, &reading);
    }
    return status;
}

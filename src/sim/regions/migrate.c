/* Moving units from one region to another, on this rank or between two.
 *
 * A table first gets its arrivals, in order of the region that they come from, and then its last
 * rows fill the holes of those that have left. That is the same whichever regions share a rank.
 * Until all ranks have agreed, the arrivals are only rows at the ends of tables, and can be taken
 * off again. */
#include "routing/wire.h"
#include "sim/regions/cutting.h"
#include "storage/marks.h"
#include "storage/row.h"
#include "world/mail/queues.h"
#include "world/notify.h"

#include <stdlib.h>

enum { AHEAD = 8 }; /* units, whose memory is fetched before they are reached */

/* What comes next in a parcel. */
enum { NEXT_TABLE, NEXT_UNIT, NEXT_MESSAGE };

struct departure {
    struct place place;
    weft_unit unit;
    uint32_t region, rank;
};

struct arrival {
    struct place place;
    uint32_t owned; /* of its columns, whose values it has loaded */
    bool from_afar;
};

void weft__migration_trim(struct heap *heap, struct cutting *cutting) {
    array_free(heap, &cutting->departures);
    array_free(heap, &cutting->arrivals);
    array_free(heap, &cutting->queued);
    array_free(heap, &cutting->last_tables);
    array_free(heap, &cutting->modules);
    weft__id_map_free(heap, &cutting->leaving);
}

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
static bool put_departures(weft_world *world, struct cutting *cutting) {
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

/* A new last row in the table of the same modules in the region. NULL: failure. */
static struct table *add_arrival(struct store *store, struct cutting *cutting,
                                 const struct table *like, uint32_t region, bool from_afar) {
    struct table *table = weft__store_in_region(store, like, region);
    if (!table || weft__store_check_room(store, 1) != WEFT_OK ||
        !array_make_room(store->heap, &cutting->arrivals) ||
        store_reserve_rows(store, table, table->count + 1) != WEFT_OK)
        return NULL;
    array_push(&cutting->arrivals,
               ((struct arrival){{table->index, (uint32_t)table->count}, .from_afar = from_afar}));
    weft__table_set_count(table, table->count + 1);
    return table;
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
    const struct table *table = add_arrival(store, cutting, like, region, true);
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

static weft_status take_parcel(weft_world *world, struct cutting *cutting, struct reading reading) {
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

static void fetch_place(const struct store *store, struct place place) {
    const struct table *table = store_table_at(store, place);
    row_fetch(table, table_row(table, place.row));
}

/* Its links are noticed afresh, as those from another rank are. */
static weft_status take_own(weft_world *world, struct cutting *cutting) {
    struct store *store = &world->store;
    for (const struct departure *departure = cutting->departures.items;
         departure < array_end(&cutting->departures); departure++) {
        if (array_end(&cutting->departures) - departure > AHEAD)
            fetch_place(store, departure[AHEAD].place);
        if (departure->rank != world->ranks.own) continue;
        const struct table *from = store_table_at(store, departure->place);
        const struct table *to = add_arrival(store, cutting, from, departure->region, false);
        if (!to) return weft_last_status();
        row_copy(to, to->count - 1, from, departure->place.row);
        if (to->has_parent)
            *(weft_unit *)table_value(to, world->links.hierarchy->noticed, to->count - 1) =
                WEFT_NO_UNIT;
    }
    return WEFT_OK;
}

static weft_unit unit_at(const struct store *store, struct place place) {
    return *table_units(store_table_at(store, place), place.row);
}

static weft_status take_arrivals(weft_world *world, struct cutting *cutting) {
    const struct ranks *ranks = &world->ranks;
    struct store *store = &world->store;
    weft_status status = WEFT_OK;
    size_t sender = 0;
    for (; status == WEFT_OK && sender < ranks->senders.count &&
           ranks->senders.items[sender] < ranks->own;
         sender++)
        status = take_parcel(world, cutting, ranks_reading(ranks, sender));
    if (status == WEFT_OK) status = take_own(world, cutting);
    for (; status == WEFT_OK && sender < ranks->senders.count; sender++)
        status = take_parcel(world, cutting, ranks_reading(ranks, sender));
    if (status != WEFT_OK) return status;

    struct expected_ids expected = {0};
    for (const struct arrival *arrival = cutting->arrivals.items;
         arrival < array_end(&cutting->arrivals); arrival++)
        if (arrival->from_afar && !weft__directory_expect(store->heap, &store->directory, &expected,
                                                          unit_at(store, arrival->place)))
            return WEFT_NO_MEMORY;
    return weft__directory_reserve_expected(store->heap, &store->directory, &expected)
               ? WEFT_OK
               : WEFT_NO_MEMORY;
}

static void undo_arrivals(struct store *store, struct cutting *cutting) {
    while (cutting->queued.count) --*cutting->queued.items[--cutting->queued.count];
    while (cutting->arrivals.count) {
        const struct arrival arrival = cutting->arrivals.items[--cutting->arrivals.count];
        struct table *table = store_table_at(store, arrival.place);
        for (size_t i = 0; i < arrival.owned; i++)
            weft__values_destroy(table->columns[i].module,
                                 table_cell(table, &table->columns[i], arrival.place.row), 1);
        weft__table_set_count(table, arrival.place.row);
    }
}

static int compare_rows(const void *a, const void *b) {
    return COMPARE(((const struct departure *)a)->place.row,
                   ((const struct departure *)b)->place.row);
}

/* Each table's are together, and in order already unless an earlier wave has moved its rows. */
static void sort_by_row(struct departure *departures, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool sorted = true;
        while (++end < count && departures[end].place.table == departures[first].place.table)
            sorted &= departures[end - 1].place.row < departures[end].place.row;
        if (!sorted) qsort(departures + first, end - first, sizeof *departures, compare_rows);
    }
}

static void remove_departures(weft_world *world, struct cutting *cutting) {
    struct store *store = &world->store;
    sort_by_row(cutting->departures.items, cutting->departures.count);
    for (size_t i = cutting->departures.count; i--;) {
        const struct departure *departure = &cutting->departures.items[i];
        struct table *table = store_table_at(store, departure->place);
        if (i >= AHEAD) fetch_place(store, departure[-AHEAD].place);
        if (table->count > AHEAD)
            directory_prefetch(&store->directory, *table_units(table, table->count - AHEAD));
        if (departure->rank != world->ranks.own) {
            weft__table_destroy_values(table, departure->place.row, departure->place.row + 1);
            slot_free(directory_find(&store->directory, departure->unit));
        }
        weft__store_remove_row(store, table, departure->place.row);
    }
}

static void commit(weft_world *world, struct cutting *cutting, uint64_t stamp) {
    struct store *store = &world->store;
    for (const struct arrival *arrival = cutting->arrivals.items;
         arrival < array_end(&cutting->arrivals); arrival++) {
        const struct table *table = store_table_at(store, arrival->place);
        const weft_unit unit = unit_at(store, arrival->place);
        if (array_end(&cutting->arrivals) - arrival > AHEAD)
            directory_prefetch(&store->directory, unit_at(store, arrival[AHEAD].place));
        if (arrival->from_afar)
            directory_insert(&store->directory, unit, arrival->place);
        else
            directory_find(&store->directory, unit)->place = arrival->place;
        table_stir(table, arrival->place.row);
        world_touch(world, table, unit, 1);
        weft__locator_note(&world->routing.locator, unit, table->region, stamp);
    }

    if (cutting->leaving.lines.count) weft__queues_drop(world, &cutting->leaving);
    remove_departures(world, cutting);
}

weft_status weft__migrate(weft_world *world, const struct move *moves, size_t count,
                          const uint32_t *cuts) {
    struct cutting *cutting = cutting_of(world);
    struct locator *locator = &world->routing.locator;
    if (!array_renew(&world->heap, &cutting->departures, count)) return WEFT_NO_MEMORY;
    struct tally all = {.maxima = {locator->stamp + 1}};
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) directory_prefetch(&world->store.directory, moves[i + AHEAD].unit);
        const uint32_t rank = weft__rank_by_cuts(&cutting->regions, cuts, moves[i].to);
        cutting->departures.items[i] =
            (struct departure){directory_find(&world->store.directory, moves[i].unit)->place,
                               moves[i].unit, moves[i].to, rank};
        all.sums[0] += rank != world->ranks.own;
    }
    if (ranks_are_many(&world->ranks) && !put_departures(world, cutting)) return WEFT_NO_MEMORY;
    if (weft__ranks_exchange(&world->ranks, "move units", &all) != WEFT_OK)
        return weft_last_status();

    cutting->arrivals.count = cutting->queued.count = 0;
    const weft_status status =
        weft__ranks_agree(&world->ranks, take_arrivals(world, cutting), "take units", NULL);
    if (status != WEFT_OK) {
        undo_arrivals(&world->store, cutting);
        return status;
    }
    locator->stamp = all.maxima[0];
    commit(world, cutting, locator->stamp);
    if (!all.sums[0]) return WEFT_OK;
    world->links.watched = false;
    weft__routing_recount(&world->routing);
    return WEFT_OK;
}

/* Moving units from one region to another, on this rank or between two.
 *
 * A table first gets its arrivals, in order of the region that they come from, and then its last
 * rows fill the holes of those that have left. That is the same whichever regions share a rank.
 * Until all ranks have agreed, the arrivals are only rows at the ends of tables, and can be taken
 * off again. */
#include "sim/regions/migration.h"
#include "storage/marks.h"
#include "storage/row.h"
#include "world/mail/queues.h"
#include "world/notify.h"

#include <stdlib.h>

enum { AHEAD = 16, BATCH = 64, UNITS_A_JOB = 1024 };

struct moving {
    weft_world *world;
    struct cutting *cutting;
    const struct move *moves;
    const uint32_t *cuts;
};

void weft__migration_trim(struct heap *heap, struct cutting *cutting) {
    array_free(heap, &cutting->departures);
    array_free(heap, &cutting->arrivals);
    array_free(heap, &cutting->bound_for);
    array_free(heap, &cutting->queued);
    array_free(heap, &cutting->last_tables);
    array_free(heap, &cutting->modules);
    weft__id_map_free(heap, &cutting->leaving);
}

static void find_departures(void *context, size_t begin, size_t end) {
    const struct moving *moving = context;
    const struct directory *directory = &moving->world->store.directory;
    const struct regions *regions = &moving->cutting->regions;
    for (size_t i = begin; i < end; i++) {
        if (i + AHEAD < end) directory_prefetch(directory, moving->moves[i + AHEAD].unit);
        const struct move move = moving->moves[i];
        const uint32_t rank =
            ranks_are_many(regions->ranks) ? weft__rank_by_cuts(regions, moving->cuts, move.to) : 0;
        moving->cutting->departures.items[i] = (struct departure){
            directory_find(directory, move.unit)->place, move.unit, move.to, rank};
    }
}

/* Each table's departures are together. This is where those from `first` on end. */
static size_t end_of_table(const struct cutting *cutting, size_t first) {
    const struct departure *departures = cutting->departures.items;
    size_t end = first;
    while (end < cutting->departures.count &&
           departures[end].place.table == departures[first].place.table)
        end++;
    return end;
}

struct table *weft__migration_add_rows(struct store *store, struct cutting *cutting,
                                       const struct table *like, uint32_t region, size_t count) {
    struct table *table = weft__store_in_region(store, like, region);
    if (!table || weft__store_check_room(store, count) != WEFT_OK ||
        !array_reserve(store->heap, &cutting->arrivals, cutting->arrivals.count + count) ||
        store_reserve_rows(store, table, table->count + count) != WEFT_OK)
        return NULL;
    for (size_t row = table->count; row < table->count + count; row++)
        array_push(&cutting->arrivals,
                   ((struct arrival){{table->index, (uint32_t)row}, .from = {NO_TABLE, 0}}));
    weft__table_set_count(table, table->count + count);
    return table;
}

/* Gives rows to one table's units that stay on this rank, to all for one region at once. */
static bool take_own_of_table(struct store *store, struct cutting *cutting,
                              const struct departure *first, const struct departure *end) {
    const uint32_t own = store->ranks->own;
    for (const struct departure *departure = first; departure < end; departure++)
        cutting->bound_for.items[departure->region].count = 0;
    for (const struct departure *departure = first; departure < end; departure++)
        cutting->bound_for.items[departure->region].count++;
    for (const struct departure *departure = first; departure < end; departure++) {
        if (departure->rank != own) continue;
        struct convoy *convoy = &cutting->bound_for.items[departure->region];
        if (convoy->count) {
            convoy->next_arrival = (uint32_t)cutting->arrivals.count;
            if (!weft__migration_add_rows(store, cutting, store_table_at(store, departure->place),
                                          departure->region, convoy->count))
                return false;
            convoy->count = 0;
        }
        cutting->arrivals.items[convoy->next_arrival++].from = departure->place;
    }
    return true;
}

static weft_status take_own(struct store *store, struct cutting *cutting) {
    if (!array_renew(store->heap, &cutting->bound_for, cutting->regions.count))
        return WEFT_NO_MEMORY;
    const struct departure *departures = cutting->departures.items;
    for (size_t first = 0, end; first < cutting->departures.count; first = end) {
        end = end_of_table(cutting, first);
        if (!take_own_of_table(store, cutting, departures + first, departures + end))
            return weft_last_status();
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
        status = weft__migration_take(world, ranks_reading(ranks, sender));
    if (status == WEFT_OK) status = take_own(store, cutting);
    for (; status == WEFT_OK && sender < ranks->senders.count; sender++)
        status = weft__migration_take(world, ranks_reading(ranks, sender));
    if (status != WEFT_OK) return status;

    struct expected_ids expected = {0};
    for (const struct arrival *arrival = cutting->arrivals.items;
         arrival < array_end(&cutting->arrivals); arrival++)
        if (arrival->from.table == NO_TABLE &&
            !weft__directory_expect(store->heap, &store->directory, &expected,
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

/* As many of the arrivals as go from the same table to the same other. Their links are noticed
 * afresh, as those from another rank are. */
static size_t copy_own(const weft_world *world, const struct arrival *arrivals, size_t most) {
    const struct table *from = store_table_at(&world->store, arrivals->from),
                       *to = store_table_at(&world->store, arrivals->place);
    struct row from_rows[BATCH], to_rows[BATCH];
    size_t count = 0;
    do {
        from_rows[count] = table_row(from, arrivals[count].from.row);
        to_rows[count] = table_row(to, arrivals[count].place.row);
        row_fetch(from, from_rows[count]);
    } while (++count < min_size(most, BATCH) && arrivals[count].from.table == from->index &&
             arrivals[count].place.table == to->index);
    weft__rows_copy(to, to_rows, from, from_rows, count);
    for (size_t i = 0; to->has_parent && i < count; i++)
        *(weft_unit *)table_value(to, world->links.hierarchy->noticed, arrivals[i].place.row) =
            WEFT_NO_UNIT;
    return count;
}

static void settle_arrivals(void *context, size_t begin, size_t end) {
    const struct moving *moving = context;
    const struct store *store = &moving->world->store;
    const struct arrival *arrivals = moving->cutting->arrivals.items;
    for (size_t i = begin; i < end;)
        i +=
            arrivals[i].from.table == NO_TABLE ? 1 : copy_own(moving->world, arrivals + i, end - i);
    for (size_t i = begin; i < end; i++) {
        const struct place place = arrivals[i].place;
        if (i + AHEAD < end)
            directory_prefetch(&store->directory, unit_at(store, arrivals[i + AHEAD].place));
        if (arrivals[i].from.table == NO_TABLE)
            directory_insert(&store->directory, unit_at(store, place), place);
        else
            directory_find(&store->directory, unit_at(store, place))->place = place;
        table_stir(store_table_at(store, place), place.row);
    }
}

static void announce_arrivals(weft_world *world, const struct cutting *cutting, uint64_t stamp) {
    for (const struct arrival *arrival = cutting->arrivals.items;
         arrival < array_end(&cutting->arrivals); arrival++) {
        const struct table *table = store_table_at(&world->store, arrival->place);
        if (!table->has_links && !world->routing.locator.current) continue;
        const weft_unit unit = *table_units(table, arrival->place.row);
        world_touch(world, table, unit, 1);
        weft__locator_note(&world->routing.locator, unit, table->region, stamp);
    }
}

static int compare_rows(const void *a, const void *b) {
    return COMPARE(((const struct departure *)a)->place.row,
                   ((const struct departure *)b)->place.row);
}

/* Each table's are in order already, unless an earlier wave has moved its rows. */
static void sort_by_row(struct departure *departures, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool sorted = true;
        while (++end < count && departures[end].place.table == departures[first].place.table)
            sorted &= departures[end - 1].place.row < departures[end].place.row;
        if (!sorted) qsort(departures + first, end - first, sizeof *departures, compare_rows);
    }
}

static void forget_emigrants(struct store *store, const struct cutting *cutting) {
    for (size_t i = cutting->departures.count; i--;) {
        const struct departure *departure = &cutting->departures.items[i];
        if (departure->rank == store->ranks->own) continue;
        weft__table_destroy_values(store_table_at(store, departure->place), departure->place.row,
                                   departure->place.row + 1);
        slot_free(directory_find(&store->directory, departure->unit));
    }
}

/* From the last hole to the first, each gets what is then the last of `rows`. So a row may move
 * twice, and only those below the new end have come to rest. */
static void fill_holes(const struct store *store, const struct departure *departures, size_t count,
                       size_t rows) {
    const struct table *table = store_table_at(store, departures->place);
    struct row holes[BATCH], fillers[BATCH];
    size_t copies = 0;
    for (size_t i = count; i--;) {
        if (departures[i].place.row == --rows) continue;
        holes[copies] = table_row(table, departures[i].place.row);
        fillers[copies] = table_row(table, rows);
        row_fetch(table, holes[copies]);
        directory_prefetch(&store->directory, *row_unit(fillers[copies++], table));
    }
    if (copies) weft__rows_copy(table, holes, table, fillers, copies);
    for (size_t i = 0; i < count && departures[i].place.row < rows; i++) {
        const struct place place = departures[i].place;
        directory_find(&store->directory, *table_units(table, place.row))->place = place;
        table_stir(table, place.row);
    }
}

/* A job takes the tables whose first departure is in its range. */
static void fill_tables(void *context, size_t begin, size_t end) {
    const struct moving *moving = context;
    const struct store *store = &moving->world->store;
    const struct departure *departures = moving->cutting->departures.items;
    while (begin && begin < end &&
           departures[begin].place.table == departures[begin - 1].place.table)
        begin++;
    for (size_t next; begin < end; begin = next) {
        next = end_of_table(moving->cutting, begin);
        const size_t kept = store_table_at(store, departures[begin].place)->count - (next - begin);
        for (size_t left = next - begin, count; left; left -= count) {
            count = min_size(left, BATCH);
            fill_holes(store, departures + begin + left - count, count, kept + left);
        }
    }
}

static void commit(struct moving *moving, uint64_t stamp) {
    weft_world *world = moving->world;
    struct cutting *cutting = moving->cutting;
    weft__workers_split(&world->workers, "settle arrivals", cutting->arrivals.count, UNITS_A_JOB,
                        settle_arrivals, moving);
    announce_arrivals(world, cutting, stamp);
    if (cutting->leaving.lines.count) weft__queues_drop(world, &cutting->leaving);

    sort_by_row(cutting->departures.items, cutting->departures.count);
    if (ranks_are_many(&world->ranks)) forget_emigrants(&world->store, cutting);
    weft__workers_split(&world->workers, "fill holes", cutting->departures.count, UNITS_A_JOB,
                        fill_tables, moving);
    for (size_t first = 0, end; first < cutting->departures.count; first = end) {
        end = end_of_table(cutting, first);
        struct table *table = store_table_at(&world->store, cutting->departures.items[first].place);
        weft__table_set_count(table, table->count - (end - first));
    }
}

weft_status weft__migrate(weft_world *world, const struct move *moves, size_t count,
                          const uint32_t *cuts) {
    struct cutting *cutting = cutting_of(world);
    struct locator *locator = &world->routing.locator;
    struct moving moving = {world, cutting, moves, cuts};
    if (!array_renew(&world->heap, &cutting->departures, count)) return WEFT_NO_MEMORY;
    weft__workers_split(&world->workers, "find departures", count, UNITS_A_JOB, find_departures,
                        &moving);
    struct tally all = {.maxima = {locator->stamp + 1}};
    for (size_t i = 0; ranks_are_many(&world->ranks) && i < count; i++)
        all.sums[0] += cutting->departures.items[i].rank != world->ranks.own;
    if (ranks_are_many(&world->ranks) && !weft__migration_put(world)) return WEFT_NO_MEMORY;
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
    commit(&moving, locator->stamp);
    if (!all.sums[0]) return WEFT_OK;
    world->links.watched = false;
    weft__routing_recount(&world->routing);
    return WEFT_OK;
}

#include "io/bulk/gather.h"

#include "world/world.h"

#include <stdlib.h>

enum { PIECE_BYTES = 256 << 10, LEAST_QUOTA_BYTES = 16 << 10 };

enum request { DISMISS, FIRST_PIECE, NEXT_PIECE, ENDS };

/* The sums of a request's tally, to which only rank 0 adds. */
enum { REQUEST, ASKED_COUNT, ASKED_INDICES };

static struct ranks *ranks_of(const struct gathering *gathering) {
    return &gathering->world->ranks;
}

/* Each value comes after a byte that says whether it is there. */
static void put_unit(const struct gathering *gathering, weft_unit unit,
                     const weft_module *const *modules, size_t count) {
    struct ranks *ranks = ranks_of(gathering);
    parcel_put_number(ranks, 0, unit);
    for (size_t m = 0; m < count; m++) {
        const char *value = weft__unit_value(gathering->world, unit, modules[m]);
        weft__parcel_put(ranks, 0, &(bool){value != NULL}, 1);
        if (value && modules[m]->size) weft__parcel_put(ranks, 0, value, modules[m]->size);
    }
}

static const char *take_value(const char **bytes, const weft_module *module) {
    if (!*(*bytes)++) return NULL;
    *bytes += module->size;
    return *bytes - module->size;
}

static int compare_units(const void *a, const void *b) {
    return COMPARE(((const struct gathered_unit *)a)->unit,
                   ((const struct gathered_unit *)b)->unit);
}

/* A round that brings what has been put. It is copied, since later rounds replace the parcels. */
static weft_status collect(struct ranks *ranks, const weft_module *const *modules, size_t count,
                           struct gathered *into) {
    into->units.count = into->bytes.count = 0;
    const weft_status status = weft__ranks_exchange(ranks, "gather", NULL);
    if (status != WEFT_OK || !ranks->senders.count) return status;
    size_t size = 0;
    for (size_t i = 0; i < ranks->senders.count; i++)
        size += ranks->arrived[ranks->senders.items[i]].count;
    if (!array_reserve(ranks->heap, &into->bytes, size)) return WEFT_NO_MEMORY;
    for (size_t i = 0; i < ranks->senders.count; i++) {
        const parcel *arrived = &ranks->arrived[ranks->senders.items[i]];
        memcpy(array_end(&into->bytes), arrived->items, arrived->count);
        into->bytes.count += arrived->count;
    }
    for (struct reading reading = {into->bytes.items, array_end(&into->bytes)};
         reading_has_more(&reading);) {
        if (!array_make_room(ranks->heap, &into->units)) return WEFT_NO_MEMORY;
        const weft_unit unit = reading_number(&reading);
        array_push(&into->units, ((struct gathered_unit){unit, reading.next}));
        for (size_t m = 0; m < count; m++) take_value(&reading.next, modules[m]);
    }
    qsort(into->units.items, into->units.count, sizeof *into->units.items, compare_units);
    return WEFT_OK;
}

static size_t quota_of(const struct gathering *gathering) {
    size_t row_size = sizeof(weft_unit) + sizeof(struct gathered_unit);
    for (size_t m = 0; m < gathering->asked_count; m++) row_size += 1 + gathering->asked[m]->size;
    return divide_up(max_size(PIECE_BYTES / ranks_of(gathering)->count, LEAST_QUOTA_BYTES),
                     row_size);
}

static weft_status gather_piece(struct gathering *gathering) {
    struct ranks *ranks = ranks_of(gathering);
    const size_t quota = quota_of(gathering), kept = gathering->ahead.count;
    if (!array_reserve(ranks->heap, &gathering->ahead, quota)) return WEFT_NO_MEMORY;
    weft_unit *units = gathering->ahead.items;
    struct unit_batch more = {.capacity = quota - kept, .units = units + kept};
    weft__id_walk_next(gathering->walk, NULL, 0, &more);
    const size_t count = kept + more.count;

    struct tally tally = {.maxima = {count == quota ? ~units[count - 1] : 0}};
    const weft_status status = weft__ranks_agree(ranks, WEFT_OK, "gather", &tally);
    if (status != WEFT_OK) return status;
    size_t sent = 0;
    for (; sent < count && units[sent] <= ~tally.maxima[0]; sent++)
        put_unit(gathering, units[sent], gathering->asked, gathering->asked_count);
    gathering->ahead.count = count - sent;
    memmove(units, units + sent, (count - sent) * sizeof *units);
    return collect(ranks, gathering->asked, gathering->asked_count, &gathering->piece);
}

static const char *link_in(const struct gathering *gathering, const char *bytes) {
    for (size_t m = 0; m < gathering->asked_count; m++) {
        const char *value = take_value(&bytes, gathering->asked[m]);
        if (gathering->asked[m] == gathering->link) return value;
    }
    return NULL;
}

/* Gives the ends of the piece's links, with no bytes as yet. Only rank 0 has any. */
static bool list_ends(struct gathering *gathering) {
    gathering->ends.units.count = 0;
    if (!array_reserve(ranks_of(gathering)->heap, &gathering->ends.units,
                       2 * gathering->piece.units.count))
        return false;
    for (size_t i = 0; i < gathering->piece.units.count; i++) {
        const char *link = link_in(gathering, gathering->piece.units.items[i].bytes);
        for (size_t end = 0; link && end < 2; end++) {
            struct gathered_unit found = {0};
            memcpy(&found.unit, link + end * sizeof found.unit, sizeof found.unit);
            if (found.unit) array_push(&gathering->ends.units, found);
        }
    }
    return true;
}

static weft_status gather_ends(struct gathering *gathering) {
    struct ranks *ranks = ranks_of(gathering);
    struct locator *locator = &gathering->world->routing.locator;
    struct gathered *ends = &gathering->ends;
    if (!list_ends(gathering)) return WEFT_NO_MEMORY;
    locator_begin(locator);
    for (size_t i = 0; i < ends->units.count; i++)
        if (!weft__locator_ask(locator, ends->units.items[i].unit)) return WEFT_NO_MEMORY;
    weft_status status = weft__locate(locator);
    if (status != WEFT_OK) return status;

    for (size_t i = 0; i < ends->units.count; i++)
        parcel_put_number(
            ranks, rank_of_region(gathering->world->store.regions, located_region(locator, i)),
            ends->units.items[i].unit);
    status = weft__ranks_exchange(ranks, "gather ends", NULL);
    if (status != WEFT_OK) return status;
    WHILE_ARRIVED(reading, ranks)
    put_unit(gathering, reading_number(&reading), &gathering->position, 1);
    return collect(ranks, &gathering->position, 1, ends);
}

static void begin_walk(struct gathering *gathering, const struct tally *request) {
    id_walk_rewind(gathering->walk);
    gathering->ahead.count = 0;
    gathering->asked_count = request->sums[ASKED_COUNT];
    gathering->asked = gathering->asked_count > 2 ? gathering->modules : gathering->few;
    for (size_t m = 0; m < 2; m++) {
        const size_t index = request->sums[ASKED_INDICES + m];
        gathering->few[m] =
            index < gathering->module_count ? gathering->modules[index] : gathering->position;
    }
}

/* A round that spreads the request, and then those that meet it. False: there will be no more. */
static bool meet_request(struct gathering *gathering, struct tally *request) {
    if (gathering->status != WEFT_OK) return false;
    gathering->status = weft__ranks_agree(ranks_of(gathering), WEFT_OK, "gather request", request);
    if (gathering->status != WEFT_OK || request->sums[REQUEST] == DISMISS) return false;
    if (request->sums[REQUEST] == FIRST_PIECE) begin_walk(gathering, request);
    gathering->status =
        request->sums[REQUEST] == ENDS ? gather_ends(gathering) : gather_piece(gathering);
    return gathering->status == WEFT_OK;
}

weft_status weft__gather_serve(struct gathering *gathering) {
    while (meet_request(gathering, &(struct tally){{0}, {0}})) continue;
    return gathering->status;
}

weft_status weft__gather_dismiss(struct gathering *gathering) {
    meet_request(gathering, &(struct tally){.sums = {DISMISS}});
    return gathering->status;
}

void weft__gather_rewind(struct gathering *gathering) {
    gathering->has_begun = false;
    gathering->next = gathering->piece.units.count = 0;
}

static size_t index_of(const struct gathering *gathering, const weft_module *module) {
    size_t index = 0;
    while (index < gathering->module_count && gathering->modules[index] != module) index++;
    return index;
}

static void request_piece(struct gathering *gathering, const weft_module *const *modules,
                          size_t count) {
    struct tally request = {.sums = {gathering->has_begun ? NEXT_PIECE : FIRST_PIECE, count}};
    for (size_t m = 0; m < min_size(count, 2); m++)
        request.sums[ASKED_INDICES + m] = index_of(gathering, modules[m]);
    meet_request(gathering, &request);
    gathering->has_begun = true;
    gathering->has_ends = false;
    gathering->next = 0;
}

void weft__gather_next(struct gathering *gathering, const weft_module *const *modules, size_t count,
                       struct unit_batch *batch) {
    const struct gathered *piece = &gathering->piece;
    if (gathering->next == piece->units.count) request_piece(gathering, modules, count);
    batch->count = gathering->status == WEFT_OK
                       ? min_size(piece->units.count - gathering->next, batch->capacity)
                       : 0;
    for (size_t row = 0; row < batch->count; row++) {
        struct gathered_unit found = piece->units.items[gathering->next++];
        batch->units[row] = found.unit;
        for (size_t m = 0; m < count; m++)
            batch->values[m * batch->capacity + row] = take_value(&found.bytes, modules[m]);
    }
}

const char *weft__gather_end(struct gathering *gathering, weft_unit unit) {
    const struct gathered *ends = &gathering->ends;
    if (!gathering->has_ends) meet_request(gathering, &(struct tally){.sums = {ENDS}});
    gathering->has_ends = true;
    if (gathering->status != WEFT_OK || !ends->units.count) return NULL;
    const struct gathered_unit *found =
        bsearch(&(struct gathered_unit){.unit = unit}, ends->units.items, ends->units.count,
                sizeof *found, compare_units);
    const char *bytes = found ? found->bytes : NULL;
    return bytes ? take_value(&bytes, gathering->position) : NULL;
}

void weft__gather_free(struct gathering *gathering) {
    struct heap *heap = ranks_of(gathering)->heap;
    array_free(heap, &gathering->ahead);
    array_free(heap, &gathering->piece.bytes);
    array_free(heap, &gathering->piece.units);
    array_free(heap, &gathering->ends.bytes);
    array_free(heap, &gathering->ends.units);
}

#include "routing/locator.h"

enum { REGION_BITS = 16, FEW = 4096 };

static uint32_t home_of(const struct regions *regions, weft_unit unit) {
    return (uint32_t)((uint64_t)weft__birth_region(regions, unit) * regions->ranks->count /
                      regions->count);
}

static bool keep_news(struct locator *locator, weft_unit unit, uint32_t region, uint64_t stamp) {
    if (!array_make_room(locator->store->heap, &locator->news)) return false;
    array_push(&locator->news, ((struct question){unit, stamp << REGION_BITS | region}));
    return true;
}

void weft__locator_note(struct locator *locator, weft_unit unit, uint32_t region, uint64_t stamp) {
    if (!locator->current) return;
    if (locator->news.count > store_unit_count(locator->store) + FEW ||
        !keep_news(locator, unit, region, stamp))
        weft__locator_reset(locator);
}

bool weft__locator_note_birth(struct locator *locator, weft_unit unit, uint32_t region) {
    const bool kept = keep_news(locator, unit, region, BIRTH_STAMP);
    if (kept)
        locator->unborn++;
    else
        weft__locator_reset(locator); /* or later news would be taken for births */
    return kept;
}

void weft__locator_reset(struct locator *locator) {
    locator->current = false;
    locator->news.count = locator->unborn = 0;
}

void weft__locator_free(struct locator *locator) {
    struct heap *heap = locator->store->heap;
    weft__locator_reset(locator);
    array_free(heap, &locator->news);
    weft__map_free(heap, &locator->emigrants);
    weft__query_free(heap, &locator->query);
}

bool weft__locator_ask(struct locator *locator, weft_unit unit) {
    const struct regions *regions = locator->store->regions;
    return weft__query_add(locator->store->heap, &locator->query, home_of(regions, unit),
                           (struct question){unit, weft__birth_region(regions, unit)});
}

static void put_news(const struct regions *regions, struct question news) {
    weft__parcel_put(regions->ranks, home_of(regions, news.unit), &news, sizeof news);
}

static void put_census(struct locator *locator) {
    const struct regions *regions = locator->store->regions;
    const struct table_list *tables = store_occupied(locator->store);
    for (size_t i = 0; i < tables->occupied.count; i++) {
        const struct table *table = tables->occupied.items[i].table;
        for (size_t row = 0; row < table->count; row++) {
            const weft_unit unit = *table_units(table, row);
            if (weft__birth_region(regions, unit) != table->region)
                put_news(regions,
                         (struct question){unit, CENSUS_STAMP << REGION_BITS | table->region});
        }
    }
    weft__map_clear(&locator->emigrants);
    locator->any_emigrants = false;
}

static weft_status tell_homes(struct locator *locator, bool census, size_t unborn) {
    struct ranks *ranks = locator->store->ranks;
    if (census) put_census(locator);
    for (size_t i = census ? locator->news.count - unborn : 0; i < locator->news.count; i++)
        put_news(locator->store->regions, locator->news.items[i]);
    weft__locator_reset(locator);

    struct tally told = {.sums = {ranks->shipments.count || ranks->outgoing[ranks->own].count}};
    if (weft__ranks_exchange(ranks, "tell of emigrants", &told) != WEFT_OK)
        return weft_last_status();
    WHILE_ARRIVED(reading, ranks) {
        const weft_unit unit = reading_number(&reading);
        const uint64_t whereabouts = reading_number(&reading);
        if (!weft__map_reserve(ranks->heap, &locator->emigrants, 1)) return WEFT_NO_MEMORY;
        if (whereabouts >> REGION_BITS >= map_get(&locator->emigrants, unit) >> REGION_BITS)
            weft__map_replace(&locator->emigrants, unit, whereabouts);
    }
    if (census) weft__ranks_trim(ranks); /* its parcels are far larger than a frame's */
    locator->any_emigrants |= told.sums[0] != 0;
    locator->current = true;
    return WEFT_OK;
}

weft_status weft__locate(struct locator *locator) {
    enum { QUESTIONS, OUTDATED, NEWS, REMEMBERED, UNITS };
    struct ranks *ranks = locator->store->ranks;
    struct query *query = &locator->query;
    const size_t unborn = locator->unborn;
    locator->unborn = 0;
    struct tally all = {.sums = {query->questions.count, !locator->current, locator->news.count,
                                 locator->emigrants.count, store_unit_count(locator->store)}};
    weft_status status = weft__ranks_agree(ranks, WEFT_OK, "locate", &all);
    if (status != WEFT_OK || !all.sums[QUESTIONS]) return status;

    /* The homes do not hear of deaths, so they start afresh when most that they know is of the
     * dead. */
    const bool census = all.sums[OUTDATED] || all.sums[REMEMBERED] > 2 * all.sums[UNITS] + FEW;
    if (census || all.sums[NEWS]) status = tell_homes(locator, census, unborn);
    if (status != WEFT_OK || !locator->any_emigrants) return status;

    if (weft__query_send(query, ranks, "ask the homes", NULL) != WEFT_OK) return weft_last_status();
    for (struct question *asked = query->asked.items; asked < array_end(&query->asked); asked++) {
        const uint64_t whereabouts = map_get(&locator->emigrants, asked->unit);
        if (whereabouts) asked->detail = whereabouts % (1U << REGION_BITS);
    }
    return weft__query_answer(query, ranks, "answer as a home", NULL);
}

/* Bringing pairs' values to the ranks whose new lists may have those pairs. Any list that has a
 * pair has its lower id, so a value goes to that unit's holder, and on to whoever borrows the unit.
 */
#include "sim/pairs/regions/lists.h"

static void put_entry(const struct pairs *pairs, uint32_t rank, size_t entry) {
    const struct history *pool = &pairs->regional->pool;
    const size_t size = pairs_module(pairs)->size;
    parcel_put_number(pairs->store->ranks, rank, pool->ends[0].items[entry]);
    parcel_put_number(pairs->store->ranks, rank, pool->ends[1].items[entry]);
    weft__parcel_put(pairs->store->ranks, rank, pool->values.bytes + entry * size, size);
}

static weft_status take_entries(const struct pairs *pairs, const char *name) {
    struct ranks *ranks = pairs->store->ranks;
    if (weft__ranks_exchange(ranks, name, NULL) != WEFT_OK) return weft_last_status();
    WHILE_ARRIVED(reading, ranks) {
        const weft_unit lower = reading_number(&reading), higher = reading_number(&reading);
        if (!weft__history_append(pairs, &pairs->regional->pool, lower, higher,
                                  reading_take(&reading, pairs_module(pairs)->size)))
            return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

static weft_status send_to_holders(const struct pairs *pairs) {
    const struct store *store = pairs->store;
    const struct history *pool = &pairs->regional->pool;
    struct locator *locator = &pairs->world->routing.locator;
    locator_begin(locator);
    for (size_t i = 0; i < pool->ends[0].count; i++)
        if (!directory_find(&store->directory, pool->ends[0].items[i]) &&
            !weft__locator_ask(locator, pool->ends[0].items[i]))
            return WEFT_NO_MEMORY;
    if (weft__locate(locator) != WEFT_OK) return weft_last_status();
    for (size_t i = 0, answers = 0; i < pool->ends[0].count; i++)
        if (!directory_find(&store->directory, pool->ends[0].items[i]))
            put_entry(pairs, rank_of_region(store->regions, located_region(locator, answers++)), i);
    return take_entries(pairs, "return pairs' values");
}

static weft_status send_to_borrowers(const struct pairs *pairs) {
    struct regional_pairs *regional = pairs->regional;
    const struct query *query = &regional->trial.halo.query;
    weft__map_clear(&regional->borrowers);
    for (const struct peer *asker = query->askers.items; asker < array_end(&query->askers);
         asker++) {
        if (asker->rank == pairs->store->ranks->own) continue;
        if (!weft__map_reserve(pairs->store->heap, &regional->borrowers, asker->count))
            return WEFT_NO_MEMORY;
        for (size_t i = 0; i < asker->count; i++)
            weft__map_insert(&regional->borrowers, query->asked.items[asker->first + i].unit,
                             asker->rank + 1);
    }
    for (size_t i = 0; i < regional->pool.ends[0].count; i++) {
        uint64_t borrower;
        for (size_t probes = 0;
             (borrower = map_next(&regional->borrowers, regional->pool.ends[0].items[i], &probes));)
            put_entry(pairs, (uint32_t)borrower - 1, i);
    }
    return take_entries(pairs, "lend pairs' values");
}

weft_status weft__regional_pairs_pool(struct pairs *pairs) {
    const struct regions *regions = pairs->store->regions;
    struct regional_pairs *regional = pairs->regional;
    if (!pairs_module(pairs)->size) return WEFT_OK;
    regional->pool.ends[0].count = regional->pool.ends[1].count = 0;
    for (uint32_t region = regions->first; region < regions->end; region++)
        if (regional->kept.of_region[region] &&
            !weft__history_append_list(pairs, &regional->pool, regional->kept.of_region[region]))
            return WEFT_NO_MEMORY;
    if (store_is_shared(pairs->store) &&
        (send_to_holders(pairs) != WEFT_OK || send_to_borrowers(pairs) != WEFT_OK))
        return weft_last_status();
    return weft__history_index(pairs, &regional->pool) ? WEFT_OK : WEFT_NO_MEMORY;
}

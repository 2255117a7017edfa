/* The memory of the regions' lists. */
#include "sim/pairs/regions/lists.h"

static size_t table_bytes(const struct pairs *pairs) {
    return pairs->store->regions->count * sizeof(struct pair_list *);
}

bool weft__regional_pairs_create(struct pairs *pairs) {
    struct heap *heap = pairs->store->heap;
    struct regional_pairs *regional = pairs->regional = weft__heap_allocate(heap, sizeof *regional);
    return regional && (regional->kept.of_region = weft__heap_allocate(heap, table_bytes(pairs))) &&
           (regional->trial.of_region = weft__heap_allocate(heap, table_bytes(pairs)));
}

struct pair_list *weft__regional_list(const struct pairs *pairs, struct regional_lists *lists,
                                      uint32_t region) {
    if (!lists->of_region[region])
        lists->of_region[region] =
            weft__heap_allocate(pairs->store->heap, sizeof(struct pair_list));
    if (lists->of_region[region])
        lists->of_region[region]->peers = pairs->store->regions->count - 1;
    return lists->of_region[region];
}

void weft__regional_lists_drop(const struct pairs *pairs, struct regional_lists *lists, bool all) {
    const struct regions *regions = pairs->store->regions;
    for (uint32_t region = 0; lists->of_region && region < regions->count; region++) {
        if (!lists->of_region[region] || (!all && holds_region(regions, region))) continue;
        weft__pair_list_free(pairs->store->heap, lists->of_region[region]);
        weft__heap_release(pairs->store->heap, lists->of_region[region], sizeof(struct pair_list));
        lists->of_region[region] = NULL;
    }
    lists->subscribed = false;
    if (all) weft__halo_free(pairs->store->heap, &lists->halo);
}

void weft__regional_pairs_trim(struct pairs *pairs) {
    struct heap *heap = pairs->store->heap;
    struct regional_pairs *regional = pairs->regional;
    if (!regional) return;
    regional->kept.version = 0; /* the tables get new indices */
    weft__regional_lists_drop(pairs, &regional->trial, true);
    array_free(heap, &regional->guests);
    weft__bucket_sort_free(heap, &regional->by_key);
    weft__history_free(heap, &regional->pool);
    weft__map_free(heap, &regional->borrowers);
}

void weft__regional_pairs_free(struct pairs *pairs) {
    struct heap *heap = pairs->store->heap;
    struct regional_pairs *regional = pairs->regional;
    if (!regional) return;
    weft__regional_lists_drop(pairs, &regional->kept, true);
    weft__heap_release(heap, regional->kept.of_region, table_bytes(pairs));
    weft__heap_release(heap, regional->trial.of_region, table_bytes(pairs));
    weft__heap_release(heap, regional, sizeof *regional);
}

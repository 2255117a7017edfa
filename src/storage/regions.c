#include "storage/regions.h"

#include "support/search.h"

/* Ids are dealt in runs, which grow with the ids. So a few units still spread over all regions, and
 * many fill whole pages of a rank's directory. */
static unsigned deal_shift(const struct regions *regions, weft_unit unit) {
    const unsigned least = log2_ceil(regions->count) + 4, size = log2_floor(unit);
    return size > least ? (unsigned)min_size(size - least, PAGE_SHIFT) : 0;
}

uint32_t weft__birth_region(const struct regions *regions, weft_unit unit) {
    const uint64_t number =
        unit >> COUNT_BITS ? (unit >> COUNT_BITS) - 1 : unit >> deal_shift(regions, unit);
    return (uint32_t)(number % regions->count);
}

weft_unit weft__end_of_deal(const struct regions *regions, weft_unit unit) {
    return align_up(unit + 1, (size_t)1 << deal_shift(regions, unit));
}

static bool cut_precedes(const void *cut, const void *region) {
    return *(const uint32_t *)cut <= *(const uint32_t *)region;
}

uint32_t weft__rank_by_cuts(const struct regions *regions, const uint32_t *cuts, uint32_t region) {
    ASSERT(region < regions->count);
    return (uint32_t)search_position(cuts + 1, regions->ranks->count, sizeof *cuts, cut_precedes,
                                     &region);
}

/* A region goes to the rank whose share holds its middle. */
void weft__regions_plan_cuts(struct regions *regions, const uint64_t *weights) {
    const uint32_t ranks = regions->ranks->count;
    double total = 0, before = 0;
    for (uint32_t region = 0; region < regions->count; region++)
        total += (double)weights[region] + 1;
    uint32_t rank = 0;
    for (uint32_t region = 0; region < regions->count; region++) {
        const double weight = (double)weights[region] + 1;
        while (rank < ranks && total * rank <= (before + weight / 2) * ranks)
            regions->next_cuts[rank++] = region;
        before += weight;
    }
    while (rank <= ranks) regions->next_cuts[rank++] = regions->count;
}

void weft__regions_take_cuts(struct regions *regions) {
    memcpy(regions->cuts, regions->next_cuts, (regions->ranks->count + 1) * sizeof *regions->cuts);
    regions->first = regions->cuts[regions->ranks->own];
    regions->end = regions->cuts[regions->ranks->own + 1];
}

/* Regions, as the store sees them. sim/regions says which one a unit belongs in.
 *
 * A tag that users cannot name marks a region's units, so the region is part of a table's identity.
 * Its name comes before any other, so tables are in order of region. A rank holds a run of regions.
 * Whatever is in order of rank, and within a rank in NodeList order, is therefore in the order that
 * it has on one process. */
#ifndef WEFT_STORAGE_REGIONS_H
#define WEFT_STORAGE_REGIONS_H

#include "ranks/ranks.h"
#include "storage/directory.h"
#include "storage/table.h"
#include <weft/node.h>

/* An id is 1 + the region of its birth, and below that the region's own count in so many bits. The
 * ids of immediate calls, and of systems with no units, have a 0 there: all ranks count those. */
enum { COUNT_BITS = 46 };

struct region {
    weft_module tag;
    struct type type;
    char tag_name[16];
    weft_unit next_unit;  /* only its holder knows it */
    uint64_t nanoseconds; /* of its systems, since the ranks were last balanced; any thread adds */
};

/* The `table` of a place that is a row of the borrowed values. */
#define BORROWED (UINT32_MAX - 2)

/* What a look-up needs to know of a borrowed unit. */
struct borrowed_facts {
    uint64_t state;   /* the key of its tag, or 0 */
    uint64_t columns; /* a bit for each whose module it has */
};

/* Copies of the ends that lie in other regions, while a system runs: see sim/ends/halo.h. */
struct borrowed {
    size_t column_count;
    struct borrowed_column {
        const weft_module *module;
        bool is_read, is_summed;
        struct value_array values, sums;
        struct block blocks[2]; /* the same two, as a table would have them */
    } columns[WEFT_MAX_TERMS + 2];
    ARRAY(struct borrowed_facts) facts;
    struct value_array returned; /* another rank's sums, aligned */
};

struct regions {
    struct ranks *ranks;
    uint32_t count;
    struct region *all;
    uint32_t *cuts;      /* rank r holds the regions from cuts[r] up to cuts[r + 1] */
    uint32_t *next_cuts; /* that a load or a balancing is about to make */
    uint32_t first, end; /* this rank's */

    const weft_module *position;
    bool moved; /* a position or the box may have been written, since the units were placed */
    struct borrowed borrowed;
};

/* Where the unit is unless it has moved. */
uint32_t weft__birth_region(const struct regions *regions, weft_unit unit);
/* For an id that all ranks count: the first after it that may be dealt to another region. */
weft_unit weft__end_of_deal(const struct regions *regions, weft_unit unit);
uint32_t weft__rank_by_cuts(const struct regions *regions, const uint32_t *cuts, uint32_t region);
/* Sets `next_cuts` so that the ranks' shares of the weights, one for each region, are most alike.
 */
void weft__regions_plan_cuts(struct regions *regions, const uint64_t *weights);
void weft__regions_take_cuts(struct regions *regions);

static inline bool holds_region(const struct regions *regions, uint32_t region) {
    return region >= regions->first && region < regions->end;
}

static inline uint32_t rank_of_region(const struct regions *regions, uint32_t region) {
    return holds_region(regions, region) ? regions->ranks->own
                                         : weft__rank_by_cuts(regions, regions->cuts, region);
}

/* Each region begins on a page of its own, so that theirs do not meet in the directory's caches. */
static inline weft_unit first_id_of_region(uint32_t region) {
    return (weft_unit)(region + 1) << COUNT_BITS | (mix64(region) & 0xfffff) * PAGE_IDS;
}

/* NULL if the module is not borrowed. */
static inline const struct borrowed_column *borrowed_column(const struct borrowed *borrowed,
                                                            const weft_module *module) {
    for (size_t i = 0; i < borrowed->column_count; i++)
        if (borrowed->columns[i].module == module) return &borrowed->columns[i];
    return NULL;
}

#endif

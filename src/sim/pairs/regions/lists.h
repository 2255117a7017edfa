/* Pairs in a world with regions, where each region has a list.
 *
 * A list's anchored members are those whose anchors lie in its region, whichever region holds them.
 * Of two neighbouring regions, the earlier along z, y and x has the pairs between them. So it also
 * has, as borrowed members, those of the later that are within reach, already shifted if they lie
 * across a seam. Members that another region holds are in the halo.
 *
 * All lists have the same terms, and are rebuilt together: when any member has moved too far, and
 * when any has come, gone or changed its region. */
#ifndef WEFT_SIM_PAIRS_REGIONS_LISTS_H
#define WEFT_SIM_PAIRS_REGIONS_LISTS_H

#include "sim/ends/halo.h"
#include "sim/pairs/pairs.h"

struct regional_lists {
    struct pair_list **of_region; /* NULL: it has none here */
    struct halo halo;
    bool subscribed;  /* on all ranks or on none */
    uint64_t version; /* of the members' family, plus 1, when their places were found */
    size_t missing;   /* of those that the lists' own regions should hold */
};

/* A member on its way to the list of a region other than its holder. */
struct guest {
    weft_unit unit;
    struct sphere anchor;
    uint32_t holder;
    uint32_t key; /* twice the list's region, and 1 if it is only borrowed */
};

struct regional_pairs {
    struct regional_lists kept, trial;
    ARRAY(struct guest) guests;
    struct bucket_sort by_key; /* of the guests */
    struct history pool;       /* all the values that this rank's lists may need, during a build */
    struct map borrowers;      /* for that, by id: 1 + each rank that borrows the unit */
};

bool weft__regional_pairs_create(struct pairs *pairs);
/* These two do nothing without regions. */
void weft__regional_pairs_trim(struct pairs *pairs);
void weft__regional_pairs_free(struct pairs *pairs);
/* Finds or makes it. NULL: no memory. */
struct pair_list *weft__regional_list(const struct pairs *pairs, struct regional_lists *lists,
                                      uint32_t region);
/* Those of the regions that this rank does not hold, or all. */
void weft__regional_lists_drop(const struct pairs *pairs, struct regional_lists *lists, bool all);

/* Tells the callback where each region's chunks begin, and gives how many there are. */
size_t weft__regional_pairs_count_chunks(const struct pairs *pairs, struct callback *callback);
/* Rounds. `*writes` is as for weft__pairs_run_tiles, over all ranks. */
weft_status weft__regional_pairs_run(struct list_run run, struct pairs *pairs, enum list_role role,
                                     bool *writes);

/* Rounds that give the trial lists their members, and `pairs->trial` their terms. */
weft_status weft__regional_pairs_anchor(struct pairs *pairs, struct list_terms old, bool outrun);
/* Rounds that fill the pool from the kept lists, once the trial ones are subscribed. */
weft_status weft__regional_pairs_pool(struct pairs *pairs);

static inline bool is_in_halo(const struct pair_list *list, uint32_t region, size_t member) {
    return member >= list->anchored || list->holders.items[member] != region;
}

#endif

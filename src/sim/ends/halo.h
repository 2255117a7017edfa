/* A halo: the ends that a system's rows have in other regions.
 *
 * Each region borrows copies of them, even from a region on the same rank, and sums what it adds to
 * them apart. A holder then adds those sums to its units after its own, in order of the borrowing
 * region. So no sum depends on which regions share a rank. */
#ifndef WEFT_SIM_ENDS_HALO_H
#define WEFT_SIM_ENDS_HALO_H

#include "family/family.h"
#include "ranks/query.h"

/* Zeroed, it is empty. */
struct halo {
    struct query query;       /* each question's detail is the region that should hold the unit */
    ARRAY(struct place) lent; /* of each that this rank was asked for */
    size_t missing;           /* of those */
};

/* Each region in turn adds the units that it borrows. */
static inline bool halo_add(const struct store *store, struct halo *halo, weft_unit unit,
                            uint32_t holder) {
    return weft__query_add(store->heap, &halo->query, rank_of_region(store->regions, holder),
                           (struct question){unit, holder});
}

/* Of the `index`-th that was added, once they are subscribed to. */
static inline struct place halo_place(const struct halo *halo, size_t index) {
    return (struct place){BORROWED, halo->query.rows.items[index]};
}

/* A round that tells the holders. Those that are not in `members`, if given, count as missing. */
weft_status weft__halo_subscribe(const struct store *store, struct halo *halo,
                                 const weft_family *members);
/* After this rank's rows have moved. */
void weft__halo_find_lent(const struct store *store, struct halo *halo, const weft_family *members);
/* A round that fills the store's borrowed values, for a system's uses and for the modules of
 * `also`, which may be NULL. */
weft_status weft__halo_borrow(const struct store *store, const struct halo *halo,
                              const struct uses *uses, const weft_module *const also[2],
                              struct tally *tally);
/* A round that adds the borrowed sums to their units. */
weft_status weft__halo_return(const struct store *store, const struct halo *halo,
                              struct tally *tally);
void weft__halo_free(struct heap *heap, struct halo *halo);

#endif

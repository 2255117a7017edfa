/* What weft_parent has beyond other links: it makes no cycle, trees are cloned whole, and children
 * die first. */
#ifndef WEFT_LINKS_HIERARCHY_H
#define WEFT_LINKS_HIERARCHY_H

#include "links/links.h"

/* Parents, as they are or as some commands would leave them. The index of dependants must have all
 * of these links, if it is built. */
struct forest {
    struct links *links;
    weft_unit (*parent_of)(struct forest *forest, weft_unit unit);
};

/* False if it would make a cycle. It takes the shorter of the time to go up from `parent` and down
 * from `child`, so a tree of n units is built in n log n steps, in any order. */
bool weft__forest_may_adopt(struct forest *forest, weft_unit child, weft_unit parent);

/* For an immediate call. */
weft_status weft__hierarchy_check(struct links *links, weft_unit child, weft_unit parent);
/* Sets and gives WEFT_INVALID. */
weft_status weft__hierarchy_refuse(weft_unit child, weft_unit parent);
/* Notices the parents that have been written, and undoes those that make a cycle. */
void weft__hierarchy_adopt(struct links *links);

/* Before a journal is planned: skips the commands that would make a cycle, and turns clones into
 * spawns. It adds the number of new commands to `*added`. */
weft_status weft__hierarchy_replay(struct links *links, struct journal *journal, size_t *added);
/* For a planned sync point: fills in its `dying_children`. False: no memory. */
bool weft__hierarchy_order_deaths(struct links *links, struct sync *sync);

static inline bool hierarchy_has_units(const struct links *links) {
    return links->hierarchy && links->hierarchy->family->list.rows;
}

#endif

/* Keeping cycles out of the hierarchy. */
#include "links/hierarchy.h"
#include "storage/marks.h"

enum { SHALLOW = 32 /* steps up, before it is worth going down too */ };

static bool push_descent(struct links *links, weft_unit unit, size_t next) {
    if (!next) return true;
    if (!array_make_room(links->families->store->heap, &links->descents)) return false;
    array_push(&links->descents, ((struct descent){unit, next}));
    return true;
}

/* Looks at one more dependant. False: no memory. */
static bool descend(struct forest *forest) {
    struct links *links = forest->links;
    const struct descent at = links->descents.items[--links->descents.count];
    const struct dependant dependant = links->dependants.items[at.next - 1];
    return push_descent(links, at.unit, dependant.next) &&
           (forest->parent_of(forest, dependant.unit) != at.unit ||
            push_descent(links, dependant.unit,
                         id_map_get(&links->first_dependants, dependant.unit)));
}

/* A descendant is no more steps below a unit than that has descendants. So once they have all been
 * counted, one for each step up, the walk can end. */
static bool is_below(struct forest *forest, weft_unit unit, weft_unit top) {
    struct links *links = forest->links;
    bool counting = false;
    for (size_t steps = 0; unit && unit != top; steps++, unit = forest->parent_of(forest, unit)) {
        if (steps == SHALLOW) {
            links->descents.count = 0;
            counting = weft__links_build_index(links) &&
                       push_descent(links, top, id_map_get(&links->first_dependants, top));
        }
        if (counting && !links->descents.count) return false;
        counting = counting && descend(forest);
    }
    return unit != WEFT_NO_UNIT;
}

bool weft__forest_may_adopt(struct forest *forest, weft_unit child, weft_unit parent) {
    struct links *links = forest->links;
    if (child == parent || (child <= links->highest_parent && is_below(forest, parent, child)))
        return false;
    links->highest_parent = max_size(links->highest_parent, parent);
    return true;
}

/* NULL if the unit has no weft_parent. */
static weft_unit *noticed_of(const struct links *links, weft_unit unit) {
    return links->hierarchy ? store_value(links->families->store, unit, links->hierarchy->noticed)
                            : NULL;
}

/* A parent in another region counts once the child has joined it. */
static weft_unit noticed_parent(struct forest *forest, weft_unit unit) {
    const struct store *store = forest->links->families->store;
    const weft_unit *parent = noticed_of(forest->links, unit);
    if (!parent ||
        (store->regions && store_region_of(store, *parent) != store_region_of(store, unit)))
        return WEFT_NO_UNIT;
    return *parent;
}

static bool may_adopt(struct links *links, weft_unit child, weft_unit parent) {
    const struct store *store = links->families->store;
    if (!store->regions || store_region_of(store, parent) == store_region_of(store, child))
        return weft__forest_may_adopt(&(struct forest){links, noticed_parent}, child, parent);
    links->highest_parent = max_size(links->highest_parent, parent);
    return true;
}

weft_status weft__hierarchy_refuse(weft_unit child, weft_unit parent) {
    return error_set(WEFT_INVALID,
                     UNIT " cannot have " UNIT " as its parent, which would make a cycle: choose "
                          "one that is neither itself nor its descendant",
                     child, parent);
}

weft_status weft__hierarchy_check(struct links *links, weft_unit child, weft_unit parent) {
    if (!weft__links_notice(links)) return WEFT_NO_MEMORY;
    return may_adopt(links, child, parent) ? WEFT_OK : weft__hierarchy_refuse(child, parent);
}

static bool attach(struct links *links, weft_unit child, weft_unit parent) {
    if (!may_adopt(links, child, parent)) return false;
    *noticed_of(links, child) = parent;
    links->indexed = links->indexed && weft__links_add_dependant(links, parent, child);
    return true;
}

static weft_unit *written_of(const struct links *links, weft_unit unit) {
    return store_value(links->families->store, unit, links->hierarchy->module);
}

/* For the cycle that `child` would close: makes a root of its lowest id. That depends only on what
 * is written, so a world that has just been restored, and has noticed nothing, does the same. */
static void break_cycle(struct links *links, weft_unit child) {
    weft_unit lowest = child;
    for (weft_unit unit = *written_of(links, child); unit != child; unit = *noticed_of(links, unit))
        lowest = min_size(lowest, unit);
    *written_of(links, lowest) = *noticed_of(links, lowest) = WEFT_NO_UNIT;
    weft__marks_write_unit(links->families->store, lowest, links->hierarchy->module);
    ++*links->skipped;
    if (lowest != child) attach(links, child, *written_of(links, child));
}

/* All are detached first, so that any forest can be written over any other. A unit may be listed
 * twice, or be gone. */
void weft__hierarchy_adopt(struct links *links) {
    const struct adoption *first = links->adoptions.items, *end = array_end(&links->adoptions);
    for (const struct adoption *one = first; one < end; one++) {
        weft_unit *noticed = noticed_of(links, one->unit);
        if (noticed) *noticed = WEFT_NO_UNIT;
    }
    for (const struct adoption *one = first; one < end; one++) {
        const weft_unit *written = written_of(links, one->unit);
        if (written && *written != *noticed_of(links, one->unit) &&
            !attach(links, one->unit, *written))
            break_cycle(links, one->unit);
    }
    links->adoptions.count = 0;
    links->hierarchy->version++;
}

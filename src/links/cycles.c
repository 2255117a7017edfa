/* Keeping cycles out of the hierarchy. */
#include "links/hierarchy.h"
#include "storage/marks.h"

#include <stdlib.h>
#include <weft/messages.h>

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
            push_descent(links, dependant.unit, map_get(&links->first_dependants, dependant.unit)));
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
                       push_descent(links, top, map_get(&links->first_dependants, top));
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

static weft_unit noticed_parent(struct forest *forest, weft_unit unit) {
    const weft_unit *parent = noticed_of(forest->links, unit);
    return parent ? *parent : WEFT_NO_UNIT;
}

weft_status weft__hierarchy_check(struct links *links, weft_unit child, weft_unit parent) {
    if (!weft__links_notice(links)) return WEFT_NO_MEMORY;
    if (weft__forest_may_adopt(&(struct forest){links, noticed_parent}, child, parent))
        return WEFT_OK;
    return error_set(WEFT_INVALID,
                     UNIT " cannot have " UNIT " as its parent, which would make a cycle: "
                          "choose one that is neither itself nor its descendant",
                     child, parent);
}

static bool attach(struct links *links, weft_unit child, weft_unit parent) {
    if (!weft__forest_may_adopt(&(struct forest){links, noticed_parent}, child, parent))
        return false;
    *noticed_of(links, child) = parent;
    links->indexed = links->indexed && weft__links_add_dependant(links, parent, child);
    return true;
}

static weft_unit *written_of(const struct links *links, weft_unit unit) {
    return store_value(links->families->store, unit, links->hierarchy->module);
}

/* A unit may be listed twice, or be gone. The later entries are dropped. */
static void detach_all(struct links *links) {
    size_t kept = 0;
    for (size_t i = 0; i < links->adoptions.count; i++) {
        const weft_unit unit = links->adoptions.items[i].unit;
        weft_unit *noticed = noticed_of(links, unit);
        if (!noticed || *noticed == WEFT_EVERYONE) continue;
        links->adoptions.items[kept++] = (struct adoption){unit, *noticed};
        *noticed = WEFT_EVERYONE; /* which has no parent itself */
    }
    links->adoptions.count = kept;
}

static int compare_adoptions(const void *a, const void *b) {
    return COMPARE(((const struct adoption *)a)->unit, ((const struct adoption *)b)->unit);
}

/* In order of id, so that the one that is refused does not depend on how they were found. */
static void attach_or_undo(struct links *links) {
    const struct adoption *first = links->adoptions.items, *end = array_end(&links->adoptions);
    for (const struct adoption *one = first; one < end; one++)
        *noticed_of(links, one->unit) = WEFT_NO_UNIT;
    qsort(links->adoptions.items, links->adoptions.count, sizeof *first, compare_adoptions);
    for (const struct adoption *one = first; one < end; one++) {
        weft_unit *written = written_of(links, one->unit);
        if (attach(links, one->unit, *written)) continue;
        *written = attach(links, one->unit, one->old_parent) ? one->old_parent : WEFT_NO_UNIT;
        weft__marks_write_unit(links->families->store, one->unit, links->hierarchy->module);
        ++*links->skipped;
    }
}

/* All are detached first, so that any forest can be written over any other. */
void weft__hierarchy_adopt(struct links *links) {
    detach_all(links);
    const struct adoption *one = links->adoptions.items, *end = array_end(&links->adoptions);
    while (one < end && attach(links, one->unit, *written_of(links, one->unit))) one++;
    if (one < end) attach_or_undo(links);
    links->adoptions.count = 0;
    links->hierarchy->version++;
}

/* Links: the modules whose values begin with units, their ends.
 *
 * Users write ends freely, so each link has a hidden column with its ends as they were last
 * noticed. Those are the ones that count. Whatever may have written an end says so here, and the
 * next sync point compares the two columns. After a sync point, no link has an end that is not
 * alive. */
#ifndef WEFT_LINKS_LINKS_H
#define WEFT_LINKS_LINKS_H

#include "chunk/thread_context.h"
#include "commands/sync.h"
#include "routing/locator.h"
#include "support/id_map.h"

struct link_type {
    const weft_module *module;
    const weft_module *noticed; /* the hidden column */
    weft_family *family;
    bool written;     /* any of its rows may have been */
    uint64_t version; /* rises when the hidden column changes */

    /* For weft_linked: each link is like a message to its ends. */
    struct mailbox by_end;
    uint64_t by_end_version; /* the sum of `version` and the family's, plus 1, when it was built */
};

/* In `fates`, in place of 1 + the index of a unit's head among the sync point's entries. */
#define DIES UINT32_MAX
/* Consecutive ids. */
struct unit_range {
    weft_unit first;
    size_t count;
};

/* A unit that has, or once had, a link to some end. They make a list for each end. */
struct dependant {
    weft_unit unit;
    size_t next; /* 1 + its index, or 0 */
};

typedef ARRAY(weft_unit) unit_array;

/* A unit whose weft_parent has been written. */
struct adoption {
    weft_unit unit, old_parent;
};

/* The dependants of one unit that a search has yet to visit. */
struct descent {
    weft_unit unit;
    size_t next;
};

struct dying_child {
    struct change change;
    size_t parent;   /* 1 + its index, if it is one of these too */
    size_t children; /* that are among these, and not yet in order */
};

struct links {
    struct families *families;
    struct thread_contexts *contexts;
    ARRAY(struct link_type *) types;

    bool dirty;                       /* something is yet to be noticed */
    ARRAY(struct unit_range) touched; /* whose ends may have been written */
    unit_array orphans;               /* noticed with an end that was not alive */

    /* From an end to 1 + the index of its first dependant. It is built when a unit first dies, and
     * again whenever most of it is out of date, so nothing is ever taken out of it. */
    bool indexed;
    struct id_map first_dependants;
    ARRAY(struct dependant) dependants;

    /* For cascade.c. */
    struct id_map fates;
    unit_array dying, losing;

    /* For hierarchy.h. */
    struct link_type *hierarchy; /* NULL until the world meets weft_parent */
    weft_unit highest_parent;    /* no unit above it has a child */
    ARRAY(struct adoption) adoptions;
    ARRAY(struct descent) descents;
    uint64_t *skipped;        /* the world's count of commands */
    struct map named, copies; /* for replay.c, by unit */
    unit_array tree;
    struct map dying_children; /* for deaths.c, with the next two */
    ARRAY(struct dying_child) waiting;
    ARRAY(struct change) deaths;
    /* For foreign_ends.h. */
    struct locator *locator;

    struct map watchers;  /* by the id of a unit here: 1 + each rank that has a link to it */
    bool watched;         /* the holders of all of this rank's foreign ends know of them */
    ARRAY(size_t) heard;  /* where in `dying` the ends are that other ranks have told of */
    size_t told, answers; /* of the dying; of the locator's that have been read */
};

/* Hears of a module type that the world has met. False: no memory. */
bool weft__links_learn(struct links *links, const weft_module *module);
/* NULL if the module is no link that the world knows. */
struct link_type *weft__links_find(const struct links *links, const weft_module *module);
void weft__links_trim(struct links *links);
void weft__links_free(struct links *links);

/* These say what may have been written. They cannot fail. */
void weft__links_touch(struct links *links, weft_unit first, size_t count);
void weft__links_touch_type(struct links *links, const weft_module *module);
void weft__links_touch_commands(struct links *links, const struct sync *sync);
/* After a restore. */
void weft__links_reset(struct links *links);

static inline bool links_are_dirty(const struct links *links) {
    return links->dirty || links->contexts->links_written;
}

/* Brings the hidden columns up to date. False: no memory. */
bool weft__links_notice(struct links *links);
/* The same, and makes sure of the index of dependants. */
bool weft__links_index(struct links *links);
/* The index alone, of the ends as they were last noticed. */
bool weft__links_build_index(struct links *links);
bool weft__links_add_dependant(struct links *links, weft_unit end, weft_unit unit);
/* Whether some other link has the unit as an end, by an index that is up to date. */
bool weft__links_have_dependant(const struct links *links, weft_unit end);
/* Calls `act` for each end of each link of the type, in NodeList order, once for each link. */
typedef bool end_action(struct links *links, struct link_type *type, weft_unit end, weft_unit unit);
bool weft__links_each_end(struct links *links, struct link_type *type, end_action *act);
/* Brings `by_end` up to date, when nothing is dirty. */
weft_status weft__links_sort_by_end(struct links *links, struct link_type *type);

bool weft__links_set_fate(struct links *links, weft_unit unit, size_t fate);
/* For a sync point that is planned and unlinked: appends to the journal what follows from the
 * deaths of ends, and gives how many commands that was in `*added`. */
weft_status weft__links_cascade(struct links *links, const struct sync *sync,
                                struct journal *journal, size_t *added);

/* A value need not be aligned. */
static inline weft_unit link_end(const void *value, size_t end) {
    weft_unit unit;
    memcpy(&unit, (const char *)value + end * sizeof unit, sizeof unit);
    return unit;
}

#endif

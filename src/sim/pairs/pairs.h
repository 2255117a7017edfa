/* Pairs: the members that are in range of each other.
 *
 * Each member has an anchor: where it was when the lists were built. Members whose anchors are
 * within range plus a skin are candidates, and each run filters the candidates by where the members
 * are now. That finds every pair until some member has moved half of the skin, and then the lists
 * are rebuilt.
 *
 * The members are kept in the order of a k-d tree, and each subtree of some hundreds is a tile. A
 * tile has the candidates of its own members with earlier ones. Those of other tiles are its
 * border, each shifted by the period where the pair crosses a seam.
 *
 * A member that has gone keeps its place, and its pairs are dropped. One that has come since the
 * build is late: each run searches for its candidates afresh, until that has cost as much as a
 * rebuild.
 *
 * The anchors decide the order of the sums. So they are saved, the lists follow from them alone,
 * and a run that only reads never changes them: it builds a trial list of its own if it needs one.
 * Until anything writes, the scheduled systems that read keep a provisional list, which the first
 * one that is known to write ignores.
 */
#ifndef WEFT_SIM_PAIRS_PAIRS_H
#define WEFT_SIM_PAIRS_PAIRS_H

#include "section/section.h"
#include "sim/ends/ends.h"
#include "sim/space/tree.h"

#include <weft/pairs.h>

enum {
    TILE_MEMBERS = 1 << (32 - SLOT_BITS), /* at most */
    MEMBERS_A_KEY = 1024,                 /* of `by_owner` */
    SETTLED_AGE = 6,   /* an order that has lasted so many runs is worth giving to the rows */
    FEW_MEMBERS = 4096 /* whose rows fit in a cache, and so are left in any order */
};

/* An image is a shift of -1, 0 or 1 periods on each axis: the digits of a number in base 3, x last.
 */
enum { IMAGES = 27, UNSHIFTED = 13 };

/* Its slots are its own members, and then its border. */
struct tile {
    size_t first, own; /* members */
    ARRAY(uint32_t) border;
    ARRAY(uint8_t) images; /* of the border */
    ARRAY(uint32_t) candidates;
    struct value_array values; /* of each candidate; the default unless it is in range */
    size_t first_border;       /* among those of all the tiles */
    bool crowded;              /* its border has more slots than a candidate can name */
};

/* Pairs' values that are not the default, and that no tile holds. */
struct history {
    ARRAY(weft_unit) ends[2]; /* the lower id, and the higher */
    struct value_array values;
    ARRAY(uint8_t) taken;    /* by a tile, since it was indexed */
    ARRAY(uint64_t) indexed; /* the key of each one's ends, then */
    struct map index;        /* by that key: 1 + the entry's index */
    ARRAY(uint8_t) filter;   /* by a quicker hash: whether any entry has it. 2^n of them, or none */
};

/* All that is saved of a list, beside its anchors and its history. */
struct list_terms {
    double low[AXES], period[AXES]; /* of the box that the anchors are in */
    double skin;                    /* the one in use */
    double wanted_skin;             /* the same, unless the period was too short for it */
    uint64_t runs, debt;            /* since the build; what late and gone members have cost */
    uint64_t candidates;
    double drift;         /* the furthest that a member may have moved since they were sorted */
    uint64_t age;         /* runs since then */
    uint64_t provisional; /* 1: only systems that read have used it */
    uint64_t scattered;   /* 1: the members' rows are to be put in its order */
};

struct pair_list {
    struct list_terms terms;
    double largest_radius[2]; /* of the anchors: the greatest, and the next */
    size_t anchored; /* the members of the build. The late ones follow them in these four arrays. */
    ARRAY(weft_unit) units;
    ARRAY(struct sphere) anchors;
    ARRAY(struct place) places;
    ARRAY(struct sphere) now; /* the image nearest to its anchor. A radius of -1: it has gone. */

    /* As of the family's `version`, plus 1. */
    uint64_t version;
    size_t gone;
    ARRAY(struct place) late; /* in NodeList order */

    bool built;               /* what follows is that of the anchors */
    struct tree trees[2];     /* of the anchored members, and of the late */
    ARRAY(struct tile) tiles; /* those beyond `tile_count` only keep their memory */
    size_t anchored_tiles, tile_count;
    struct bucket_sort by_owner; /* the anchored tiles' borders */
    ARRAY(uint32_t) owners;      /* the member that each is of, in that order */

    struct history history;
    size_t first_sum; /* in a run's arrays of sums */

    /* If it is one region's: see regions/lists.h. */
    size_t borrowed;         /* members, which follow the anchored in place of any late ones */
    ARRAY(uint32_t) holders; /* the region that holds each member */
    size_t peers;            /* how many other regions there are */
    struct history *pool;    /* while it is built: where its tiles' values are. NULL: `history` */
};

struct pairs {
    weft_world *world;
    struct store *store;
    const struct type *type;
    const weft_module *radius;
    double range, skin;
    weft_family *members;
    struct value_array initial; /* one default value */

    struct pair_list *kept, *trial;
    struct regional_pairs *regional; /* with regions. The two above then have only their terms. */
    struct map
        writers; /* the keys of the names of the systems that have changed something through them */
    ARRAY(struct tree_item) items; /* for sorting */
    ARRAY(uint8_t) found;          /* by NodeList index, for finding the late */
};

typedef ARRAY(struct pairs *) pair_sets; /* in order of name */

/* NULL if the world has none. */
pair_sets *weft__pair_sets_of(const weft_world *world);
struct pairs *weft__pairs_find(const weft_world *world, const weft_module *module);
void weft__pair_list_free(struct heap *heap, struct pair_list *list);

static inline const weft_module *pairs_module(const struct pairs *pairs) {
    return pairs->type->module;
}

/* Among `peers` other lists, each needs fewer tiles to keep the threads busy. */
static inline unsigned tile_depth(size_t members, size_t peers) {
    return tree_depth_for(
        members, min_size(max_size(members * (peers + 1) / 16, TILE_MEMBERS / 8), TILE_MEMBERS));
}

static inline size_t tile_member(const struct tile *tile, size_t slot) {
    return slot < tile->own ? tile->first + slot : tile->border.items[slot - tile->own];
}

static inline double image_shift(size_t image, size_t axis, const double period[AXES]) {
    const size_t digit = (axis == 0 ? image : axis == 1 ? image / 3 : image / 9) % 3;
    return ((double)digit - 1) * period[axis];
}

/* Keeps the greatest radius, and the next. */
static inline void note_largest(double largest[2], double radius) {
    if (radius > largest[1]) largest[1] = radius;
    if (radius > largest[0]) SWAP(double, largest[0], largest[1]);
}

static inline void list_shifts(const double period[AXES], double shifts[IMAGES][AXES]) {
    for (size_t image = 0; image < IMAGES; image++)
        for (size_t axis = 0; axis < AXES; axis++)
            shifts[image][axis] = image_shift(image, axis, period);
}

/* What a run does to the kept list. */
enum list_role { VISITOR, PROVISIONAL_KEEPER, WRITER };

/* For a member whose position or radius is impossible. Sets and gives WEFT_INVALID. */
weft_status weft__pairs_refuse_member(const struct pairs *pairs, weft_unit unit);
static inline bool is_radius(const struct space *space, double radius) {
    return isgreaterequal(radius, 0) &&
           radius <= (space->real_size == sizeof(float) ? 0x1p60 : 0x1p500);
}

/* What a list's terms follow from. */
struct membership_summary {
    size_t count;
    double reach;      /* of a typical pair */
    double largest[2]; /* radii */
};

/* For a list that is about to be anchored. The skin follows from how the `old` one fared. */
weft_status weft__list_terms_choose(const struct pairs *pairs, struct list_terms old, bool outrun,
                                    struct membership_summary members, struct list_terms *terms);
/* Sets the counts of the four arrays of members. */
bool weft__pair_list_resize(struct heap *heap, struct pair_list *list, size_t members);
/* Takes the family as it is now for the anchors of a list that is not built. The skin follows from
 * how the `old` list fared. If it fails, the anchors are as they were. */
weft_status weft__pair_list_anchor(struct pairs *pairs, struct pair_list *list,
                                   struct list_terms old, bool outrun);
/* The same for a list that was outrun, with no sort: `to` keeps `from`'s order, and they may be
 * one. It does nothing, and `*done` is false, if that order is no longer good enough. */
bool weft__pair_list_refit(struct pairs *pairs, const struct pair_list *from, struct pair_list *to,
                           bool *done);
/* What one run adds to its debt. */
uint64_t weft__pair_list_upkeep(const struct pair_list *list);
/* Finds where its members are, which have gone, and which are late. */
bool weft__pair_list_follow(struct pairs *pairs, struct pair_list *list);

enum list_verdict { LIST_HOLDS, LIST_OUTRUN, LIST_OUTDATED };

/* Takes in the late members and everyone's positions, and says whether the candidates are enough.
 */
bool weft__pair_list_measure(struct pairs *pairs, struct pair_list *list,
                             enum list_verdict *verdict);
/* Its last step alone, for lists with the same terms: whether some member has moved too far. */
bool weft__pair_lists_outrun(const struct pairs *pairs, struct pair_list *const *lists,
                             size_t count);
/* Puts the members' rows in the list's order. */
weft_status weft__pair_list_reorder_rows(struct pairs *pairs, struct pair_list *list);

/* The anchored members' tiles, and then the late ones'. They take their values from the history. */
weft_status weft__pair_list_build(const struct pairs *pairs, struct pair_list *list);
weft_status weft__pair_list_build_late(const struct pairs *pairs, struct pair_list *list);

/* The lists that a system runs on: one, or with regions one for each of this rank's. */
struct list_run {
    const struct system *system;
    const struct job_context *job_context;
    const struct pairs *pairs;
    struct pair_list *const *lists;
    size_t count;
};

/* On lists that are ready. `*writes` is whether it is known to change anything, and then also
 * whether it did. False: no memory, and nothing has run. */
bool weft__pairs_run_tiles(const struct list_run *lists, bool *writes);
/* A system's first change shows only as it runs, and until then it had to leave the values of pairs
 * out of range alone. This resets them. */
void weft__pairs_forget_parted(const struct list_run *lists);

/* All of a list's history, with that in its tiles. Its columns are the lower ids, the higher ids
 * and the values. */
struct history_view {
    const struct pairs *pairs;
    const struct pair_list *list;
    size_t count;
};

struct history_view weft__history_view(const struct pairs *pairs, const struct pair_list *list);
struct sequence weft__history_column(const struct history_view *view, size_t column);
bool weft__history_reserve(const struct pairs *pairs, struct history *history, size_t count);
void weft__history_free(struct heap *heap, struct history *history);
/* Makes `to`'s history all of `from`'s, with that in its tiles, and `to` unbuilt. They may be one.
 */
bool weft__history_collect(const struct pairs *pairs, const struct pair_list *from,
                           struct pair_list *to);
/* For the sections. */
void weft__history_write(const struct history_view *view, struct writer *writer);
void weft__history_read(struct reader *reader, const char *name, const struct pairs *pairs,
                        struct history *history);
void weft__anchors_write(const struct pair_list *list, size_t first, size_t count,
                         struct writer *writer);
/* Appends them to the list's units and anchors, and gives how many there were. */
size_t weft__anchors_read(struct heap *heap, struct reader *reader, struct pair_list *list);
/* The same for the first, of which none may stand twice. */
void weft__anchored_read(struct heap *heap, struct reader *reader, struct pair_list *list);
/* False: no memory. */
bool weft__history_append(const struct pairs *pairs, struct history *history, weft_unit lower,
                          weft_unit higher, const void *value);
/* All of a list's. */
bool weft__history_append_list(const struct pairs *pairs, struct history *history,
                               const struct pair_list *list);
/* The three steps of giving it to some tiles. The last drops what they took. */
bool weft__history_index(const struct pairs *pairs, struct history *history);
bool weft__history_give(const struct pairs *pairs, struct pair_list *list, struct tile *tile);
void weft__history_drop_taken(const struct pairs *pairs, struct history *history);
/* After a run: it is now just what the late tiles hold. There must be room. */
void weft__history_take_late(const struct pairs *pairs, struct pair_list *list);

#endif

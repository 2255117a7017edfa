/* The lists depend only on where the atoms were at the last rebuild, which each atom remembers as
 * its Anchor. A checkpoint therefore need not hold them: a loaded world makes the same ones. */
#include "lj/lists.h"

#include "common/model.h"

#include <math.h>
#include <stdlib.h>

#define SKIN 0.3 /* how far the lists reach beyond the cutoff */

WEFT_MODULE(Anchor, .fields = WEFT_FIELDS(WEFT_FIELD(Anchor, at)));
WEFT_TAG(Lists);
WEFT_STATIC_TAG(Cells);

typedef size_t Longest;
static void keep_longest(void *total, const void *part) {
    if (*(const Longest *)part > *(Longest *)total) *(Longest *)total = *(const Longest *)part;
}
WEFT_STATIC_MODULE(Longest, .combine = keep_longest);

/* A search reaches at most half way across the box, so a tight box has a thinner skin... */
static double reach(const Box *box) {
    return fmin(box->cutoff + SKIN, fmin(box->edge[0], fmin(box->edge[1], box->edge[2])) / 2);
}

/* ...which the atoms cross sooner. */
static uint64_t frames_a_rebuild(const Box *box) {
    return (uint64_t)fmax(1, round((double)box->rebuild * (reach(box) - box->cutoff) / SKIN));
}

static void drop_anchors(weft_chunk *chunk) {
    memcpy(weft_write(chunk, Anchor), weft_read(chunk, Atom), chunk->count * sizeof(Atom));
}

static void copy_positions(weft_chunk *chunk) {
    const lists *all = chunk->context;
    const Box box = *weft_read_resource(chunk, Box);
    const Atom *atoms = weft_read(chunk, Atom);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 3; k++)
            all->at[chunk->first + i][k] =
                atoms[i].at[k] - box.edge[k] * rint(atoms[i].at[k] * (1 / box.edge[k]));
}

/* Skips a list that does not fit, and reports the longest. */
static void list_neighbours(weft_chunk *chunk) {
    const lists *all = chunk->context;
    const double radius = reach(weft_read_resource(chunk, Box));
    const Anchor *anchors = weft_read(chunk, Anchor);
    Longest *longest = weft_partial(chunk, Longest);
    for (size_t i = 0; i < chunk->count; i++) {
        const size_t atom = chunk->first + i;
        weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Cells), &anchors[i], radius, chunk->units[i]);
        keep_longest(longest, &near.count);
        if (near.count >= all->stride) continue;
        uint32_t *list = all->neighbours + atom * all->stride;
        if (near.count) memcpy(list, near.index, near.count * sizeof *list);
        list[near.count] = (uint32_t)atom;
        all->counts[atom] = (uint32_t)near.count;
    }
}

static bool make_room(lists *all, size_t atoms, size_t stride) {
    if (atoms == all->atoms && stride <= all->stride) return true;
    free(all->at);
    free(all->counts);
    free(all->neighbours);
    all->at = calloc(atoms, sizeof *all->at);
    all->counts = calloc(atoms, sizeof *all->counts);
    all->neighbours = calloc(atoms * stride, sizeof *all->neighbours);
    all->atoms = all->at && all->counts && all->neighbours ? atoms : 0;
    all->stride = stride;
    return all->atoms == atoms;
}

static bool make_lists(weft_world *world, lists *all) {
    const Box *box = weft_resource(world, Box);
    const size_t atoms = weft_family_count(all->family);
    const double density = (double)atoms / (box->edge[0] * box->edge[1] * box->edge[2]);
    Longest longest = (Longest)(density * 4 / 3 * M_PI * pow(reach(box), 3)); /* a first guess */
    do {
        if (!make_room(all, atoms, longest + longest / 4 + 1)) {
            weft_world_fail(world, "out of memory for the neighbour lists");
            return false;
        }
        if (!require(world, weft_run_group(world, "list", 0)) ||
            !require(world, take_total(world, WEFT_TYPE(Longest), &longest)))
            return false;
    } while (longest >= all->stride);
    all->version = weft_family_version(all->family);
    return true;
}

static void update(weft_world *world, void *context) {
    lists *all = context;
    if (!all->made || all->version != weft_family_version(all->family))
        all->made = make_lists(world, all);
    if (all->made) require(world, weft_run_group(world, "copy", 0));
}

/* Sorting keeps an atom's neighbours near it in memory. */
static weft_status rebuild(weft_world *world, lists *all) {
    all->made = false;
    weft_status status = weft_run_group(world, "anchor", 0);
    if (status == WEFT_OK) status = weft_grid_sort(world, WEFT_TYPE(Cells));
    return status == WEFT_OK ? weft_run_group(world, "cells", 0) : status;
}

static void maintain(weft_world *world, void *context) {
    const uint64_t steps = weft_world_stats(world).frames + 1;
    const bool due = steps % frames_a_rebuild(weft_resource(world, Box)) == 0;
    if (!due || require(world, rebuild(world, context))) update(world, context);
}

static void free_lists(void *context) {
    lists *all = context;
    free(all->at);
    free(all->counts);
    free(all->neighbours);
    free(all);
}

lists *lists_add(weft_world *world) {
    const Box *box = weft_resource(world, Box);
    lists *all = calloc(1, sizeof *all);
    if (!all) return NULL;
    /* clang-format off */
    const weft_grid_desc cells = {
        .grid = WEFT_TYPE(Cells), .position = WEFT_TYPE(Anchor), .group = "cells",
        .kind = WEFT_KIND_F64, .dimensions = 3, .radius = reach(box),
        .period = {box->edge[0], box->edge[1], box->edge[2]}};
    const weft_system_desc owner = {
        .name = "maintain lists", .exclusive = maintain, .context = all, .release = free_lists};
    const weft_system_desc systems[] = {
        {.name = "update lists", .exclusive = update, .group = "update", .context = all},
        {.name = "drop anchors", .run = drop_anchors, .group = "anchor",
         .node = WEFT_NODE(WEFT_READS(Atom), WEFT_WRITES(Anchor))},
        {.name = "list neighbours", .run = list_neighbours, .group = "list", .context = all,
         .node = WEFT_NODE(WEFT_READS(Anchor), WEFT_NEAR(Cells), WEFT_READS_RESOURCE(Box),
                           WEFT_FILLS_RESOURCE(Lists), WEFT_REDUCES(Longest))},
        {.name = "copy positions", .run = copy_positions, .group = "copy", .context = all,
         .node = WEFT_NODE(WEFT_READS(Atom), WEFT_READS_RESOURCE(Box), WEFT_FILLS_RESOURCE(Lists))},
    };
    /* clang-format on */
    all->family = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Anchor)));
    if (!all->family || weft_system_add(world, &owner) != WEFT_OK) {
        free(all);
        return NULL;
    }
    bool ready = weft_grid_add(world, &cells) == WEFT_OK &&
                 add_systems(world, systems, COUNT_OF(systems)) && rebuild(world, all) == WEFT_OK;
    return ready ? all : NULL;
}

weft_status lists_update(weft_world *world) {
    return weft_run_group(world, "update", 0);
}

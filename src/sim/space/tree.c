#include "sim/space/tree.h"

#include <math.h>

enum {
    SAMPLES = 16,      /* of a node's points, to choose its axis by */
    ITEMS_A_JOB = 2048 /* at most */
};

struct sorting {
    struct tree tree; /* only its counts */
    struct tree_item *items;
    unsigned depth; /* of the nodes that this round takes */
};

struct boxing {
    struct tree *tree;
    const struct sphere *spheres;
    unsigned depth; /* of the subtrees that the jobs take */
};

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

/* By a sample, which a few far points seldom reach. */
static size_t longest_axis(const struct tree_item *items, size_t count) {
    double low[AXES], high[AXES];
    for (size_t axis = 0; axis < AXES; axis++) low[axis] = high[axis] = items[count - 1].at[axis];
    for (uint64_t i = 0; i < SAMPLES; i++) {
        const struct tree_item *item = &items[(i * GOLDEN_RATIO >> 32) * count >> 32];
        for (size_t axis = 0; axis < AXES; axis++) {
            low[axis] = lesser(item->at[axis], low[axis]);
            high[axis] = greater(item->at[axis], high[axis]);
        }
    }
    size_t longest = 0;
    for (size_t axis = 1; axis < AXES; axis++)
        if (high[axis] - low[axis] > high[longest] - low[longest]) longest = axis;
    return longest;
}

/* Brings the items below the pivot to the front, with no branch to mispredict, and counts them. */
static size_t partition(struct tree_item *items, size_t count, size_t axis, double pivot) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const struct tree_item item = items[i];
        const bool is_below = items[i].at[axis] < pivot;
        items[i] = items[below];
        items[below] = item;
        below += is_below;
    }
    return below;
}

static double median_of_three(const struct tree_item *items, size_t count, size_t axis,
                              uint64_t dice) {
    const uint64_t half = UINT32_MAX;
    const double a = items[(dice & half) * count >> 32].at[axis],
                 b = items[(dice >> 32) * count >> 32].at[axis];
    const double c = items[count / 2].at[axis];
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

/* Hoare's selection. It stops once only a few items around the middle are left out of order, since
 * those lie near the cut whichever side they are on. */
static void split(struct tree_item *items, size_t count, size_t middle) {
    const size_t axis = longest_axis(items, count), few = max_size(count / 32, 1);
    size_t begin = 0, end = count;
    for (uint64_t round = 0; end - begin > few && begin < middle; round++) {
        const double pivot =
            median_of_three(items + begin, end - begin, axis, mix64(count + round));
        size_t cut = begin + partition(items + begin, end - begin, axis, pivot);
        if (cut == begin) { /* the pivot is the least, so its equals are set apart */
            cut += partition(items + begin, end - begin, axis, nextafter(pivot, INFINITY));
            if (cut >= middle) return;
        }
        if (cut <= middle)
            begin = cut;
        else
            end = cut;
    }
}

static void split_node(const struct sorting *sorting, size_t node) {
    const struct sphere_range range = tree_range(&sorting->tree, node);
    split(sorting->items + range.begin, range.end - range.begin,
          tree_range(&sorting->tree, 2 * node).end - range.begin);
}

static void sort_subtree(const struct sorting *sorting, size_t node) {
    if (tree_is_leaf(&sorting->tree, node)) return;
    split_node(sorting, node);
    sort_subtree(sorting, 2 * node);
    sort_subtree(sorting, 2 * node + 1);
}

static void split_nodes(void *context, size_t begin, size_t end) {
    const struct sorting *sorting = context;
    for (size_t i = begin; i < end; i++) split_node(sorting, ((size_t)1 << sorting->depth) + i);
}

static void sort_subtrees(void *context, size_t begin, size_t end) {
    const struct sorting *sorting = context;
    for (size_t i = begin; i < end; i++) sort_subtree(sorting, ((size_t)1 << sorting->depth) + i);
}

void weft__tree_sort(const struct workers *workers, struct tree_item *items, size_t count) {
    struct sorting sorting = {
        {.count = count, .depth = tree_depth_for(count, LEAF_SPHERES)}, items, 0};
    for (; sorting.depth < tree_depth_for(count, ITEMS_A_JOB); sorting.depth++)
        weft__workers_split(workers, "split points", (size_t)1 << sorting.depth, 1, split_nodes,
                            &sorting);
    weft__workers_split(workers, "sort points", (size_t)1 << sorting.depth, 1, sort_subtrees,
                        &sorting);
}

static struct box join(struct box a, const struct box *b) {
    for (size_t axis = 0; axis < AXES; axis++) {
        a.low[axis] = lesser(a.low[axis], b->low[axis]);
        a.high[axis] = greater(a.high[axis], b->high[axis]);
    }
    a.radius = greater(a.radius, b->radius);
    return a;
}

static void box_subtree(const struct boxing *boxing, size_t node) {
    struct box *boxes = boxing->tree->boxes.items;
    if (!tree_is_leaf(boxing->tree, node)) {
        box_subtree(boxing, 2 * node);
        box_subtree(boxing, 2 * node + 1);
        boxes[node] = join(boxes[2 * node], &boxes[2 * node + 1]);
        return;
    }
    const struct sphere_range range = tree_range(boxing->tree, node);
    struct box box = box_of_sphere(&boxing->spheres[range.begin]);
    for (size_t i = range.begin + 1; i < range.end; i++) {
        const struct box one = box_of_sphere(&boxing->spheres[i]);
        box = join(box, &one);
    }
    boxes[node] = box;
}

static void box_subtrees(void *context, size_t begin, size_t end) {
    const struct boxing *boxing = context;
    for (size_t i = begin; i < end; i++) box_subtree(boxing, ((size_t)1 << boxing->depth) + i);
}

bool weft__tree_build(struct heap *heap, const struct workers *workers, struct tree *tree,
                      const struct sphere *spheres, size_t first, size_t count) {
    const unsigned depth = tree_depth_for(count, LEAF_SPHERES);
    tree->count = 0;
    if (count == 0) return true;
    if (!array_renew(heap, &tree->boxes, (size_t)2 << depth)) return false;
    tree->first = first;
    tree->count = count;
    tree->depth = depth;
    struct boxing boxing = {tree, spheres, tree_depth_for(count, ITEMS_A_JOB)};
    weft__workers_split(workers, "box points", (size_t)1 << boxing.depth, 1, box_subtrees, &boxing);
    struct box *boxes = tree->boxes.items;
    for (size_t node = ((size_t)1 << boxing.depth) - 1; node; node--)
        boxes[node] = join(boxes[2 * node], &boxes[2 * node + 1]);
    return true;
}

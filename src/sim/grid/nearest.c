/* The nearest members of a grid. Cells are no help beyond the grid's radius, so this has a tree. */
#include "sim/grid/grid.h"

struct candidate {
    double distance2;
    uint32_t index, member; /* in the NodeList, and in the grid's arrays */
};

struct nearest {
    const struct search *search;
    struct candidate *best; /* a heap, with the furthest on top */
    size_t count, wanted;
};

static bool build_tree(const struct grid *grid, struct grid_contents *contents) {
    const struct workers alone = {.threads = 1}; /* the others are running chunks */
    struct heap *heap = grid->store->heap;
    if (!array_renew(heap, &contents->items, contents->count) ||
        !array_renew(heap, &contents->spheres, contents->count))
        return false;
    for (size_t i = 0; i < contents->count; i++) {
        struct tree_item item = {.key = i};
        for (size_t axis = 0; axis < grid->shape.dimensions; axis++)
            item.at[axis] =
                read_number_at(contents->coordinates[axis].items, i, grid->shape.coordinate_size);
        contents->items.items[i] = item;
    }
    weft__tree_sort(&alone, contents->items.items, contents->count);
    for (size_t i = 0; i < contents->count; i++) {
        const double *at = contents->items.items[i].at;
        contents->spheres.items[i] = (struct sphere){{at[0], at[1], at[2]}, 0};
    }
    return weft__tree_build(heap, &alone, &contents->tree, contents->spheres.items, 0,
                            contents->count);
}

/* The first caller since the grid was built makes the tree, while any others wait. */
static bool get_tree(const struct search *search) {
    struct grid_contents *contents = &search->grid->contents;
    if (!atomic_load_32(&contents->has_tree)) {
        os_mutex_lock(&search->context->contexts->lock);
        if (!atomic_load_32(&contents->has_tree) && build_tree(search->grid, contents)) {
            tsan_release(&contents->tree);
            atomic_fence_release(); /* partner: below */
            atomic_store_32(&contents->has_tree, 1);
        }
        const bool built = atomic_load_32(&contents->has_tree);
        os_mutex_unlock(&search->context->contexts->lock);
        if (!built) return false;
    }
    atomic_fence_acquire(); /* partner: above */
    tsan_acquire(&contents->tree);
    return true;
}

static bool is_further(struct candidate a, struct candidate b) {
    return a.distance2 != b.distance2 ? a.distance2 > b.distance2 : a.index > b.index;
}

/* Puts the candidate on top of a heap of `count`, in place of what was there, and lets it sink. */
static void sink(struct candidate *heap, size_t count, struct candidate candidate) {
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && is_further(heap[child + 1], heap[child])) child++;
        if (!is_further(heap[child], candidate)) break;
        heap[at] = heap[child];
    }
    heap[at] = candidate;
}

static void offer(struct nearest *nearest, struct candidate candidate) {
    if (nearest->count == nearest->wanted) {
        if (is_further(nearest->best[0], candidate)) sink(nearest->best, nearest->count, candidate);
        return;
    }
    size_t at = nearest->count++;
    for (; at && is_further(candidate, nearest->best[(at - 1) / 2]); at = (at - 1) / 2)
        nearest->best[at] = nearest->best[(at - 1) / 2];
    nearest->best[at] = candidate;
}

static double round_to_kind(double x, bool narrow) {
    return narrow ? (float)x : x;
}

/* The least that any member in the box can have, rounded as the results are, so that they come out
 * in order. */
static double distance2_to(const struct search *search, const struct box *box) {
    const bool narrow = search->grid->shape.coordinate_size == sizeof(float);
    double square = 0;
    for (size_t axis = 0; axis < search->grid->shape.dimensions; axis++) {
        const double period = round_to_kind(search->grid->shape.period[axis], narrow);
        const double low = round_to_kind(box->low[axis] - search->point[axis], narrow);
        const double high = round_to_kind(box->high[axis] - search->point[axis], narrow);
        double gap = low > 0 ? low : high < 0 ? -high : 0;
        if (period > 0) gap = fmin(gap, fmax(round_to_kind(period - fmax(high, -low), narrow), 0));
        square = round_to_kind(square + round_to_kind(gap * gap, narrow), narrow);
    }
    return square;
}

static void search_leaf(struct nearest *nearest, struct sphere_range range) {
    const struct grid_contents *contents = &nearest->search->grid->contents;
    for (size_t i = range.begin; i < range.end; i++) {
        const uint32_t member = (uint32_t)contents->items.items[i].key;
        const struct box one = box_of_sphere(&contents->spheres.items[i]);
        if (contents->units.items[member] != nearest->search->except)
            offer(nearest, (struct candidate){distance2_to(nearest->search, &one),
                                              contents->sort.order.items[member], member});
    }
}

static void search_node(struct nearest *nearest, size_t node, double distance2) {
    const struct tree *tree = &nearest->search->grid->contents.tree;
    if (nearest->count == nearest->wanted && distance2 > nearest->best[0].distance2) return;
    if (tree_is_leaf(tree, node)) {
        search_leaf(nearest, tree_range(tree, node));
        return;
    }
    const double distances2[2] = {distance2_to(nearest->search, &tree->boxes.items[2 * node]),
                                  distance2_to(nearest->search, &tree->boxes.items[2 * node + 1])};
    const size_t nearer = distances2[1] < distances2[0];
    search_node(nearest, 2 * node + nearer, distances2[nearer]);
    search_node(nearest, 2 * node + 1 - nearer, distances2[1 - nearer]);
}

weft_neighbours weft_nearest(weft_chunk *chunk, const weft_module *grid, const void *point,
                             size_t count, weft_unit except) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context && context->contexts->store->regions) {
        weft__error_format(WEFT_INVALID,
                           "it calls weft_nearest, which may look further than the grid's radius, "
                           "and with regions could reach another rank: use weft_near");
        weft__chunk_fail(context);
    }
    if (!context || context->contexts->store->regions) return (weft_neighbours){0};
    struct search search = {.except = except, .crosses_seam = true};
    if (!weft__search_begin(&search, chunk, __func__, grid, point) || count == 0)
        return (weft_neighbours){0};
    struct nearest nearest = {&search, .wanted = min_size(count, search.grid->contents.count)};
    nearest.best =
        weft__search_make_room(&search, nearest.wanted, nearest.wanted * sizeof *nearest.best);
    if (!nearest.best) return (weft_neighbours){0};
    if (!get_tree(&search)) {
        weft__chunk_fail(search.context);
        return (weft_neighbours){0};
    }
    search_node(&nearest, 1, 0);
    for (size_t left = nearest.count; left--;) {
        search.found.index[left] = nearest.best[0].member;
        sink(nearest.best, left, nearest.best[left]);
    }
    search.radius = INFINITY;
    return weft__search_finish(&search, nearest.count);
}

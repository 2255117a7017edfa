/* A reduction's total over the regions: one binary tree, whose leaves are the regions' totals.
 *
 * A run of regions is a few whole subtrees. For regions 3 to 8:
 *
 *     3 | 4 5 6 7 | 8
 *
 * Each rank combines its own into those. To join two ranks' runs is to put the later's subtrees
 * after the earlier's, and to combine any two that are siblings. The tree is the same wherever the
 * runs begin, and what a rank sends grows only with its height. */
#include "schedule/reduce.h"
#include "types/combine.h"

enum { MOST_SUBTREES = 2 * 16 + 1 };

struct subtree {
    uint32_t first;
    uint8_t height;
    bool has_rows; /* if not, it has no value */
};

/* The subtrees' values follow it. */
struct run_of_regions {
    size_t count;
    struct subtree subtrees[MOST_SUBTREES];
};

static size_t values_offset(const weft_module *module) {
    return align_up(sizeof(struct run_of_regions), module_align(module));
}

static size_t run_bytes(const struct regions *regions, const weft_module *module) {
    return align_up(values_offset(module) +
                        (2 * (size_t)log2_ceil(regions->count) + 1) * module->size,
                    max_size(module->align, CACHE_LINE));
}

static char *value_of(const weft_module *module, const struct run_of_regions *run, size_t index) {
    return (char *)owned(run) + values_offset(module) + index * module->size;
}

static void combine_last_two(const weft_module *module, struct run_of_regions *run) {
    const size_t right = --run->count, left = right - 1;
    if (run->subtrees[right].has_rows && run->subtrees[left].has_rows)
        weft__value_combine(module, value_of(module, run, left), value_of(module, run, right));
    else if (run->subtrees[right].has_rows)
        memcpy(value_of(module, run, left), value_of(module, run, right), module->size);
    run->subtrees[left].has_rows |= run->subtrees[right].has_rows;
    run->subtrees[left].height++;
}

static void append(const weft_module *module, struct run_of_regions *run, struct subtree subtree,
                   const char *value) {
    if (subtree.has_rows) memcpy(value_of(module, run, run->count), value, module->size);
    run->subtrees[run->count++] = subtree;
    while (run->count > 1) {
        const struct subtree *left = &run->subtrees[run->count - 2];
        if (left->height != left[1].height || left->first >> left->height & 1) return;
        combine_last_two(module, run);
    }
}

static void join_runs(void *module, void *earlier, const void *later) {
    const struct run_of_regions *more = later;
    for (size_t i = 0; i < more->count; i++)
        append(module, earlier, more->subtrees[i], value_of(module, more, i));
}

bool weft__reduce_reserve_regions(const struct store *store, struct callback *callback) {
    for (const struct use *use = callback->uses.items;
         use < callback->uses.items + callback->uses.count; use++) {
        const weft_module run = {.size = run_bytes(store->regions, use->module),
                                 .align = use->module->align};
        if ((use->accesses & REDUCES) &&
            !weft__value_array_reserve(store->heap, &callback->totals, &run, 0, 2))
            return false;
    }
    return true;
}

bool weft__reduce_over_regions(const struct store *store, const struct callback *callback,
                               size_t use) {
    const weft_module *module = callback->uses.items[use].module;
    const size_t bytes = run_bytes(store->regions, module);
    char *shares = callback->shares[use].bytes;
    struct run_of_regions *run = memset(callback->totals.bytes, 0, bytes);
    for (uint32_t i = 0; i + 1 < callback->regions.count; i++) {
        const size_t first = callback->regions.items[i].first,
                     chunks = callback->regions.items[i + 1].first - first;
        weft__reduce_shares(store->workers, module, shares + first * module->size, chunks);
        append(module, run, (struct subtree){store->regions->first + i, 0, chunks > 0},
               shares + first * module->size);
    }
    weft__ranks_fold(store->ranks, run, callback->totals.bytes + bytes, bytes, join_runs,
                     owned(module));
    while (run->count > 1) combine_last_two(module, run);

    if (run->subtrees[0].has_rows)
        memcpy(shares, value_of(module, run, 0), module->size);
    else
        weft__values_set_identity(module, shares, 1);
    return run->subtrees[0].has_rows;
}

#include "support/merge_sort.h"

#include <string.h>

enum { PIECE = 1024 }; /* the items that one job writes */

/* One round merges pairs of sorted runs of `width` items. */
struct merging {
    precedes_function *precedes;
    const void *context;
    size_t count, width;
    uint32_t *from, *to;
    uint32_t *taken; /* for each piece: how many items of its left run go before it */
};

struct run {
    const uint32_t *next, *end;
};

static void merge(const struct merging *merging, struct run left, struct run right, uint32_t *to) {
    while (left.next < left.end && right.next < right.end)
        *to++ = merging->precedes(merging->context, *right.next, *left.next) ? *right.next++
                                                                             : *left.next++;
    while (left.next < left.end) *to++ = *left.next++;
    while (right.next < right.end) *to++ = *right.next++;
}

static struct run run_at(const uint32_t *items, size_t begin, size_t width, size_t end) {
    return (struct run){items + min_size(begin, end), items + min_size(begin + width, end)};
}

static void sort_piece(void *context, size_t begin, size_t end) {
    const struct merging *merging = context;
    uint32_t *from = merging->from, *to = merging->to;
    for (size_t i = begin; i < end; i++) from[i] = (uint32_t)i;
    for (size_t width = 1; begin + width < end; width *= 2) {
        for (size_t i = begin; i < end; i += 2 * width)
            merge(merging, run_at(from, i, width, end), run_at(from, i + width, width, end),
                  to + i);
        memcpy(from + begin, to + begin, (end - begin) * sizeof *from);
    }
}

/* Each search stays within a piece of the one before, so the pieces never overlap. */
static void split_pair(const struct merging *merging, size_t pair) {
    const struct run left = run_at(merging->from, pair, merging->width, merging->count);
    const struct run right =
        run_at(merging->from, pair + merging->width, merging->width, merging->count);
    const size_t lefts = (size_t)(left.end - left.next), rights = (size_t)(right.end - right.next);
    size_t low = 0;
    for (size_t before = 0; before < lefts + rights; before += PIECE) {
        size_t high = min_size(min_size(low + PIECE, lefts), before);
        low = max_size(low, before - min_size(before, rights));
        while (low < high) {
            const size_t middle = (low + high) / 2;
            if (merging->precedes(merging->context, right.next[before - middle - 1],
                                  left.next[middle]))
                high = middle;
            else
                low = middle + 1;
        }
        merging->taken[(pair + before) / PIECE] = (uint32_t)low;
    }
}

static void merge_piece(void *context, size_t begin, size_t end) {
    const struct merging *merging = context;
    const size_t pair = begin & ~(2 * merging->width - 1);
    const struct run left = run_at(merging->from, pair, merging->width, merging->count);
    const struct run right =
        run_at(merging->from, pair + merging->width, merging->width, merging->count);
    const bool last = merging->from + end == right.end;
    const size_t first_left = merging->taken[begin / PIECE];
    const size_t end_left = last ? (size_t)(left.end - left.next) : merging->taken[end / PIECE];
    merge(merging, (struct run){left.next + first_left, left.next + end_left},
          (struct run){right.next + (begin - pair - first_left),
                       right.next + (end - pair - end_left)},
          merging->to + begin);
}

const uint32_t *weft__merge_sort(const struct workers *workers, uint32_t *buffer, size_t count,
                                 precedes_function *precedes, const void *context) {
    struct merging merging = {precedes, context, count, PIECE, .from = NULL};
    merging.from = buffer;
    merging.to = buffer + count;
    merging.taken = buffer + 2 * count;
    weft__workers_begin_stages(workers);
    weft__workers_split(workers, "sort", count, PIECE, sort_piece, &merging);
    for (; merging.width < count; merging.width *= 2) {
        for (size_t pair = 0; pair < count; pair += 2 * merging.width) split_pair(&merging, pair);
        weft__workers_split(workers, "merge", count, PIECE, merge_piece, &merging);
        uint32_t *merged = merging.to;
        merging.to = merging.from;
        merging.from = merged;
    }
    weft__workers_end_stages(workers);
    return merging.from;
}

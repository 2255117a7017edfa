/* Parts of the input deal their items into bins by the key's high bits; then each bin, which fits
 * in a cache, is sorted by counting. */
#include "support/bucket_sort.h"

#include <string.h>

enum { BIN_BITS = 7, MAX_BINS = 1 << BIN_BITS, MAX_PARTS = 128, PART_ITEMS = 4096 };

bool weft__bucket_sort_reserve(struct heap *heap, struct bucket_sort *sort, size_t items,
                               size_t key_count) {
    const unsigned key_bits = log2_ceil(key_count);
    const size_t bin_bits = min_size(min_size(BIN_BITS, key_bits), log2_ceil(items / 256));
    sort->bin_shift = key_bits - (unsigned)bin_bits;
    sort->bins = divide_up(key_count, (size_t)1 << sort->bin_shift);
    sort->parts = min_size(items / PART_ITEMS + 1, MAX_PARTS);
    return array_renew(heap, &sort->keys, items) && array_renew(heap, &sort->order, items) &&
           array_renew(heap, &sort->starts, key_count + 1) &&
           array_renew(heap, &sort->binned, items) &&
           array_renew(heap, &sort->cursors, (sort->parts + 1) * MAX_BINS);
}

static uint32_t *cursors_of(const struct bucket_sort *sort, size_t part) {
    return sort->cursors.items + part * MAX_BINS;
}

static size_t part_begin(const struct bucket_sort *sort, size_t part) {
    return share_begin(sort->keys.count, sort->parts, part);
}

static void count_part(void *context, size_t part, unsigned thread) {
    (void)thread;
    const struct bucket_sort *sort = context;
    uint32_t counts[MAX_BINS] = {0};
    for (size_t i = part_begin(sort, part), end = part_begin(sort, part + 1); i < end; i++) {
        ASSERT(sort->keys.items[i] < sort->starts.count - 1);
        counts[(uint64_t)sort->keys.items[i] >> sort->bin_shift]++;
    }
    memcpy(cursors_of(sort, part), counts, sizeof counts);
}

/* Turns counts into starting points. The row after the last part gets each bin's end. */
static void place_parts(const struct bucket_sort *sort) {
    uint32_t placed = 0;
    for (size_t bin = 0; bin < sort->bins; bin++) {
        for (size_t part = 0; part < sort->parts; part++) {
            const uint32_t count = cursors_of(sort, part)[bin];
            cursors_of(sort, part)[bin] = placed;
            placed += count;
        }
        cursors_of(sort, sort->parts)[bin] = placed;
    }
}

static void deal_part(void *context, size_t part, unsigned thread) {
    (void)thread;
    const struct bucket_sort *sort = context;
    uint32_t cursors[MAX_BINS];
    memcpy(cursors, cursors_of(sort, part), sizeof cursors);
    for (size_t i = part_begin(sort, part), end = part_begin(sort, part + 1); i < end; i++) {
        const uint32_t key = sort->keys.items[i];
        sort->binned.items[cursors[(uint64_t)key >> sort->bin_shift]++] =
            (struct keyed_item){key, (uint32_t)i};
    }
}

static void sort_bin(void *context, size_t bin, unsigned thread) {
    (void)thread;
    const struct bucket_sort *sort = context;
    const uint32_t begin = cursors_of(sort, 0)[bin], end = cursors_of(sort, sort->parts)[bin];
    const size_t first_key = bin << sort->bin_shift;
    const size_t end_key = min_size((bin + 1) << sort->bin_shift, sort->starts.count - 1);
    const struct keyed_item *binned = sort->binned.items;
    uint32_t *starts = sort->starts.items;

    memset(starts + first_key, 0, (end_key - first_key) * sizeof *starts);
    for (uint32_t i = begin; i < end; i++) starts[binned[i].key]++;
    uint32_t placed = begin;
    for (size_t key = first_key; key < end_key; key++) {
        placed += starts[key];
        starts[key] = placed;
    }
    for (uint32_t i = end; i-- > begin;)
        sort->order.items[--starts[binned[i].key]] = binned[i].item;
}

void weft__bucket_sort_run(const struct workers *workers, struct bucket_sort *sort) {
    const bool large = sort->parts > 1;
    weft__workers_begin_stages(workers);
    weft__workers_run(workers, "count keys",
                      &(struct loop){.jobs = sort->parts, .run = count_part, .context = sort},
                      large);
    place_parts(sort);
    weft__workers_run(workers, "deal keys",
                      &(struct loop){.jobs = sort->parts, .run = deal_part, .context = sort},
                      large);
    weft__workers_run(workers, "sort keys",
                      &(struct loop){.jobs = sort->bins, .run = sort_bin, .context = sort}, large);
    weft__workers_end_stages(workers);
    sort->starts.items[sort->starts.count - 1] = (uint32_t)sort->keys.count;
}

void weft__bucket_sort_free(struct heap *heap, struct bucket_sort *sort) {
    array_free(heap, &sort->keys);
    array_free(heap, &sort->order);
    array_free(heap, &sort->starts);
    array_free(heap, &sort->binned);
    array_free(heap, &sort->cursors);
}

#include "storage/directory.h"

#include <string.h>

enum { BUCKETS_A_JOB = 8192 };

struct rehash {
    const struct directory *from, *to;
    uint32_t any_spilled; /* any job sets it */
};

static size_t bytes_for(size_t buckets) {
    return buckets * (sizeof(struct bucket) + sizeof(uint32_t));
}

bool weft__directory_allocate(struct heap *heap, struct directory *directory, size_t units) {
    const size_t count = (size_t)1 << log2_ceil(max_size(divide_up(units, BUCKET_SLOTS - 1), 4));
    struct bucket *buckets = weft__heap_allocate_aligned(heap, bytes_for(count), CACHE_LINE);
    if (buckets)
        *directory = (struct directory){buckets, (uint32_t *)(void *)(buckets + count), count - 1};
    return buckets != NULL;
}

void weft__directory_free(struct heap *heap, struct directory *directory) {
    weft__heap_release(heap, directory->buckets, bytes_for(directory->mask + 1));
    *directory = (struct directory){0};
}

static void clear_buckets(void *context, size_t begin, size_t end) {
    const struct directory *directory = context;
    memset(directory->buckets + begin, 0, (end - begin) * sizeof *directory->buckets);
    memset(directory->spills + begin, 0, (end - begin) * sizeof *directory->spills);
}

void weft__directory_clear(const struct workers *workers, struct directory *directory) {
    weft__workers_split(workers, "clear directory", directory->mask + 1, BUCKETS_A_JOB,
                        clear_buckets, directory);
}

/* The units at home in an old bucket go to buckets that no other old one sends any to. So they keep
 * their slots, with no search and no atomic operation. */
static void split_buckets(void *context, size_t begin, size_t end) {
    struct rehash *rehash = context;
    const struct directory from = *rehash->from, to = *rehash->to;
    for (size_t base = 0; base <= to.mask; base += from.mask + 1)
        clear_buckets((void *)&to, base + begin, base + end);
    bool spilled = false;
    for (size_t bucket = begin; bucket < end; bucket++)
        for (size_t i = 0; i < BUCKET_SLOTS; i++) {
            const struct slot *slot = &from.buckets[bucket].slots[i];
            if (!slot->unit) continue;
            if (directory_home(&from, slot->unit) == bucket)
                to.buckets[directory_home(&to, slot->unit)].slots[i] = *slot;
            else
                spilled = true;
        }
    if (spilled) atomic_store_32(&rehash->any_spilled, 1);
}

static void rehash_spilled(void *context, size_t begin, size_t end) {
    const struct rehash *rehash = context;
    for (size_t bucket = begin; bucket < end; bucket++)
        for (size_t i = 0; i < BUCKET_SLOTS; i++) {
            const struct slot *slot = &rehash->from->buckets[bucket].slots[i];
            if (slot->unit && directory_home(rehash->from, slot->unit) != bucket)
                directory_insert(rehash->to, slot->unit, slot->place);
        }
}

static void rehash(const struct workers *workers, const struct directory *from,
                   const struct directory *to) {
    struct rehash job = {from, to, 0};
    const size_t growth = (to->mask + 1) / (from->mask + 1);
    weft__workers_split(workers, "split directory", from->mask + 1,
                        divide_up(BUCKETS_A_JOB, growth), split_buckets, &job);
    if (job.any_spilled)
        weft__workers_split(workers, "rehash directory", from->mask + 1, BUCKETS_A_JOB,
                            rehash_spilled, &job);
}

bool weft__directory_resize(struct heap *heap, const struct workers *workers,
                            struct directory *directory, size_t units) {
    struct directory resized;
    if (!weft__directory_allocate(heap, &resized, units)) return false;
    if (directory->buckets)
        rehash(workers, directory, &resized);
    else
        weft__directory_clear(workers, &resized);
    weft__directory_free(heap, directory);
    *directory = resized;
    return true;
}

struct slot *weft__directory_find_spilled(const struct directory *directory, weft_unit unit) {
    if (unit == WEFT_NO_UNIT) return NULL;
    size_t bucket = directory_home(directory, unit);
    for (size_t passed = 0; passed < directory->mask && directory->spills[bucket]; passed++) {
        bucket = directory_next(directory, unit, bucket);
        const unsigned match = bucket_match(&directory->buckets[bucket], unit);
        if (match) return &directory->buckets[bucket].slots[__builtin_ctz(match)];
    }
    return NULL;
}

struct slot *weft__directory_insert_spilled(const struct directory *directory, weft_unit unit) {
    struct slot *slot = NULL;
    for (size_t bucket = directory_home(directory, unit); !slot;) {
        atomic_add_32(&directory->spills[bucket], 1);
        bucket = directory_next(directory, unit, bucket);
        slot = bucket_claim(&directory->buckets[bucket], unit);
    }
    return slot;
}

void weft__directory_forget_spills(const struct directory *directory, const struct slot *slot) {
    const size_t last = directory_bucket_of(directory, slot);
    for (size_t bucket = directory_home(directory, slot->unit); bucket != last;
         bucket = directory_next(directory, slot->unit, bucket))
        atomic_sub_32(&directory->spills[bucket], 1);
}

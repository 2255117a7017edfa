/* Where each unit is.
 *
 * Four consecutive ids share a bucket of one cache line, so ids in order read memory in order. Each
 * prefers a slot of its own there, so that most searches are one comparison. An id that finds its
 * bucket full goes on by a stride of its own, and counts itself in the `spills` of each bucket that
 * it passes. A search ends at a bucket that nothing has passed, so removal leaves no tombstone.
 * Threads may find, insert and remove different ids at the same time. Which slot an id gets then
 * depends on timing, and nothing else depends on it. */
#ifndef WEFT_STORAGE_DIRECTORY_H
#define WEFT_STORAGE_DIRECTORY_H

#include "jobs/ck/atomics.h"
#include "support/workers.h"

#include <stdalign.h>

enum { BUCKET_SLOTS = 4 };

struct place {
    uint32_t table, row;
};

struct slot {
    weft_unit unit; /* WEFT_NO_UNIT: free */
    union {
        struct place place;
        uint64_t word; /* the same, to exchange atomically */
    };
};

struct bucket {
    alignas(CACHE_LINE) struct slot slots[BUCKET_SLOTS];
};

/* At most three quarters full. */
struct directory {
    struct bucket *buckets;
    uint32_t *spills;
    size_t mask; /* one less than the number of buckets */
};

/* Its contents are undefined until it is cleared. */
bool weft__directory_allocate(struct heap *heap, struct directory *directory, size_t units);
void weft__directory_clear(const struct workers *workers, struct directory *directory);
/* It must not shrink. Slots move. */
bool weft__directory_resize(struct heap *heap, const struct workers *workers,
                            struct directory *directory, size_t units);
void weft__directory_free(struct heap *heap, struct directory *directory);

struct slot *weft__directory_find_spilled(const struct directory *directory, weft_unit unit);
struct slot *weft__directory_insert_spilled(const struct directory *directory, weft_unit unit);
void weft__directory_forget_spills(const struct directory *directory, const struct slot *slot);

static inline size_t directory_slots(const struct directory *directory) {
    return (directory->mask + 1) * BUCKET_SLOTS;
}

static inline size_t directory_capacity(const struct directory *directory) {
    return (directory->mask + 1) * (BUCKET_SLOTS - 1);
}

static inline size_t directory_home(const struct directory *directory, weft_unit unit) {
    return (unit / BUCKET_SLOTS) & directory->mask;
}

/* The stride is odd, so it reaches every bucket. */
static inline size_t directory_next(const struct directory *directory, weft_unit unit,
                                    size_t bucket) {
    return (bucket + (((unit * GOLDEN_RATIO) >> 32) | 1)) & directory->mask;
}

/* A bit for each slot that holds `unit`. Branches here would be mispredicted. */
static inline unsigned bucket_match(const struct bucket *bucket, weft_unit unit) {
    const struct slot *slots = bucket->slots;
    return (unsigned)((slots[0].unit == unit) | (slots[1].unit == unit) << 1 |
                      (slots[2].unit == unit) << 2 | (slots[3].unit == unit) << 3);
}

/* NULL if the bucket is full. */
static inline struct slot *bucket_claim(struct bucket *bucket, weft_unit unit) {
    for (size_t i = 0; i < BUCKET_SLOTS; i++) {
        struct slot *slot = &bucket->slots[(unit + i) % BUCKET_SLOTS];
        if (slot->unit == WEFT_NO_UNIT && atomic_cas_64(&slot->unit, WEFT_NO_UNIT, unit))
            return slot;
    }
    return NULL;
}

static inline struct slot *directory_preferred(const struct directory *directory, weft_unit unit) {
    return (struct slot *)directory->buckets + (unit & (directory_slots(directory) - 1));
}

static inline void directory_prefetch(const struct directory *directory, weft_unit unit) {
    __builtin_prefetch(&directory->buckets[directory_home(directory, unit)], 1);
}

/* Brings the units' buckets into the cache, all at once. These are loads, since a CPU with many
 * misses in flight drops prefetches. */
static inline void directory_fetch(const struct directory *directory, const weft_unit *units,
                                   size_t count) {
    const struct directory copy = *directory;
    for (size_t i = 0; i < count; i++)
        atomic_load_64(&copy.buckets[directory_home(&copy, units[i])].slots[0].unit);
}

/* NULL if the unit is not there. */
static inline struct slot *directory_find(const struct directory *directory, weft_unit unit) {
    struct bucket *home = &directory->buckets[directory_home(directory, unit)];
    const unsigned match = bucket_match(home, unit);
    if (UNLIKELY(!match || unit == WEFT_NO_UNIT))
        return weft__directory_find_spilled(directory, unit);
    return &home->slots[__builtin_ctz(match)];
}

/* The unit must be new, and there must be room. */
static inline struct slot *directory_insert(const struct directory *directory, weft_unit unit,
                                            struct place place) {
    struct slot *slot = bucket_claim(&directory->buckets[directory_home(directory, unit)], unit);
    if (UNLIKELY(!slot)) slot = weft__directory_insert_spilled(directory, unit);
    slot->place = place;
    return slot;
}

/* The same, while no other thread uses the directory. */
static inline void directory_insert_alone(const struct directory *directory, weft_unit unit,
                                          struct place place) {
    struct slot *slot = directory_preferred(directory, unit);
    if (UNLIKELY(slot->unit))
        directory_insert(directory, unit, place);
    else
        *slot = (struct slot){.unit = unit, .place = place};
}

static inline size_t directory_bucket_of(const struct directory *directory,
                                         const struct slot *slot) {
    return (size_t)((const char *)slot - (const char *)directory->buckets) / sizeof(struct bucket);
}

static inline void directory_remove(const struct directory *directory, struct slot *slot) {
    if (UNLIKELY(directory_bucket_of(directory, slot) != directory_home(directory, slot->unit)))
        weft__directory_forget_spills(directory, slot);
    atomic_fence_release(); /* partner: the exchange in bucket_claim */
    atomic_store_64(&slot->unit, WEFT_NO_UNIT);
}

#endif

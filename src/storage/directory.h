/* Where each unit is: from an id to its table and row.
 *
 * Ids are given out in order and never again, so the living ones are dense where they are recent or
 * long-lived, and sparse elsewhere. A dense range has a page, which an id indexes directly. The
 * other ids are in a hash table. With pages of four ids, and units 1, 2, 3, 6, 12, 13 and 15 alive:
 *
 *     pages    0 -> | . | 1 | 2 | 3 |        3 -> | 12 | 13 | . | 15 |
 *     hashed   6
 *
 * Unit 13 is in slot 13 % 4 of page 13 / 4. Ids 4 to 7 had a page until only unit 6 was left. That
 * unit was then moved to the hash table, and the page was used again for ids 12 to 15. So memory
 * follows the living units, and new ids never compete with old ones for a slot.
 *
 * Only reserving moves slots. Between two reservations, threads may find, insert and remove
 * different ids at the same time. No result depends on where a slot is. */
#ifndef WEFT_STORAGE_DIRECTORY_H
#define WEFT_STORAGE_DIRECTORY_H

#include "jobs/ck/atomics.h"
#include "support/workers.h"

enum { PAGE_SHIFT = 10, PAGE_IDS = 1 << PAGE_SHIFT };

struct place {
    uint32_t table, row;
};

struct slot {
    union {
        struct place place;
        uint64_t word; /* the same, to exchange atomically. FREE_SLOT: no unit */
    };
};

#define FREE_SLOT UINT64_MAX

struct id_page {
    uint64_t number; /* its ids over PAGE_IDS */
    struct slot *slots;
};

/* The id stays after its slot is freed, so that searches go on past it, until it is purged. */
struct hashed_slot {
    weft_unit unit; /* WEFT_NO_UNIT ends a search */
    struct slot slot;
};

/* It uses linear probing, and is at most three quarters full. */
struct id_hash {
    struct hashed_slot *entries;
    size_t capacity;     /* a power of two, or 0 */
    size_t used;         /* at least as many as the entries that have an id */
    size_t purge_at;     /* purging goes round the entries, a few for each insertion */
    size_t used_in_turn; /* a fresh count of `used`, since purging last passed entry 0 */
};

/* Zeroed, it is empty. */
struct directory {
    /* A cache of `pages`, indexed by the low bits of a page's number. */
    struct id_page *shortcuts;
    size_t shortcut_count; /* a power of two, or 0 */
    struct map pages;      /* from a page's number to its slots */
    struct id_hash hashed;
    weft_unit paged_until; /* the ids from the latest reservation up to this one have pages */

    ARRAY(struct id_page) all_pages; /* the first `pages.count` are in use, and the rest spare */
    size_t sweep_at;                 /* the next to be checked for sparseness */
    size_t unswept; /* pages that weft__directory_expect has taken since it swept */
    ARRAY(struct page_slab) slabs;
};

/* Ids that are about to be inserted: `count` of those from `first` up to `end`. */
struct new_ids {
    weft_unit first, end;
    size_t count;
    size_t living; /* that the directory holds already */
};

/* Rows that lie side by side in a table. */
struct id_run {
    const weft_unit *units;
    size_t count;
    struct place first;
};

/* The ids must be above all that it holds. */
bool weft__directory_reserve(struct heap *heap, const struct workers *workers,
                             struct directory *directory, struct new_ids ids);
/* For ids in no order, as a world with regions has. Each is told to weft__directory_expect, and
 * then the rest of the room is made. Zeroed, it has none. */
struct expected_ids {
    uint64_t page;
    size_t in_page; /* of the latest ids, which lie in that one */
    size_t hashed;
    bool swept;
};

bool weft__directory_expect(struct heap *heap, struct directory *directory,
                            struct expected_ids *expected, weft_unit unit);
bool weft__directory_reserve_expected(struct heap *heap, struct directory *directory,
                                      struct expected_ids *expected);
/* Fills an empty directory, in parallel. Of an id that stands twice, it keeps either place. */
bool weft__directory_build(struct heap *heap, const struct workers *workers,
                           struct directory *directory, const struct id_run *runs, size_t count);
/* directory_insert for each of the rows. */
void weft__directory_insert_run(const struct directory *directory, struct id_run run);
/* It keeps its memory. */
void weft__directory_clear(struct directory *directory);
void weft__directory_free(struct heap *heap, struct directory *directory);
/* By looking at every slot. */
size_t weft__directory_count(const struct directory *directory);

/* NULL if the unit is not there. */
struct slot *weft__id_hash_find(const struct id_hash *hash, weft_unit unit);
/* The id's slot, which is free and for the caller to fill. Room must have been reserved. */
struct slot *weft__id_hash_claim(const struct id_hash *hash, weft_unit unit);
bool weft__id_hash_reserve(struct heap *heap, struct id_hash *hash, size_t more);
void weft__id_hash_free(struct heap *heap, struct id_hash *hash);

static inline struct hashed_slot *id_hash_home(const struct id_hash *hash, weft_unit unit) {
    return &hash->entries[mix64(unit) & (hash->capacity - 1)];
}

/* NULL if the id has no page. */
static inline struct slot *directory_paged(const struct directory *directory, weft_unit unit) {
    const uint64_t number = unit / PAGE_IDS;
    if (UNLIKELY(!directory->shortcut_count)) return NULL;
    const struct id_page *shortcut =
        &directory->shortcuts[number & (directory->shortcut_count - 1)];
    if (UNLIKELY(shortcut->number != number)) {
        struct slot *slots = (struct slot *)map_get(&directory->pages, number);
        return slots ? slots + unit % PAGE_IDS : NULL;
    }
    return shortcut->slots + unit % PAGE_IDS;
}

/* For the usual unit, with no call. NULL settles nothing. */
static inline const struct slot *directory_find_quickly(const struct directory *directory,
                                                        weft_unit unit) {
    if (UNLIKELY(!directory->shortcut_count)) return NULL;
    const struct id_page *page =
        &directory->shortcuts[unit / PAGE_IDS & (directory->shortcut_count - 1)];
    if (UNLIKELY(page->number != unit / PAGE_IDS)) return NULL;
    const struct slot *slot = &page->slots[unit % PAGE_IDS];
    return UNLIKELY(slot->word == FREE_SLOT) ? NULL : slot;
}

static inline void directory_prefetch(const struct directory *directory, weft_unit unit) {
    const struct slot *slot = directory_paged(directory, unit);
    if (slot)
        FETCH(slot);
    else if (directory->hashed.capacity)
        FETCH(id_hash_home(&directory->hashed, unit));
}

/* NULL if the unit is not there. A free slot in a page does not settle that: the unit may have been
 * hashed before its range of ids got the page. */
static inline struct slot *directory_find(const struct directory *directory, weft_unit unit) {
    struct slot *slot = directory_paged(directory, unit);
    if (UNLIKELY(!slot || atomic_load_64(&slot->word) == FREE_SLOT))
        return weft__id_hash_find(&directory->hashed, unit);
    return slot;
}

static inline struct slot *directory_insert(const struct directory *directory, weft_unit unit,
                                            struct place place) {
    struct slot *slot = directory_paged(directory, unit);
    if (UNLIKELY(!slot)) slot = weft__id_hash_claim(&directory->hashed, unit);
    ASSERT(slot->word == FREE_SLOT);
    slot->place = place;
    return slot;
}

static inline void slot_free(struct slot *slot) {
    slot->word = FREE_SLOT;
}

#endif

/* The directory's hash table, for the ids that have no page. */
#include "storage/directory.h"

enum { PURGED_AN_INSERTION = 8 /* entries, so that at most an eighth of them hold dead ids */ };

static struct hashed_slot *next_entry(const struct id_hash *hash, struct hashed_slot *entry) {
    return entry + 1 == hash->entries + hash->capacity ? hash->entries : entry + 1;
}

struct slot *weft__id_hash_find(const struct id_hash *hash, weft_unit unit) {
    if (!hash->capacity) return NULL;
    for (struct hashed_slot *entry = id_hash_home(hash, unit);; entry = next_entry(hash, entry)) {
        const weft_unit holder = atomic_load_64(&entry->unit);
        if (holder == WEFT_NO_UNIT) return NULL;
        if (holder == unit)
            return atomic_load_64(&entry->slot.word) == FREE_SLOT ? NULL : &entry->slot;
    }
}

struct slot *weft__id_hash_claim(const struct id_hash *hash, weft_unit unit) {
    ASSERT(hash->used > 0 && hash->used < hash->capacity);
    for (struct hashed_slot *entry = id_hash_home(hash, unit);; entry = next_entry(hash, entry)) {
        weft_unit holder = atomic_load_64(&entry->unit);
        if (!holder && atomic_try_64(&entry->unit, WEFT_NO_UNIT, unit, &holder)) holder = unit;
        if (holder == unit) return &entry->slot;
    }
}

static const struct hashed_slot empty_entry = {WEFT_NO_UNIT, {.word = FREE_SLOT}};

/* While no other thread uses the table. */
static void put(const struct id_hash *hash, struct hashed_slot living) {
    struct hashed_slot *entry = id_hash_home(hash, living.unit);
    while (entry->unit) entry = next_entry(hash, entry);
    *entry = living;
}

/* Drops the dead ids of at least `count` entries, and moves the living ones after them closer to
 * their homes. It ends at an empty entry, so that no search is left with a gap in its way. */
static void purge(struct id_hash *hash, size_t count) {
    bool gap_behind = false;
    for (size_t passed = 0; passed < count || gap_behind; passed++) {
        struct hashed_slot *entry = &hash->entries[hash->purge_at];
        const struct hashed_slot found = *entry;
        const bool living = found.slot.word != FREE_SLOT;
        gap_behind = found.unit && (gap_behind || !living);
        if (gap_behind) *entry = empty_entry;
        if (gap_behind && living) put(hash, found);
        hash->used -= found.unit && !living;
        hash->used_in_turn += living;

        if (++hash->purge_at < hash->capacity) continue;
        hash->used = min_size(hash->used, hash->used_in_turn);
        hash->purge_at = hash->used_in_turn = 0;
    }
}

static bool resize(struct heap *heap, struct id_hash *hash, size_t more) {
    size_t living = 0;
    for (size_t i = 0; i < hash->capacity; i++) living += hash->entries[i].slot.word != FREE_SLOT;
    struct id_hash resized = {.used = living};
    resized.capacity = max_size((size_t)2 << log2_ceil(living + more + 1), hash->capacity);
    resized.entries =
        weft__heap_allocate_aligned(heap, resized.capacity * sizeof *resized.entries, CACHE_LINE);
    if (!resized.entries) return false;
    for (size_t i = 0; i < resized.capacity; i++) resized.entries[i] = empty_entry;
    for (size_t i = 0; i < hash->capacity; i++)
        if (hash->entries[i].slot.word != FREE_SLOT) put(&resized, hash->entries[i]);
    weft__id_hash_free(heap, hash);
    *hash = resized;
    return true;
}

static bool has_room(const struct id_hash *hash, size_t more) {
    return hash->used + more <= hash->capacity / 4 * 3;
}

bool weft__id_hash_reserve(struct heap *heap, struct id_hash *hash, size_t more) {
    if (more == 0) return true;
    purge(hash, min_size(PURGED_AN_INSERTION * more, hash->capacity));
    if (!has_room(hash, more) && !resize(heap, hash, more)) return false;
    hash->used += more;
    hash->used_in_turn += more;
    return true;
}

void weft__id_hash_free(struct heap *heap, struct id_hash *hash) {
    weft__heap_release(heap, hash->entries, hash->capacity * sizeof *hash->entries);
    *hash = (struct id_hash){0};
}

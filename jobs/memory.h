/* Counted memory from a user's allocator, and arrays that grow in it. */
#ifndef WEFT_JOBS_MEMORY_H
#define WEFT_JOBS_MEMORY_H

#include "jobs/error.h"

#include <weft/jobs.h>

struct heap {
    weft_allocator allocator;
    /* Frees what is kept only to save time, before a failed allocation is tried again. Optional. */
    void (*give_back)(struct heap *heap);
    uint64_t bytes; /* held now; any thread adds to it, atomically */
};

weft_status weft__heap_init(struct heap *heap, const weft_allocator *allocator);
size_t weft__heap_bytes(const struct heap *heap);

/* On failure these give NULL or false, and set the last error to WEFT_NO_MEMORY. */
void *weft__heap_allocate_aligned(struct heap *heap, size_t size, size_t align);
void weft__heap_release_aligned(struct heap *heap, void *memory, size_t size, size_t align);
/* For memory that can be done without: it takes back nothing else, and sets no error. */
void *weft__heap_try_allocate(struct heap *heap, size_t size, size_t align);
/* `*size` bytes, or else, if those are many and cannot be had, `least`. Sets `*size`. */
void *weft__heap_allocate_with_slack(struct heap *heap, size_t *size, size_t least, size_t align);
/* Zeroed, and aligned to a cache line. */
void *weft__heap_allocate(struct heap *heap, size_t size);
/* NULL is fine. */
void weft__heap_release(struct heap *heap, void *memory, size_t size);
/* Memory that the library owns, and keeps in a public struct whose member is const. */
static inline void *owned(const void *memory) {
    return (void *)(uintptr_t)memory;
}

char *weft__heap_copy_text(struct heap *heap, const char *text);
void weft__heap_release_text(struct heap *heap, const char *text);

/* Zeroed, it is empty. Growth keeps the first `count` items and leaves the rest undefined. */
#define ARRAY(T)                \
    struct {                    \
        T *items;               \
        size_t count, capacity; \
    }

bool weft__array_grow(struct heap *heap, void *items_address, size_t *capacity, size_t kept,
                      size_t wanted, size_t item_size);

#define array_reserve(heap, array, wanted)                                               \
    ((wanted) <= (array)->capacity ||                                                    \
     weft__array_grow(heap, &(array)->items, &(array)->capacity, (array)->count, wanted, \
                      sizeof *(array)->items))
#define array_make_room(heap, array) array_reserve(heap, array, (array)->count + 1)
/* One past the last item. An empty array may have no memory, and C forbids even NULL + 0. */
#define array_end(array) ((array)->count ? (array)->items + (array)->count : (array)->items)
#define array_push(array, item) \
    (ASSERT((array)->count < (array)->capacity), (array)->items[(array)->count++] = (item))
/* Sets the count of an array whose items need not be kept. */
#define array_renew(heap, array, wanted) \
    ((array)->count = 0, array_reserve(heap, array, wanted) && ((array)->count = (wanted), true))
#define array_free(heap, array)                                                            \
    (weft__heap_release(heap, (array)->items, (array)->capacity * sizeof *(array)->items), \
     (array)->items = NULL, (array)->count = (array)->capacity = 0)

void weft__array_open_gap(void *items, size_t *count, size_t index, size_t item_size);
#define array_insert(array, index, item)                                                   \
    (ASSERT((array)->count < (array)->capacity),                                           \
     weft__array_open_gap((array)->items, &(array)->count, index, sizeof *(array)->items), \
     (array)->items[index] = (item))

void weft__array_close_gap(void *items, size_t *count, size_t index, size_t item_size);
/* Keeps the order of the others. */
#define array_remove(array, index) \
    weft__array_close_gap((array)->items, &(array)->count, index, sizeof *(array)->items)

#endif

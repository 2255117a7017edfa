#include "jobs/memory.h"

#include "jobs/ck/atomics.h"
#include "jobs/os/memory.h"
#include "jobs/sanitizers.h"

#include <string.h>

weft_status weft__heap_init(struct heap *heap, const weft_allocator *allocator) {
    if (!allocator->allocate != !allocator->release)
        return error_set(
            WEFT_INVALID,
            "the allocator has only one of allocate and release: give both or neither");
    const weft_allocator libc = {weft__os_allocate, weft__os_release, NULL};
    *heap = (struct heap){.allocator = allocator->allocate ? *allocator : libc};
    return WEFT_OK;
}

size_t weft__heap_bytes(const struct heap *heap) {
    return atomic_load_64(&heap->bytes);
}

void *weft__heap_try_allocate(struct heap *heap, size_t size, size_t align) {
    const size_t beyond_any_machine = (size_t)1 << 48;
    size = max_size(size, 1);
    if (size >= beyond_any_machine) return NULL;
    void *memory = heap->allocator.allocate(heap->allocator.context, size, align);
    if (memory) atomic_add_64(&heap->bytes, size);
    return memory;
}

void *weft__heap_allocate_aligned(struct heap *heap, size_t size, size_t align) {
    void *memory = weft__heap_try_allocate(heap, size, align);
    if (!memory && heap->give_back) {
        const size_t held = weft__heap_bytes(heap);
        heap->give_back(heap);
        if (weft__heap_bytes(heap) != held) memory = weft__heap_try_allocate(heap, size, align);
    }
    if (!memory)
        weft__error_format(WEFT_NO_MEMORY, "out of memory: %zu more bytes could not be had", size);
    return memory;
}

void *weft__heap_allocate_with_slack(struct heap *heap, size_t *size, size_t least, size_t align) {
    const size_t trifle = 4096;
    if (*size - least > trifle) {
        void *memory = weft__heap_try_allocate(heap, *size, align);
        if (memory) return memory;
        *size = least;
    }
    return weft__heap_allocate_aligned(heap, *size, align);
}

void weft__heap_release_aligned(struct heap *heap, void *memory, size_t size, size_t align) {
    if (!memory) return;
    size = max_size(size, 1);
    const weft_allocator allocator = heap->allocator; /* the heap may live in `memory` */
    atomic_sub_64(&heap->bytes, size);
    asan_unpoison(memory, size); /* a user's allocator may hand it out again */
    allocator.release(allocator.context, memory, size, align);
}

void *weft__heap_allocate(struct heap *heap, size_t size) {
    void *memory = weft__heap_allocate_aligned(heap, size, CACHE_LINE);
    return memory ? memset(memory, 0, size) : NULL;
}

void weft__heap_release(struct heap *heap, void *memory, size_t size) {
    weft__heap_release_aligned(heap, memory, size, CACHE_LINE);
}

char *weft__heap_copy_text(struct heap *heap, const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = weft__heap_allocate_aligned(heap, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void weft__heap_release_text(struct heap *heap, const char *text) {
    if (text) weft__heap_release_aligned(heap, owned(text), strlen(text) + 1, 1);
}

bool weft__array_grow(struct heap *heap, void *items_address, size_t *capacity, size_t kept,
                      size_t wanted, size_t item_size) {
    /* The slack lets a load that wavers from frame to frame settle without allocating. */
    const size_t grown =
        max_size(max_size(wanted, wanted + wanted / 8 + 2), *capacity + *capacity / 2);
    const bool overflows = grown > SIZE_MAX / item_size;
    size_t size = overflows ? SIZE_MAX : grown * item_size;
    void *items = weft__heap_allocate_with_slack(heap, &size, overflows ? size : wanted * item_size,
                                                 CACHE_LINE);
    if (!items) return false;

    void *old;
    memcpy(&old, items_address, sizeof old);
    if (kept) memcpy(items, old, kept * item_size);
    weft__heap_release(heap, old, *capacity * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = size / item_size;
    return true;
}

void weft__array_open_gap(void *items, size_t *count, size_t index, size_t item_size) {
    ASSERT(index <= *count);
    char *gap = (char *)items + index * item_size;
    memmove(gap + item_size, gap, (*count - index) * item_size);
    *count += 1;
}

void weft__array_close_gap(void *items, size_t *count, size_t index, size_t item_size) {
    ASSERT(index < *count);
    char *gap = (char *)items + index * item_size;
    *count -= 1;
    memmove(gap, gap + item_size, (*count - index) * item_size);
}

#include "jobs/memory.h"

#include "jobs/atomics.h"
#include "jobs/sanitizers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *allocate_from_libc(void *context, size_t size, size_t align) {
    (void)context;
    const bool huge = size >= HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : max_size(align, sizeof(void *)), size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge) madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

static void release_to_libc(void *context, void *memory, size_t size, size_t align) {
    (void)context, (void)size, (void)align;
    free(memory);
}

weft_status heap_init(struct heap *heap, const weft_allocator *allocator) {
    if (!allocator->allocate != !allocator->release)
        return error_set(
            WEFT_INVALID,
            "the allocator has only one of allocate and release: give both or neither");
    const weft_allocator libc = {allocate_from_libc, release_to_libc, NULL};
    *heap = (struct heap){.allocator = allocator->allocate ? *allocator : libc};
    return WEFT_OK;
}

size_t heap_bytes(const struct heap *heap) {
    return ck_pr_load_64(&heap->bytes);
}

void *heap_allocate_aligned(struct heap *heap, size_t size, size_t align) {
    const size_t beyond_any_machine = (size_t)1 << 48;
    size = max_size(size, 1);
    void *memory = size < beyond_any_machine
                       ? heap->allocator.allocate(heap->allocator.context, size, align)
                       : NULL;
    if (memory)
        ck_pr_add_64(&heap->bytes, size);
    else
        error_format(WEFT_NO_MEMORY, "out of memory: %zu more bytes could not be had", size);
    return memory;
}

void heap_release_aligned(struct heap *heap, void *memory, size_t size, size_t align) {
    if (!memory) return;
    size = max_size(size, 1);
    const weft_allocator allocator = heap->allocator; /* the heap may live in `memory` */
    ck_pr_sub_64(&heap->bytes, size);
    asan_unpoison(memory, size); /* a user's allocator may hand it out again */
    allocator.release(allocator.context, memory, size, align);
}

void *heap_allocate(struct heap *heap, size_t size) {
    void *memory = heap_allocate_aligned(heap, size, CACHE_LINE);
    return memory ? memset(memory, 0, size) : NULL;
}

void heap_release(struct heap *heap, void *memory, size_t size) {
    heap_release_aligned(heap, memory, size, CACHE_LINE);
}

char *heap_copy_text(struct heap *heap, const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = heap_allocate_aligned(heap, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void heap_release_text(struct heap *heap, const char *text) {
    if (text) heap_release_aligned(heap, (char *)text, strlen(text) + 1, 1);
}

bool array_grow(struct heap *heap, void *items_address, size_t *capacity, size_t kept,
                size_t wanted, size_t item_size) {
    /* The slack lets a load that wavers from frame to frame settle without allocating. */
    const size_t grown =
        max_size(max_size(wanted, wanted + wanted / 8 + 2), *capacity + *capacity / 2);
    void *items = heap_allocate_aligned(
        heap, grown > SIZE_MAX / item_size ? SIZE_MAX : grown * item_size, CACHE_LINE);
    if (!items) return false;

    void *old;
    memcpy(&old, items_address, sizeof old);
    if (kept) memcpy(items, old, kept * item_size);
    heap_release(heap, old, *capacity * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void array_open_gap(void *items, size_t *count, size_t index, size_t item_size) {
    char *gap = (char *)items + index * item_size;
    memmove(gap + item_size, gap, ((*count)++ - index) * item_size);
}

void array_close_gap(void *items, size_t *count, size_t index, size_t item_size) {
    char *gap = (char *)items + index * item_size;
    memmove(gap, gap + item_size, (--*count - index) * item_size);
}

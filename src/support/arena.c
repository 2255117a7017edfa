#include "support/arena.h"

#include "jobs/ck/atomics.h"

enum {
    SMALLEST_CLASS = 15,
    LARGEST_CLASS_WITH_SLACK = 20,
    LARGEST_CLASS = 62,
};

struct page {
    struct page *next;
    unsigned size_class;
};

static size_t page_bytes(const struct page *page) {
    return (size_t)1 << page->size_class;
}

static void poison(const struct page *page) {
    asan_poison(page + 1, page_bytes(page) - sizeof *page);
}

static void lock(struct page_pool *pages) {
    while (!atomic_cas_32(&pages->lock, 0, 1)) atomic_pause();
    atomic_fence_acquire(); /* partner: unlock */
}

static void unlock(struct page_pool *pages) {
    atomic_fence_release(); /* partner: lock */
    atomic_store_32(&pages->lock, 0);
}

/* `memory` may be NULL. */
static struct page *make_page(struct page_pool *pages, void *memory, unsigned size_class) {
    struct page *page = memory;
    if (!page) return NULL;
    *page = (struct page){.size_class = size_class};
    poison(page);
    atomic_add_64(&pages->made[size_class], 1);
    return page;
}

static void push_spare(struct page_pool *pages, struct page *page) {
    page->next = pages->spare[page->size_class];
    pages->spare[page->size_class] = page;
}

/* NULL if there is none. */
static struct page *pop_spare(struct page_pool *pages, unsigned size_class) {
    lock(pages);
    struct page *page = atomic_load_ptr(&pages->spare[size_class]);
    if (page) {
        atomic_store_ptr(&pages->spare[size_class], atomic_load_ptr(&page->next));
        atomic_store_ptr(&page->next, NULL);
    }
    unlock(pages);
    return page;
}

static struct page *take_page(struct page_pool *pages, unsigned size_class) {
    struct page *page = pop_spare(pages, size_class);
    if (page) return page;
    atomic_or_64(&pages->short_classes, UINT64_C(1) << size_class);
    void *memory = weft__heap_allocate_aligned(pages->heap, (size_t)1 << size_class, CACHE_LINE);
    return make_page(pages, memory, size_class);
}

void weft__page_pool_top_up(struct page_pool *pages, size_t arenas) {
    for (; pages->short_classes; pages->short_classes &= pages->short_classes - 1) {
        const unsigned size_class = (unsigned)__builtin_ctzll(pages->short_classes);
        const size_t made = pages->made[size_class];
        if (size_class > LARGEST_CLASS_WITH_SLACK) continue;
        for (size_t slack = min_size(arenas + made / 8, made); slack; slack--) {
            void *memory =
                weft__heap_try_allocate(pages->heap, (size_t)1 << size_class, CACHE_LINE);
            if (!memory) break;
            push_spare(pages, make_page(pages, memory, size_class));
        }
    }
}

void weft__page_pool_free_spare(struct page_pool *pages) {
    for (unsigned size_class = SMALLEST_CLASS; size_class <= LARGEST_CLASS; size_class++)
        for (struct page *page; (page = pop_spare(pages, size_class));) {
            weft__heap_release(pages->heap, page, page_bytes(page));
            atomic_sub_64(&pages->made[size_class], 1);
        }
    atomic_store_64(&pages->short_classes, 0);
}

bool weft__arena_turn_page(struct arena *arena, struct page_pool *pages, size_t size,
                           size_t align) {
    const size_t needed =
        min_size(size, (size_t)1 << (LARGEST_CLASS - 1)) + align + sizeof(struct page);
    struct page **link = arena->current ? &arena->current->next : &arena->first;
    while (*link && page_bytes(*link) < needed) link = &(*link)->next;
    if (!*link)
        atomic_store_ptr(link,
                         take_page(pages, (unsigned)max_size(log2_ceil(needed), SMALLEST_CLASS)));
    struct page *page = *link;
    if (!page) return false;

    arena->current = page;
    arena->next = (uintptr_t)(page + 1);
    arena->end = (uintptr_t)page + page_bytes(page);
    return true;
}

void weft__arena_rewind(struct arena *arena) {
    if (asan_present())
        for (const struct page *page = arena->first; page; page = page->next) poison(page);
    *arena = (struct arena){.first = arena->first};
}

void weft__arena_give_back(struct arena *arena, struct page_pool *pages) {
    weft__arena_rewind(arena);
    for (struct page *page = arena->first, *next; page; page = next) {
        next = page->next;
        push_spare(pages, page);
    }
    arena->first = NULL;
}

void weft__arena_hand_over(struct arena *from, struct arena *to) {
    struct page **end = &from->first;
    while (*end) end = &(*end)->next;
    *end = to->first;
    to->first = from->first;
    *from = (struct arena){0};
}

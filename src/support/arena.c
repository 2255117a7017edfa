#include "support/arena.h"

#include "jobs/atomics.h"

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

static struct page *make_page(struct page_stock *stock, unsigned size_class) {
    struct page *page = heap_allocate_aligned(stock->heap, (size_t)1 << size_class, CACHE_LINE);
    if (!page) return NULL;
    *page = (struct page){.size_class = size_class};
    poison(page);
    ck_pr_inc_64(&stock->made[size_class]);
    return page;
}

static void shelve(struct page_stock *stock, struct page *page) {
    page->next = stock->spare[page->size_class];
    stock->spare[page->size_class] = page;
}

/* No page comes back while others are taken, so the top cannot change and change back. */
static struct page *take_page(struct page_stock *stock, unsigned size_class) {
    struct page **top = &stock->spare[size_class];
    struct page *page = ck_pr_load_ptr(top);
    while (page && !ck_pr_cas_ptr_value(top, page, ck_pr_load_ptr(&page->next), &page)) continue;
    if (!page) {
        ck_pr_or_64(&stock->short_classes, UINT64_C(1) << size_class);
        return make_page(stock, size_class);
    }
    ck_pr_store_ptr(&page->next, NULL);
    return page;
}

bool page_stock_top_up(struct page_stock *stock, size_t arenas) {
    for (; stock->short_classes; stock->short_classes &= stock->short_classes - 1) {
        const unsigned size_class = (unsigned)__builtin_ctzll(stock->short_classes);
        if (size_class > LARGEST_CLASS_WITH_SLACK) continue;
        for (size_t slack = arenas + stock->made[size_class] / 8; slack; slack--) {
            struct page *page = make_page(stock, size_class);
            if (!page) return false;
            shelve(stock, page);
        }
    }
    return true;
}

void page_stock_free(struct page_stock *stock) {
    for (size_t i = 0; i < PAGE_CLASSES; i++)
        for (struct page *page = stock->spare[i], *next; page; page = next) {
            next = page->next;
            heap_release(stock->heap, page, page_bytes(page));
        }
    *stock = (struct page_stock){.heap = stock->heap};
}

bool arena_turn_page(struct arena *arena, struct page_stock *stock, size_t size, size_t align) {
    const size_t needed =
        min_size(size, (size_t)1 << (LARGEST_CLASS - 1)) + align + sizeof(struct page);
    struct page **link = arena->current ? &arena->current->next : &arena->first;
    while (*link && page_bytes(*link) < needed) link = &(*link)->next;
    if (!*link)
        ck_pr_store_ptr(link,
                        take_page(stock, (unsigned)max_size(log2_ceil(needed), SMALLEST_CLASS)));
    struct page *page = *link;
    if (!page) return false;

    arena->current = page;
    arena->next = (uintptr_t)(page + 1);
    arena->end = (uintptr_t)page + page_bytes(page);
    return true;
}

void arena_rewind(struct arena *arena) {
    if (asan_present())
        for (const struct page *page = arena->first; page; page = page->next) poison(page);
    *arena = (struct arena){.first = arena->first};
}

void arena_give_back(struct arena *arena, struct page_stock *stock) {
    arena_rewind(arena);
    for (struct page *page = arena->first, *next; page; page = next) {
        next = page->next;
        shelve(stock, page);
    }
    arena->first = NULL;
}

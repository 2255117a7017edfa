/* Memory that one thread takes piece by piece and gives up all at once. Arenas draw their pages
 * from a shared pool, so what a frame needs does not depend on which thread did the work. */
#ifndef WEFT_SUPPORT_ARENA_H
#define WEFT_SUPPORT_ARENA_H

#include "jobs/memory.h"
#include "jobs/sanitizers.h"

enum { PAGE_CLASSES = 64 }; /* a page of class c has 2^c bytes */

struct page;

struct page_pool {
    struct heap *heap;
    /* For `spare`. ThreadSanitizer does not see it, so it hides no race between jobs. */
    uint32_t lock;
    struct page *spare[PAGE_CLASSES];
    uint64_t made[PAGE_CLASSES]; /* pages that exist, spare or not */
    uint64_t short_classes;      /* a bit for each class that ran out */
};

/* Zeroed, it is empty. */
struct arena {
    uintptr_t next, end;
    struct page *first, *current;
};

/* Adds slack to each class that ran out, since another run may share the work differently among the
 * `arenas`. The slack at most doubles what was used, and is left out if there is no memory. */
void weft__page_pool_top_up(struct page_pool *pages, size_t arenas);
/* Frees the pages that no arena holds. Any thread may call it. */
void weft__page_pool_free_spare(struct page_pool *pages);

/* Moves on to a page that has room for the request. False: no memory. */
bool weft__arena_turn_page(struct arena *arena, struct page_pool *pages, size_t size, size_t align);
/* Forgets what was taken, and keeps the pages. */
void weft__arena_rewind(struct arena *arena);
/* Returns its pages to the pool, which no other thread may be using. */
void weft__arena_give_back(struct arena *arena, struct page_pool *pages);
/* Gives all of `from`'s pages, with what they hold, to an arena that takes no more memory. */
void weft__arena_hand_over(struct arena *from, struct arena *to);

static inline void *arena_take(struct arena *arena, struct page_pool *pages, size_t size,
                               size_t align) {
    uintptr_t memory = align_up(arena->next, align);
    if (UNLIKELY(memory >= arena->end || size > arena->end - memory)) {
        if (!weft__arena_turn_page(arena, pages, size, align)) return NULL;
        memory = align_up(arena->next, align);
    }
    arena->next = memory + size;
    asan_unpoison((void *)memory, size);
    return (void *)memory;
}

#endif

/* The memory of lists.
 *
 * Each thread takes room for items from an arena of its own, with their capacity just before them.
 * Nothing is ever freed by itself, so a list that dies or outgrows its room costs nothing then.
 * Once most of the memory is dead, storage/list_space.h copies the living lists to fresh pages. */
#ifndef WEFT_TYPES_LISTS_H
#define WEFT_TYPES_LISTS_H

#include "support/arena.h"

#include <weft/module.h>

#include <stdalign.h>

/* What WEFT_LIST defines. */
struct list {
    char *items;
    size_t count;
};

struct list_arena {
    alignas(CACHE_LINE) struct arena arena;
};

struct lists {
    struct page_pool pages;
    struct list_arena *threads;
    unsigned thread_count;
    struct arena full; /* pages that no thread adds to */
    uint64_t bytes;    /* of all those. Any thread adds to it. */
    uint64_t check_at; /* the bytes at which to see how many are alive */
};

bool weft__lists_init(struct lists *lists, struct heap *heap, unsigned threads);
void weft__lists_free(struct lists *lists);

/* Moves every thread's pages to `full`. */
void weft__lists_close_pages(struct lists *lists);

/* Each of these leaves the list as it was if it gives false. */
/* Gives it new room, into which its items are copied. `capacity` is at least its count. */
bool weft__list_move(struct lists *lists, size_t thread, const weft_module *module,
                     struct list *list, size_t capacity);
/* Makes a value whose items are someone else's into a list of the world's. */
bool weft__list_detach(struct lists *lists, size_t thread, const weft_module *module,
                       struct list *list);
bool weft__list_resize(struct lists *lists, size_t thread, const weft_module *module,
                       struct list *list, size_t count);
/* Copies a value, which may be NULL, into a list of the world's. For the stepping thread. */
bool weft__list_assign(struct lists *lists, struct list *list, weft_value value);

static inline size_t list_capacity(const struct list *list) {
    return list->items ? ((const size_t *)(const void *)list->items)[-1] : 0;
}

/* Undefined items, in any arena of `pages`. NULL: no memory. */
static inline char *list_room(struct arena *arena, struct page_pool *pages, const weft_module *item,
                              size_t capacity) {
    const size_t header = max_size(item->align, sizeof capacity);
    size_t size;
    if (__builtin_mul_overflow(capacity, item->size, &size) || size > SIZE_MAX / 2)
        size = SIZE_MAX / 2;
    char *room = arena_take(arena, pages, header + size, header);
    if (!room) return NULL;
    ((size_t *)(void *)(room + header))[-1] = capacity;
    return room + header;
}

#endif

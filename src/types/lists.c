#include "types/lists.h"

#include "jobs/ck/atomics.h"

#include <string.h>

bool weft__lists_init(struct lists *lists, struct heap *heap, unsigned threads) {
    *lists = (struct lists){.pages.heap = heap};
    lists->threads = weft__heap_allocate(heap, threads * sizeof *lists->threads);
    lists->thread_count = lists->threads ? threads : 0;
    return lists->threads != NULL;
}

void weft__lists_close_pages(struct lists *lists) {
    for (size_t i = 0; i < lists->thread_count; i++)
        weft__arena_hand_over(&lists->threads[i].arena, &lists->full);
}

void weft__lists_free(struct lists *lists) {
    weft__lists_close_pages(lists);
    weft__arena_give_back(&lists->full, &lists->pages);
    weft__page_pool_free_spare(&lists->pages);
    weft__heap_release(lists->pages.heap, lists->threads,
                       lists->thread_count * sizeof *lists->threads);
}

bool weft__list_move(struct lists *lists, size_t thread, const weft_module *module,
                     struct list *list, size_t capacity) {
    ASSERT(capacity >= list->count);
    struct arena *arena = &lists->threads[thread].arena;
    const uintptr_t page_end = arena->end;
    char *items = capacity ? list_room(arena, &lists->pages, module->item, capacity) : NULL;
    if (capacity && !items) return false;
    if (arena->end != page_end) atomic_add_64(&lists->bytes, arena->end - (uintptr_t)items);
    if (items && list->items)
        memcpy(items, list->items, list->count * module->item->size);
    else if (items)
        memset(items, 0, list->count * module->item->size);
    list->items = items;
    return true;
}

bool weft__list_detach(struct lists *lists, size_t thread, const weft_module *module,
                       struct list *list) {
    return weft__list_move(lists, thread, module, list, list->count);
}

static size_t grown_capacity(const struct list *list, size_t count) {
    return max_size(count, 2 * list_capacity(list));
}

bool weft__list_resize(struct lists *lists, size_t thread, const weft_module *module,
                       struct list *list, size_t count) {
    if (count > list_capacity(list) &&
        !weft__list_move(lists, thread, module, list, grown_capacity(list, count)))
        return false;
    const size_t size = module->item->size;
    if (count > list->count)
        memset(list->items + list->count * size, 0, (count - list->count) * size);
    list->count = count;
    return true;
}

bool weft__list_assign(struct lists *lists, struct list *list, weft_value value) {
    struct list given = value.data ? *(const struct list *)value.data : (struct list){0};
    const size_t bytes = given.count * value.module->item->size;
    if (given.count > list_capacity(list)) {
        if (!weft__list_move(lists, 0, value.module, &given, grown_capacity(list, given.count)))
            return false;
        list->items = given.items;
    } else if (bytes && given.items) {
        memmove(list->items, given.items, bytes);
    } else if (bytes) {
        memset(list->items, 0, bytes);
    }
    list->count = given.count;
    return true;
}

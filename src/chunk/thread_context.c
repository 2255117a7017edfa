#include "chunk/thread_context.h"

bool weft__contexts_init(struct thread_contexts *contexts, struct store *store,
                         const struct log *log) {
    *contexts = (struct thread_contexts){.store = store,
                                         .log = log,
                                         .count = store->workers->threads,
                                         .pages.heap = store->heap,
                                         .lock = OS_MUTEX_INITIALIZER};
    contexts->items = weft__heap_allocate(store->heap, contexts->count * sizeof *contexts->items);
    return contexts->items != NULL;
}

void weft__contexts_free(struct thread_contexts *contexts) {
    weft__page_pool_free_spare(&contexts->pages);
    weft__heap_release(contexts->store->heap, contexts->items,
                       contexts->count * sizeof *contexts->items);
    os_mutex_destroy(&contexts->lock);
}

weft_status weft__contexts_first_failure(const struct thread_contexts *contexts) {
    const struct thread_context *earliest = NULL;
    for (const struct thread_context *thread = contexts->items;
         thread < contexts->items + contexts->used; thread++)
        if (thread->status != WEFT_OK && (!earliest || thread->failed_at < earliest->failed_at))
            earliest = thread;
    if (!earliest) return WEFT_OK;
    if (contexts->store->regions)
        contexts->store->ranks->precedence = (uint32_t)(earliest->failed_at >> 32);
    return error_set(earliest->status, "%s", earliest->message);
}

weft_unit weft__contexts_last_spawned(const struct thread_contexts *contexts) {
    weft_unit last = WEFT_NO_UNIT;
    for (size_t i = 0; i < contexts->used; i++)
        last = max_size(last, contexts->items[i].last_spawned);
    return last;
}

static struct journal *merge_journals(struct journal *a, struct journal *b) {
    struct journal *head = NULL, **end = &head;
    while (a && b) {
        const bool a_first =
            a->position != b->position ? a->position < b->position : a->sequence < b->sequence;
        struct journal **earlier = a_first ? &a : &b;
        *end = *earlier;
        end = &(*earlier)->next;
        *earlier = *end;
    }
    *end = a ? a : b;
    return head;
}

/* A merge sort. Like a binary counter, `runs[k]` is empty or holds 2^k journals. */
struct journal weft__contexts_join_journals(struct thread_contexts *contexts) {
    struct journal *runs[64] = {0}, *sorted = NULL, all = {0};
    for (size_t i = 0; i < contexts->used; i++)
        for (struct journal *run; (run = contexts->items[i].journals);) {
            contexts->items[i].journals = run->next;
            run->next = NULL;
            size_t k = 0;
            for (; runs[k]; k++) {
                run = merge_journals(runs[k], run);
                runs[k] = NULL;
            }
            runs[k] = run;
        }
    for (size_t k = 0; k < 64; k++) sorted = merge_journals(runs[k], sorted);
    for (struct journal *next; sorted; sorted = next) {
        next = sorted->next;
        weft__journal_join(&all, sorted);
    }
    return all;
}

void weft__contexts_clear(struct thread_contexts *contexts) {
    for (struct thread_context *thread = contexts->items; thread < contexts->items + contexts->used;
         thread++) {
        weft__arena_give_back(&thread->records, &contexts->pages);
        weft__arena_give_back(&thread->scratch, &contexts->pages);
        weft__arena_give_back(&thread->held, &contexts->pages);
        thread->last_spawned = WEFT_NO_UNIT;
        thread->status = WEFT_OK;
        thread->logged = 0;
    }
    contexts->used = 0;
}

/* What the threads use while they run callbacks: memory, and a place to leave a failure. */
#ifndef WEFT_CHUNK_THREAD_CONTEXT_H
#define WEFT_CHUNK_THREAD_CONTEXT_H

#include "commands/journal.h"
#include "jobs/os/thread.h"
#include "storage/store.h"
#include "vectors/kernels.h"

/* What one thread needs while it runs callbacks. */
struct thread_context {
    alignas(CACHE_LINE) struct arena records; /* until the sync point ends */
    struct arena scratch;                     /* until the callback returns */
    struct arena held;                        /* a driver's, until its job ends */
    struct arena waiting; /* a driver's, until its loop ends and it gives the pages back */
    void *search;         /* in `scratch`, for weft_near to use again */
    size_t search_bytes;
    struct journal *journals; /* that it has opened, the latest first */
    weft_unit last_spawned;

    weft_status status; /* of its earliest failure, which the next two describe */
    uint64_t failed_at;
    char message[ERROR_CAPACITY];
    uint64_t logged; /* a digest of what it logged last */
};

struct thread_contexts {
    weft_world *world; /* for the chunk calls of higher layers, and for exclusive systems */
    struct store *store;
    const struct log *log;
    struct thread_context *items;
    unsigned count;
    const struct kernels *kernels;
    bool links_written; /* perhaps, by a walk or an observer */
    uint64_t
        epoch; /* rises whenever the program itself may have run, and so may have read anything */
    uint32_t used; /* some thread holds something, so an idle frame need not look at any */
    struct page_pool pages;
    os_mutex lock; /* for the little that a callback's thread must do alone */
};

bool weft__contexts_init(struct thread_contexts *contexts, struct store *store,
                         const struct log *log);
void weft__contexts_free(struct thread_contexts *contexts);

/* The earliest failure, which becomes the calling thread's last error. It has been logged. */
weft_status weft__contexts_first_failure(const struct thread_contexts *contexts);
/* The highest id that a system has spawned, or WEFT_NO_UNIT. */
weft_unit weft__contexts_last_spawned(const struct thread_contexts *contexts);
/* All the systems' commands and messages, in order of system, chunk and recording. */
struct journal weft__contexts_join_journals(struct thread_contexts *contexts);
/* Forgets all records and failures. */
void weft__contexts_clear(struct thread_contexts *contexts);

static inline void contexts_note_use(struct thread_contexts *contexts) {
    if (!atomic_load_32(&contexts->used)) atomic_store_32(&contexts->used, 1);
}

static inline void thread_end_callback(struct thread_context *thread) {
    if (!UNLIKELY(thread->scratch.current)) return;
    weft__arena_rewind(&thread->scratch);
    thread->search_bytes = 0;
}

#endif

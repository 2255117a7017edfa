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
    size_t last_asked[2]; /* where it last found a unit among a chunk's rows, and its ends */

    weft_status status; /* of its earliest failure */
    uint64_t failed_at; /* the chunk_position of that */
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
    bool in_frame;
    /* Rises whenever code outside the systems may have run, and so may have read any resource. */
    uint64_t epoch;
    uint32_t used; /* only the first so many hold anything, so a sync point looks at no others */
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

/* Before the thread is given memory, a journal or a failure. */
static inline void contexts_note_use(struct thread_contexts *contexts,
                                     const struct thread_context *thread) {
    const uint32_t needed = (uint32_t)(thread - contexts->items) + 1;
    uint32_t used = atomic_load_32(&contexts->used);
    while (used < needed && !atomic_try_32(&contexts->used, used, needed, &used)) continue;
}

/* `now` is the world's frame, which between frames is the next one. */
static inline bool contexts_frame_has_begun(const struct thread_contexts *contexts, uint64_t now,
                                            uint64_t frame) {
    return frame < now || (frame == now && contexts->in_frame);
}

static inline void thread_end_callback(struct thread_context *thread) {
    if (!UNLIKELY(thread->scratch.current)) return;
    weft__arena_rewind(&thread->scratch);
    thread->search_bytes = 0;
}

#endif

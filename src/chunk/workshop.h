/* What the threads use while they run callbacks: memory, and a place to leave a failure. */
#ifndef WEFT_CHUNK_WORKSHOP_H
#define WEFT_CHUNK_WORKSHOP_H

#include "commands/journal.h"
#include "storage/store.h"

#include <pthread.h>

/* One thread's at a time. */
struct lane {
    alignas(CACHE_LINE) struct arena records; /* until the sync point ends */
    struct arena scratch;                     /* until the callback returns */
    void *search;                             /* in `scratch`, for weft_near to use again */
    size_t search_bytes;
    weft_unit last_spawned;

    weft_status status; /* of its earliest failure, which the next two describe */
    uint64_t failed_at;
    char message[ERROR_CAPACITY];
    uint64_t logged; /* a digest of what it logged last */
};

struct workshop {
    struct store *store;
    const struct log *log;
    struct lane *lanes;
    unsigned lane_count;
    uint32_t used; /* some lane holds something, so an idle frame need not look at any */
    struct page_stock stock;
    pthread_mutex_t hook_lock; /* for destroy hooks that cannot wait for the stepping thread */
};

bool workshop_init(struct workshop *workshop, struct store *store, const struct log *log);
void workshop_free(struct workshop *workshop);

/* The earliest failure, which becomes the calling thread's last error. It has been logged. */
weft_status workshop_verdict(const struct workshop *workshop);
/* The highest id that a system has spawned, or WEFT_NO_UNIT. */
weft_unit workshop_last_spawned(const struct workshop *workshop);
/* Forgets all records and failures. */
void workshop_clear(struct workshop *workshop);

static inline void workshop_note_use(struct workshop *workshop) {
    if (!ck_pr_load_32(&workshop->used)) ck_pr_store_32(&workshop->used, 1);
}

static inline void lane_end_callback(struct lane *lane) {
    if (!UNLIKELY(lane->scratch.current)) return;
    arena_rewind(&lane->scratch);
    lane->search_bytes = 0;
}

#endif

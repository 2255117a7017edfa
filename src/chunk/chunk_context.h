/* What stands behind a chunk: who is running, on which thread, and where its rows are. */
#ifndef WEFT_CHUNK_CHUNK_CONTEXT_H
#define WEFT_CHUNK_CHUNK_CONTEXT_H

#include "chunk/thread_context.h"
#include "commands/mailbox.h"
#include "family/node.h"
#include "support/search.h"

#include <weft/chunk.h>

enum role {
    ROLE_SYSTEM,   /* may do what it declares */
    ROLE_OBSERVER, /* need declare nothing */
    ROLE_CALL      /* a public call, such as weft_family_next, which need declare nothing either */
};

/* A system's chunks in one region, which end where the next region's begin. */
struct region_chunks {
    size_t first;
    weft_unit first_spawn;
    uint64_t spawn_stride;
};

struct chunk_context;
/* A system or an observer, as its chunks see it. */
struct callback {
    enum role role;
    bool spawns;
    const char *name;
    void *context;

    /* Set for each run. */
    uint32_t order;        /* among the systems of the sync point */
    uint64_t stream;       /* the key of its random numbers */
    weft_unit first_spawn; /* of its chunk 0 */
    uint64_t spawn_stride;

    const weft_module *measured; /* by weft_measure: its total stays in the first share */
    /* In a world with regions, unless it has no units: one for each of this rank's, and one more.
     */
    ARRAY(struct region_chunks) regions;
    struct value_array totals; /* of a reduction over them */
    /* Its driver's, if its rows have ends. False: the unit is none of the chunk's. */
    bool (*find_end)(const struct chunk_context *context, weft_unit unit, struct place *place);

    struct uses uses;
    struct mailbox *mailboxes[WEFT_MAX_TERMS];  /* by use */
    const weft_module *watches[WEFT_MAX_TERMS]; /* by use: see storage/marks.h */
    struct value_array shares[WEFT_MAX_TERMS];  /* by use: each chunk's share of a reduction */
};

/* One call of a callback. */
struct chunk_context {
    const struct callback *callback;
    struct thread_contexts *contexts;
    struct thread_context *thread; /* NULL in a walk, which has no scratch and no commands */
    struct journal **journal;      /* made when it is first needed */
    const struct table *table;
    size_t ordinal; /* of the chunk, among the callback's. An observer's: its region, if any */
    size_t share;   /* the index of its shares of reductions */
    size_t spawned;
    weft_unit given_unit; /* the id of its next spawn, if that was drawn elsewhere */
    bool gathered;        /* its columns are copies of rows that do not lie side by side */
    void *driven;         /* what its driver has ready for it, if it has one */
};

/* A column that a system declared, in one table. A list of them ends with a NULL module. */
struct access {
    const weft_module *module;
    size_t offset;
    uint32_t size;
    bool writable; /* with no more ado: not if a write must be marked */
};

/* What weft_chunk's `internal` holds.
 *
 *                    a system's chunk           any other
 *     CHUNK_ACCESSES its declared columns       NULL
 *     CHUNK_MEMORY   its block                  its walk's number:32 | its table's index:32
 *     CHUNK_ROW      its first row in it        the store's version:32 | its first row:32 */
enum { CHUNK_ACCESSES, CHUNK_MEMORY, CHUNK_ROW, CHUNK_CONTEXT };

/* A walk is one loop over weft_family_next. */
static inline uint32_t chunk_walk(const weft_chunk *chunk) {
    return (uint32_t)((uintptr_t)chunk->internal[CHUNK_MEMORY] >> 32);
}

static inline void chunk_set_walk(weft_chunk *chunk, uint32_t walk) {
    const uint32_t table = (uint32_t)(uintptr_t)chunk->internal[CHUNK_MEMORY];
    chunk->internal[CHUNK_MEMORY] = (void *)((uintptr_t)walk << 32 | table);
}

enum { SPAWN_RUN = 8 }; /* consecutive ids that a chunk takes at a time */

struct frame_time {
    double dt, time;
    uint64_t frame;
};

/* A chunk for a callback that need declare nothing. The rows lie in one block. */
weft_chunk weft__chunk_open(struct chunk_context *context, const struct frame_time *now,
                            const struct listed_table *listed, size_t row, size_t count);
/* Whether a walk's chunk was made before a structural change. */
bool weft__chunk_is_stale(const weft_chunk *chunk);

/* Names the callback in the calling thread's last error, logs it, and fails the frame with it. */
void weft__chunk_fail(const struct chunk_context *context) __attribute__((cold));
/* The same for an access that is not declared, such as "reads". Gives NULL. */
void *weft__chunk_refuse(const struct chunk_context *context, const char *verb,
                         const weft_module *module, weft_access cure) __attribute__((cold));
void weft__chunk_missing(const char *call) __attribute__((cold));
/* Fails the frame if it gives NULL. */
void *weft__chunk_scratch(const struct chunk_context *context, size_t size, size_t align);

/* Logs a chunk that is NULL or that Weft did not make, and gives NULL for it. */
static inline struct chunk_context *chunk_context(const weft_chunk *chunk, const char *call) {
    if (chunk && chunk->internal[CHUNK_CONTEXT]) return chunk->internal[CHUNK_CONTEXT];
    weft__chunk_missing(call);
    return NULL;
}

/* Orders the chunks of a sync point. */
static inline uint64_t chunk_position(const struct chunk_context *context) {
    return (uint64_t)context->callback->order << 32 | context->ordinal;
}

/* The key of a callback's random numbers, when it has already run `runs` times in the frame. */
static inline uint64_t stream_key(uint64_t seed, uint64_t frame, uint64_t name_key, uint64_t runs) {
    return mix64(mix64(mix64(seed + GOLDEN_RATIO) + frame) + name_key) + runs * GOLDEN_RATIO;
}

/* For a callback in which each region's `first` is for now how many chunks the one before has.
 * Gives how many all have. */
static inline size_t sum_region_chunks(struct callback *callback) {
    struct region_chunks *regions = callback->regions.items;
    for (size_t i = 1; i < callback->regions.count; i++) regions[i].first += regions[i - 1].first;
    return regions[callback->regions.count - 1].first;
}

/* Its index in the callback's `regions`. */
static inline size_t chunk_region_index(const struct chunk_context *context) {
    return search_runs(&context->callback->regions, first, context->ordinal);
}

/* NO_REGION unless it is a system's or an observer's, over units, in a world that has regions. */
static inline uint32_t chunk_region(const struct chunk_context *context) {
    const struct regions *regions = context->contexts->store->regions;
    if (!regions) return NO_REGION;
    if (context->callback->role == ROLE_OBSERVER) return (uint32_t)context->ordinal;
    return context->callback->regions.count ? regions->first + (uint32_t)chunk_region_index(context)
                                            : NO_REGION;
}

/* Whether it may know only of its own rows and their ends: see reach.h. */
static inline bool chunk_is_confined(const struct chunk_context *context) {
    return UNLIKELY(context->contexts->store->regions) && context->callback->role != ROLE_CALL;
}

static inline bool chunk_may(const struct chunk_context *context, const weft_module *module,
                             unsigned accesses) {
    return uses_find(&context->callback->uses, module, accesses) ||
           (module && context->callback->role != ROLE_SYSTEM);
}

#endif

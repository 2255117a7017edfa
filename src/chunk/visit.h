/* What stands behind a chunk: who is running, on which thread, and where its rows are. */
#ifndef WEFT_CHUNK_VISIT_H
#define WEFT_CHUNK_VISIT_H

#include "chunk/workshop.h"
#include "commands/mailbox.h"
#include "family/node.h"

#include <weft/chunk.h>

enum role {
    ROLE_SYSTEM,   /* may do what it declares */
    ROLE_OBSERVER, /* need declare nothing */
    ROLE_CALL /* a public call, named after it: likewise. That of weft_family_next has no lane. */
};

/* A system or an observer, as its chunks see it. */
struct actor {
    enum role role;
    bool spawns;
    const char *name;
    void *context;

    /* Set for each run. */
    uint32_t order;        /* among the systems of the sync point */
    uint64_t stream;       /* the key of its random numbers */
    weft_unit first_spawn; /* of its chunk 0 */
    uint64_t spawn_stride;

    struct uses uses;
    struct mailbox *mailboxes[WEFT_MAX_TERMS]; /* by use */
    struct value_array shares[WEFT_MAX_TERMS]; /* by use: each chunk's share of a reduction */
};

/* One thread's turn with one chunk. */
struct visit {
    const struct actor *actor;
    struct workshop *workshop;
    struct lane *lane;
    struct journal **journal; /* made when it is first needed */
    const struct table *table;
    size_t ordinal; /* of the chunk, among the actor's */
    size_t spawned;
};

/* A column that a system declared, in one table. A list of them ends with a NULL module. */
struct access {
    const weft_module *module;
    size_t offset;
    uint32_t size;
    bool writable;
};

/* What weft_chunk's `internal` holds. A system's chunk has its accesses and its block. Other chunks
 * have no accesses and their table, and the store's version above the row's 32 bits. */
enum { CHUNK_ACCESSES, CHUNK_MEMORY, CHUNK_ROW, CHUNK_VISIT };

enum { SPAWN_RUN = 8 }; /* consecutive ids that a chunk takes at a time */

struct tick {
    double dt, time;
    uint64_t frame;
};

/* A chunk for an actor that need declare nothing. The rows lie in one block. */
weft_chunk chunk_open(struct visit *visit, const struct tick *tick,
                      const struct listed_table *listed, size_t row, size_t count);
/* Whether a loop's chunk was made before a structural change. */
bool chunk_is_stale(const weft_chunk *chunk);

/* Names the actor in the calling thread's last error, logs it, and fails the frame with it. */
void visit_fail(const struct visit *visit) __attribute__((cold));
/* The same for an access that is not declared, such as "reads". Gives NULL. */
void *visit_refuse(const struct visit *visit, const char *verb, const weft_module *module,
                   weft_access cure) __attribute__((cold));
void *visit_missing(const char *call) __attribute__((cold));
/* Fails the frame if it gives NULL. */
void *visit_scratch(const struct visit *visit, size_t size, size_t align);

/* Logs a chunk that is NULL or that Weft did not make, and gives NULL for it. */
static inline struct visit *chunk_visit(const weft_chunk *chunk, const char *call) {
    return chunk && chunk->internal[CHUNK_VISIT] ? chunk->internal[CHUNK_VISIT]
                                                 : visit_missing(call);
}

/* The key of an actor's random numbers, when it has already run `runs` times in the frame. */
static inline uint64_t stream_key(uint64_t seed, uint64_t frame, uint64_t name_key, uint64_t runs) {
    return mix64(mix64(mix64(seed + GOLDEN_RATIO) + frame) + name_key) + runs * GOLDEN_RATIO;
}

static inline bool visit_may(const struct visit *visit, const weft_module *module,
                             unsigned accesses) {
    return uses_find(&visit->actor->uses, module, accesses) ||
           (module && visit->actor->role != ROLE_SYSTEM);
}

#endif

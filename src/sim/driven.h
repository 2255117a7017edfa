/* What the drivers share. */
#ifndef WEFT_SIM_DRIVEN_H
#define WEFT_SIM_DRIVEN_H

#include "schedule/driver.h"
#include "sim/ends/depths.h"
#include "sim/ends/halo.h"
#include "sim/events/picks.h"
#include "sim/space/space.h"
#include "support/bucket_sort.h"

/* What a driver has ready for one chunk. Either may be NULL. */
struct driven {
    struct ends *ends;
    struct deposits *deposits;
};

/* What one system keeps between runs. Arrays of WEFT_MAX_TERMS are by use. */
struct run_memory {
    struct driver_memory header;
    struct value_array reads[WEFT_MAX_TERMS], sums[WEFT_MAX_TERMS]; /* of ends */

    /* Over links: each end of each row. */
    ARRAY(struct place) places;
    ARRAY(char) points;
    struct bucket_sort by_owner;
    const weft_family *placed_family; /* these three say what `places` is of */
    const struct link_type *placed_link;
    uint64_t placed_version;
    struct halo halo;       /* with regions, of the ends in others */
    struct id_map borrowed; /* those of the region in hand: 1 + the index of each in the halo */

    /* With meshes. */
    struct mesh *meshes[WEFT_MAX_TERMS];
    struct value_array samples; /* `samples_a_thread` bytes for each thread */
    size_t samples_a_thread, sample_offsets[WEFT_MAX_TERMS];
    ARRAY(struct deposit_log) logs;
    struct picks picks;
    struct depth_order depths;
};

/* NULL: no memory. */
struct run_memory *weft__run_memory_of(struct system *system, struct heap *heap);

static inline struct run_memory *system_memory(const struct system *system) {
    return CONTAINER_OF(system->driver_memory, struct run_memory, header);
}

/* The context of a system's chunk, if its node type has the access to the module. Otherwise NULL,
 * and the frame fails. `*use` gets the index of the module among its uses. */
struct chunk_context *weft__chunk_with_use(const weft_chunk *chunk, const char *verb,
                                           const weft_module *module, weft_access access,
                                           size_t *use);

/* Runs the loop on the workers, unless the system's chunks must run in turn. */
void weft__run_chunks_loop(const struct system *system, const struct workers *workers,
                           const struct loop *loop, bool worth_sharing);

/* Memory that lasts until the thread's `held` arena is rewound. NULL: there is none, which has
 * failed the frame. */
void *weft__hold_memory(const struct chunk_context *context, size_t size, size_t align);

/* For a driver's own failures and memory, at one of the system's chunks. */
static inline struct chunk_context context_at(const struct system *system,
                                              const struct job_context *job_context,
                                              unsigned thread, size_t ordinal) {
    return (struct chunk_context){.callback = &system->callback,
                                  .contexts = job_context->contexts,
                                  .thread = &job_context->contexts->items[thread],
                                  .ordinal = ordinal};
}

/* The members of each driver. */
weft_status weft__meshes_prepare(struct system *system, const struct pass *pass,
                                 struct thread_contexts *contexts);
weft_status weft__deposits_run(struct system *system, const struct pass *pass,
                               const struct job_context *job_context);
weft_status weft__links_prepare(struct system *system, const struct pass *pass,
                                struct thread_contexts *contexts);
weft_status weft__links_run(struct system *system, const struct pass *pass,
                            const struct job_context *job_context);
weft_status weft__pairs_prepare(struct system *system, const struct pass *pass,
                                struct thread_contexts *contexts);
weft_status weft__pairs_run(struct system *system, const struct pass *pass,
                            const struct job_context *job_context);

#endif

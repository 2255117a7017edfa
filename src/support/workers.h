/* A world's use of its pool. Every parallel loop of the library goes through here, so that a trace
 * sees them all. Only the stepping thread starts one. */
#ifndef WEFT_SUPPORT_WORKERS_H
#define WEFT_SUPPORT_WORKERS_H

#include "jobs/loop.h"
#include "support/timeline.h"

struct staging {
    unsigned depth; /* calls of weft__workers_begin_stages that have not been ended */
    struct stages stages;
};

/* `{.threads = 1}` runs every loop on the calling thread. */
struct workers {
    weft_pool *pool;
    unsigned threads;
    bool chaotic;
    struct timeline *timeline; /* NULL: no trace */
    struct staging *staging;   /* points at the next member, which a const user may then change */
    struct staging own_staging;
};

typedef void range_function(void *context, size_t begin, size_t end);

void weft__workers_init(struct workers *workers, weft_pool *pool);
/* On the calling thread alone, unless the loop is `worth_sharing` or chaos is on. */
void weft__workers_run(const struct workers *workers, const char *name, const struct loop *loop,
                       bool worth_sharing);
/* Runs [0, count) in ranges of `grain`, each of which should take some microseconds. */
void weft__workers_split(const struct workers *workers, const char *name, size_t count,
                         size_t grain, range_function *run, void *context);
/* See weft__loop_run_bound. */
void weft__workers_run_bound(const struct workers *workers, const char *name,
                             const struct loop *loop, unsigned first_thread);

/* The loops between these are the stages of one, so the workers are called once for them all. Such
 * pairs may nest. */
void weft__workers_begin_stages(const struct workers *workers);
void weft__workers_end_stages(const struct workers *workers);

#endif

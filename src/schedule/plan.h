/* A plan: a frame's or a group's systems, arranged in waves of passes.
 *
 * Systems that conflict only over their own rows, and cut them alike, share a pass. Any other
 * conflict puts the later system in a later wave. The passes of a wave run at the same time. */
#ifndef WEFT_SCHEDULE_PLAN_H
#define WEFT_SCHEDULE_PLAN_H

#include "schedule/pass.h"

/* A system's place in the plan. */
struct task {
    struct system *system;
    size_t wave;
    size_t pass; /* the index of the first task of its pass */

    /* What keeps it out of an earlier wave. No module: both systems are serial. */
    const struct system *waits_for;
    const weft_module *over;
};

struct wave {
    /* Where each mode's passes begin. That of RUN_EXCLUSIVE is the end. */
    struct pass *passes[RUN_MODES];
    /* How its parallel passes are shared in this run: see wave.c. */
    size_t jobs, stripes;
    struct pass **by_size; /* the large ones, and then the small */
    size_t large_count;
    uint64_t cost; /* nanoseconds of work, as last measured, for that many chunks */
    size_t cost_chunks, chunks;
};

/* Zeroed, it is empty. */
struct plan {
    ARRAY(struct task) tasks; /* in order of effect */
    ARRAY(struct wave) waves;
    ARRAY(struct pass) passes;
    ARRAY(struct system *) members; /* of the passes */
    ARRAY(struct task *) by_pass;   /* the members' tasks */
    ARRAY(struct pass *) by_size;   /* for the waves */
};

/* The caller lists the tasks' systems, in any order; this does the rest. */
bool weft__plan_arrange(struct plan *plan, const struct store *store);
void weft__plan_free(struct plan *plan, struct heap *heap);

#endif

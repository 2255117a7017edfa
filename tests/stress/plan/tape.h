/* What the library did in a turn, for the model to follow.
 *
 * The model cannot know what Weft leaves unspecified: the order of rows, the ids of new units and
 * the random numbers. It takes those from the tape, and checks the rest of each record. */
#ifndef WEFT_STRESS_PLAN_TAPE_H
#define WEFT_STRESS_PLAN_TAPE_H

#include "plan/plan.h"

#include <stdatomic.h>

enum { MAX_COMMANDS = 3, LITTER = 20 /* units of one weft_cmd_spawn_rows */ };

enum event { EVENT_ROW, EVENT_ENTERED, EVENT_LEFT, EVENT_CALL };

struct record {
    enum event event;
    unsigned actor;
    size_t index;    /* in the NodeList */
    weft_unit unit;  /* the row's, or the first that a call made */
    uint64_t drawn;  /* from weft_rng_for */
    uint64_t seen;   /* a digest of all that the row read, or a call's status */
    uint64_t detail; /* what the model cannot check, but every run must agree on */
    weft_unit spawned[MAX_COMMANDS];
    weft_unit litter[LITTER]; /* only a row's first command may spawn one */
};

/* A parallel system's records are read by actor. All that happens on the stepping thread shares
 * one further channel, so that its order is checked too. */
struct tape {
    const struct plan *plan;
    struct record *records;
    size_t capacity;
    atomic_size_t count;
    size_t read[MAX_SYSTEMS + 1];
};

void tape_init(struct tape *tape, const struct plan *plan);
void tape_free(struct tape *tape);
void tape_clear(struct tape *tape);
/* From any thread. It orders nothing, and so hides no race. */
struct record *tape_write(struct tape *tape, enum event event, unsigned actor);
/* The next record of its channel, which must be of this event and actor. */
const struct record *tape_read(struct tape *tape, enum event event, unsigned actor);
/* Checks that all was read. Gives a digest that does not depend on how threads were interleaved. */
uint64_t tape_finish(struct tape *tape);

#endif

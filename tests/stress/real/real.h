/* The side of the test that drives Weft, through the public API alone. */
#ifndef WEFT_STRESS_REAL_REAL_H
#define WEFT_STRESS_REAL_REAL_H

#include "harness/ledger.h"
#include "plan/behaviour.h"

#include <weft/weft.h>

#include <pthread.h>

/* One way to run a plan. None may change its results. */
struct variant {
    unsigned threads;
    bool chaos;
    bool detours; /* see detours.h; also, a system that only reads is added */
};

/* The context of an actor's callbacks. */
struct agent {
    struct real *real;
    const struct actor *actor;
    weft_system_desc start_desc;
    weft_observer *observer;
};

struct real {
    struct plan *plan; /* its start hooks point here */
    const struct scene *scene;
    struct tape *tape;
    struct variant variant;
    pthread_t stepping_thread;
    struct ledger ledger;
    weft_pool *pool;

    weft_world *world;
    weft_family *everything;
    struct agent agents[ACTORS];
    unsigned added[ACTORS], added_count; /* the systems and observers it has, oldest first */
    size_t unreleased;                   /* systems that have not had `release` called */
    unsigned exclusive_runs, observed;   /* in this turn */
};

/* world.c */
void real_open(struct real *real);
void real_close(struct real *real);
/* Replaces the world with an empty one that has the same systems and observers. Returns the old. */
weft_world *real_rebuild(struct real *real);
weft_status real_add(struct real *real, unsigned actor);
weft_status real_remove(struct real *real, unsigned actor);
weft_node real_node(const struct plan *plan, const struct actor *actor);
weft_system_desc real_system(struct real *real, unsigned index);

/* calls.c. It makes the call, and puts the result on the tape. */
void real_call(struct real *real, const struct action *action);
void real_run_exclusive(weft_world *world, void *agent);

/* rows.c */
void real_run_rows(weft_chunk *chunk);
void real_entered(weft_chunk *chunk);
void real_left(weft_chunk *chunk);

/* arguments.c */
/* The values that an action gives, ready for a call. */
struct arguments {
    weft_value values[UNIT_TYPES];
    size_t count;
    const struct type *types[UNIT_TYPES];
    struct value storage[UNIT_TYPES];
};

void arguments_make(struct arguments *arguments, const struct plan *plan,
                    const struct action *action);
void arguments_add(struct arguments *arguments, const struct type *type, const uint64_t *number);
/* For values that the world has not taken. */
void arguments_release(struct arguments *arguments);

/* The name that a number stands for, and back. 0 is NULL. */
const char *label(unsigned number);
unsigned label_number(const char *name);

#endif
